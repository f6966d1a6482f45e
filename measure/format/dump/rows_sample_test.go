package dump_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dbtest"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/internal/scantest"
)

// largeCopies is how often the table "large" has each of the nasty values.
const largeCopies = 300

// expectSamples wants the rows of fill in the table large, whose third column has the bytes 00 27 ff or NULL.
func expectSamples(t *testing.T, name, location string) {
	t.Helper()
	opts := measure.Options{Seed: 1}
	for _, budget := range []int64{64 << 10, 8 << 20} {
		wanted := counttest.WantRows(t, opts, budget, location)
		var records float64
		for i, s := range counttest.MustSample(t, opts, wanted...) {
			if s.Format.Table != "large" {
				if !s.Whole || int64(len(s.Records)) != wanted[i].Records {
					t.Errorf("%s: %s has %d records of %d", name, s.Path, len(s.Records), wanted[i].Records)
				}
				continue
			}
			// A piece with INSERT statements has only the names that those list.
			hasNames := s.Names != nil || s.Format.Kind != dialect.Inserts
			if s.Whole != (budget > 1<<20) || hasNames && strings.Join(s.Names, " ") != "id v b" {
				t.Errorf("%s: whole is %v for %d bytes, with the names %q", name, s.Whole, budget, s.Names)
			}
			records += expectRecords(t, name, s)
			expectLines(t, name, s)
		}
		if want := float64(largeCopies*len(nastyValues) + 1); math.Abs(records/want-1) > 0.25 {
			t.Errorf("%s: the sample stands for %.0f records of %.0f", name, records, want)
		}
	}
}

func expectRecords(t *testing.T, name string, s format.RowSample) (weights float64) {
	t.Helper()
	for _, r := range s.Records {
		id, _ := strconv.Atoi(r.Values[0].Text)
		want := `"-1" NULL NULL`
		if id >= 0 {
			want = fmt.Sprintf(`"%d" %q "\\x0027ff"`, id, nastyValues[id%len(nastyValues)])
		}
		if got := counttest.RecordText(r); got != want {
			t.Fatalf("%s: got %.200s\nwant %.200s", name, got, want)
		}
		weights += r.Weight
	}
	return weights
}

// expectLines looks for each record's id in its line, if the file is plain text.
func expectLines(t *testing.T, name string, s format.RowSample) {
	t.Helper()
	if filepath.Ext(s.File()) != ".sql" {
		return
	}
	text, err := os.ReadFile(s.File())
	counttest.Must(t, err)
	lines := strings.Split(string(text), "\n")
	for _, r := range s.Records {
		line, id := lines[r.Line-1], r.Values[0].Text
		if !strings.HasPrefix(line, id+"\t") && !strings.Contains(line, "("+id+",") {
			t.Fatalf("%s: record %s is not in line %d, %.100q", name, id, r.Line, line)
		}
	}
}

func TestSamplesOfPostgresDumps(t *testing.T) {
	t.Parallel()
	db, dir := dbtest.Postgres(t), t.TempDir()
	const decode = "convert_from('\\x%x', 'UTF8')"
	db.SQL(t, "postgres", "CREATE TABLE large (id int, v text, b bytea); CREATE TABLE small (id int, v text); CREATE TABLE empty (id int);"+
		fill("large", decode, largeCopies)+fill("small", decode, 1)+`UPDATE large SET b = '\x0027ff' WHERE id >= 0;`)
	for i, flags := range []string{"-Fp", "-Fp --column-inserts", "-Fp --rows-per-insert=50", "-Fp -Z1", "-Fc", "-Fc --inserts", "-Ft", "-Fd", "-Fd -Z0"} {
		path := filepath.Join(dir, fmt.Sprint("dump", i))
		if strings.HasPrefix(flags, "-Fp") && !strings.Contains(flags, "-Z") {
			path += ".sql"
		}
		db.Run(t, "pg_dump", append(strings.Fields(flags), "--file", path, "postgres")...)
		expectSamples(t, "pg_dump "+flags, path)
	}
	db.SQL(t, "postgres", "CREATE DATABASE other")
	db.SQL(t, "other", "CREATE TABLE small AS SELECT 1 AS id")
	expectSamples(t, "pg_dumpall", counttest.SaveFile(t, dir, "all.sql", db.Run(t, "pg_dumpall")))
}

func TestSamplesOfMySQLDumps(t *testing.T) {
	t.Parallel()
	db := dbtest.MariaDB(t)
	const decode = "CONVERT(X'%x' USING utf8mb4)"
	db.SQL(t, "test", "CREATE TABLE large (id int, v text, b blob) CHARSET utf8mb4; CREATE TABLE small (id int, v text) CHARSET utf8mb4;"+
		fill("large", decode, largeCopies)+fill("small", decode, 1)+"UPDATE large SET b = X'0027ff' WHERE id >= 0;")
	for _, flags := range []string{"", "--hex-blob --complete-insert", "--skip-extended-insert"} {
		text := db.Run(t, "mariadb-dump", strings.Fields(flags+" test")...)
		expectSamples(t, "mariadb-dump "+flags, counttest.SaveFile(t, t.TempDir(), "dump.sql", text))
	}
	for _, flags := range [][]string{nil, {"--fields-terminated-by=,", `--fields-optionally-enclosed-by="`}, {`--lines-terminated-by=\r\n`}} {
		dir := serverFolder(t)
		db.Run(t, "mariadb-dump", append(flags, "--tab", dir, "test")...)
		expectSamples(t, fmt.Sprint("mariadb-dump --tab ", flags), dir)
	}
	dir := t.TempDir()
	db.Run(t, "mydumper", "--database", "test", "--outputdir", dir)
	expectSamples(t, "mydumper", dir)
}

// serverFolder is one that the server may write to.
func serverFolder(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	counttest.Must(t, os.Chmod(filepath.Dir(dir), 0o755))
	counttest.Must(t, os.Chmod(dir, 0o777))
	return dir
}

func TestSamplesOfSQLiteDumps(t *testing.T) {
	t.Parallel()
	script := "CREATE TABLE large (id, v, b);" + fill("large", "CAST(X'%x' AS TEXT)", largeCopies) + "UPDATE large SET b = X'0027ff' WHERE id >= 0;\n.dump"
	expectSamples(t, "sqlite3", counttest.SaveFile(t, t.TempDir(), "dump.sql", scantest.Pipe(t, []byte(script), "sqlite3", "-bail")))
}

func TestAnArchiveGivesNamesAsTheyWereQuoted(t *testing.T) {
	t.Parallel()
	db := dbtest.Postgres(t)
	db.SQL(t, "postgres", `CREATE TABLE "t (x)" (id serial, "a ""b"", (c)" text) WITH (fillfactor = 80); INSERT INTO "t (x)" VALUES (1, 'x');`)
	for _, form := range []string{"-Fc", "-Fp"} {
		path := counttest.SaveFile(t, t.TempDir(), "dump", db.Run(t, "pg_dump", form, "postgres"))
		sample := counttest.MustSample(t, measure.Options{}, counttest.WantRows(t, measure.Options{}, 1000, path)...)[0]
		ddl := counttest.MustCount(t, measure.Options{DDL: true}, path).Files[0].DDL
		if got := strings.Join(sample.Names, "|"); got != `id|a "b", (c)` || !strings.Contains(ddl, "fillfactor='80'") || !strings.Contains(ddl, "nextval") {
			t.Errorf("%s: the names are %s, and the DDL is %s", form, got, ddl)
		}
	}
}

func TestSamplesOfScripts(t *testing.T) {
	for script, want := range map[string]string{
		"CREATE TABLE t (a int, b int, c int);\nINSERT INTO t (b, a) VALUES (1, 2), (3, 4);\nINSERT INTO t (c) VALUES (5);\nINSERT INTO t VALUES (6, 7, -8.5e3);\n": `b|a|c; 2: "1" "2" NULL; 2: "3" "4" NULL; 3: NULL NULL "5"; 4: "7" "6" "-8.5e3"`,

		"INSERT [dbo].[t] ([a], [b], [c]) VALUES (N'é''', CAST(N'2020-01-02' AS Date), CAST(1.50 AS Decimal(9, 2)))\nGO\n": `a|b|c; 1: "é'" "2020-01-02" "1.50"`,

		`INSERT INTO t VALUES (E'a\tb', '{1}'::int[], DATE '2020-01-02', now(), 'a' || 'b', $$x$$, unistr('a\u000a\\'));` + "\n": `; 1: "a\tb" "{1}" "2020-01-02" "now()" "'a' || 'b'" "x" "a\n\\"`,

		"INSERT INTO `t` VALUES (_binary 'ab', _utf8mb4'é', b'01', CONVERT(\"{}\" USING UTF8MB4));\n": `; 1: "\\x6162" "é" "01" "{}"`,

		"COPY t (a, b) FROM stdin WITH (FORMAT csv, HEADER, NULL '-');\na,b\n\"x\ny\",-\n,\"-\"\n\\.\n": `a|b; 3: "x\ny" NULL; 5: "" "-"`,

		"INSERT INTO t VALUES (1);\nINSERT INTO t DEFAULT VALUES;\n": "can only be counted",
	} {
		wanted := counttest.WantRows(t, measure.Options{}, 1000, counttest.SaveFile(t, t.TempDir(), "t.sql", []byte(script)))
		samples, err := measure.SampleRows(t.Context(), wanted, measure.Options{})
		counttest.Must(t, err)
		if got := counttest.SampleText(samples[0]) + samples[0].Error; !strings.HasSuffix(got, want) {
			t.Errorf("%s\n got %s\nwant %s", script, got, want)
		}
	}
}
