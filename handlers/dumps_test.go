package handlers

import (
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/app"
)

const shopDump = `--
-- PostgreSQL database dump
--

CREATE TABLE public.customers (id integer, name text DEFAULT 'a secret');
CREATE TABLE public.orders (id integer, customer integer);

COPY public.customers (id, name) FROM stdin;
1	Ada
\.

COPY public.orders (id, customer) FROM stdin;
1	1
2	1
\.

ALTER TABLE ONLY public.orders ADD CONSTRAINT k FOREIGN KEY (customer) REFERENCES public.customers(id);

--
-- PostgreSQL database dump complete
--
`

func (a *testServer) expectPageWithout(path string, unwanted ...string) {
	a.t.Helper()
	page := a.page(path)
	for _, text := range unwanted {
		if strings.Contains(page, text) {
			a.t.Errorf("%s has %q", path, text)
		}
	}
}

func TestThePlanPageFollowsTheSchemaOfADump(t *testing.T) {
	a := newApp(t)
	a.write("shop.sql", shopDump)
	a.weigh(a.addSource("shop.sql"), app.Both)
	a.stop()
	a.start()
	a.page("/plan", "customers → orders", "1 foreign key, from the dump")
	a.page("/plan/schema", "2 tables and 1 foreign key", "from the dump")
	a.page("/plan/blocks", "a database dump")
	a.expect(200, "POST", apiReconcilePath, "public.customers,1\norders,2", `"ok":true`)
	a.expect(200, "POST", reconcilePath, url.Values{"counts": {"customers,1\norders,1"}}.Encode(), "1 table to look at")

	a.expect(200, "PUT", apiSchemaPath, "CREATE TABLE orders (id int); CREATE TABLE customers (o int REFERENCES orders);")
	a.page("/plan", "orders → customers")
}

func TestADumpIsShownAsTables(t *testing.T) {
	a := newApp(t)
	a.write("shop.sql", shopDump)
	run := a.weigh(a.addSource("shop.sql"), app.Both)
	a.page("/sources/1", "in 2 tables", "<h2>Tables", "table of shop.sql")
	a.expectPageWithout("/sources/1", "Weight by key", "in 2 files")
	a.expect(200, "POST", "/sources/preview", "path=shop.sql", "The first table")
	a.page(runPath(run.ID)+"/files", `"dump":"pg_dump"`, `"schema":"public"`, `"table":"orders"`)
	a.expectPageWithout(runPath(run.ID)+"/files", "a secret")
}

func TestMySQLRowsAreNotCalledPostgreSQLs(t *testing.T) {
	a := newApp(t)
	a.write("tab/t.sql", "/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE */;\nCREATE TABLE `t` (\n  `id` int,\n  `name` text\n);\n/*!40101 SET SQL_MODE=@OLD_SQL_MODE */;\n")
	a.write("tab/t.txt", "1\tAda\n")
	a.weigh(a.addSource("tab"), app.Both)
	a.page("/sources/1", `Delimited by &#34;\t&#34;`, "mysqldump")
	a.expectPageWithout("/sources/1", "PostgreSQL COPY")
}

func TestManyFilesKeepsADumpFolderWhole(t *testing.T) {
	a := newApp(t)
	a.check(os.CopyFS(a.dir+"/in/shop", os.DirFS("../cmd/weighbridge/testdata/dumps/shop")))
	a.write("in/a.csv", smallCSV)
	for _, c := range [][2]string{
		{"in", "add a.csv; add shop; "},
		{"in/shop", "add shop; "},
		{"in/shop/336[01].*", "add 3360.dat.gz; add 3361.dat.gz; "},
	} {
		if got := a.propose("/api/v1/sources/bulk?preview=true", `{"path": "`+c[0]+`"}`); got != c[1] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[1])
		}
	}
	a.add(`{"path": "in/shop", "name": "Shop"}`)
	if got := a.propose("/api/v1/sources/bulk", `{"path": "in"}`); got != "add a.csv; keep Shop; " {
		t.Errorf("got %q", got)
	}
}
