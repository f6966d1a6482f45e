package dump_test

import (
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/internal/virtual"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	pgHeader    = "--\n-- PostgreSQL database dump\n--\n\nSET standard_conforming_strings = on;\n"
	pgEnd       = "\n--\n-- PostgreSQL database dump complete\n--\n\n"
	mysqlHeader = "-- MySQL dump 10.13  Distrib 8.0.36\n/*!40101 SET NAMES utf8mb4 */;\n"
	mysqlEnd    = "\n-- Dump completed on 2027-01-04\n"
)

// readRows puts the text of each table's rows into texts, unless that is nil.
func readRows(t testing.TB, text string, texts map[string]string) error {
	in := openFile(t, fileOf(text), oneThread, 0)
	defer in.Close()
	in.InOrder = true
	_, err := format.Walk(t.Context(), in, &format.Visitor{Table: func(ctx context.Context, in *format.Input, table format.Table) (format.Result, error) {
		rows, err := table.Rows(ctx, nil)
		if err != nil {
			return format.Result{}, err
		}
		data, err := io.ReadAll(rows.Text)
		if texts != nil {
			texts[in.Member] = string(data)
		}
		return format.Result{}, err
	}})
	return err
}

// randomDump has tables whose values look like the text between rows.
func randomDump(r *rand.Rand) (text, want string) {
	style := r.IntN(3)
	bits := []string{"a", "),(", "'", `\`, ";\nINSERT INTO t0 VALUES (", "\n", "--", `"`, "\t", `\.`, strings.Repeat("x", r.IntN(300))}
	escape := []*strings.Replacer{
		strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\t", `\t`), strings.NewReplacer("'", "''"), strings.NewReplacer(`\`, `\\`, "'", `\'`),
	}[style]
	var b strings.Builder
	var tables []string
	b.WriteString([]string{pgHeader, pgHeader, mysqlHeader}[style])
	for table := range 1 + r.IntN(6) {
		rows, perStatement := r.IntN(1<<r.IntN(12)), 1+r.IntN(1<<r.IntN(8))
		tables = append(tables, fmt.Sprintf("t%d=%d", table, rows))
		fmt.Fprintf(&b, "%sCREATE TABLE t%d (id int, v text);\n", strings.Repeat("--\t.\n", r.IntN(1<<r.IntN(11))), table)
		if style == 0 {
			fmt.Fprintf(&b, "COPY t%d (v, id) FROM stdin;\n", table)
		}
		for i := range rows {
			value := strings.Join([]string{bits[r.IntN(len(bits))], bits[r.IntN(len(bits))], bits[r.IntN(len(bits))]}[:r.IntN(4)], "")
			switch {
			case style == 0:
				fmt.Fprintf(&b, "%s\t%d\n", escape.Replace(value), i)
				continue
			case i%perStatement == 0:
				fmt.Fprintf(&b, "INSERT INTO t%d VALUES ", table)
			}
			id := []string{"1", "-1", "f((1),(2))", "/*)*/1"}[r.IntN(3+r.IntN(50)/49)]
			fmt.Fprintf(&b, "(%s,'%s')", id, escape.Replace(value))
			if (i+1)%perStatement == 0 || i == rows-1 {
				b.WriteString(";\n")
			} else {
				b.WriteString(",")
			}
		}
		if style == 0 {
			b.WriteString("\\.\n")
		}
		if style > 0 {
			fmt.Fprintf(&b, "-- Dumping data for table `t%d`\n", table)
		}
	}
	return b.String() + []string{pgEnd, pgEnd, mysqlEnd}[style], strings.Join(tables, " ")
}

func TestRandomDumps(t *testing.T) {
	for seed := range uint64(400) {
		text, want := randomDump(rand.New(rand.NewPCG(seed, 0)))
		counts := count(t, text)
		if got := outline(counts); got != want {
			t.Fatalf("seed %d: got %s, want %s; %s", seed, got, want, counts[0].Error)
		}
	}
}

func TestManyTinyTablesOnSeveralThreads(t *testing.T) {
	text := pgHeader + "COPY a (x) FROM stdin;\n" + strings.Repeat("1\n", 200_000) + "\\.\n" +
		strings.Repeat("COPY b (x, y) FROM stdin;\n1\t2\n\\.\n", 30_000) + "COPY a (x) FROM stdin;\n" + strings.Repeat("1\n", 400_000) + "\\.\n" + pgEnd
	if got := outline(count(t, text)); got != "a=600000 b=30000" {
		t.Errorf("got %s", got)
	}
}

func TestErrorsNameTheLineAfterAJump(t *testing.T) {
	for _, rows := range []string{
		"COPY a (x) FROM stdin;\n" + strings.Repeat("1\n", 9998) + "\\.\n", strings.Repeat("INSERT INTO a VALUES ('\n');\n", 5000),
	} {
		if got := count(t, rows+"oops;\n")[0].Error; !strings.Contains(got, "line 10001 ") {
			t.Errorf("got %s", got)
		}
	}
}

func repeated(head, middle string, times int, tail string) *virtual.File {
	return new(virtual.File).Add(virtual.NewPiece(head, 0), 1).Add(virtual.NewPiece(middle, 0), times).Add(virtual.NewPiece(tail, 0), 1)
}

func TestMemoryDoesNotGrowWithAStatementOrAValue(t *testing.T) {
	for _, c := range [][3]string{
		{"INSERT INTO t VALUES ('", "ab''", "');"}, {"INSERT INTO t VALUES (0x", "00ff", ");"}, {"INSERT INTO t VALUES ", "(1),", "(1);"},
		{"COPY t FROM stdin;\n", "abcd", "\n\\.\n"}, {three + "-- ", "abcd", "\n"}, {three + "CREATE FUNCTION f() AS $$", "abcd", "$$;"},
		{three + "SELECT '", "abcd", "';"}, {three + "COMMENT ON TABLE t IS '", "abcd", "';"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		counts := walk(t, openFile(t, repeated(c[0], strings.Repeat(c[1], 1<<10), 6<<10, c[2]), threeThreads, 0))
		runtime.ReadMemStats(&after)
		allocated := after.TotalAlloc - before.TotalAlloc
		if counts[0].Weight == nil || allocated > 6<<20 {
			t.Errorf("%q: %s %s, with %d bytes allocated", c[0], outline(counts), counts[0].Error, allocated)
		}
	}
}

func TestTheEndOfALargeDumpIsChecked(t *testing.T) {
	row := strings.Repeat("INSERT INTO t VALUES (1,'a');\n", 100)
	for _, c := range []struct {
		head, tail string
		want       storage.Status
	}{
		{pgHeader, pgEnd, storage.StatusOK}, {pgHeader, "", storage.StatusCutOff}, {pgHeader, pgEnd + pgHeader, storage.StatusCutOff},
		{mysqlHeader, mysqlEnd, storage.StatusOK}, {mysqlHeader, "UNLOCK TABLES;\n", storage.StatusCutOff},
		{"PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;\n", "COMMIT;\n", storage.StatusOK},
		{"PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;\n", "", storage.StatusCutOff},
		{"BEGIN;\n", "COMMIT;\n", storage.StatusOK},
		{three, "-- the end", storage.StatusOK}, {three, "INSERT INTO t VALUES (1),\n", storage.StatusCutOff},
		{three, "INSERT INTO t VALUES (1)", storage.StatusCutOff}, {pgHeader, strings.Repeat("\x00", 9000), storage.StatusCutOff},
	} {
		file := repeated(c.head, row, 2000, c.tail)
		if err := checkEnd(t, file); statusOf(err) != c.want {
			t.Errorf("%q … %.50q: got %v, want %s", c.head, c.tail, err, c.want)
		}
		estimates, err := measure.Estimate(t.Context(), []string{fileName}, measure.Options{FS: virtual.FS{fileName: file}})
		if err != nil || estimates.Files[0].Status != c.want {
			t.Errorf("%q … %.50q: the estimate is %+v, %v", c.head, c.tail, estimates.Files[0].Outcome, err)
		}
	}
}

func TestPreview(t *testing.T) {
	for text, want := range map[string]string{
		sqlServerScript:  `dbo.Order Lines ["id" "it's] é"] ["1" "C:\\"] ["2" "a'b\nGO\nINSERT [dbo].[empty] VALUES (1)"] ["3" "CAST(N'2020-01-01' AS Date)"]`,
		phpMyAdminScript: `t ["id" "n"] ["1" "a'),\n(b"] ["2" "NULL"]`,
		"COPY e (a) FROM stdin;\n\\.\nCOPY t (a, b) FROM stdin;\n1\tx\\ty\n\\N\t\n\\.\n": `t ["a" "b"] ["1" "x\ty"] ["\\N" ""]`,
		"COPY e (a) FROM stdin;\n\\.\n":                           `e ["a"]`,
		strings.Repeat(three, 3) + "damage beyond the preview;\n": `t ["1"] ["2"] ["3"] ["1"] ["2"] ["3"] ["1"] ["2"]`,
	} {
		p, err := measure.Preview(t.Context(), fileName, measure.Options{FS: virtual.FS{fileName: fileOf(text)}})
		got := []string{p.Member}
		for _, row := range p.Rows {
			got = append(got, fmt.Sprintf("%q", row.Fields))
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("got %s %s %v\nwant %s", got, p.Error, err, want)
		}
	}
}

func TestRowsAreHandedOutByTable(t *testing.T) {
	got := map[string]string{}
	err := readRows(t, "CREATE TABLE e (a int);\n"+three+three+"COPY u FROM stdin;\n1\n2\n\\.\n", got)
	if want := (map[string]string{"e": "", "t": strings.Repeat("(1)\n(2)\n(3)\n", 2), "u": "1\n2\n"}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if err := readRows(t, three+"INSERT INTO u VALUES (1);"+three, nil); statusOf(err) != storage.StatusUnsupported {
		t.Errorf("rows in two places give %v", err)
	}
}

func TestDumpsInsideCompressionAndArchives(t *testing.T) {
	script := counttest.NewMember("a.sql", []byte(utf16(sqlServerScript)))
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"a.sql.gz": {counttest.Compress(t, "gzip", []byte(strings.Repeat("-- A licence.\n", 99)+three)), "t=3"},
		"a.tar":    {counttest.TarOf(t, script), "a.sql/dbo.Order Lines=3 a.sql/dbo.empty=0"},
		"a.zip":    {counttest.ZipOf(t, script), "a.sql/dbo.Order Lines=3 a.sql/dbo.empty=0"},
	} {
		counts := counttest.CountData(t, name, c.data, dialect.Settings{})
		if got := outline(counts.Files); got != c.want || weight.SumCounts(counts.Files).Bytes != int64(len(c.data)) {
			t.Errorf("%s: got %s in %+v", name, got, counts.Total.Weight)
		}
	}
}

func BenchmarkCount(b *testing.B) {
	wide := strings.Repeat(`some text, it\'s (long) `, 20)
	for _, c := range []struct{ name, head, rows, tail string }{
		{"copy", "COPY t (a, b, c) FROM stdin;\n", "123456\tAnn Smith\t2020-01-01\n", "\\.\n"},
		{"extended/narrow", mysqlHeader + "INSERT INTO t VALUES ", "(1234,56),", "(1);" + mysqlEnd},
		{"extended/wide", mysqlHeader + "INSERT INTO t VALUES ", "(1,'" + wide + "',NULL,-2.5),", "(1);" + mysqlEnd},
		{"single", pgHeader, "INSERT INTO public.t VALUES (1234, 'Ann');\n", pgEnd},
		{"sqlserver", "GO\n", "INSERT [dbo].[t] ([a], [b]) VALUES (1234, CAST(N'2020-01-01' AS Date))\r\nGO\r\n", "GO\n"},
	} {
		b.Run(c.name, func(b *testing.B) {
			file := repeated(c.head, strings.Repeat(c.rows, 1<<16/len(c.rows)), 1<<10, c.tail)
			b.SetBytes(file.Identity().SizeBytes)
			for b.Loop() {
				if counts := walk(b, openFile(b, file, oneThread, 0)); counts[0].Weight == nil {
					b.Fatal(counts[0].Error)
				}
			}
		})
	}
}

// TestDamagedDumps changes a few bytes of each script, to find what hangs, panics or depends on how it is read.
func TestDamagedDumps(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, name := range slices.Sorted(maps.Keys(scripts)) {
		text := scripts[name].text
		if len(text) < 20 || len(text) > 2000 || text[0] == 0xFF {
			continue
		}
		for range 12 {
			from := r.IntN(len(text))
			to, other := min(from+r.IntN(9), len(text)), r.IntN(len(text)-9)
			count(t, "SET a=1;\n"+text[:from]+text[other:other+r.IntN(9)]+text[to:])
		}
	}
}
