package dump_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dbtest"
	"github.com/weighbridge/weighbridge/measure/internal/scantest"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// nastyValues are written into every table of every server.
var nastyValues = []string{
	"", "it's", `\`, `\\`, `\'`, `'\`, `"`, "),(", "');\nINSERT INTO plain VALUES (1,'x');\n", "\n\\.\n", `\.`, "a\tb\r\nc\r", "-- x", "/* x",
	"$$", "`", "\nGO\n", "\n-- PostgreSQL database dump complete\n", "\n-- Dump completed\n", "é😀", strings.Repeat(`{"a":"b'\n"},`, 200),
}

// fill inserts each of the nasty values. hex is a format that turns hex digits into text.
func fill(table, hex string, copies int) string {
	var rows []string
	for i := range copies * len(nastyValues) {
		rows = append(rows, fmt.Sprintf("(%d, "+hex+")", i, nastyValues[i%len(nastyValues)]))
	}
	return fmt.Sprintf("INSERT INTO %s (id, v) VALUES %s, (-1, NULL);\n", table, strings.Join(rows, ","))
}

// expectCounts compares all of a dump's members with the server's counts.
func expectCounts(t *testing.T, name, text string, want map[string]int64) {
	t.Helper()
	got := map[string]int64{}
	for _, c := range count(t, text) {
		if c.Weight == nil || c.InDoubt() {
			t.Errorf("%s: %s: %s %+v", name, c.Member, c.Error, c.Findings)
			return
		}
		got[c.Member] = c.Records
	}
	if !maps.Equal(got, want) {
		t.Errorf("%s: got %#v\nwant %#v", name, got, want)
	}
	if err := checkEnd(t, fileOf(text)); err != nil {
		t.Errorf("%s: at its end: %v", name, err)
	}
}

// expectCutsFail cuts a dump at the end of each line, and at many other places, between its header and its end mark.
func expectCutsFail(t *testing.T, name, text, endMark string) {
	t.Helper()
	end := strings.LastIndex(text, endMark) + len(endMark)
	for at := 2; at < end; at++ {
		if text[at-1] != '\n' && at%37 != 0 && at > 200 && at < end-200 {
			continue
		}
		counts := countFile(t, text[:at])
		if counts[0].Weight != nil {
			t.Errorf("%s, cut after %q: counted as %s", name, text[max(at-40, 0):at], outline(counts))
			return
		}
	}
	half := text[:strings.LastIndexByte(text[:len(text)/2], '\n')+1]
	if counts := countFile(t, half+text); weight.SumCounts(counts).Failed == 0 {
		t.Errorf("%s, cut and joined to another: counted as %s", name, outline(counts))
	}
}

func withPrefix(prefix string, counts map[string]int64) map[string]int64 {
	renamed := map[string]int64{}
	for name, n := range counts {
		renamed[prefix+name] = n
	}
	return renamed
}

func TestPostgres(t *testing.T) {
	t.Parallel()
	db := dbtest.Postgres(t)
	tables := map[string]string{
		"public.plain": "plain", "public.Plain": `"Plain"`, "s p.it's \"a\";\n(b)": "\"s p\".\"it's \"\"a\"\";\n(b)\"",
		"public.empty": "empty", "public.part1": "part1", "public.no_columns": "no_columns", "public.one": "one", "public.typed": "typed",
	}
	script := `CREATE SCHEMA "s p";
		CREATE TABLE empty (id int PRIMARY KEY, v text);
		CREATE TABLE parent (id int, v text) PARTITION BY RANGE (id);
		CREATE TABLE part1 PARTITION OF parent DEFAULT;
		CREATE TABLE no_columns (); INSERT INTO no_columns DEFAULT VALUES; INSERT INTO no_columns DEFAULT VALUES;
		CREATE TABLE one (v text); INSERT INTO one VALUES (''), ('\.'), (NULL);
		CREATE TYPE mood AS ENUM ('a;', 'b');
		CREATE TABLE typed (id int GENERATED ALWAYS AS IDENTITY, a int[], b bytea, p path, m mood, e int REFERENCES empty ON DELETE CASCADE,
			f bit(2), g int GENERATED ALWAYS AS (id * 2) STORED);
		INSERT INTO typed (a, b, p, m, f) VALUES ('{1,2}', '\x275c', '((1,2),(3,4))', 'a;', '10');
		CREATE VIEW v AS SELECT * FROM empty; CREATE MATERIALIZED VIEW m AS SELECT 1 AS one;
		CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $x$ BEGIN
INSERT INTO empty VALUES (1, '$$'); RETURN NEW; END $x$;
		CREATE PROCEDURE p(begin int) LANGUAGE sql BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; INSERT INTO empty VALUES (1, 'x'); END;
		CREATE RULE r AS ON INSERT TO v DO INSTEAD (INSERT INTO empty VALUES (1, 'x'); INSERT INTO empty VALUES (2, 'y'));
		CREATE TRIGGER g AFTER DELETE ON empty FOR EACH ROW EXECUTE FUNCTION f();
		COMMENT ON TABLE empty IS 'a\''; INSERT INTO empty VALUES (1);';
		CREATE ROLE reader PASSWORD 'secret'; GRANT INSERT, DELETE ON empty TO reader;
		CREATE POLICY o ON empty FOR INSERT WITH CHECK (true);
		SELECT lo_from_bytea(0, 'abc');` + fill("parent", "convert_from('\\x%x', 'UTF8')", 1)
	db.SQL(t, "postgres", script)
	for i, member := range []string{"public.plain", "public.Plain", "s p.it's \"a\";\n(b)"} {
		db.SQL(t, "postgres", "CREATE TABLE "+tables[member]+" (id int PRIMARY KEY, v text);"+fill(tables[member], "convert_from('\\x%x', 'UTF8')", i+1))
	}
	db.SQL(t, "postgres", `CREATE DATABASE "other's db";`)
	db.SQL(t, "other's db", "CREATE TABLE plain AS SELECT 1 AS id")
	want := map[string]int64{}
	for member, table := range tables {
		want[member] = db.Count(t, "postgres", table)
	}
	dump := func(flags string) string { return string(db.Run(t, "pg_dump", strings.Fields("postgres "+flags)...)) }

	for _, flags := range []string{
		"", "--inserts", "--column-inserts", "--rows-per-insert=7", "--inserts --on-conflict-do-nothing", "--data-only",
		"--data-only --inserts --disable-triggers", "--clean --if-exists", "--clean --create", "--quote-all-identifiers --verbose",
		"--disable-dollar-quoting --use-set-session-authorization --inserts", "--binary-upgrade",
	} {
		expectCounts(t, "pg_dump "+flags, dump(flags), want)
	}
	plain := dump("")
	expectCounts(t, "CRLF", strings.ReplaceAll(dump("--table=plain"), "\n", "\r\n"), map[string]int64{"public.plain": want["public.plain"]})
	expectCutsFail(t, "COPY", plain, "-- PostgreSQL database dump complete")
	expectCutsFail(t, "INSERT", dump("--rows-per-insert=3 --table=plain"), "-- PostgreSQL database dump complete")
	expectCounts(t, "joined", dump("--schema-only")+dump("--data-only"), want)

	all := withPrefix("postgres/", want)
	all["other's db/public.plain"] = 1
	cluster := string(db.Run(t, "pg_dumpall", "--clean"))
	expectCounts(t, "pg_dumpall", cluster, all)
	expectCutsFail(t, "pg_dumpall", cluster, "-- PostgreSQL database cluster dump complete")
	var parts []string
	for _, table := range countFile(t, cluster) {
		parts = append(parts, table.DDL)
	}
	ddl := strings.Join(parts, "")
	for text, isWanted := range map[string]bool{
		"CREATE TABLE public.empty": true, "FOREIGN KEY (e) REFERENCES": true, "CREATE TYPE public.mood": true, `\connect`: false,
		"PASSWORD": false, "reader": false, "FUNCTION": false, "COPY": false, "INSERT": false, "OWNER": false,
	} {
		if strings.Contains(ddl, text) != isWanted {
			t.Errorf("the DDL should have %q: %v\n%s", text, isWanted, ddl)
		}
	}

	if got := outline(count(t, dump("--schema-only"))); got != "unsupported" {
		t.Errorf("a schema gives %s", got)
	}
	if got := outline(count(t, dump("--table=plain --table=one --exclude-table-data=plain"))); got != "public.one=3 public.plain=0,data_left_out" {
		t.Errorf("a table whose data is left out gives %s", got)
	}
	db.SQL(t, "postgres", "ALTER DATABASE postgres SET standard_conforming_strings = off")
	expectCounts(t, "backslashes that escape", dump("--inserts"), want)
}

func TestMariaDB(t *testing.T) {
	t.Parallel()
	db := dbtest.MariaDB(t)
	tables := map[string]string{"plain": "plain", "Plain": "Plain", "it's `a`;\"(b)\\": "`it's ``a``;\"(b)\\`"}
	var script strings.Builder
	for member, table := range tables {
		script.WriteString("CREATE TABLE " + table + " (id int PRIMARY KEY, v text COMMENT 'a\\'; (b', KEY k (v(9)));" + fill(table, "X'%x'", len(member)%3+1))
	}
	tables["empty"], tables["blobs"], tables["parts"] = "empty", "blobs", "parts"
	db.SQL(t, "test", script.String()+`CREATE TABLE empty (id int); CREATE TABLE blobs (id int, v blob, b bit(8) DEFAULT 39);
		CREATE TABLE parts (id int, v text) PARTITION BY HASH (id) PARTITIONS 2;`+fill("blobs", "X'00ff%x'", 1)+fill("parts", "X'%x'", 1)+`
		CREATE VIEW v AS SELECT * FROM plain; CREATE SEQUENCE s;
		SET sql_mode = 'NO_BACKSLASH_ESCAPES';
		DELIMITER //
		CREATE TRIGGER g AFTER INSERT ON blobs FOR EACH ROW BEGIN
INSERT INTO empty VALUES (1); INSERT INTO plain VALUES (1, '\'); END//
		CREATE PROCEDURE p() BEGIN IF 1 THEN
INSERT INTO empty VALUES (1); END IF; DELETE FROM plain WHERE v = '\'; END//
		CREATE EVENT e ON SCHEDULE EVERY 1 YEAR DISABLE DO INSERT INTO empty VALUES (1)//
		CREATE DATABASE other// CREATE TABLE other.plain SELECT 1 AS id//`)
	want := map[string]int64{}
	for member, table := range tables {
		want[member] = db.Count(t, "test", table)
	}
	dump := func(flags string) string {
		return string(db.Run(t, "mariadb-dump", strings.Fields("--routines --events "+flags)...))
	}

	for _, flags := range []string{
		"", "--skip-extended-insert", "--hex-blob --complete-insert", "--replace", "--insert-ignore", "--compact", "--compatible=ansi",
		"--no-create-info", "--skip-comments", "--skip-opt", "--no-autocommit --single-transaction", "--net-buffer-length=4096",
		"--compact --compatible=ansi", "--add-drop-trigger --delayed-insert",
	} {
		expectCounts(t, "mariadb-dump "+flags, dump(flags+" test"), want)
	}
	expectCutsFail(t, "mariadb-dump", dump("test"), "-- Dump completed")
	expectCutsFail(t, "without comments", dump("--skip-comments test plain"), "=@OLD_")

	both := withPrefix("test.", want)
	both["other.plain"] = 1
	expectCounts(t, "two databases", dump("--add-drop-database --databases test other"), both)
	expectCounts(t, "joined", dump("--databases test")+dump("--databases other"), both)
	for _, c := range count(t, dump("--all-databases")) {
		database, table, _ := strings.Cut(c.Member, ".")
		if c.Weight == nil || c.InDoubt() || database == "mysql" && c.Records > 0 && c.Records != db.Count(t, database, table) {
			t.Errorf("--all-databases: %s: %+v %+v", c.Member, c.Weight, c.Outcome)
		}
		delete(both, c.Member)
	}
	if len(both) > 0 {
		t.Errorf("--all-databases lacks %v", both)
	}
	if got := outline(count(t, dump("--no-data test"))); got != "unsupported" {
		t.Errorf("a schema gives %s", got)
	}
	db.SQL(t, "test", "SET GLOBAL sql_mode = 'NO_BACKSLASH_ESCAPES'")
	expectCounts(t, "NO_BACKSLASH_ESCAPES", dump("test"), want)
}

func TestSQLite(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "db")
	sqlite := func(script string) string { return string(scantest.Pipe(t, []byte(script), "sqlite3", "-bail", path)) }
	sqlite("CREATE TABLE plain (id INTEGER PRIMARY KEY AUTOINCREMENT, v, begin, [end] DEFAULT 'a\\'); CREATE TABLE `it's \"a\"` (id, v);" +
		"CREATE TABLE [Empty (1)] (id -- it's\n); CREATE TABLE blobs (id, v); CREATE VIRTUAL TABLE search USING fts5(id, v);" +
		fill("plain", "CAST(X'%x' AS text)", 2) + fill("`it's \"a\"`", "CAST(X'%x' AS text)", 1) + fill("blobs", "X'%x'", 1) +
		fill("search", "CAST(X'%x' AS text)", 1) + `CREATE VIEW v AS SELECT 1; CREATE INDEX i ON plain (v);
		CREATE TRIGGER g AFTER INSERT ON plain BEGIN SELECT begin, CASE 1 WHEN 1 THEN 2 END FROM plain;
INSERT INTO blobs VALUES (1, 2); END; ANALYZE;`)
	want := map[string]int64{}
	names := sqlite("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%' AND name <> 'search';")
	for name := range strings.SplitSeq(strings.TrimSpace(names), "\n") {
		want[name], _ = strconv.ParseInt(strings.TrimSpace(sqlite("SELECT count(*) FROM ["+name+"];")), 10, 64)
	}
	for _, flags := range []string{"", "--newlines", "--preserve-rowids", "--nosys"} {
		expectCounts(t, ".dump "+flags, sqlite(".dump "+flags), want)
	}
	text := sqlite(".dump")
	if got := outline(count(t, text)[:1]); got != "plain=43,virtual_table,internal_tables" {
		t.Errorf("the first table is %s", got)
	}
	expectCutsFail(t, ".dump", text, "COMMIT")
	if got := outline(count(t, sqlite(".schema"))); got != "unsupported" {
		t.Errorf("a schema gives %s", got)
	}
}
