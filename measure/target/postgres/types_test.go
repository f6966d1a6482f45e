package postgres

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dbtest"
	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/target/targettest"
)

func list(n int, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ",")
}

func TestValuesTakeWhatTheServerSays(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 1))
	samples := map[string][]string{
		"boolean": {"true"}, "smallint": {"1"}, "integer": {"1"}, "bigint": {"1"}, "real": {"1"}, "double precision": {"1"},
		"money": {"1"}, "date": {"2020-01-02"}, "time": {"10:00"}, "timetz": {"10:00+01"}, "timestamptz": {"2020-01-02"},
		"interval": {"1 day"}, "uuid": {strings.Repeat("a", 32)}, "macaddr": {"08:00:2b:01:02:03"}, "point": {"(1,2)"}, "mood": {"glad"},
		"inet":          {"10.0.0.1", "2001:db8::1/64"},
		"numeric":       {"0", "0.00", "-7", "10000", "12345.678", ".5", "0.00001", "1.5E+07", "1e300", "1e-70", "99990000.0001", "NaN"},
		"numeric(12,2)": {"5", "5.10", "9999.995", "0.004", "0.005", "1234567.89"},
		"char(10)":      {"", "né", "abcdefghij  "},
		"varchar(300)":  {"", strings.Repeat("x", 126), strings.Repeat("x", 127)},
		"bytea":         {`\x00ff10`, `a\\b\001`},
		"varbit":        {"1", "101010101"},
		"json":          {`{"a":  1}`},
		"text":          {words(r, 1900), words(r, 2300), words(r, 40_000), noise(r, 3000), noise(r, 1500) + strings.Repeat("a", 9000), strings.Repeat("ab", 50_000)},
		"jsonb": {
			`1`, `"a"`, `null`, `[]`, `{}`, ` {"bb": 1.50, "a": [true, {"é\n\u00e9": null}, "x", 1e3], "bb": "later"} `,
			"[" + list(300, func(i int) string { return fmt.Sprintf(`{"id": %d, "name": "%s", "ok": true}`, i*37, words(r, 9)) }) + "]",
		},
		"integer[]":  {"{}", "{1,2,3}", "{{1,2},{3,NULL}}", "[0:1]={7,8}", "{" + list(900, func(int) string { return fmt.Sprint(r.IntN(30)) }) + "}"},
		"float8[]":   {"{1.5}"},
		"boolean[]":  {"{t,f,t}"},
		"numeric[]":  {"{1.5,0}"},
		"text[]":     {`{a,"b, \"c\"",NULL,"NULL", d e }`},
		"interval[]": {"{1 day}"},
	}
	server := dbtest.Postgres(t)
	var script strings.Builder
	script.WriteString("CREATE TYPE mood AS ENUM ('sad', 'glad');")
	var names []string
	var sizes []int
	for written, values := range samples {
		create := fmt.Sprintf("CREATE TABLE t (v %s);", written)
		definition := define(t, strings.Replace(create, "mood", "enum('sad', 'glad')", 1))
		row := tuple{datums: []datum{{columnType: newColumnType(definition.Columns[0].Type)}}, compressor: new(compressor)}
		script.WriteString(create)
		for _, value := range values {
			if !row.datums[0].set(format.Value{Text: value}) || row.datums[0].isGuessed {
				t.Errorf("%s %q is not understood", written, value)
			}
			row.heapSize()
			names, sizes = append(names, fmt.Sprintf("%s %.40q", written, value)), append(sizes, append(row.outOfLine, row.datums[0].size)[0])
			fmt.Fprintf(&script, "INSERT INTO t VALUES (%s); SELECT pg_column_size(v) FROM t; DELETE FROM t;", ddl.Postgres.Literal(value))
		}
		script.WriteString("DROP TABLE t;")
	}
	for i, want := range numbers(t, server.SQL(t, "postgres", script.String())) {
		// Compression may choose other matches than the server's does.
		if got := int64(sizes[i]); got != want && (want < 500 || math.Abs(percentOff(got, want)) > 2) {
			t.Errorf("%s takes %d bytes, want %d", names[i], got, want)
		}
	}
}

func TestValuesThatWillFailTheLoadAreNamed(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 1))
	for column, c := range map[string]struct{ value, want string }{
		"jsonb":       {`{"a":`, "not of its type (3 of 3 rows)"},
		"numeric":     {"1e", "not of its type"},
		"integer[]":   {`{1,"2`, "not of its type"},
		"bytea":       {`\xabc`, "not of its type"},
		"text UNIQUE": {noise(r, 3000), "too long for the index t_v_key"},
	} {
		table := targettest.Whole(define(t, "CREATE TABLE t (v "+column+");"), 3, func(int) []string { return []string{c.value} })
		if got := sizeOf(t, table, inPlace).Uncovered; len(got) != 1 || !strings.Contains(got[0], c.want) {
			t.Errorf("%s: got %q, want %q", column, got, c.want)
		}
	}
}

func FuzzEncode(f *testing.F) {
	for _, seed := range []string{`{"a":[1,2e5,"\u00e9"]}`, `{{1,"a\"",NULL}}`, "-99.995e2", `a\\\001`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range []ddl.Kind{ddl.Decimal, ddl.JSONB, ddl.Binary, ddl.Integer} {
			for _, isArray := range []bool{false, true} {
				columnType := newColumnType(ddl.Type{Kind: kind, Length: 9, Scale: 2, Array: isArray})
				row := tuple{datums: []datum{{columnType: columnType}}, compressor: new(compressor)}
				row.datums[0].set(format.Value{Text: text})
				if size := row.heapSize(); size <= tupleHeader || size > maxTuple {
					t.Errorf("a row with %s %q takes %d bytes", kind, text, size)
				}
			}
		}
	})
}
