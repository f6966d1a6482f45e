package mysqlfolder_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dbtest"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/internal/dumptest"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// shop has values that would mislead detection, some only after the first 64 KiB, and objects that are no tables.
const shop = `
CREATE TABLE customers (id int PRIMARY KEY, name text, photo blob);
INSERT INTO customers VALUES (1, 'name', 0x000d0a5c22), (2, 'a\nb,"c"\td\r\ne|f', NULL), (3, NULL, ''), (4, '', '\\');
CREATE TABLE orders (id int PRIMARY KEY, customer int REFERENCES customers (id), note text, twice int AS (2 * id));
INSERT INTO orders (id, customer, note) SELECT seq, 1, if(seq > 8000, 'x\r\n"y",\t\n', md5(seq)) FROM seq_1_to_9000;
CREATE TABLE empty (id int);
CREATE TABLE notes (body text);
INSERT INTO notes VALUES ('"a"'), (''), ('\\.'), (NULL), ('two\nlines'), ('Total "b"');
CREATE TABLE blobs (body blob, id int);
INSERT INTO blobs VALUES (0xfffe1f8b0a, 1), (repeat('x', 65000), 2);
CREATE TABLE ` + "`é.x y`" + ` (id int);
INSERT INTO ` + "`é.x y`" + ` VALUES (1);
CREATE VIEW names AS SELECT name FROM customers;
CREATE TRIGGER noted AFTER INSERT ON empty FOR EACH ROW INSERT INTO notes VALUES ('t');
CREATE PROCEDURE fill() INSERT INTO empty VALUES (1);
ANALYZE TABLE orders;`

type database struct{ *dbtest.Server }

func (db database) counts(t *testing.T, prefix string) map[string]int64 {
	t.Helper()
	counts := map[string]int64{}
	for _, table := range []string{"customers", "orders", "empty", "notes", "blobs", "é.x y"} {
		counts[prefix+table] = db.Count(t, "test", "`"+table+"`")
	}
	return counts
}

func read(t *testing.T, dir, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	counttest.Must(t, err)
	return data
}

func TestRealFolders(t *testing.T) {
	db := database{dbtest.MariaDB(t)}
	db.SQL(t, "test", shop)
	t.Run("tab", db.testTab)
	t.Run("mydumper", db.testMydumper)
}

func (db database) testTab(t *testing.T) {
	want := db.counts(t, "")
	dump := func(flags ...string) string {
		dir := t.TempDir()
		db.Run(t, "mariadb-dump", append(flags, "--tab", dir, "test")...)
		return dir
	}
	dir := dump()
	dumptest.ExpectFolder(t, dir, want)
	for _, flags := range [][]string{
		{"--compact"},
		{"--fields-terminated-by=,"},
		{"--fields-terminated-by=,", `--fields-optionally-enclosed-by="`},
		{"--fields-terminated-by=;", `--fields-enclosed-by="`, `--lines-terminated-by=\r\n`},
		{"--fields-terminated-by=|", "--lines-terminated-by=\x02"},
	} {
		t.Run(strings.Join(flags, " "), func(t *testing.T) {
			dumptest.ExpectTables(t, counttest.MustCount(t, measure.Options{}, dump(flags...)), want)
		})
	}

	// Only the user knows whether a single column's values end in CR, or its rows in CR LF.
	crlf := dump("--fields-terminated-by=,", `--lines-terminated-by=\r\n`)
	if counts := counttest.MustCount(t, measure.Options{}, crlf); counts.Total.InDoubt != 1 || counts.Total.Failed > 0 {
		t.Error(counttest.Outline(counts))
	}
	dumptest.ExpectTables(t, counttest.MustCount(t, measure.Options{Format: dialect.Settings{RowEnd: "crlf"}}, crlf), want)
	odd := dump("--fields-terminated-by=#@")
	dumptest.ExpectFailure(t, counttest.MustCount(t, measure.Options{}, odd), storage.StatusUnsupported, "set delimiter")
	dumptest.ExpectTables(t, counttest.MustCount(t, measure.Options{Format: dialect.Settings{Delimiter: "#@"}}, odd), want)

	ddl := dumptest.DDL(counttest.MustCount(t, measure.Options{DDL: true}, dir))
	if strings.Count(ddl, "CREATE TABLE ") != len(want) || !strings.Contains(ddl, "REFERENCES `customers`") || strings.Contains(ddl, "noted") {
		t.Errorf("the DDL is\n%s", ddl)
	}
	in := func(name string) string { return filepath.Join(dir, name) }
	dumptest.ExpectFailure(t, counttest.MustCount(t, measure.Options{}, in("orders.sql")), storage.StatusUnsupported, "name the folder")
	dumptest.ExpectStaleAfterChange(t, dir, in("orders.sql"))
	dumptest.ExpectBrokenBy(t, in("orders.txt"), nil, storage.StatusMissing, "orders.txt")
	dumptest.ExpectBrokenBy(t, in("orders.sql"), nil, storage.StatusMissing, "orders.sql")
	dumptest.ExpectBrokenBy(t, in("orders.txt"), read(t, dir, "orders.txt")[:100_003], storage.StatusCutOff, "middle of a row")
	dumptest.ExpectBrokenBy(t, in("orders.sql"), read(t, dir, "orders.sql")[:1100], storage.StatusCutOff, "orders.sql")

	// A schema that was dumped by itself says nothing of the file beside it, which has a header.
	own := t.TempDir()
	counttest.SaveFile(t, own, "orders.sql", db.Run(t, "mariadb-dump", "--no-data", "test", "orders"))
	if f := counttest.MustCount(t, measure.Options{}, counttest.SaveFile(t, own, "orders.txt", counttest.RowsOfTable(5))).Files[0]; f.Records != 5 {
		t.Errorf("a table of the user's own gives %+v", f)
	}

	db.SQL(t, "test", "CREATE TABLE checksums (id int); INSERT INTO checksums VALUES (1)")
	want["checksums"] = 1
	dumptest.ExpectTables(t, counttest.MustCount(t, measure.Options{}, dump()), want)
	db.SQL(t, "test", "DROP TABLE checksums")
}

func (db database) testMydumper(t *testing.T) {
	want := db.counts(t, "test.")
	dump := func(flags ...string) string {
		dir := t.TempDir()
		db.Run(t, "mydumper", append(flags, "--database", "test", "--outputdir", dir)...)
		return dir
	}
	dir := dump("--rows=2000", "--triggers", "--routines")
	dumptest.ExpectFolder(t, dir, want)
	dumptest.ExpectFolder(t, dump("--compress", "--build-empty-files"), want)
	dumptest.ExpectTables(t, counttest.MustCount(t, measure.Options{}, dump("--no-schemas", "--build-empty-files")), want)

	ddl := dumptest.DDL(counttest.MustCount(t, measure.Options{DDL: true}, dir))
	if strings.Count(ddl, "USE `test`;\nCREATE TABLE ") != len(want) || !strings.Contains(ddl, "REFERENCES `customers`") {
		t.Errorf("the DDL is\n%s", ddl)
	}
	in := func(name string) string { return filepath.Join(dir, name) }
	started, _, _ := bytes.Cut(read(t, dir, "metadata"), []byte("Finished"))
	dumptest.ExpectStaleAfterChange(t, dir, in("metadata"))
	dumptest.ExpectBrokenBy(t, in("metadata"), nil, storage.StatusCutOff, "still running")
	dumptest.ExpectBrokenBy(t, in("metadata"), started, storage.StatusCutOff, "still running")
	dumptest.ExpectBrokenBy(t, in("metadata.partial"), started, storage.StatusCutOff, "metadata")
	dumptest.ExpectBrokenBy(t, in("test.orders-schema.sql"), nil, storage.StatusMissing, "test.orders-schema.sql")
	chunk := "test.orders.00001.sql"
	dumptest.ExpectBrokenBy(t, in(chunk), read(t, dir, chunk)[:5000], storage.StatusCutOff, chunk)
}

// newerFolder is laid out as the manual of mydumper 0.16 describes, with rows stated and a made-up name for an odd one.
func newerFolder(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	const settings = "/*!40101 SET NAMES binary*/;\n"
	for name, text := range map[string]string{
		"metadata": "# Started dump at: 2025-01-01 10:00:00\n[config]\nquote-character = BACKTICK\n\n" +
			"[`shop`.`orders`]\nreal_table_name=orders\nrows = 5\n\n[`shop`.`mydumper_0`]\nreal_table_name=a.b\nrows = 1\n\n" +
			"[`shop`.`empty`]\nRows = 0\n\n[`shop`.`log`]\nrows = 2\n\n[`shop`]\nschema_checksum = 1\n# Finished dump at: 2025-01-01 10:00:01\n",
		"shop-schema-create.sql.zst":      "CREATE DATABASE `shop`;\n",
		"shop.orders-schema.sql.zst":      settings + "CREATE TABLE `orders` (\n  `id` int\n) ENGINE=InnoDB;\n",
		"shop.orders.00000.sql.zst":       settings + "INSERT INTO `orders` VALUES(1)\n,(2)\n;\n",
		"shop.orders.00001.00000.sql.zst": settings + "INSERT INTO `orders` VALUES(3)\n;\n",
		"shop.orders.00001.00001.sql.zst": settings + "INSERT INTO `orders` VALUES(4)\n,(5)\n;\n",
		"shop.mydumper_0-schema.sql":      settings + "CREATE TABLE `a.b` (\n  `id` int\n) ENGINE=InnoDB;\n",
		"shop.mydumper_0.00000.sql":       settings + "INSERT INTO `a.b` VALUES(1)\n;\n",
		"shop.empty-schema.sql":           settings + "CREATE TABLE `empty` (\n  `id` int\n) ENGINE=InnoDB;\n",
		"shop.log-schema.sql":             settings + "CREATE TABLE `log` (\n  `id` int,\n  `t` text\n) ENGINE=InnoDB;\n",
		"shop.log.00000.sql":              settings + "LOAD DATA LOCAL INFILE 'shop.log.00000.dat' INTO TABLE `log`;\n",
		"shop.log.00000.dat":              "1\tx\n2\t\\N\n",
		"shop.v-schema.sql":               "CREATE TABLE IF NOT EXISTS `v`(\n`id` int\n) ENGINE=MEMORY;\n",
		"shop.v-schema-view.sql":          "CREATE VIEW `v` AS SELECT 1;\n",
	} {
		data := []byte(text)
		if strings.HasSuffix(name, ".zst") {
			data = counttest.Compress(t, "zstd", data)
		}
		counttest.SaveFile(t, dir, name, data)
	}
	return dir
}

func TestNewerMydumper(t *testing.T) {
	dir := newerFolder(t)
	dumptest.ExpectFolder(t, dir, map[string]int64{"shop.orders": 5, "shop.a.b": 1, "shop.empty": 0, "shop.log": 2})
	in := func(name string) string { return filepath.Join(dir, name) }
	dumptest.ExpectTables(t, counttest.MustCount(t, measure.Options{}, in("shop.orders.00000.sql.zst")), map[string]int64{"shop.orders": 2})
	dumptest.ExpectBrokenBy(t, in("shop.orders.00001.00000.sql.zst"), nil, storage.StatusCutOff, "states 5 records")
	dumptest.ExpectBrokenBy(t, in("shop.mydumper_0.00000.sql"), nil, storage.StatusMissing, "shop.mydumper_0.00000.sql")
	dumptest.ExpectBrokenBy(t, in("shop.log.00000.dat"), nil, storage.StatusUnsupported, "LOAD DATA")
}

// Whatever the files that describe a folder hold, each result has a weight or a cause.
func FuzzFolder(f *testing.F) {
	const header = "/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='' */;\n"
	const table = "CREATE TABLE `t``` (\n  `a` int,\n  `b` text\n) ENGINE=InnoDB;\n"
	f.Add("[`d`.`t`]\nrows = 1\nreal_table_name=x\n", table, "1\ta\\\nb\n")
	f.Add(`["d"."t"]`, table, "1,\"a\"\r\n2,\"\\\"\"\r\n")
	f.Add("", table, "1|a\nb\x022|\x02")
	tab, mydumper := f.TempDir(), f.TempDir()
	f.Fuzz(func(t *testing.T, metadata, definition, rows string) {
		counttest.SaveFile(t, tab, "t.sql", []byte(header+definition))
		counttest.SaveFile(t, tab, "t.txt", []byte(rows))
		counttest.SaveFile(t, mydumper, "metadata", []byte("Started dump at: \nFinished dump at: \n"+metadata))
		counttest.SaveFile(t, mydumper, "d.t-schema.sql", []byte(definition))
		for _, file := range counttest.MustCount(t, measure.Options{DDL: true}, tab, mydumper).Files {
			if (file.Weight == nil) == (file.Error == "") || file.Weight != nil && file.Records > int64(len(rows)) {
				t.Fatalf("%+v", file)
			}
		}
	})
}

func TestDDLHasNoPasswords(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"metadata":       "Started dump at: 2027-01-04 10:00:00\nFinished dump at: 2027-01-04 10:00:01\n",
		"d.t-schema.sql": "CREATE TABLE `t` (\n  `a` int\n) ENGINE=FEDERATED CONNECTION='mysql://u:secret@h/d/t';\n",
		"d.t.sql":        "INSERT INTO `t` VALUES\n(1);\n",
	} {
		counttest.SaveFile(t, dir, name, []byte(text))
	}
	ddl := counttest.MustCount(t, measure.Options{DDL: true}, dir).Files[0].DDL
	if !strings.Contains(ddl, "CREATE TABLE `t`") || strings.Contains(ddl, "secret") {
		t.Errorf("got %q", ddl)
	}
}
