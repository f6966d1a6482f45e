package measure_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// notes are the kinds of value that make it hard to find a row from a random offset. Each is the note of row id.
var notes = map[string]func(id int) string{
	"one in ten is long": func(id int) string { return strings.Repeat("x", 10+900*(1-min(id%10, 1))) },
	"line breaks":        func(id int) string { return strings.Repeat("a \"line\", with a comma\n", id%10) },
	"a rare field of many pages": func(id int) string {
		return strings.Repeat("7,looks like a row,7\n", 4000*(1-min((id+1)%2000, 1)))
	},
	"rows inside a field": func(id int) string {
		return strings.Repeat("7,looks like a row,7\n", 300*(1-min(id%50, 1)))
	},
}

const noteRows = 80_000

func tableOfNotes(note func(id int) string) []byte {
	table := []byte("Exported notes\n\nid,note,kg\n")
	for id := range noteRows {
		value := note(id)
		if strings.ContainsAny(value, ",\n") {
			value = `"` + strings.ReplaceAll(value, `"`, `""`) + `"`
		}
		table = fmt.Appendf(table, "%d,%s,%d\n", id, value, id%7)
	}
	return fmt.Appendf(table, "Total,,%d\n", 3*noteRows)
}

// checkSample requires whole, distinct records, spread evenly over the file and over the lengths of rows.
func checkSample(t *testing.T, sample format.RowSample, n int, note func(id int) string) {
	t.Helper()
	if len(sample.Records) != n || fmt.Sprint(sample.Names) != "[id note kg]" {
		t.Fatalf("%d records under %q", len(sample.Records), sample.Names)
	}
	isDrawn := map[int]bool{}
	var tenths, firstHalf float64
	for _, r := range sample.Records {
		id, err := strconv.Atoi(r.Values[0])
		if err != nil || isDrawn[id] || !reflect.DeepEqual(r.Values[1:], []string{note(id), strconv.Itoa(id % 7)}) {
			t.Fatalf("%.200q is no record of the table, or came twice", r.Raw)
		}
		isDrawn[id] = true
		if id%10 == 0 {
			tenths++
		}
		if id < noteRows/2 {
			firstHalf++
		}
	}
	if math.Abs(tenths/float64(n)-0.1) > 0.025 || math.Abs(firstHalf/float64(n)-0.5) > 0.05 {
		t.Errorf("of %d records, %v have an id that ends in 0 and %v are from the first half", n, tenths, firstHalf)
	}
}

func TestSampleRowsDrawsWholeRecordsEvenly(t *testing.T) {
	const n = 1500
	for name, note := range notes {
		t.Run(name, func(t *testing.T) {
			table, dir := tableOfNotes(note), t.TempDir()
			for file, data := range map[string][]byte{"a.csv": table, "a.csv.gz": counttest.Compress(t, "gzip", table)} {
				path := counttest.SaveFile(t, dir, file, data)
				for seed := range uint64(2) {
					samples, err := measure.SampleRows(t.Context(), path, n, measure.Options{Seed: seed + 1})
					counttest.Must(t, err)
					checkSample(t, samples[0], n, note)
				}
			}
		})
	}
}

func TestSampleRowsRepeatsWithItsSeed(t *testing.T) {
	path := counttest.SaveFile(t, t.TempDir(), "a.csv", counttest.RowsOfTable(50_000))
	draw := func(seed uint64) []format.RowSample {
		samples, err := measure.SampleRows(t.Context(), path, 100, measure.Options{Seed: seed})
		counttest.Must(t, err)
		return samples
	}
	if !reflect.DeepEqual(draw(1), draw(1)) || reflect.DeepEqual(draw(1), draw(2)) {
		t.Error("the sample does not follow from the seed")
	}
}

func TestSampleRowsFailsForABrokenFile(t *testing.T) {
	for _, rows := range []int{3, 200_000} {
		path := counttest.SaveFile(t, t.TempDir(), "a.csv", append(counttest.RowsOfTable(rows), `7,"unfini`...))
		if samples, err := measure.SampleRows(t.Context(), path, 2, measure.Options{}); err == nil || !strings.Contains(err.Error(), "never closed") {
			t.Errorf("%d rows: %v, %v", rows, samples, err)
		}
	}
}

func TestStreamGivesRowsBeforeTheFileHasBeenRead(t *testing.T) {
	table := tableOfNotes(notes["line breaks"])
	path := counttest.SaveFile(t, t.TempDir(), "a.csv", table)
	var furthest atomic.Int64
	opts := measure.Options{FS: watchedFS{before: func(offset int64) { furthest.Store(max(furthest.Load(), offset)) }}}
	var records int
	err := measure.Stream(t.Context(), path, opts, func(rows *format.Rows) (err error) {
		if furthest.Load() > int64(len(table)/10) || rows.Records != -1 {
			t.Errorf("the rows came after a read at byte %d, with a count of %d", furthest.Load(), rows.Records)
		}
		for err == nil {
			err = rows.Next(func([]byte, [][]byte) error {
				records++
				return nil
			})
		}
		if !errors.Is(err, io.EOF) {
			return err
		}
		findings := rows.FindingsAtEnd()
		if records != noteRows+1 || len(findings) != 1 || findings[0].Code != "ambiguous" {
			t.Errorf("%d records, and for the totals row %+v", records, findings)
		}
		return nil
	})
	counttest.Must(t, err)
}

func TestStreamPassesNoBadEndInSilence(t *testing.T) {
	rows, nuls := string(counttest.RowsOfTable(20_000)), strings.Repeat("\x00", 40_000)
	sums := []byte(strings.Repeat("0", 32) + "  a.csv\n")
	withSums := counttest.ZipOf(t, counttest.NewMember("a.csv", []byte(rows)), counttest.NewMember("sums.txt", sums))
	for name, c := range map[string]struct{ data, want string }{
		"a Ctrl-Z at the end": {rows + "\x1a", "20000 <nil>"},
		"late comments":       {rows + strings.Repeat("# a note\n1,a,2\n", 50), "ragged_rows"},
		"NULs at the end":     {rows + nuls, "NUL bytes"},
		"NULs in the middle":  {rows + nuls + rows, "NUL bytes"},
		"a list of checksums": {string(withSums), "list of checksums"},
	} {
		var records int
		var findings []weight.Finding
		err := measure.Stream(t.Context(), counttest.SaveFile(t, t.TempDir(), "a", []byte(c.data)), measure.Options{}, func(rows *format.Rows) (err error) {
			for err == nil {
				err = rows.Next(func([]byte, [][]byte) error {
					records++
					return nil
				})
			}
			if errors.Is(err, io.EOF) {
				findings = rows.FindingsAtEnd()
				return nil
			}
			return err
		})
		got := fmt.Sprint(records, err, findings)
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
