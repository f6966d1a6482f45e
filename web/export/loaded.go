package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/wording"
)

func loadedTitle(l *report.Loaded) string { return "From the files to " + l.Title }

// largestTables are the sized tables, with all past the first few as one.
func largestTables(l *report.Loaded) []report.LoadedTable {
	sized := slices.DeleteFunc(slices.Clone(l.Tables), func(t report.LoadedTable) bool { return t.Loaded == nil })
	if len(sized) <= maxBars+1 {
		return sized
	}
	rest := report.LoadedTable{Name: wording.Plural(len(sized)-maxBars, "other table"), Loaded: new(plan.Loaded)}
	for _, t := range sized[maxBars:] {
		rest.FileBytes += t.FileBytes
		rest.Loaded.Add(t.Loaded)
	}
	return append(sized[:maxBars], rest)
}

// loadedBar is a row of the chart of file size beside loaded size.
type loadedBar struct {
	name, fileSize, loadedSize, ratio string
	// files, table and loaded are fractions of the longest bar.
	files, table, loaded float64
}

func loadedBars(l *report.Loaded) (bars []loadedBar) {
	tables := largestTables(l)
	var longest int64
	for _, t := range tables {
		longest = max(longest, t.FileBytes, t.Loaded.Bytes)
	}
	for _, t := range tables {
		bars = append(bars, loadedBar{
			t.Name, wording.Size(t.FileBytes), "≈ " + wording.Size(t.Loaded.Bytes), loadedRatio(t),
			wording.Ratio(t.FileBytes, longest), wording.Ratio(t.Loaded.TableBytes, longest), wording.Ratio(t.Loaded.Bytes, longest),
		})
	}
	return bars
}

func loadedRatio(t report.LoadedTable) string {
	if t.FileBytes == 0 {
		return wording.Absent
	}
	return strings.Replace(wording.Times(t.Loaded.Bytes, t.FileBytes), " times", "×", 1)
}

func loadedTable(l *report.Loaded) *table {
	t := &table{title: loadedTitle(l), headings: []string{"Table", "Files", "Loaded", "Of it indexes", "Ratio", "Range"}}
	for _, row := range append(largestTables(l), l.Total) {
		t.rows = append(t.rows, []string{
			cmp.Or(row.Name, loadedScope(l)), wording.Size(row.FileBytes), "≈ " + wording.Size(row.Loaded.Bytes),
			wording.Size(row.Loaded.IndexBytes), loadedRatio(row), row.Loaded.Range(),
		})
	}
	return t
}

func loadedScope(l *report.Loaded) string {
	if l.Total.Loaded.Incomplete {
		return "Total of what could be sized"
	}
	return "Total"
}

// loadedNotes give the log, and the first few things that the sizes leave out.
func loadedNotes(l *report.Loaded) (notes []string) {
	for _, t := range slices.Backward(l.Tables) { // Those with no size are last.
		if note := loadedCaveat(t); note != "" {
			notes = append(notes, t.Name+": "+note)
		}
	}
	if len(notes) > maxDetails+1 {
		notes = append(notes[:maxDetails], fmt.Sprintf("XLSX and JSON have such notes on %s.", wording.Plural(len(notes)-maxDetails, "more table")))
	}
	if log := l.Total.Loaded.WALBytes; log > 0 {
		notes = slices.Insert(notes, 0, "The load also writes about "+wording.Size(log)+" to the write-ahead log.")
	}
	return notes
}

func loadedCaveat(t report.LoadedTable) string {
	switch {
	case t.Loaded != nil:
		return strings.Join(t.Loaded.Uncovered, " ")
	case t.Unsized != "":
		return "Not sized: " + t.Unsized
	}
	return "Not sized."
}

func loadedSheet(l *report.Loaded) sheet {
	s := sheet{name: "Loaded", columns: []column{
		{heading: "Table", width: 34}, {heading: "Bytes in files", width: 20}, {heading: "Bytes in " + l.Title, width: 20},
		{heading: "Range from", width: 20}, {heading: "Range to", width: 20}, {heading: "Table bytes", width: 20},
		{heading: "Index bytes", width: 20}, {heading: "Write-ahead log", width: 20}, {heading: "Note", width: 60},
	}}
	cells := func(name string, t report.LoadedTable) []any {
		size := t.Loaded
		if size == nil {
			return []any{name, nil, nil, nil, nil, nil, nil, nil, loadedCaveat(t)}
		}
		return []any{
			name, t.FileBytes, estimated(size.Bytes), size.LowBytes, size.HighBytes,
			estimated(size.TableBytes), estimated(size.IndexBytes), estimated(size.WALBytes), loadedCaveat(t),
		}
	}
	for _, t := range l.Tables {
		s.rows = append(s.rows, cells(t.Name, t))
	}
	s.total = cells(loadedScope(l), l.Total)
	return s
}
