package plan

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dbtest"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// shopSQL is valid in PostgreSQL and MariaDB. orders_2024 would pass for a dated export of orders, were it a file.
const shopSQL = `
CREATE TABLE customers (id int PRIMARY KEY);
CREATE TABLE orders (id int PRIMARY KEY, customer int, FOREIGN KEY (customer) REFERENCES customers (id));
CREATE TABLE orders_2024 (id int, note text);
CREATE TABLE items (o int, FOREIGN KEY (o) REFERENCES orders (id));
INSERT INTO customers VALUES (1), (2);
INSERT INTO orders VALUES (1, 1), (2, 1), (3, 2);
INSERT INTO orders_2024 VALUES (9, 'CREATE TABLE trap (id int REFERENCES items);');`

const shopOutline = "customers items>orders orders>customers orders_2024"

func filesOf(t *testing.T, locations ...string) []File {
	t.Helper()
	return Files(weight.Results{Counted: counttest.MustCount(t, measure.Options{DDL: true}, locations...).Files})
}

func expectShop(t *testing.T, location string) {
	t.Helper()
	p := planOf(t, filesOf(t, location), nil, Options{})
	if outline(p) != shopOutline || len(p.SchemaFrom) == 0 || len(p.Unread)+len(p.Failed)+len(p.UnmatchedTables) > 0 {
		t.Errorf("%s: %s, in %+v", filepath.Base(location), outline(p), p)
	}
	r := p.Reconcile([]TableCount{{"customers", 2}, {"orders", 3}, {"orders_2024", 1}, {"items", 0}})
	if !r.OK() {
		t.Errorf("%s: %+v", filepath.Base(location), r)
	}
}

func TestEveryFormOfAPostgresDumpGivesItsSchema(t *testing.T) {
	server, dir := dbtest.Postgres(t), t.TempDir()
	server.SQL(t, "postgres", shopSQL)
	for name, flags := range map[string]string{
		"plain.sql": "-Fp", "plain.sql.gz": "-Z1", "inserts.sql": "--inserts --clean --create", "custom": "-Fc", "folder": "-Fd", "a.tar": "-Ft",
	} {
		path := filepath.Join(dir, name)
		server.Run(t, "pg_dump", append(strings.Fields(flags), "--file", path, "postgres")...)
		expectShop(t, path)
	}

	// The web app counts each source apart, so each file of the folder brings the whole schema.
	pieces, err := filepath.Glob(filepath.Join(dir, "folder", "*.dat.gz"))
	counttest.Must(t, err)
	apart := planOf(t, append(filesOf(t, pieces[0]), filesOf(t, pieces[1])...), nil, Options{Workers: 1})
	if len(apart.Notes) > 0 || len(apart.SchemaFrom) != 1 {
		t.Errorf("two files of one folder: %q, from %q", apart.Notes, apart.SchemaFrom)
	}

	server.SQL(t, "postgres", `CREATE DATABASE "other one"`)
	server.SQL(t, "other one", `CREATE TABLE orders (id int PRIMARY KEY); CREATE TABLE customers (o int REFERENCES orders)`)
	p := planOf(t, filesOf(t, counttest.SaveFile(t, dir, "all.sql", server.Run(t, "pg_dumpall"))), nil, Options{})
	const want = "items>postgres.public.orders orders_2024 other one.public.customers>other one.public.orders other one.public.orders " +
		"postgres.public.customers postgres.public.orders>postgres.public.customers"
	if outline(p) != want || len(p.Cycles)+len(p.UnmatchedTables) > 0 || p.Total.Records != 6 {
		t.Errorf("pg_dumpall: %s, in %+v", outline(p), p)
	}
}

func TestEveryFormOfAMariaDBDumpGivesItsSchema(t *testing.T) {
	server, dir := dbtest.MariaDB(t), t.TempDir()
	server.SQL(t, "test", shopSQL)
	expectShop(t, counttest.SaveFile(t, dir, "one.sql", server.Run(t, "mariadb-dump", "test")))
	expectShop(t, counttest.SaveFile(t, dir, "named.sql", server.Run(t, "mariadb-dump", "--databases", "test")))
	tab, mydumper := filepath.Join(dir, "tab"), filepath.Join(dir, "mydumper")
	counttest.Must(t, os.Mkdir(tab, 0o700))
	server.Run(t, "mariadb-dump", "--tab", tab, "test")
	server.Run(t, "mydumper", "--database", "test", "--outputdir", mydumper)
	expectShop(t, tab)
	expectShop(t, mydumper)
}

func TestADumpAmongOtherFiles(t *testing.T) {
	dir := t.TempDir()
	dump := counttest.SaveFile(t, dir, "shop.sql", []byte(shopSQL))
	notes := counttest.SaveFile(t, dir, "notes.csv", []byte("id,text\n1,a\n"))

	p := planOf(t, filesOf(t, dump, notes), nil, Options{})
	if outline(p) != "customers items>orders notes orders>customers orders_2024" {
		t.Errorf("beside a CSV: %s", outline(p))
	}

	p = planOf(t, filesOf(t, dump), schemaOf(t, "CREATE TABLE orders (id int); CREATE TABLE customers (o int REFERENCES orders);"), Options{})
	if outline(p) != "customers>orders orders" || p.Total.Records != 5 || len(p.UnmatchedFiles) != 2 || p.SchemaFrom != nil {
		t.Errorf("with a schema: %s, in %+v", outline(p), p)
	}

	p = planOf(t, filesOf(t, dump, counttest.SaveFile(t, dir, "again.sql", []byte(shopSQL))), nil, Options{})
	if !slices.ContainsFunc(p.Notes, func(note string) bool { return strings.Contains(note, "both define") }) {
		t.Errorf("two dumps: %q", p.Notes)
	}

	estimates, err := measure.Estimate(t.Context(), []string{dump}, measure.Options{})
	counttest.Must(t, err)
	p = planOf(t, Files(weight.Results{Estimated: estimates.Files}), nil, Options{})
	if len(p.Unread) != 1 {
		t.Errorf("an estimate has no keys, but the plan reports %v", p.Unread)
	}
}

func TestACopyOfADumpIsLeftOut(t *testing.T) {
	digest := func(o weight.Outcome) (string, error) { return measure.Digest(t.Context(), o, measure.Options{}) }
	for text, want := range map[string]int64{
		shopSQL: 6,
		strings.Replace(shopSQL, "(3, 2)", "(4, 2)", 1): 12,
		shopSQL + "INSERT INTO items VALUES (1);":       13,
	} {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, err := w.Write([]byte(text))
		counttest.Must(t, err)
		counttest.Must(t, w.Close())
		dir := t.TempDir()
		counttest.SaveFile(t, dir, "d.sql", []byte(shopSQL))
		counttest.SaveFile(t, dir, "d.sql.gz", packed.Bytes())
		p := planOf(t, filesOf(t, dir), nil, Options{Digest: digest})
		if p.Total.Records != want || outline(p) != shopOutline {
			t.Errorf("%d records, want %d, in %s; %q", p.Total.Records, want, outline(p), p.Notes)
		}
	}
}

func TestTablesOfADumpWithSimilarNamesStayApart(t *testing.T) {
	dump := counttest.SaveFile(t, t.TempDir(), "d.sql", []byte(`-- PostgreSQL database dump
CREATE TABLE s.t (id int PRIMARY KEY);
CREATE TABLE "S".t (id int REFERENCES s.t);
CREATE TABLE s.csv (id int REFERENCES "S".t);
CREATE TABLE s.json (id int);
INSERT INTO s.csv VALUES (1);
INSERT INTO s.json VALUES (1);
-- PostgreSQL database dump complete
`))
	digest := func(o weight.Outcome) (string, error) { return measure.Digest(t.Context(), o, measure.Options{}) }
	p := planOf(t, filesOf(t, dump), nil, Options{Digest: digest})
	if outline(p) != "S.t>s.t csv>S.t json s.t" || p.Total.Records != 2 {
		t.Errorf("%d records in %s; %q", p.Total.Records, outline(p), p.Notes)
	}
}
