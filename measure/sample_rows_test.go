package measure_test

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/sample"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// noteTable is CSV with the columns id, note and kg. The ids count from 0.
type noteTable struct {
	data  []byte
	notes []string
	lines []int64
}

func newNoteTable(size int, note func(r *rand.Rand, i int) string) (table noteTable) {
	r := rand.New(rand.NewPCG(7, 7))
	out := bytes.NewBufferString("id,note,kg\n")
	w := csv.NewWriter(out)
	for line := int64(2); out.Len() < size; {
		i := len(table.notes)
		text := note(r, i)
		_ = w.Write([]string{strconv.Itoa(i), text, strconv.Itoa(i % 97)}) // A buffer takes anything.
		w.Flush()
		table.notes, table.lines = append(table.notes, text), append(table.lines, line)
		line += 1 + int64(strings.Count(text, "\n"))
	}
	table.data = out.Bytes()
	return table
}

// expectTrue checks each record and its place, and the lines of a few.
func (table noteTable) expectTrue(t *testing.T, s format.RowSample, opts measure.Options) {
	t.Helper()
	if len(s.Records) == 0 || strings.Join(s.Names, " ") != "id note kg" {
		t.Fatalf("%d records under %q", len(s.Records), s.Names)
	}
	last := -2
	var some []format.Record
	var lines []int64
	for n, r := range s.Records {
		id, err := strconv.Atoi(r.Values[0].Text)
		if err != nil || id >= len(table.notes) || len(r.Values) != 3 || r.Values[1].Text != table.notes[id] || r.Values[2].Text != strconv.Itoa(id%97) {
			t.Fatalf("no record of the file: %.200s", counttest.RecordText(r))
		}
		if id <= last || r.StartsRun != (id != last+1) || r.Weight <= 0 {
			t.Fatalf("record %d follows %d with StartsRun %v and weight %g", id, last, r.StartsRun, r.Weight)
		}
		last = id
		if n%(len(s.Records)/5+1) == 0 {
			some, lines = slices.Insert(some, 0, r), slices.Insert(lines, 0, table.lines[id])
		}
	}
	if got, err := measure.Lines(t.Context(), s, some, opts); err != nil || table.lines[0] > 0 && !slices.Equal(got, lines) {
		t.Fatalf("lines %v, %v; want %v", got, err, lines)
	}
}

func letters(n int) string { return strings.Repeat("x", n) }

func asEstimated(w measure.RowsWanted) measure.RowsWanted {
	w.Counted, w.OtherLines = false, weight.OtherLines{}
	return w
}

func TestWeightedSumsAreUnbiased(t *testing.T) {
	t.Parallel()
	for name, note := range map[string]func(*rand.Rand, int) string{
		"rows that grow": func(_ *rand.Rand, i int) string { return letters(1 + i/25) },
		"a heavy tail":   func(r *rand.Rand, _ int) string { return letters(int(min(20/math.Pow(r.Float64(), 0.9), 1e5))) },
		"rare huge rows": func(r *rand.Rand, i int) string {
			if i%1000 == 999 {
				return strings.Repeat("some, prose\n", 2000+r.IntN(4000))
			}
			return letters(1 + r.IntN(60))
		},
	} {
		table := newNoteTable(6<<20, note)
		dir := t.TempDir()
		plain := counttest.WantRows(t, measure.Options{}, 64<<10, counttest.SaveFile(t, dir, "t.csv", table.data))[0]
		packed := counttest.WantRows(t, measure.Options{}, 64<<10, counttest.SaveFile(t, dir, "t.tar", counttest.TarOf(t, counttest.NewMember("t.csv", table.data))))[0]
		tooLow, tooHigh := packed, packed
		tooLow.UnpackedBytes, tooHigh.UnpackedBytes = packed.UnpackedBytes/100, packed.UnpackedBytes*3
		for way, wanted := range map[string]measure.RowsWanted{"windows": plain, "in order": packed, "a low guess": tooLow, "a high guess": tooHigh} {
			t.Run(name+"/"+way, func(t *testing.T) { table.expectUnbiased(t, wanted, way == "windows") })
		}
	}
}

func (table noteTable) expectUnbiased(t *testing.T, wanted measure.RowsWanted, isWindowed bool) {
	const seeds = 40
	names := [...]string{"records", "ids", "bytes", "bytes past 1000"}
	add := func(sums *[len(names)]float64, weight float64, id, noteBytes int) {
		for i, figure := range [...]float64{1, float64(id), float64(noteBytes), max(0.01, float64(noteBytes-1000))} {
			sums[i] += weight * figure
		}
	}
	var truth, biases, squares [len(names)]float64
	for id, note := range table.notes {
		add(&truth, 1, id, len(note))
	}
	for seed := range uint64(seeds) {
		s := counttest.MustSample(t, measure.Options{Seed: seed + 1}, wanted)[0]
		var sums [len(names)]float64
		var held int64
		for _, r := range s.Records {
			id, _ := strconv.Atoi(r.Values[0].Text)
			add(&sums, r.Weight, id, len(r.Values[1].Text))
			held += r.Bytes
		}
		if isWindowed != (s.TotalRecords == 0) || s.Whole || held > 2<<20 {
			t.Fatalf("it holds %d bytes of %d records read", held, s.TotalRecords)
		}
		for i, sum := range sums {
			biases[i] += (sum/truth[i] - 1) / seeds
			squares[i] += (sum/truth[i] - 1) * (sum/truth[i] - 1) / seeds
		}
	}
	for i, name := range names {
		if deviation := math.Sqrt(squares[i]); math.Abs(biases[i]) > 3.5*deviation/math.Sqrt(seeds) || deviation > 0.4 {
			t.Errorf("the sum of %s is off by %.3f of the truth, give or take %.3f", name, biases[i], deviation)
		}
	}
}

func TestNoSampledRecordIsTornFromAField(t *testing.T) {
	t.Parallel()
	every := func(n int, rare func(r *rand.Rand) string) func(*rand.Rand, int) string {
		return func(r *rand.Rand, i int) string {
			if i%n == n-1 {
				return rare(r)
			}
			return letters(1 + r.IntN(40))
		}
	}
	rows := func(row string, most int) func(*rand.Rand) string {
		return func(r *rand.Rand) string { return strings.Repeat(row, 1+r.IntN(most)) }
	}
	for name, note := range map[string]func(*rand.Rand, int) string{
		"lines in each field":       every(1, rows("a line\n", 5)),
		"quoted CSV in fields":      every(7, rows(`1,"a, b",2`+"\n", 400)),
		"rows of the table":         every(3000, rows("1,inner,2\n", 3000)),
		"long runs of rows":         every(8000, rows("1,inner,2\n", 30000)),
		"rows with empty quotes":    every(4000, rows(`1,"",2`+"\n", 9000)),
		"prose far from any quote":  every(9000, rows("so it went on\n", 20000)),
		"fields of only separators": every(2, rows("\n,", 3)),
	} {
		table := newNoteTable(16<<20, note)
		wanted := counttest.WantRows(t, measure.Options{}, 64<<10, counttest.SaveFile(t, t.TempDir(), "t.csv", table.data))[0]
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(4) {
				opts := measure.Options{Seed: seed + 1}
				table.expectTrue(t, counttest.MustSample(t, opts, wanted)[0], opts)
				table.expectTrue(t, counttest.MustSample(t, opts, asEstimated(wanted))[0], opts)
			}
		})
	}
}

// dialectCase is a way to write a noteTable.
type dialectCase struct {
	note, delimiter, end, above, between, below string
	write                                       func(string) string
	encode                                      func([]byte) ([]byte, error)
	settings                                    dialect.Settings
	// plainRows at the start have no sign of the dialect.
	plainRows int
	inOrder   bool
}

func (c dialectCase) table(t *testing.T) noteTable {
	const usual = "é, \"q\" \\ a\nb"
	delimiter, end := cmp.Or(c.delimiter, ","), cmp.Or(c.end, "\n")
	table := noteTable{data: []byte(c.above + "id" + delimiter + "note" + delimiter + "kg" + end)}
	var line int64
	for i, counted := 0, 0; len(table.data) < 1200<<10; i++ {
		note := cmp.Or(c.note, usual) + letters(i%13)
		if i < c.plainRows {
			note = "plain"
		}
		line += int64(strings.Count(strings.ReplaceAll(string(table.data[counted:]), end, "\n"), "\n"))
		if c.end == "\x02" {
			line = -1 // A row end in quotes is a line to the scanner, and to no editor.
		}
		table.notes, table.lines, counted = append(table.notes, note), append(table.lines, line+1), len(table.data)
		table.data = fmt.Append(table.data, i, delimiter, c.write(note), delimiter, i%97, end)
		if i%50 == 25 && len(table.data) < 1190<<10 {
			table.data = append(table.data, c.between...)
		}
	}
	table.data = append(table.data, c.below...)
	if c.encode != nil {
		var err error
		table.data, err = c.encode(table.data)
		counttest.Must(t, err)
	}
	return table
}

func TestEveryDialectGivesTheValuesOfACleanFile(t *testing.T) {
	t.Parallel()
	quoted := func(s string) string { return `"` + strings.ReplaceAll(s, `"`, `""`) + `"` }
	escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	for name, c := range map[string]dialectCase{
		"CRLF":             {end: "\r\n"},
		"CR":               {end: "\r"},
		"titles and notes": {above: "Cargo report\n\n", between: "\n,,\nid,note,kg\n", below: "\nTotal,,123\n"},
		"comments":         {above: "# a\n# b\n", between: "# it's a \"comment,\"\n"},
		"stray quotes":     {note: `5" nail 7"`, write: func(s string) string { return s }},
		"padding":          {write: func(s string) string { return "  " + quoted(s) + " " }},
		"backslashes":      {write: func(s string) string { return `"` + escaped(s) + `"` }},
		"late backslashes": {write: func(s string) string { return `"` + escaped(s) + `"` }, plainRows: 9000},
		"escaped text":     {delimiter: "\t", write: strings.NewReplacer(`\`, `\\`, "\n", "\\\n").Replace},
		"COPY text": {delimiter: "\t", write: strings.NewReplacer(`\`, `\\`, "\n", `\n`, "a", `\141`, "b", `\x62`).Replace, below: "\\.\n",
			settings: dialect.Settings{Kind: "pgtext", Header: "yes"}},
		"long delimiter":    {delimiter: "||"},
		"unusual delimiter": {delimiter: "¦", settings: dialect.Settings{Delimiter: "¦"}},
		"row end":           {note: "é\"\x02", delimiter: "\x01", end: "\x02", settings: dialect.Settings{Delimiter: "\x01", RowEnd: "\x02"}},
		"UTF-16":            {between: "id,note,kg\n", encode: unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes},
		"unnamed 8 bits":    {encode: charmap.Windows1252.NewEncoder().Bytes},
		"named 8 bits":      {note: "ж,ы", encode: charmap.Windows1251.NewEncoder().Bytes, settings: dialect.Settings{Encoding: "windows-1251"}},
		"Shift JIS":         {note: "表,ソ", encode: japanese.ShiftJIS.NewEncoder().Bytes, settings: dialect.Settings{Encoding: "shift_jis"}, inOrder: true},
	} {
		t.Run(name, func(t *testing.T) {
			if c.write == nil {
				c.write = quoted
			}
			table := c.table(t)
			dir, opts := t.TempDir(), measure.Options{Format: c.settings, Seed: 1}
			plain := counttest.SaveFile(t, dir, "t.txt", table.data)
			wanted := counttest.WantRows(t, opts, 200<<10, plain, counttest.SaveFile(t, dir, "t.gz", counttest.Compress(t, "gzip", table.data)))
			wanted = append(wanted, measure.RowsWanted{Table: weight.Outcome{Path: plain}, SampleBytes: 200 << 10})
			for i, w := range wanted {
				s := counttest.MustSample(t, opts, w)[0]
				table.expectTrue(t, s, opts)
				var size float64
				for _, r := range s.Records {
					size += r.Weight * float64(r.Bytes)
				}
				if inOrder := s.TotalRecords > 0; math.Abs(size/float64(len(table.data))-1) > 0.03 || inOrder != (i == 1 || c.inOrder) {
					t.Errorf("%s stands for %.0f of %d bytes, with %d records read in order", s.Path, size, len(table.data), s.TotalRecords)
				}
			}
			wanted[0].SampleBytes = wanted[0].UnpackedBytes
			whole := counttest.MustSample(t, opts, wanted[0])[0]
			table.expectTrue(t, whole, opts)
			if !whole.Whole || len(whole.Records) != len(table.notes) {
				t.Errorf("a budget for the whole file gave %d of %d records", len(whole.Records), len(table.notes))
			}
		})
	}
}

func TestSmallTablesOfEachKindAreSampledWhole(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, text string
		settings   dialect.Settings
		want       string
	}{
		{name: "t.csv", text: "id,v\n1,\n2,\"\"\n\n3,\\N\n4,\"\\N\"", want: `id|v; 2: "1" NULL; 3: "2" ""; 5: "3" NULL; 6: "4" "\\N"`},
		{name: "t.csv", text: "id,v\n", settings: dialect.Settings{Header: "yes"}, want: "id|v"},
		{name: "t.txt", text: "1\t\n2\t\\N\n3\ta\\tb\n\\.\n", want: `; 1: "1" ""; 2: "2" NULL; 3: "3" "a\tb"`},
		{name: "t.jsonl", text: `{"a":1,"b":{"c":[1,"}"]}}` + "\n\n" + `{"d":"\u00e9\"", "a":null, "e":NaN}` + "\n",
			want: `a|b|d|e; 1: "1" "{\"c\":[1,\"}\"]}" NULL NULL; 3: NULL NULL "é\"" "NaN"`},
		{name: "t.json", text: `[{"a":true}, {}, {"a":"x"}]`, want: `a; 1: "true"; 2: NULL; 3: "x"`},
		{name: "t.json", text: `{"n":[9],"data":[{"a":1},{"a":2},{"a":3}],"z":1}`, want: `a; 1: "1"; 2: "2"; 3: "3"`},
		{name: "t.json", text: `[["id","v"],[1,"x"],[2,null]]`, want: `id|v; 1: "1" "x"; 2: "2" NULL`},
		{name: "t.json", text: `[{"page":1},[{"a":1},{"a":2},{"a":3}]]`, want: `a; 1: "1"; 2: "2"; 3: "3"`},
		{name: "t.json", text: `{"u1":{"a":1},"u2":{"a":2},"u3":{"a":3}}`, want: `a; 1: "1"; 2: "2"; 3: "3"`},
		{name: "t.json", text: `{"x":[{"a":1}],"y":[{"a":2}]}`, settings: dialect.Settings{JSONKey: "*"}, want: `a; 1: "1"; 2: "2"`},
		{name: "t.json", text: "{\n\"a\": 1\n}\n{\n\"a\": 2\n}\n", want: `a; 1: "1"; 2: "2"`},
		{name: "t.txt", text: "id  name      at\n--- --------- ----------------\n  1 Ann Lee   2020-01-02 10:00\n 22 NULL      2020-01-03 11:00\n",
			want: `id|name|at; 3: "1" "Ann Lee" "2020-01-02 10:00"; 4: "22" NULL "2020-01-03 11:00"`},
		{name: "t.txt", text: "001  sand    2020-01-02 10:00\n002  gravel  2020-01-03 11:00\n", settings: dialect.Settings{Kind: "fixed"},
			want: `; 1: "001" "sand" "2020-01-02 10:00"; 2: "002" "gravel" "2020-01-03 11:00"`},
		{name: "t.dat", text: "head001a002b\n", settings: dialect.Settings{RecordLength: "4", Header: "yes"}, want: `; 2: "001a"; 3: "002b"`},
	} {
		opts := measure.Options{Format: c.settings}
		wanted := counttest.WantRows(t, opts, 1000, counttest.SaveFile(t, t.TempDir(), c.name, []byte(c.text)))
		s := counttest.MustSample(t, opts, wanted...)[0]
		if got := counttest.SampleText(s); got != c.want || !s.Whole || s.TotalRecords != wanted[0].Records {
			t.Errorf("%q:\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestAValueTellsHowItWasWritten(t *testing.T) {
	t.Parallel()
	path := counttest.SaveFile(t, t.TempDir(), "t.csv", []byte("id,a,b,c\n1,,\\N,\xe9\n2,,,\n3,x\n"))
	records := counttest.MustSample(t, measure.Options{}, counttest.WantRows(t, measure.Options{}, 1000, path)...)[0].Records
	want := []format.Value{{Text: "1"}, {Null: true}, {Null: true, Marked: true}, {Text: "é", Recoded: true}}
	if !slices.Equal(records[0].Values, want) || len(records[2].Values) != 2 {
		t.Errorf("got %+v", records)
	}
}

func TestLargeTablesOfOtherKindsAreSampledAllOver(t *testing.T) {
	t.Parallel()
	const n = 60_000
	for name, c := range map[string]struct {
		opening, row, between, closing string
		settings                       dialect.Settings
	}{
		"t.json":  {opening: `{"data":[`, row: `{"id":%d,"v":"],{"}`, between: ",\n", closing: "]}"},
		"t.jsonl": {row: `{"id":%d,"v":"],{"}`, between: "\n"},
		"t.dat":   {row: "%010d", settings: dialect.Settings{RecordLength: "10"}},
	} {
		rows := make([]string, n)
		for i := range rows {
			rows[i] = fmt.Sprintf(c.row, i+1)
		}
		data := []byte(c.opening + strings.Join(rows, c.between) + c.closing)
		dir, opts := t.TempDir(), measure.Options{Format: c.settings, Seed: 1}
		paths := []string{counttest.SaveFile(t, dir, name, data), counttest.SaveFile(t, dir, name+".gz", counttest.Compress(t, "gzip", data))}
		for _, s := range counttest.MustSample(t, opts, counttest.WantRows(t, opts, 64<<10, paths...)...) {
			lines, err := measure.Lines(t.Context(), s, s.Records, opts)
			counttest.Must(t, err)
			var records, ids float64
			for i, r := range s.Records {
				id, _ := strconv.ParseInt(r.Values[0].Text, 10, 64)
				if id != lines[i] {
					t.Fatalf("%s has %s at %d", s.Path, counttest.RecordText(r), lines[i])
				}
				records, ids = records+r.Weight, ids+r.Weight*float64(id)
			}
			if math.Abs(records/n-1) > 0.05 || math.Abs(ids/records/n-0.5) > 0.03 || len(s.Records) > n/4 {
				t.Errorf("%s: %d records stand for %.0f with a mean id of %.0f", s.Path, len(s.Records), records, ids/records)
			}
		}
	}
}

func TestRecordsWithEverNewKeysGiveBoundedFields(t *testing.T) {
	t.Parallel()
	var data []byte
	for i := range 2000 {
		data = fmt.Appendf(data, "{\"k%d\":1}\n", i)
	}
	s := counttest.MustSample(t, measure.Options{}, counttest.WantRows(t, measure.Options{}, 1<<20, counttest.SaveFile(t, t.TempDir(), "t.jsonl", data))...)[0]
	if len(s.Names) != 1600 || len(s.Findings) != 1 || s.Findings[0].Total != 400 {
		t.Errorf("%d names, and %+v", len(s.Names), s.Findings)
	}
}

func TestAPipeIsSampledInOnePass(t *testing.T) {
	t.Parallel()
	table := newNoteTable(2<<20, func(r *rand.Rand, _ int) string { return "a\n" + letters(r.IntN(50)) })
	opts := measure.Options{Stdin: bytes.NewReader(counttest.Compress(t, "gzip", table.data)), Seed: 1}
	s := counttest.MustSample(t, opts, measure.RowsWanted{Table: weight.Outcome{Path: measure.StdinPath}, SampleBytes: 64 << 10})[0]
	table.expectTrue(t, s, opts)
	if s.TotalRecords != int64(len(table.notes)) || s.TotalBytes != int64(len(table.data)-len("id,note,kg\n")) || s.Format.Packing != "gzip" || s.Path != "-" {
		t.Errorf("%d records and %d bytes in %+v", s.TotalRecords, s.TotalBytes, s.Outcome)
	}
}

func TestAPlainFileIsSampledFromFewReadsAndTheSameForASeed(t *testing.T) {
	table := newNoteTable(24<<20, func(_ *rand.Rand, i int) string { return "a, " + letters(i%300) })
	path := counttest.SaveFile(t, t.TempDir(), "t.csv", table.data)
	wanted := asEstimated(counttest.WantRows(t, measure.Options{}, 1<<20, path)[0])
	draw := func(seed uint64, threads int) []format.Record {
		return counttest.MustSample(t, measure.Options{Seed: seed, Pool: measure.NewPool(threads)}, wanted)[0].Records
	}
	if first := draw(1, 1); !reflect.DeepEqual(first, draw(1, 8)) || reflect.DeepEqual(first, draw(2, 8)) {
		t.Error("the sample does not follow from the seed alone")
	}
	slow := counttest.NewSlowFS()
	opts := measure.Options{FS: slow, Seed: 1}
	wanted.Table.Path = slow.URL(path)
	s := counttest.MustSample(t, opts, wanted)[0]
	if slow.Requests.Load() > 80 || slow.Bytes.Load() > 5<<20 {
		t.Errorf("%d requests for %d bytes", slow.Requests.Load(), slow.Bytes.Load())
	}
	table.expectTrue(t, s, opts)
}

func TestAnArchiveIsReadOnceForAllItsTables(t *testing.T) {
	t.Parallel()
	members := []counttest.Member{counttest.NewMember("t0.csv", counttest.RowsOfTable(9))}
	for i := range 300 {
		members = append(members, counttest.NewMember(fmt.Sprintf("t%d.csv", i), counttest.RowsOfTable(i+2)))
	}
	path := counttest.SaveFile(t, t.TempDir(), "all.tgz", counttest.Compress(t, "gzip", counttest.TarOf(t, members...)))
	wanted := counttest.WantRows(t, measure.Options{}, 64<<10, path)
	wanted = append(wanted, wanted[7])
	var starts atomic.Int64
	opts := measure.Options{FS: watchedFS{after: func(int64) {}, before: func(offset int64) {
		if offset == 0 {
			starts.Add(1)
		}
	}}}
	for i, s := range counttest.MustSample(t, opts, wanted...) {
		if s.Path != wanted[i].Table.Path || int64(len(s.Records)) != wanted[i].Records {
			t.Errorf("%s has %d records, for %+v", s.Path, len(s.Records), wanted[i])
		}
	}
	if starts.Load() > 2 { // One is for its head.
		t.Errorf("its start was read %d times", starts.Load())
	}
}

func TestATableThatCannotBeSampledGivesTheCause(t *testing.T) {
	t.Parallel()
	dir, rows := t.TempDir(), counttest.RowsOfTable(100_000)
	want := func(name string, data []byte) measure.RowsWanted {
		return counttest.WantRows(t, measure.Options{}, 64<<10, counttest.SaveFile(t, dir, name, data))[0]
	}
	unweighed := func(name string, data []byte) measure.RowsWanted {
		return measure.RowsWanted{Table: weight.Outcome{Path: counttest.SaveFile(t, dir, name, data)}, SampleBytes: 1000}
	}
	expect := func(opts measure.Options, wanted measure.RowsWanted, status storage.Status, mention string) {
		t.Helper()
		samples, err := measure.SampleRows(t.Context(), []measure.RowsWanted{wanted}, opts)
		counttest.Must(t, err)
		if s := samples[0]; s.Status != status || !strings.Contains(s.Error, mention) || s.Path != wanted.Table.Path || s.Records != nil {
			t.Errorf("%s: got %+v, want %s with %q", wanted.Table.Path, s.Outcome, status, mention)
		}
	}
	var none measure.Options
	rewritten, removed, growing := want("rewritten.csv", rows), want("removed.csv", rows), want("growing.csv", rows)
	counttest.SaveFile(t, dir, "rewritten.csv", rows[:1000])
	counttest.Must(t, os.Remove(removed.Table.Path))
	expect(none, rewritten, storage.StatusChanged, "since it was weighed")
	expect(none, removed, storage.StatusMissing, "")
	grow := func(int64) { _ = os.Truncate(growing.Table.Path, int64(len(rows))+1) } // The status shows whether it did.
	expect(measure.Options{FS: watchedFS{before: grow, after: func(int64) {}}}, growing, storage.StatusChanged, "while it was being read")

	piped := measure.Options{Stdin: bytes.NewReader(rows)}
	expect(piped, counttest.WantRows(t, piped, 1000, "-")[0], storage.StatusUnsupported, "save it as a file")
	two := counttest.ZipOf(t, counttest.NewMember("a.csv", rows), counttest.NewMember("b.csv", rows))
	expect(none, unweighed("two.zip", two), storage.StatusUnsupported, "several tables")
	expect(none, unweighed("cut.csv", append(rows, `1,"sa`...)), storage.StatusCutOff, "never closed")
	expect(none, unweighed("cut.gz", counttest.Compress(t, "gzip", rows)[:9000]), storage.StatusCutOff, "")
	for path, name := range map[string]string{"parquet/testdata/types.parquet": "a Parquet file", "avro/testdata/types.avro": "an Avro file"} {
		expect(none, counttest.WantRows(t, none, 1000, "format/"+path)[0], storage.StatusUnsupported, name)
	}
	expect(none, want("pandas.json", []byte(`{"a":{"0":1,"1":2,"2":3},"b":{"0":4,"1":5,"2":6}}`)), storage.StatusUnsupported, "array of records")
}

func BenchmarkSampleRows(b *testing.B) {
	for _, shape := range sample.Shapes {
		var data bytes.Buffer
		_, err := sample.Write(&data, shape, 128<<20, 1)
		counttest.Must(b, err)
		for _, name := range []string{"plain", "in.tar"} {
			content, path := data.Bytes(), b.TempDir()+"/"+name
			if name != "plain" {
				content = counttest.TarOf(b, counttest.NewMember("data", content))
			}
			counttest.Must(b, os.WriteFile(path, content, 0o600))
			wanted := asEstimated(counttest.WantRows(b, measure.Options{}, 2<<20, path)[0])
			b.Run(shape.Name+"/"+name, func(b *testing.B) {
				for b.Loop() {
					counttest.MustSample(b, measure.Options{}, wanted)
				}
			})
			counttest.Must(b, os.Remove(path))
		}
	}
}
