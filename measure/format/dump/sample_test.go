package dump_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/internal/sampling"
	"github.com/weighbridge/weighbridge/measure/internal/virtual"
	"github.com/weighbridge/weighbridge/measure/storage"
)

var coverageSeeds = flag.Int("coverage-seeds", 0, "estimate every shape this many times, in place of the quick check")

// dumpStyle is how one tool writes a table.
type dumpStyle struct {
	name, header, end string
	// start and finish go around a table's rows, and statement has some of them. %[1]s is the table and %[2]s the rows.
	start, statement, finish string
	rowSeparator             string
	rowsPerStatement         int
	escape                   *strings.Replacer
	isUTF16                  bool
}

var doubleQuotes = strings.NewReplacer("'", "''")

var dumpStyles = []dumpStyle{
	{name: "COPY", header: pgHeader, end: pgEnd, start: "\n--\n-- Data for Name: x\n--\n\nCOPY %[1]s FROM stdin;\n", statement: "%[2]s\n", finish: "\\.\n",
		rowsPerStatement: 1, escape: strings.NewReplacer(`\`, `\\`, "\n", `\n`)},
	{name: "pg_dump --inserts", header: pgHeader, end: pgEnd, statement: "INSERT INTO %[1]s VALUES (%[2]s);\n", rowsPerStatement: 1, escape: doubleQuotes},
	{name: "mysqldump", header: mysqlHeader, end: mysqlEnd, start: "LOCK TABLES `%[1]s` WRITE;\n", finish: "UNLOCK TABLES;\n",
		statement: "INSERT INTO `%[1]s` VALUES (%[2]s);\n", rowSeparator: "),(", rowsPerStatement: 500,
		escape: strings.NewReplacer(`\`, `\\`, "'", `\'`, "\n", `\n`)},
	{name: "SQL Server", header: "USE [shop]\nGO\n", end: "GO\n", statement: "INSERT [dbo].[%[1]s] ([a], [b]) VALUES (%[2]s)\n", rowsPerStatement: 1,
		escape: doubleQuotes, isUTF16: true},
}

// tableShape is a table of about that many bytes, whose rows have some numbers and a text of about textBytes.
type tableShape struct {
	bytes              float64
	numbers, textBytes int
}

var dumpShapes = []struct {
	name string
	// halfWidth is the most that the median interval may have on each side.
	halfWidth float64
	tables    func(r *rand.Rand) []tableShape
}{
	{"one table", 0.015, func(*rand.Rand) []tableShape { return []tableShape{{300e6, 3, 40}} }},
	{"a few unlike tables", 0.015, func(*rand.Rand) []tableShape {
		return []tableShape{{1e4, 1, 9}, {100e6, 5, 30}, {20e6, 2, 0}, {150e6, 1, 2000}, {3e6, 1, 0}, {40e6, 20, 100}}
	}},
	{"most rows in 0.3% of the bytes", 0.08, func(*rand.Rand) []tableShape {
		return []tableShape{{700e6, 2, 20_000}, {3e6, 2, 0}, {300e6, 3, 9000}}
	}},
	{"a table in 0.03% of the bytes", 0.02, func(*rand.Rand) []tableShape {
		return []tableShape{{600e6, 2, 3000}, {3e5, 2, 0}, {400e6, 4, 2000}}
	}},
	{"60 random tables", 0.02, func(r *rand.Rand) []tableShape { return randomTables(r, 60) }},
	{"600 random tables", 0.03, func(r *rand.Rand) []tableShape { return randomTables(r, 600) }},
}

func randomTables(r *rand.Rand, n int) (tables []tableShape) {
	for range n {
		tables = append(tables, tableShape{math.Exp(8+r.Float64()*10) * 60 / float64(n), 1 + r.IntN(12), int(math.Exp(r.Float64()*9)) / 3})
	}
	return tables
}

func (s dumpStyle) write(r *rand.Rand, tables []tableShape) *virtual.File {
	file := new(virtual.File)
	add := func(text string, records, times int) {
		if s.isUTF16 {
			text = utf16(text)[min(file.Size, 2):]
		}
		if text != "" {
			file.Add(virtual.NewPiece(text, records), times)
		}
	}
	add(s.header, 0, 1)
	for i, table := range tables {
		name := fmt.Sprint("t", i)
		var piece strings.Builder
		var rows []string
		records, pieceBytes := 0, 0
		for isFull := false; !isFull; {
			rows = append(rows, s.row(r, table))
			records++
			pieceBytes += len(rows[len(rows)-1])
			isFull = float64(pieceBytes) >= min(table.bytes, 3e4+20*float64(table.textBytes))
			if len(rows) == s.rowsPerStatement || isFull {
				fmt.Fprintf(&piece, s.statement+"%.0[1]s", name, strings.Join(rows, s.rowSeparator))
				rows = nil
			}
		}
		add(fmt.Sprintf(s.start+"%.0[1]s", name), 0, 1)
		add(piece.String(), records, max(int(table.bytes)/piece.Len(), 1))
		add(s.finish, 0, 1)
	}
	add(s.end, 0, 1)
	return file
}

func (s dumpStyle) row(r *rand.Rand, table tableShape) string {
	words := []string{"the ", "order ", "shipped ", "late, ", "and ", "customer ", "it's ", "(a),(b) ", "paid.\n", `C:\x `}
	var fields []string
	for range table.numbers {
		fields = append(fields, fmt.Sprint(r.IntN(100_000)))
	}
	var text strings.Builder
	for size := int(float64(table.textBytes) * math.Exp(r.NormFloat64()/2)); text.Len() < size; {
		text.WriteString(words[r.IntN(len(words))])
	}
	isCopy := s.finish == "\\.\n"
	switch {
	case table.textBytes > 0 && isCopy:
		fields = append(fields, s.escape.Replace(text.String()))
	case table.textBytes > 0:
		fields = append(fields, "'"+s.escape.Replace(text.String())+"'")
	}
	if isCopy {
		return strings.Join(fields, "\t")
	}
	return strings.Join(fields, ",")
}

// runTrial makes the dump anew for every ten seeds. within is as in measure.Options.
func runTrial(t *testing.T, label, path string, runs int, within, maxHalfWidth float64, write func(r *rand.Rand) *virtual.File) {
	t.Helper()
	var fs virtual.FS
	var held int
	var halfWidths []float64
	var bias, worst float64
	var mostRead int64
	for seed := range uint64(runs) {
		if seed%10 == 0 {
			fs = virtual.FS{path: write(rand.New(rand.NewPCG(seed, 1)))}
		}
		records, _ := fs.Truth()
		estimates, err := measure.Estimate(t.Context(), []string{path}, measure.Options{FS: fs, Seed: seed + 1, Within: within})
		total := estimates.Total
		if err != nil || total.Approximation == nil || total.Interval == nil || total.Exact {
			t.Fatalf("%s: no interval: %+v, %v", label, estimates.Files, err)
		}
		if total.Low <= records && records <= total.High {
			held++
		}
		halfWidth := float64(total.High-total.Low) / 2
		halfWidths = append(halfWidths, halfWidth/float64(records))
		bias += (float64(total.Records)/float64(records) - 1) / float64(runs)
		worst, mostRead = max(worst, math.Abs(float64(total.Records-records))/halfWidth), max(mostRead, total.BytesRead)
	}
	slices.Sort(halfWidths)
	median := halfWidths[(runs-1)/2]
	report := t.Logf
	// Too few runs to show a rate can still show a gross miss.
	if runs >= 100 && held*100 < 88*runs || runs < 100 && worst > 2.5 || median > maxHalfWidth || mostRead > sampling.MaxBytes {
		report = t.Errorf
	}
	report("%s: holds %d of %d, ±%.2f%%, bias %+.2f%%, worst %.1f half-widths, most read %d MiB",
		label, held, runs, 100*median, 100*bias, worst, mostRead>>20)
}

func TestEstimateCoverage(t *testing.T) {
	t.Parallel()
	within := 0.0
	if *coverageSeeds == 0 {
		within = 0.1
	}
	for i, style := range dumpStyles {
		for j, shape := range dumpShapes {
			if *coverageSeeds > 0 || (i+j)%2 == 0 {
				runTrial(t, style.name+", "+shape.name, fileName, max(*coverageSeeds, 1), within, max(shape.halfWidth, 2*within),
					func(r *rand.Rand) *virtual.File { return style.write(r, shape.tables(r)) })
			}
		}
	}
}

// The tables on either side have the same shape, so only their keys show that something lies between them.
func TestEstimateFindsADenseTableBetweenLikeOnes(t *testing.T) {
	runTrial(t, "between like tables", fileName, max(*coverageSeeds, 3), 0.05, 0.05, func(*rand.Rand) *virtual.File {
		file := new(virtual.File).Add(virtual.NewPiece(pgHeader, 0), 1)
		for _, table := range []struct{ keys, copies, textBytes int }{{1000, 200, 1500}, {1000, 30, 0}, {1000, 170, 1500}} {
			file.Add(virtual.NewPiece("COPY t (id, v) FROM stdin;\n", 0), 1)
			for key := range table.keys {
				file.Add(virtual.NewPiece(fmt.Sprintf("%d\t%s\n", key+1, strings.Repeat("x", table.textBytes)), 1), table.copies)
			}
			file.Add(virtual.NewPiece("\\.\n", 0), 1)
		}
		return file.Add(virtual.NewPiece(pgEnd, 0), 1)
	})
}

var registerSlowStorage = sync.OnceFunc(func() { storage.Register("slow", storage.Driver{Traits: storage.Traits{Slow: true}}) })

func TestDumpsOnSlowStorage(t *testing.T) {
	registerSlowStorage()
	const path = "slow://bucket/dump.sql"
	for _, style := range dumpStyles[:3] {
		runTrial(t, style.name, path, max(*coverageSeeds, 1), 0, 0.3, func(r *rand.Rand) *virtual.File { return style.write(r, randomTables(r, 60)) })
		fs := virtual.FS{path: style.write(rand.New(rand.NewPCG(1, 1)), dumpShapes[1].tables(nil)[4:])}
		records, _ := fs.Truth()
		if total := counttest.MustCount(t, measure.Options{FS: fs}, path).Total; total.Failed > 0 || total.Records != records {
			t.Errorf("%s: got %+v, want %d records", style.name, total.Weight, records)
		}
	}
}

func TestAPrefixGivesOneFigureForTheWholeDump(t *testing.T) {
	in := openFile(t, repeated(pgHeader+"CREATE TABLE e (a int);\nCOPY t (a) FROM stdin;\n", strings.Repeat("1234\n", 1000), 1000, "\\.\n"+pgEnd), oneThread, 0)
	in.PrefixBytes = 1 << 20
	counts := walk(t, in)
	if len(counts) != 1 || counts[0].Weight == nil || math.Abs(float64(counts[0].Records)-1e6) > 1e3 || !strings.HasSuffix(outline(counts), "from_prefix") {
		t.Errorf("got %s", outline(counts))
	}
}
