package pgarchive_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dbtest"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/internal/dumptest"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// shop has tables whose rows would mislead detection, and objects that are no tables.
const shop = `
CREATE SCHEMA "Odd s";
CREATE TABLE customers (id serial PRIMARY KEY, name text);
INSERT INTO customers (name) VALUES ('name'), (E'two\nlines\r\tand a \\'), (NULL), ('INSERT INTO x VALUES (1);');
CREATE TABLE orders (id int PRIMARY KEY, customer int REFERENCES customers, note text);
INSERT INTO orders SELECT i, 1, md5(i::text) FROM generate_series(1, 20000) i;
CREATE TABLE empty (id int);
CREATE TABLE no_columns ();
INSERT INTO no_columns DEFAULT VALUES; INSERT INTO no_columns DEFAULT VALUES;
CREATE TABLE "Odd s"."é.pages" (body text);
INSERT INTO "Odd s"."é.pages" VALUES ('<!DOCTYPE html><html>'), (''), ('\.'), (NULL), ('(3 rows)'), ('');
CREATE TABLE long_rows (body text);
INSERT INTO long_rows SELECT repeat('x', 300000) FROM generate_series(1, 3);
CREATE TABLE events (day int) PARTITION BY RANGE (day);
CREATE TABLE events_1 PARTITION OF events FOR VALUES FROM (0) TO (10);
INSERT INTO events VALUES (1), (2);
CREATE MATERIALIZED VIEW names AS SELECT name FROM customers;
CREATE FUNCTION secret() RETURNS int LANGUAGE sql AS 'SELECT 1';
SELECT lo_from_bytea(0, 'abc'), lo_from_bytea(0, '');`

type database struct {
	*dbtest.Server
	counts map[string]int64
}

func newShop(t *testing.T) database {
	t.Helper()
	db := database{dbtest.Postgres(t), map[string]int64{}}
	db.SQL(t, "postgres", shop)
	for _, table := range []string{"customers", "orders", "empty", "no_columns", "long_rows", "events_1"} {
		db.counts["public."+table] = db.Count(t, "postgres", table)
	}
	db.counts["Odd s.é.pages"] = db.Count(t, "postgres", `"Odd s"."é.pages"`)
	return db
}

// dump returns the path of a new archive.
func (db database) dump(t *testing.T, flags ...string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "shop")
	db.Run(t, "pg_dump", append(flags, "--no-sync", "--file", name)...)
	return name
}

func read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	counttest.Must(t, err)
	return data
}

func findingOf(files []weight.FileCount, code string) (found weight.Finding) {
	for _, f := range files {
		for _, finding := range f.Findings {
			if finding.Code == code {
				found = finding
			}
		}
	}
	return found
}

func TestRealArchives(t *testing.T) {
	db := newShop(t)
	t.Run("every form", db.testForms)
	t.Run("cut and damaged", db.testCuts)
	t.Run("folder", db.testFolder)
	t.Run("schema", db.testSchema)
}

func (db database) testForms(t *testing.T) {
	dir := t.TempDir()
	tar := db.dump(t, "-Ft")
	files := map[string]string{
		"custom":            db.dump(t, "-Fc"),
		"custom, plain":     db.dump(t, "-Fc", "-Z0"),
		"custom, inserts":   db.dump(t, "-Fc", "--rows-per-insert=7"),
		"no offsets":        counttest.SaveFile(t, dir, "piped", db.Run(t, "pg_dump", "-Fc")),
		"no offsets, plain": counttest.SaveFile(t, dir, "plain", db.Run(t, "pg_dump", "-Fc", "-Z0")),
		"custom in gzip":    counttest.SaveFile(t, dir, "c.gz", counttest.Compress(t, "gzip", db.Run(t, "pg_dump", "-Fc", "-Z0"))),
		"tar":               tar,
		"tar, inserts":      db.dump(t, "-Ft", "--column-inserts"),
		"tar in zstd":       counttest.SaveFile(t, dir, "t.tar.zst", counttest.Compress(t, "zstd", read(t, tar))),
	}
	for name, file := range files {
		t.Run(name, func(t *testing.T) {
			counts := counttest.MustCount(t, measure.Options{Pool: measure.NewPool(4)}, file)
			dumptest.ExpectTables(t, counts, db.counts)
			if counts.Total.Bytes != int64(len(read(t, file))) {
				t.Errorf("the tables share %d bytes of %d", counts.Total.Bytes, len(read(t, file)))
			}
			for _, f := range counts.Files {
				if _, ok := db.counts[f.Member]; !ok || f.Format.Dump != "pg_dump" {
					t.Errorf("a table is called %q, of the dump %q", f.Member, f.Format.Dump)
				}
			}
			if got := findingOf(counts.Files, "large_objects").Total; got != 2 {
				t.Errorf("found %d large objects, want 2", got)
			}
			if alone := counttest.MustCount(t, measure.Options{Pool: measure.NewPool(1)}, file); !reflect.DeepEqual(alone, counts) {
				t.Errorf("one thread gives\n%s\nand four\n%s", counttest.Outline(alone), counttest.Outline(counts))
			}
			dumptest.ExpectTables(t, counttest.MustCount(t, measure.Options{Stdin: bytes.NewReader(read(t, file))}, "-"), db.counts)
			dumptest.ExpectReadable(t, file, len(db.counts))
		})
	}
}

func (db database) testCuts(t *testing.T) {
	for name, data := range map[string][]byte{
		"custom": read(t, db.dump(t, "-Fc")), "plain": read(t, db.dump(t, "-Fc", "-Z0")), "no offsets": db.Run(t, "pg_dump", "-Fc"),
	} {
		dir := t.TempDir()
		cuts := []int{6, 20, 500, len(data) / 3, len(data) / 2}
		for n := 1; n < 60; n += 2 {
			cuts = append(cuts, len(data)-n)
		}
		for _, cut := range cuts {
			file := counttest.SaveFile(t, dir, "cut", data[:cut])
			fromPipe := counttest.MustCount(t, measure.Options{Stdin: bytes.NewReader(data[:cut])}, "-")
			for _, counts := range []measure.Counts{counttest.MustCount(t, measure.Options{}, file), fromPipe} {
				if counts.Total.Weight != nil || counts.Files[0].Status != storage.StatusCutOff {
					t.Fatalf("%s cut at %d of %d: %s", name, cut, len(data), counttest.Outline(counts))
				}
			}
		}
		dumptest.ExpectLanding(t, counttest.SaveFile(t, dir, "cut", data[:len(data)/2]), "cut off")
		dumptest.ExpectLanding(t, counttest.SaveFile(t, dir, "whole", data), "")
		for what, bad := range map[string][]byte{
			"twice":        slices.Concat(data, data),
			"preallocated": slices.Concat(data[:len(data)/2], make([]byte, len(data)-len(data)/2)),
			"with a hole":  slices.Concat(data[:len(data)-9000], make([]byte, 4096), data[len(data)-9000+4096:]),
		} {
			if counts := counttest.MustCount(t, measure.Options{}, counttest.SaveFile(t, dir, "bad", bad)); counts.Total.Failed == 0 {
				t.Errorf("%s %s: %s", name, what, counttest.Outline(counts))
			}
		}
	}

	tar, extracted := db.dump(t, "-Ft"), t.TempDir()
	first := strings.Fields(string(output(t, "tar", "xvf", tar, "-C", extracted)))[1]
	dumptest.ExpectTables(t, counttest.MustCount(t, measure.Options{}, extracted), db.counts)
	dumptest.ExpectBrokenBy(t, filepath.Join(extracted, first), nil, storage.StatusMissing, first)
	half := counttest.SaveFile(t, extracted, "half", read(t, tar)[:500_000])
	dumptest.ExpectFailure(t, counttest.MustCount(t, measure.Options{}, half), storage.StatusCutOff, "cut off")
	dumptest.ExpectFailure(t, counttest.MustCount(t, measure.Options{}, db.dump(t, "-Fc", "--schema-only")), storage.StatusUnsupported, "--schema-only")
}

func output(t *testing.T, program string, args ...string) []byte {
	t.Helper()
	out, err := exec.Command(program, args...).Output()
	counttest.Must(t, err)
	return out
}

func (db database) testFolder(t *testing.T) {
	for _, flags := range [][]string{{"-Fd"}, {"-Fd", "-Z0", "--jobs=2"}, {"-Fd", "--inserts"}} {
		dumptest.ExpectFolder(t, db.dump(t, flags...), db.counts)
	}

	inserts := counttest.MustCount(t, measure.Options{}, db.dump(t, "-Fd", "-Z0", "--inserts", "--table=customers")).Files[0].File()
	statements := read(t, inserts)
	dumptest.ExpectBrokenBy(t, inserts, statements[:bytes.Index(statements, []byte(";\n"))+2], storage.StatusCutOff, "end of the table's rows")

	dir := db.dump(t, "-Fd", "-Z0")
	whole := counttest.MustCount(t, measure.Options{}, dir)
	orders := whole.Files[slices.IndexFunc(whole.Files, func(f weight.FileCount) bool { return f.Member == "public.orders" })].File()
	toc := filepath.Join(dir, "toc.dat")
	largeObjects, _ := filepath.Glob(filepath.Join(dir, "blob_*"))
	dumptest.ExpectTables(t, counttest.MustCount(t, measure.Options{}, orders), map[string]int64{"public.orders": db.counts["public.orders"]})
	dumptest.ExpectFailure(t, counttest.MustCount(t, measure.Options{}, toc), storage.StatusUnsupported, "name the folder")
	dumptest.ExpectStaleAfterChange(t, dir, toc)
	for _, file := range []string{orders, toc, largeObjects[0]} {
		dumptest.ExpectBrokenBy(t, file, nil, storage.StatusMissing, filepath.Base(file))
	}
	rows := read(t, orders)
	dumptest.ExpectBrokenBy(t, orders, rows[:bytes.LastIndex(rows, []byte(`\.`))], storage.StatusCutOff, `\.`)
	dumptest.ExpectBrokenBy(t, toc, read(t, toc)[:900], storage.StatusCutOff, "toc.dat")
	dumptest.ExpectBrokenBy(t, orders+".gz", counttest.Compress(t, "gzip", rows), storage.StatusMalformed, "same part")
}

func (db database) testSchema(t *testing.T) {
	for _, form := range []string{"-Fc", "-Fd", "-Ft"} {
		counts := counttest.MustCount(t, measure.Options{DDL: true}, db.dump(t, form, "--exclude-table-data=orders"))
		want := maps.Clone(db.counts)
		delete(want, "public.orders")
		dumptest.ExpectTables(t, counts, want)
		if finding := findingOf(counts.Files, "rows_not_dumped"); finding.Total != 1 || !strings.Contains(finding.Message, "public.orders") {
			t.Errorf("%s: the table without its rows has the finding %+v", form, finding)
		}
		ddl := dumptest.DDL(counts)
		var schema plan.Schema
		if notes, err := schema.Read(strings.NewReader(ddl)); err != nil || len(notes) > 0 {
			t.Errorf("%s: the schema has the notes %q, %v", form, notes, err)
		}
		if !strings.Contains(ddl, "REFERENCES public.customers") || strings.Count(ddl, "CREATE TABLE ") != len(db.counts)+1 || strings.Contains(ddl, "secret") {
			t.Errorf("%s has the DDL\n%s", form, ddl)
		}
	}
}

// The files in testdata come from pg_dump 18, which has other layouts and compressions than the installed one may have.
func TestNewerArchives(t *testing.T) {
	want := map[string]int64{"public.a": 3, "public.e": 0, "public.one": 4, "public.z": 2}
	for _, name := range []string{"plain.dump", "gzip.dump", "lz4.dump", "zstd.dump", "lz4", "zstd"} {
		t.Run(name, func(t *testing.T) {
			counts := counttest.MustCount(t, measure.Options{}, filepath.Join("testdata", name))
			dumptest.ExpectTables(t, counts, want)
			if findingOf(counts.Files, "large_objects").Total != 1 {
				t.Error("the large object was not found")
			}
		})
	}
	data := read(t, "testdata/gzip.dump")
	data[len("PGDMP\x01")] = 17
	dumptest.ExpectFailure(t, counttest.MustCount(t, measure.Options{Stdin: bytes.NewReader(data)}, "-"), storage.StatusUnsupported, "version 1.17")
}

func TestNumberedFilesAreNoDump(t *testing.T) {
	dir := t.TempDir()
	for i := range 3 {
		counttest.SaveFile(t, dir, fmt.Sprint(i, ".dat"), counttest.RowsOfTable(5))
	}
	counttest.SaveFile(t, dir, "toc.dat", counttest.RowsOfTable(5))
	counts := counttest.MustCount(t, measure.Options{}, dir)
	if counts.Total.Failed > 0 || counts.Total.Records != 20 || counts.Files[0].Member != "" {
		t.Error(counttest.Outline(counts))
	}
}

// A count of any bytes must end, and say the same from a file as from a pipe if both find them whole.
func FuzzArchive(f *testing.F) {
	seeds, _ := filepath.Glob("testdata/*.dump")
	for _, seed := range append(seeds, "testdata/lz4/toc.dat") {
		data, err := os.ReadFile(seed)
		counttest.Must(f, err)
		f.Add(data[len("PGDMP\x01"):])
	}
	file := filepath.Join(f.TempDir(), "fuzzed")
	opts := measure.Options{Pool: measure.NewPool(2), DDL: true}
	f.Fuzz(func(t *testing.T, rest []byte) {
		data := append([]byte("PGDMP\x01"), rest...)
		counttest.Must(t, os.WriteFile(file, data, 0o600))
		piped := opts
		piped.Stdin = bytes.NewReader(data)
		a, b := counttest.MustCount(t, opts, file), counttest.MustCount(t, piped, "-")
		if a.Total.Failed == 0 && (b.Total.Failed > 0 || a.Total.Records != b.Total.Records) {
			t.Fatalf("the file gives\n%s\nand the pipe\n%s", counttest.Outline(a), counttest.Outline(b))
		}
	})
}

func BenchmarkCustom(b *testing.B) {
	db := dbtest.Postgres(b)
	db.SQL(b, "postgres", "CREATE TABLE t AS SELECT i, md5(i::text), now() FROM generate_series(1, 500000) i")
	for _, level := range []string{"-Z0", "-Z1"} {
		file := filepath.Join(b.TempDir(), "t")
		db.Run(b, "pg_dump", "-Fc", level, "--file", file)
		b.Run(level, func(b *testing.B) {
			for b.Loop() {
				counts, err := measure.Count(b.Context(), []string{file}, measure.Options{})
				counttest.Must(b, err)
				b.SetBytes(counts.Total.ExpandedBytes)
			}
		})
	}
}
