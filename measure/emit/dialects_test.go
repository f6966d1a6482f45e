package emit_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/weighbridge/weighbridge/measure/dialect"
)

const notes = "CREATE TABLE t (id int, note text);"

// contents spells the table so that NULL, an empty string and each line break can be told apart.
const contents = `SELECT string_agg(id || '=' || coalesce(to_json(note)::text, 'NULL'), ' ' ORDER BY id) FROM t`

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
}

func zipped(name, text string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	member, _ := w.Create(name)
	_, _ = io.WriteString(member, text)
	_ = w.Close()
	return packed.String()
}

func tarred(name, text string) string {
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	_ = w.WriteHeader(&tar.Header{Name: name, Size: int64(len(text))})
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
}

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

const report = "Sales by day\n\nid,note\n1,a\n\n,\n2,\"b\n\nc\"\n3,d\n\n(3 rows)\n"

func theTableGetsJustTheRecords(t *testing.T, db database) {
	for i, c := range []struct {
		name, file, text string
		settings         dialect.Settings
		want             string
	}{
		{name: "NULL and empty", text: "id,note\n1,\n2,\"\"\n3,\"a,\"\"b\"\"\"", want: `1=NULL 2="" 3="a,\"b\""`},
		{name: "header in another order and case", text: "\ufeffNote;ID\r\né;1\r\n\"a\nb\";2", want: `1="é" 2="a\nb"`},
		{name: "no header", text: "1|a\n2|b\n3|c\n", want: `1="a" 2="b" 3="c"`},
		{name: "one column", text: "id\n1\n2\n", want: `1=NULL 2=NULL`},
		{name: "title, gaps and footer", text: report, want: `1="a" 2="b\n\nc" 3="d"`},
		{name: "the same with CRLF", text: strings.ReplaceAll(report, "\n", "\r\n"), want: `1="a" 2="b\r\n\r\nc" 3="d"`},
		{name: "the same in gzip", file: "t.csv.gz", text: gzipped(report), want: `1="a" 2="b\n\nc" 3="d"`},
		{name: "the same in zip", file: "a[1].zip", text: zipped("data/t.csv", report), want: `1="a" 2="b\n\nc" 3="d"`},
		{name: "the same in UTF-16", text: utf16(report), want: `1="a" 2="b\n\nc" 3="d"`},
		{name: "UTF-16 with no last ending", text: utf16("id\tnote\r\n1\tĊ😀\r\n2\tb"), want: `1="Ċ😀" 2="b"`},
		{name: "comments", text: "id,note\n1,a\n# it's \"\n2,b\n", settings: dialect.Settings{Comment: "#"}, want: `1="a" 2="b"`},
		{name: "CR", text: "id,note\r1,a\r2,b\r", want: `1="a" 2="b"`},
		{name: "CR CR LF", text: "id,note\r\r\n1,a\r\r\n2,b\r\r\n", want: `1="a" 2="b"`},
		{name: "mixed endings", text: "id,note\n1,a\r\n2,\"b\nc\"\n3,d\r\n", want: `1="a" 2="b\nc" 3="d"`},
		{name: "Ctrl-Z", text: "id,note\r\n1,a\r\n2,b\x1a", want: `1="a" 2="b"`},
		{name: "stray quotes", text: "id,note\n1,12\" pipe\n2,3\" nail\n", want: `1="12\" pipe" 2="3\" nail"`},
		{name: "backslash escapes", text: "id,note\n1,\"a\\\"b,\\\\\"\n2,\"c\"\n", want: `1="a\"b,\\" 2="c"`},
		{name: "single quotes", text: "id,note\n1,'a,b'\n2,'it''s'\n", want: `1="a,b" 2="it's"`},
		{name: "COPY text", file: "t.tsv", text: "1\ta\\tb\n2\t\\N\n3\t\n\\.\n", want: `1="a\tb" 2=NULL 3=""`},
		{name: "escaped text", file: "t.txt", text: "1\ta\\\nb\n2\t\\N\n3\tc\\\td\n", want: `1="a\nb" 2=NULL 3="c\td"`},
		{name: "marked NULL", text: "id,note\n1,\\N\n2,\"\\N\"\n", want: `1=NULL 2="\\N"`},
		{name: "the word NULL", text: "id,note\n1,NULL\nNULL,a\n2,\n3,\"NULL\"\n4,b\n", want: `1=NULL 2="" 3="NULL" 4="b"`},
		{name: "the word NULL only as text", text: "id,note\n1,NULL\n2, a\n", want: `1="NULL" 2=" a"`},
		{name: "8 bits", text: "id,note\n1,caf\xe9 \x80\n\n2,b\n", settings: dialect.Settings{Encoding: "cp1252"}, want: `1="café €" 2="b"`},
		{name: "no records", text: "id,note\n", settings: dialect.Settings{Header: "yes"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.file == "" {
				c.file = "t.csv"
			}
			db.reset(t, notes)
			db.run(t, []string{"sh", "bash"}[i%2], load{schema: notes, files: map[string]string{c.file: c.text}, settings: c.settings}.script(t), 0)
			if got := db.sql(t, contents); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func quotedEmptyFieldsAreNullWhereTheyCannotBeText(t *testing.T, db database) {
	const schema = `CREATE TYPE grade AS ENUM ('', 'a'); CREATE TABLE t (id int, "Due" date, note text, grade grade);`
	db.reset(t, schema)
	text := `"note","due","id","grade"` + "\r\n" + `"","","1",""` + "\r\n" + `"x","2020-01-02","","a"` + "\r\n"
	db.run(t, "sh", load{schema: schema, files: map[string]string{"t.csv": text}}.script(t), 0)
	if got, want := db.sql(t, "SELECT t FROM t"), `(1,,"","")`+"\n(,2020-01-02,x,a)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func datesAreReadInTheFilesOwnOrder(t *testing.T, db database) {
	// The key puts all the files in one session.
	l := load{schema: "CREATE TABLE t (id int PRIMARY KEY, up int REFERENCES t, day date);", files: map[string]string{
		"t_1.csv": "id,day\n1,03/04/2020\n2,31/12/2020\n",
		"t_2.csv": "id,day\n3,03/04/2020\n4,12/31/2020\n",
		"t_3.csv": "id;day\n5;\"3.4.2020\"\n",
	}}
	const days = "SELECT string_agg(to_char(day, 'YY-MM-DD'), ' ' ORDER BY id) FROM t"
	const want = "20-04-03 20-12-31 20-03-04 20-12-31 20-04-03"
	db.reset(t, l.schema)
	db.run(t, "sh", l.script(t), 0)
	if got := db.sql(t, days); got != want {
		t.Errorf("got %s", got)
	}
	l.files["t_4.csv"] = "id,day\n6,05/06/07\n"
	script := l.script(t)
	db.reset(t, l.schema)
	mustContain(t, db.run(t, "sh", script, 1), "t_4.csv has dates such as 05/06/07", "Nothing was loaded")
	db.run(t, "sh", "export PGDATESTYLE=YMD\n"+script, 0)
	if got := db.sql(t, days); got != want+" 05-06-07" {
		t.Errorf("got %s", got)
	}
}

func TestValuesThatTheServerWouldMisreadAreRefused(t *testing.T) {
	for _, c := range []struct{ column, values, want string }{
		{"numeric", "1\n2;1,5", `record 2 has "1,5" in the column v`},
		{"money", "$1,234.50\n2;1,50", `record 2 has "1,50" in the column v`},
		{"date", "31/12/2020\n2;12/31/2020", "both 31/12/2020 and 12/31/2020"},
	} {
		l := load{schema: "CREATE TABLE t (id int, v " + c.column + ");", files: map[string]string{"t.csv": "id;v\n1;" + c.values + "\n"}}
		_, err := l.emit(t, t.TempDir())
		mustContain(t, fmt.Sprint(err), c.want)
	}
}

func TestAFirstRowIsLeftOutOnlyIfSomethingShowsThatItIsAHeader(t *testing.T) {
	const schema = "CREATE TABLE t (code text, name text);"
	const rows = "FR,France\nDE,Germany\n"
	for _, c := range []struct{ first, header, want string }{
		{"GB,United Kingdom\n", "", "may be a record"},
		{"GB,United Kingdom\n", "no", "Loaded 3 records"},
		{"Kürzel,Land\n", "yes", "Loaded 2 records"},
		{"Code,Name\n", "", "Loaded 2 records"},
	} {
		l := load{schema: schema, files: map[string]string{"t.csv": c.first + rows}, settings: dialect.Settings{Header: c.header}}
		script, err := l.emit(t, t.TempDir())
		if !strings.Contains(fmt.Sprint(err, script), c.want) {
			t.Errorf("%q with header %q: got %v, want %q", c.first, c.header, err, c.want)
		}
	}
}

func TestWhatCopyWouldMisreadIsRefused(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"t.csv", "id,note\n1,\"a\n\\.\nb\"\n2,c\n", `record 1 has a line of only \.`},
		{"t.csv", "id,note\n1,\"a,b\"\n2,3\" nail\n3,\"c\"\n", "record 2 has a quote inside"},
		{"t.csv", "id,note\n1,a\n2,b,c\n3,d\n4,e\n5,f\n", "record 2 has 3 fields"},
		{"t.csv", "id,note\n1,caf\xe9\n", "--encoding"},
		{"t.csv", "id,note\n1,a\x00b\n2,c\n", "NUL"},
		{"t.csv", "id||note\n1||a\n2||b\n", "delimiter"},
		{"t.csv", "id, note\n1, \"a,b\"\n2, \"c,d\"\n", "padding"},
		{"t.txt", " id | note \n----+------\n  1 | a\n  2 | b\n(2 rows)\n", "padding"},
		{"t.csv", "id,note\n1,a\nNULL,b\n,c\n4,d\n5,e\n", "both as that word"},
		{"t.csv", "id,note\r1,\"a\nb\"\r2,c\r", "line endings"},
		{"t.csv", "id,note\n1,\\N\n2,\n", "which one is NULL"},
		{"t.csv", "id,remark\n1,a\n", `"remark", which is no column`},
		{"t.csv", "id,note\n1,a\n2,b\n(5 rows)\n", "in doubt"},
		{"t.csv.gz", gzipped(report)[:40], "t.csv"},
		{"t.tsv", "1\ta\\.\n2\t\\N\n", `has \.`},
		{"t.txt", "1\ta\\\nb\n2\t\\N\n3\t\\0\n", `the escape \0`},
		{"t.jsonl", "{\"id\":1}\n{\"id\":2}\n", "jsonl"},
		{"t.tar", tarred("t.csv", "id,note\n1,a\n"), "packed with tar"},
		{"t.sql", notes + "\nINSERT INTO t VALUES (1, 'a');\n", "dump"},
		{"other.csv", "id,note\n1,a\n", "matches no table"},
	} {
		script, err := load{schema: notes, files: map[string]string{c.file: c.text}}.emit(t, t.TempDir())
		if script != "" || err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), c.file) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
}

// Gaps and line breaks fall on the edges of blocks too, since the file has so many.
func blocksOfAnUntidyFileLoadEachRecordOnce(t *testing.T, db database) {
	for seed, ending := range []string{"\n", "\r\n"} {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		text := []byte("id,note" + ending)
		var length int
		const records = 45_000
		for id := 1; id <= records; id++ {
			note := []string{"a", "b,c", "d" + ending + ending + "id,note" + ending + "e"}[random.IntN(3)]
			length += len(note) * id
			text = fmt.Appendf(text, "%d,\"%s\"%s", id, note, ending)
			text = append(text, []string{"", ending, "," + ending, "id,note" + ending}[random.IntN(4)]...)
		}
		db.reset(t, notes)
		out := db.run(t, "sh", load{schema: notes, files: map[string]string{"t.csv": string(text)}, workers: 4}.script(t), 0)
		mustContain(t, out, "block 4 of 4")
		got := db.sql(t, "SELECT count(DISTINCT id), sum(length(note)::bigint * id) FROM t")
		if want := fmt.Sprintf("%d|%d", records, length); got != want {
			t.Errorf("%q: got %s, want %s", ending, got, want)
		}
	}
}

func TestAFileWithNoHeaderNeedsOneOrderOfColumns(t *testing.T) {
	const schema = "CREATE TABLE t (a int, b int); CREATE TABLE old (b int, a int); ALTER TABLE t ATTACH PARTITION old DEFAULT;"
	_, err := load{schema: schema, files: map[string]string{"old.csv": "1,2\n3,4\n5,6\n"}}.emit(t, t.TempDir())
	if err == nil || !strings.Contains(err.Error(), "different orders") {
		t.Errorf("got %v", err)
	}
}
