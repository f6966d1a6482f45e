package plan

import (
	"io"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func schemaOf(t testing.TB, texts ...string) *Schema {
	t.Helper()
	var s Schema
	for _, text := range texts {
		if _, err := s.Read(strings.NewReader(text)); err != nil {
			t.Fatal(err)
		}
	}
	return &s
}

func planOf(t testing.TB, files []File, schema *Schema, opts Options) *Plan {
	t.Helper()
	p, err := New(files, schema, opts)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// outline is each table in name order, with its parents after a >.
func outline(p *Plan) string {
	var tables []string
	for _, table := range p.Tables {
		tables = append(tables, strings.Join(append([]string{table.Name}, slices.Sorted(slices.Values(table.Parents))...), ">"))
	}
	slices.Sort(tables)
	return strings.Join(tables, " ")
}

var schemaCases = []struct {
	name, text, want string
	keys             int
}{
	{"inline", `create table a (id int primary key, up int references a); CREATE TABLE IF NOT EXISTS b (x int REFERENCES A(id), y int, FOREIGN KEY (y) REFERENCES a)`, "a b>a", 3},
	{"pg_dump", `\restrict abc
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
CREATE FUNCTION public.f() RETURNS void LANGUAGE plpgsql AS $_$ BEGIN x := $$;$$; CREATE TABLE no1 (a int REFERENCES a); END; $_$;
CREATE TABLE public.a (id int[], p text DEFAULT 'C:\', m text[] DEFAULT ARRAY[ARRAY['x]'], ['y']], j jsonb CHECK (j #> '{a}' IS NULL));
/* outer /* CREATE TABLE no2 (); */ still it's a comment */
CREATE UNLOGGED TABLE public."B ""x""" (id int, e text DEFAULT E'\' REFERENCES no3');
CREATE TEMP TABLE no4 (id int REFERENCES public.a);
ALTER TABLE public.a_id_seq OWNER TO me;
COPY public.a (id) FROM stdin;
1	it's; CREATE TABLE no5 (x int);
GO
\.
GRANT SELECT,REFERENCES ON TABLE public.a TO me;
ALTER TABLE ONLY public."B ""x"""
    ADD CONSTRAINT fk FOREIGN KEY (id) REFERENCES public.a(id);`, `B "x">a a`, 1},
	{"mysqldump", "/*!40101 SET NAMES utf8 */;\nUSE `shop`;\n# it's a comment\nDROP TABLE IF EXISTS `b`;\n" +
		"CREATE TABLE `b` (`references` int COMMENT 'x\\' REFERENCES no1 \\\\', CONSTRAINT `k` FOREIGN KEY (`references`) REFERENCES `a` (`id`)) ENGINE=InnoDB\n" +
		"/*!50100 PARTITION BY HASH (id) */;\nINSERT INTO `b` VALUES ('\\'; CREATE TABLE no2 (x int);');\n" +
		"DELIMITER $$\nCREATE DEFINER=`me`@`%` PROCEDURE p() BEGIN SELECT 1; CREATE TABLE no3 (x int); END$$\nDELIMITER ;\n" +
		"/*!50001 CREATE TABLE `no4` (x int) */;\nCREATE TABLE `a` (`id` int);", "a b>a", 1},
	{"MySQL by hand", "# don't\nCREATE TABLE a (n text COMMENT 'it\\'s', # isn't\n delimiter char(1)\n);\nCREATE TABLE b (\ngo int REFERENCES a);", "a b>a", 1},
	{"SQL Server", "USE [shop]\r\nGO\r\n:setvar x it's\r\nCREATE TABLE [dbo].[Order Details]([it's] [int] DEFAULT (N'C:\\'), [a]]b] [int]) ON [PRIMARY]\r\n" +
		"CREATE TABLE Orders (id int)\r\nGRANT REFERENCES ON Orders TO me\r\ngo\r\nCREATE TABLE #no1 (x int)\r\nGO\r\n" +
		"CREATE PROCEDURE p AS SELECT 1; CREATE TABLE no2 (x int);\r\nGO 2\r\n" +
		"ALTER TABLE [dbo].[Order Details]  WITH CHECK ADD  CONSTRAINT [FK] FOREIGN KEY([id])\r\nREFERENCES [shop].[dbo].[orders] ([id])\r\nGO\r\n" +
		"ALTER TABLE [dbo].[Order Details] CHECK CONSTRAINT [FK]\r\nGO", "Order Details>Orders Orders", 1},
	{"psql script", "\\set ON_ERROR_STOP 1\n\\echo it's\nBEGIN;\nCREATE TABLE release ( -- references no1.id\n id SERIAL);\nSET search_path = 'art';\n" +
		"CREATE TABLE cover (id int);\nALTER TABLE cover ADD CONSTRAINT k FOREIGN KEY (id) REFERENCES music.release(id);", "cover>release release", 1},
	{"same name in two schemas", `CREATE TABLE x.a (); CREATE TABLE y.a (); CREATE TABLE y.b (i int REFERENCES a); CREATE TABLE y.c (i int REFERENCES x.a);`, "b>y.a c>x.a x.a y.a", 2},
	{"names that differ in case", `CREATE TABLE "A" (); CREATE TABLE a (); CREATE TABLE b (i int REFERENCES "A");`, "A a b>A", 1},
	{"DO block", `CREATE TABLE a (); DO $$ BEGIN ALTER TABLE "b" ADD CONSTRAINT k FOREIGN KEY (i) REFERENCES "public"."a"("id"); EXCEPTION WHEN duplicate_object THEN null; END $$;`, "a b>a", 1},
	{"partitions", `CREATE TABLE p (i int) PARTITION BY LIST (i); CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1); CREATE TABLE p2 (i int REFERENCES a); ALTER TABLE ONLY p ATTACH PARTITION p2 DEFAULT;`, "a p>a", 1},
	{"list", "b,a\nc,b\n", "a b>a c>b", 2},
	{"list from a spreadsheet", "\ufeffKeys of the shop\r\nParent;Child\r\n\r\n\"a\"; b\r\n;\r\n;c\r\n", "a b>a c", 1},
	{"list with lone CRs", "child\tparent\rpublic.b\tpublic.a\r", "a b>a", 1},
	{"list from a catalog", "constraint_name,table_name,column_name,referenced_table_name\nk,b,x,a\nk,b,y,a\nPRIMARY,c,id,NULL\n", "a b>a c", 1},
	{"list with a heading that is a command", "source\ttarget\nsource\ts.a\n", "a source>a", 1},
	{"list from SQL Server", "parent_table,referenced_table\nb,a\n", "a b>a", 1},
	{"list from psql", " child | parent\n-------+-------\n b     | a\n(1 row)\n", "a b>a", 1},
}

func TestSchemaSpellings(t *testing.T) {
	for _, c := range schemaCases {
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.TrimPrefix(c.text, "\ufeff"))
		if err != nil {
			t.Fatal(err)
		}
		t.Run(c.name, func(t *testing.T) {
			for _, text := range []string{c.text, utf16} {
				if p := planOf(t, nil, schemaOf(t, text), Options{}); outline(p) != c.want || p.ForeignKeys != c.keys || len(p.Unread) > 0 {
					t.Errorf("got %q with %d keys, without %v; want %q with %d", outline(p), p.ForeignKeys, p.Unread, c.want, c.keys)
				}
			}
		})
	}
}

func TestSchemaFilesAddUpInAnyOrder(t *testing.T) {
	keys := "ALTER TABLE b ADD CONSTRAINT k FOREIGN KEY (i) REFERENCES a;"
	p := planOf(t, nil, schemaOf(t, keys, "C,B\n", "CREATE TABLE s.a (); CREATE TABLE s.b (); CREATE TABLE s.c ();", keys), Options{})
	if outline(p) != "a b>a c>b" || p.ForeignKeys != 2 {
		t.Errorf("got %q with %d keys", outline(p), p.ForeignKeys)
	}
}

func TestBadSchemasAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"CREATE TABLE a ();\nCREATE TABLE b (x text DEFAULT 'cut": "line 2: a quote is never closed",
		"CREATE TABLE a (); /* cut":                               "a comment is never closed",
		"CREATE TABLE a (x int,":                                  "the definition of a is never closed",
		"CREATE TABLE a (); COPY a FROM stdin;\n1\n":              "the data of a COPY is never closed",
		"CREATE TABLE a (); CREATE FUNCTION f() AS $$ cut":        "a dollar quote is never closed",
		"":                 "neither",
		"just words\n":     "neither",
		"a,b,c\n":          "more than two columns",
		"PGDMP\x01":        "pg_restore",
		"\x1f\x8b\x08\x00": "is not text",
		strings.Repeat("create table a;", MaxTables+1): "past the limit",
	} {
		var s Schema
		if _, err := s.Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) || len(s.Tables) > 0 {
			t.Errorf("%.40q: got %v and %d tables, want %q", text, err, len(s.Tables), want)
		}
	}
	if _, err := New(nil, schemaOf(t, "CREATE TABLE x.a (); CREATE TABLE y.a (); CREATE TABLE b (i int REFERENCES a);"), Options{}); err == nil {
		t.Error("a key to a, which is in two schemas, was guessed")
	}
	if _, err := readText(io.LimitReader(strings.NewReader("0123456789"), 10), 9); err == nil {
		t.Error("a stream past the limit was read")
	}
}

func FuzzReaders(f *testing.F) {
	for _, c := range schemaCases {
		f.Add(c.text)
	}
	for _, text := range betweenTables {
		f.Add(firstTable + text + "\n" + lastTable)
	}
	for text := range migrationCases {
		f.Add(shop + text)
	}
	for _, c := range definitionCases {
		f.Add(c.text)
	}
	for _, name := range []string{"postgres.sql", "mysql.sql"} {
		f.Add(testdata(f, name))
	}
	f.Add("records,seconds\n1,200,1m\n")
	f.Add("40-60k rows/s")
	f.Fuzz(func(t *testing.T, text string) {
		if rate, err := ParseRate(text); err == nil && !(rate.Low > 0 && rate.Low <= rate.High) {
			t.Fatalf("rate %+v", rate)
		}
		if loads, err := ParseLoads(strings.NewReader(text)); err == nil {
			if speed, err := Fit(loads); err == nil && !(speed.PerSecond > 0 && speed.LowFactor <= speed.HighFactor) {
				t.Fatalf("speed %+v", speed)
			}
		}
		var s Schema
		if _, err := s.Read(strings.NewReader(text)); err != nil {
			s = Schema{}
		}
		files := []File{csvFile(text, 1)}
		for _, name := range s.Tables {
			files = append(files, csvFile(name.String()+".csv", 30_000))
		}
		p, err := New(files, &s, Options{})
		if err != nil {
			return
		}
		if len(slices.Concat(p.Waves...)) != len(p.Tables) || p.Schedule.Length < p.Schedule.LowerBound {
			t.Fatalf("plan %+v", p)
		}
		if counts, err := ParseCounts(strings.NewReader(text)); err == nil {
			p.Reconcile(counts)
		}
	})
}
