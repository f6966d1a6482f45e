package export

import (
	"slices"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// A sheet's cell is nil if it is empty. Otherwise it is a string, an int64, a time.Time, an estimated, a rough or a fraction.
type (
	// estimated is a cell whose number came from sampling, which a workbook shows with ≈.
	estimated int64
	// rough is an estimate with no interval, which a workbook shows with that word.
	rough    int64
	fraction float64
)

type column struct {
	// key is the column's header in CSV, and heading its header in a workbook.
	key, heading string
	width        int
}

type sheet struct {
	name    string
	columns []column
	rows    [][]any
	// total, if set, is a last row of sums.
	total []any
	// prose is set for a sheet with one column of sentences, whose heading is styled as a title.
	prose bool
}

func sheetsOf(r report.Report) []sheet {
	sheets := []sheet{summarySheet(r), sourcesSheet(r)}
	if r.Loaded != nil {
		sheets = append(sheets, loadedSheet(r.Loaded))
	}
	if r.Change != nil {
		sheets = append(sheets, changeSheet(r.Change))
	}
	attention := attentionSheet(r)
	if len(attention.rows) > 0 {
		sheets = append(sheets, attention)
	}
	return sheets
}

func summarySheet(r report.Report) sheet {
	lines := slices.Concat([]string{reportTime(r), ""}, r.Summary)
	if r.Notes != "" {
		lines = slices.Concat(lines, []string{"", "Notes:"}, strings.Split(r.Notes, "\n"))
	}
	if r.Change != nil {
		lines = append(lines, "", changeTitle(r.Change)+": see the sheet Change. "+changeTable(r.Change).note)
	}
	if assumptions := r.Assumptions(); len(assumptions) > 0 {
		lines = slices.Concat(lines, []string{"", assumptionsTitle(r) + ":"}, assumptions)
	}
	s := sheet{name: "Summary", columns: []column{{heading: r.Title, width: 85}}, prose: true}
	for _, line := range append(lines, "", strings.Replace(keyToFigures(r), "A dash", "An empty cell", 1)) {
		s.rows = append(s.rows, []any{line})
	}
	return s
}

func bytesCell(w *weight.Figures) any {
	if w == nil {
		return nil
	}
	return w.Bytes
}

func recordsCell(w *weight.Figures) any {
	switch {
	case w == nil:
		return nil
	case w.Exact:
		return w.Records
	case wording.IsRough(w):
		return rough(w.Rounded().Records)
	default:
		return estimated(w.Records)
	}
}

func atLeastCell(w *weight.Figures) any {
	if !wording.IsRough(w) {
		return nil
	}
	return w.AtLeast
}

func intervalCells(w *weight.Figures) (low, high any) {
	if w == nil || w.Bounds == nil {
		return nil, nil
	}
	return w.Bounds.Low, w.Bounds.High
}

func unpackedCell(w *weight.Figures) any {
	switch {
	case w == nil || w.ExpandedBytes == 0:
		return nil
	case w.Exact:
		return w.ExpandedBytes
	default:
		return estimated(w.ExpandedBytes)
	}
}

func sourcesSheet(r report.Report) sheet {
	s := sheet{name: "Sources", columns: []column{
		{"source", "Source", 34},
		{"group", "Group", 14},
		{"status", "Figures", 18},
		{"bytes", "Bytes", 20},
		{"share", "Share of bytes", 11},
		{"records", "Records", 19},
		{"records_low", "95% interval from", 17},
		{"records_high", "95% interval to", 17},
		{"expanded_bytes", "Bytes unpacked", 20},
		{"files", "Files", 9},
		{"failed_files", "Files not weighed", 12},
		{"cause", "Not weighed", 22},
		{"weighed_at", "Weighed (UTC)", 18},
		{"estimate", "Estimate before the count", 19},
		{"estimate_low", "Its interval from", 17},
		{"estimate_high", "Its interval to", 17},
		{"estimate_error", "Its error", 11},
		{"estimate_held", "Count in interval", 11},
		{"path", "Path", 60},
		{"records_at_least", "Records, at least", 17},
	}}
	sum := r.SumOfBytes()
	for _, row := range r.Sources {
		var share, files, failed, at, deviation, verdict any
		if row.Weight != nil && sum > 0 {
			share = fraction(wording.Ratio(row.Weight.Bytes, sum))
		}
		if row.Files > 0 {
			files, failed = int64(row.Files), int64(row.FailedFiles)
		}
		if row.WeighedAt != (time.Time{}) {
			at = row.WeighedAt
		}
		if row.Estimate != nil {
			deviation, verdict = fraction(estimateError(row)), heldAnswer(row)
		}
		low, high := intervalCells(row.Weight)
		estimateLow, estimateHigh := intervalCells(row.Estimate)
		s.rows = append(s.rows, []any{
			row.Name, row.Group, row.Status(),
			bytesCell(row.Weight), share, recordsCell(row.Weight), low, high, unpackedCell(row.Weight),
			files, failed, missingNote(row), at,
			recordsCell(row.Estimate), estimateLow, estimateHigh, deviation, verdict, row.Path, atLeastCell(row.Weight),
		})
	}
	if r.IsRedacted {
		path := slices.IndexFunc(s.columns, func(c column) bool { return c.key == "path" })
		s.columns = slices.Delete(s.columns, path, path+1)
		for i, row := range s.rows {
			s.rows[i] = slices.Delete(row, path, path+1)
		}
	}
	t := r.Total
	if t != nil {
		low, high := intervalCells(t)
		s.total = []any{totalScope(r.Tally), nil, wording.Kind(t), t.Bytes, nil, recordsCell(t), low, high, unpackedCell(t)}
		s.total = append(s.total, make([]any, len(s.columns)-len(s.total))...)
		s.total[len(s.total)-1] = atLeastCell(t)
	}
	return s
}

func changeSheet(c *report.Change) sheet {
	s := sheet{name: "Change", columns: []column{
		{heading: "Source", width: 34}, {heading: "What happened", width: 17},
		{heading: "Bytes before", width: 20}, {heading: "Bytes now", width: 20}, {heading: "Change in bytes", width: 20},
		{heading: "Records before", width: 19}, {heading: "Records now", width: 19}, {heading: "Change in records", width: 19},
	}}
	cells := func(name string, kind report.ChangeKind, before, after, difference *weight.Figures, isUnknown bool) []any {
		records := recordsCell(difference)
		if isUnknown {
			records = nil
		}
		return []any{
			name, string(kind),
			bytesCell(before), bytesCell(after), bytesCell(difference),
			recordsCell(before), recordsCell(after), records,
		}
	}
	for _, shift := range c.Sources {
		s.rows = append(s.rows, cells(shift.Name, shift.Kind, shift.Before, shift.After, shift.Difference(), shift.RecordsUnknown))
	}
	if c.Compared > 0 {
		label := "Total of the " + wording.Plural(c.Compared, "source") + " weighed both times, changed or not"
		if c.RepeatsSharedFiles {
			label += ", with a shared file counted for each"
		}
		s.total = cells(label, "", c.Before, c.After, c.Difference(), c.RecordsUnknown())
	}
	return s
}

func attentionSheet(r report.Report) sheet {
	s := sheet{name: "Attention", columns: []column{
		{heading: "Source", width: 34}, {heading: "Level", width: 11}, {heading: "What", width: 45}, {heading: "Detail", width: 60},
	}}
	if r.IsRedacted {
		s.columns = s.columns[:len(s.columns)-1]
	}
	for _, concern := range r.Attention() {
		for _, c := range concern.Sources {
			s.rows = append(s.rows, []any{c.Name, levelName(concern.Level), concern.Text, c.Detail})
		}
	}
	return s
}
