package trial_test

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/dbtest"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/trial"
)

const peopleSQL = `CREATE TYPE mood AS ENUM ('ok', 'sad');
CREATE TABLE people (id integer PRIMARY KEY, "Name" varchar(12) NOT NULL, born date, mood mood, data jsonb)`

// faults are by record. The first record takes two lines, so record i is on line i+2.
var faults = map[int]string{
	1:   "1,\"two\nlines\\\t\",2001-02-03,ok,{}",
	100: "x100,ann,2001-02-03,ok,{}",
	200: "200,a name that is too long,2001-02-03,ok,{}",
	300: "300,,2001-02-03,ok,{}",
	400: "400,ann,2001-02-30,ok,{}",
	500: "500,ann,2001-02-03,glad,{}",
	600: "600,ann,2001-02-03,ok,{oops",
	700: "700,ann,2001-02-03",
	750: "750,ann,2001-02-03,ok,{},more",
	800: "800,an\xe9,2001-02-03,ok,{}",
	900: "899,ann,2001-02-03,ok,{}",
}

func outline(rejections []plan.Rejection) string {
	var lines []string
	for _, r := range rejections {
		for _, row := range r.Examples {
			lines = append(lines, fmt.Sprintf("%s:%d %s %s", filepath.Base(row.Path), row.Line, r.Code, r.Column))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func TestEachFaultIsFoundInAnyLanguage(t *testing.T) {
	_, tables := sample(t, peopleSQL, map[string]string{"people.csv": csv("id,Name,born,mood,data", 1000, func(i int) string {
		return cmp.Or(faults[i], fmt.Sprintf("%d,ann,2001-02-03,ok,{}", i))
	})})
	const want = `people.csv:102 22P02 id
people.csv:202 22001 Name
people.csv:302 23502 Name
people.csv:402 22008 born
people.csv:502 22P02 mood
people.csv:602 22P02 data
people.csv:702 22P04 
people.csv:752 22P04 
people.csv:802 22021 Name
people.csv:902 23505 id`
	for language, phrases := range map[string][]string{
		"en": {
			`integer: "x100"`, `column "Name" of relation "people"`, `enum mood: "glad"`, `missing data for column "mood"`,
			`constraint "people_pkey". Key (id)=(899) already exists`, `Token "oops" is invalid`,
		},
		"ja": {"列"},
	} {
		t.Run(language, func(t *testing.T) {
			t.Setenv("LANGUAGE", language)
			server := dbtest.Postgres(t)
			server.SQL(t, "postgres", "ALTER DATABASE postgres SET lc_messages = 'C.UTF-8'")
			result := run(t, server.URL("postgres"), tables, trial.Options{Workers: 1})
			if got := outline(result.Rejections); got != want {
				t.Errorf("got\n%s\n%+v", got, result.Rejections)
			}
			for _, phrase := range phrases {
				expectText(t, result.Rejections, phrase)
			}
			if timed := result.Tables[0]; timed.Records != 990 || timed.CheckedRecords != 1000 || !(timed.CopySeconds > 0) {
				t.Errorf("got %+v", timed)
			}
		})
	}
}

func TestOfRowsWithOneKeyTheLaterAreRejected(t *testing.T) {
	t.Parallel()
	repeats := map[int]string{200: "7,b", 250: "7,c", 280: "9,d", 290: "290,A11"}
	_, tables := sample(t, "CREATE TABLE tags (id integer PRIMARY KEY, tag text); CREATE UNIQUE INDEX ON tags (lower(tag))", map[string]string{
		"tags.csv": csv("id,tag", 300, func(i int) string { return cmp.Or(repeats[i], fmt.Sprintf("%d,a%[1]d", i)) }),
	})
	result := run(t, dbtest.Postgres(t).URL("postgres"), tables, trial.Options{Workers: 1})
	const want = "tags.csv:201 23505 id\ntags.csv:251 23505 id\ntags.csv:281 23505 id\ntags.csv:291 23505 tag"
	if got := outline(result.Rejections); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestCommonFaultsTakeFewCopies(t *testing.T) {
	t.Parallel()
	server := dbtest.Postgres(t)
	const records = 20000
	_, tables := sample(t, "CREATE TABLE sales (id integer UNIQUE, price numeric, day date, shop text NOT NULL, note text)", map[string]string{
		"sales.csv": csv("id;price;day;shop;note", records, func(i int) string {
			day, shop, note := "2020-01-31", "north", ";plain"
			switch i % 10 {
			case 1, 2, 3:
				shop = ""
			case 4:
				note = ";caf\xe9"
			}
			if i%100 == 5 {
				note = ""
			}
			if i%4 == 0 {
				day = "31.01.2020"
			}
			return fmt.Sprintf("%d;%d,50;%s;%s%s", i%500, i, day, shop, note)
		}),
	})
	copies := 0
	db := watched{url: server.URL("postgres"), onSend: func(data []byte) bool {
		copies += strings.Count(string(data), "COPY ")
		return false
	}}
	result, err := trial.Run(t.Context(), db, tables, trial.Options{Workers: 1})
	must(t, err)
	shares := map[string]float64{}
	for _, r := range result.Rejections {
		shares[r.Code+" "+r.Column] = r.Share
	}
	for cause, want := range map[string]float64{"22P02 price": 1, "22008 day": 0.25, "23502 shop": 0.3, "22P04 ": 0.01, "22021 note": 0.1} {
		if math.Abs(math.Log(shares[cause]/want)) > math.Log(1.8) {
			t.Errorf("%s: the share is %g, and not about %g", cause, shares[cause], want)
		}
	}
	if copies > 800 || shares["23505 id"] == 0 || result.Tables[0].Records < records*8/10 {
		t.Errorf("%d COPYs gave %v and %+v", copies, shares, result.Tables[0])
	}
	expectText(t, result.Tables[0].Lacks, "the type of price")
}

func TestARejectionIsKeptWhenTheTimeRunsOut(t *testing.T) {
	t.Parallel()
	_, tables := sample(t, "CREATE TABLE codes (id integer, name text)", map[string]string{
		"codes.csv": csv("id,name", 500, func(i int) string { return cmp.Or(map[int]string{7: "seven"}[i], fmt.Sprint(i)) + ",ann" }),
	})
	db := watched{url: dbtest.Postgres(t).URL("postgres"), onSend: func(data []byte) bool {
		if strings.Contains(string(data), "SAVEPOINT") {
			time.Sleep(time.Second)
		}
		return false
	}}
	result, err := trial.Run(t.Context(), db, tables, trial.Options{Workers: 1, TimeLimit: 3 * time.Second})
	must(t, err)
	if got := outline(result.Rejections); got != "codes.csv:8 22P02 id" {
		t.Errorf("got %+v", result)
	}
}

func TestAFileHasOneSpellingOfNull(t *testing.T) {
	t.Parallel()
	const columns = " (id integer, n integer, name text NOT NULL);"
	file := func(fields string) string {
		return csv("id,n,name", 20, func(i int) string { return fmt.Sprint(i, ",", []string{"1,ann", fields}[i%2]) })
	}
	_, tables := sample(t, "CREATE TABLE marked"+columns+"CREATE TABLE plain"+columns+"CREATE TABLE quoted"+columns, map[string]string{
		"marked.csv": file(`\N,`), "plain.csv": file(`,\N`), "quoted.csv": file(`"",""`),
	})
	rejections := run(t, dbtest.Postgres(t).URL("postgres"), tables, trial.Options{Workers: 1}).Rejections
	if len(rejections) != 1 || rejections[0].Table != "quoted" || rejections[0].Column != "n" || rejections[0].Share != 0.5 {
		t.Errorf("got %+v", rejections)
	}
}

func TestASparseFileIsSentInAboutAsManyBytes(t *testing.T) {
	t.Parallel()
	text := csv("id,name,a,b,c,d,e,f", 1000, func(i int) string { return fmt.Sprintf(`%d,"",,,,,,`, i) })
	_, tables := sample(t, "CREATE TABLE sparse (id int, name text NOT NULL, a int, b int, c int, d int, e int, f int)", map[string]string{"sparse.csv": text})
	longest := 0
	db := watched{url: dbtest.Postgres(t).URL("postgres"), onSend: func(data []byte) bool {
		longest = max(longest, len(data))
		return false
	}}
	result, err := trial.Run(t.Context(), db, tables, trial.Options{Workers: 1})
	must(t, err)
	expectTimed(t, result)
	if longest > len(text) || longest < len(text)*8/10 {
		t.Errorf("a file of %d bytes was sent in %d", len(text), longest)
	}
}

func TestSampledTypesGetTheStandardSpelling(t *testing.T) {
	t.Parallel()
	_, tables := sample(t, "", map[string]string{
		"sales.csv": csv("id;price;day", 200, func(i int) string { return fmt.Sprintf("%d;%d,50;31.01.2020", i, i) }),
	})
	expectTimed(t, run(t, dbtest.Postgres(t).URL("postgres"), tables, trial.Options{Workers: 1}))
}

func TestWithSampledTypesOnlyTheRaggedRowsAreRejected(t *testing.T) {
	t.Parallel()
	_, tables := sample(t, "", map[string]string{"items.csv": "id,name\n1,bolt\n2,nut,spare\n3,pin\n4,peg\n5,cog\n"})
	if got := outline(run(t, dbtest.Postgres(t).URL("postgres"), tables, trial.Options{Workers: 1}).Rejections); got != "items.csv:3 22P04 " {
		t.Error(got)
	}
}

func TestWhatTheTrialLacksIsNamedAndRejectsNothing(t *testing.T) {
	t.Parallel()
	_, tables := sample(t, `CREATE TABLE "a""; DROP" (id integer CHECK (id > 0), name text, tags text[], spot point, live boolean,
			twice integer GENERATED ALWAYS AS (id * 2) STORED UNIQUE, code text NOT NULL UNIQUE DEFAULT md5(random()::text),
			parent integer REFERENCES "a""; DROP" (twice));
		CREATE INDEX by_tags ON "a""; DROP" USING gin (tags);
		CREATE INDEX by_lower ON "a""; DROP" (lower(name));
		CREATE INDEX by_trigram ON "a""; DROP" USING gin (name gin_trgm_ops);
		CREATE INDEX by_length ON "a""; DROP" (length(name));
		CREATE UNIQUE INDEX one_live ON "a""; DROP" (name) WHERE live`,
		map[string]string{`a"; DROP.csv`: csv("id,name,tags,spot,live,parent", 50, func(i int) string { return fmt.Sprintf(`%d,ann,{a},"(1,2)",f,`, i) })})
	result := run(t, dbtest.Postgres(t).URL("postgres"), tables, trial.Options{Workers: 1})
	expectTimed(t, result)
	lacks := strings.Join(result.Tables[0].Lacks, "\n")
	for _, want := range []string{"id > 0", "generated column twice", "type point", "the index by_trigram", "the index by_length", "condition of the index one_live"} {
		expectText(t, lacks, want)
	}
	if strings.Contains(lacks, "by_tags") || strings.Contains(lacks, "by_lower") || !result.Tables[0].LacksIndex {
		t.Error(lacks)
	}
}
