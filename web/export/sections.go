package export

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// The parts that HTML and text share, worded for people. Spreadsheets have every row of them.
const (
	maxBars        = 10
	maxComparisons = 15
	maxDetails     = 5
)

const keyToFigures = "Sizes are as stored, in decimal units: 1 GB is 1,000,000,000 bytes. ≈ marks an estimate; " +
	"the true count lies in its 95% interval 19 times in 20. A dash means no figure, not zero. Times are in UTC."

// table has a name and some figures in each row.
type table struct {
	title, note string
	headings    []string
	rows        [][]string
}

func moment(r report.Report) string { return r.Time.Format(wording.TimeLayout) }

func sizeOf(w *weight.Figures) string {
	if w == nil {
		return wording.Absent
	}
	return wording.Size(w.Bytes)
}

func recordsOf(w *weight.Figures) string {
	if w == nil {
		return wording.Absent
	}
	return wording.Approximately(w)
}

// marginOf is "" unless the weight is an estimate.
func marginOf(w *weight.Figures) string {
	if w == nil || w.Exact {
		return ""
	}
	return wording.Margin(w)
}

func shareOf(w *weight.Figures, sum int64) string {
	if w == nil || sum == 0 {
		return wording.Absent
	}
	return report.SharePercent(w.Bytes, sum)
}

// shortfall says what a row's figures lack, if anything.
func shortfall(row report.Row) string {
	if row.Partial() {
		return fmt.Sprintf("without %s of %s", wording.Number(row.FailedFiles), wording.Plural(row.Files, "file"))
	}
	return row.Cause
}

// totalScope says what the total covers and what it leaves out.
func totalScope(t report.Tally) string {
	scope := "Total of " + wording.Plural(t.Sources-t.NotWeighed, "source")
	if t.Partial > 0 {
		scope += " (" + wording.Number(t.Partial) + " incomplete)"
	}
	if t.NotWeighed > 0 {
		scope += ", without " + wording.Number(t.NotWeighed) + " not weighed"
	}
	if t.SharedFiles > 0 {
		scope += ", with " + wording.Plural(t.SharedFiles, "shared file") + " counted once"
	}
	return scope
}

// bar is one source, or the rest of them together.
type bar struct {
	name, size, share string
	// length is a fraction of the longest bar's.
	length float64
	rest   bool
}

// barsOf is empty if there is nothing to compare.
func barsOf(r report.Report) []bar {
	weighed, sum := r.Sources[:r.Tally.Sources-r.Tally.NotWeighed], r.SumOfBytes()
	if len(weighed) < 2 || sum == 0 {
		return nil
	}
	shown, rest := weighed, int64(0)
	if len(weighed) > maxBars+1 {
		shown, rest = weighed[:maxBars], report.Report{Sources: weighed[maxBars:]}.SumOfBytes()
	}
	newBar := func(name string, bytes int64, isRest bool) bar {
		return bar{name, wording.Size(bytes), report.SharePercent(bytes, sum), wording.Ratio(bytes, max(rest, shown[0].Weight.Bytes)), isRest}
	}
	var bars []bar
	for _, row := range shown {
		bars = append(bars, newBar(row.Name, row.Weight.Bytes, false))
	}
	if others := len(weighed) - len(shown); others > 0 {
		bars = append(bars, newBar(wording.Plural(others, "other source"), rest, true))
	}
	return bars
}

// estimateError is positive when the estimate was too high.
func estimateError(row report.Row) float64 {
	return wording.Ratio(row.Estimate.Records-row.Weight.Records, row.Weight.Records)
}

// held says whether the count lies in the estimate's interval, and is "" if it has none.
func held(row report.Row) string {
	switch {
	case row.Estimate.Bounds == nil:
		return ""
	case row.Estimate.Holds(row.Weight.Records):
		return "yes"
	default:
		return "no"
	}
}

// comparisonTable is nil if no estimate was put to the test.
func comparisonTable(r report.Report) *table {
	rows := slices.DeleteFunc(slices.Clone(r.Sources), func(row report.Row) bool { return row.Estimate == nil })
	if len(rows) == 0 {
		return nil
	}
	slices.SortStableFunc(rows, func(a, b report.Row) int { return cmp.Compare(math.Abs(estimateError(b)), math.Abs(estimateError(a))) })
	t := &table{title: "Exact against estimated", headings: []string{"Source", "Exact", "Estimate", "95% interval", "Error", "In interval"}}
	verdicts := map[string]int{}
	for i, row := range rows {
		if verdicts[held(row)]++; i < maxComparisons {
			t.rows = append(t.rows, []string{
				row.Name, recordsOf(row.Weight), recordsOf(row.Estimate), cmp.Or(wording.Bounds(row.Estimate), "none"),
				wording.SignedPercent(estimateError(row)), cmp.Or(held(row), wording.Absent),
			})
		}
	}
	t.note = fmt.Sprintf("The records of %s were estimated and then counted. The largest error was %s.",
		wording.Plural(len(rows), "source"), wording.Percent(estimateError(rows[0])))
	if tested := verdicts["yes"] + verdicts["no"]; tested > 0 {
		t.note += fmt.Sprintf(" %s of %s held the count.", wording.Number(verdicts["yes"]), wording.Plural(tested, "interval"))
	}
	if len(rows) > maxComparisons {
		t.note += fmt.Sprintf(" These are the %d largest errors; XLSX, CSV and JSON have them all.", maxComparisons)
	}
	return t
}

func changeTitle(c *report.Change) string {
	return "Change since " + c.Time.Format(wording.TimeLayout)
}

// changeTable is nil if there is no earlier report.
func changeTable(c *report.Change) *table {
	if c == nil {
		return nil
	}
	t := &table{title: changeTitle(c), headings: []string{"Source", "Size before", "Size now", "Records before", "Records now", "Change in records"}}
	var notes []string
	if c.Title != "" {
		notes = append(notes, "The earlier report is “"+c.Title+"”.")
	}
	if same := c.Compared - c.Count(report.Changed); same > 0 {
		notes = append(notes, "Not listed: "+wording.Plural(same, "source")+" with no change.")
	}
	if c.Count(report.NotComparable) > 0 {
		notes = append(notes, "A source is not comparable if either report lacks all or part of its weight.")
	}
	t.note = strings.Join(notes, " ")
	for _, s := range c.Sources {
		change := string(s.Kind)
		if s.Kind == report.Changed {
			change = report.RecordsChange(*s.Before, *s.After)
			if s.Before.Exact && s.After.Exact && s.Before.Records > 0 {
				change += " (" + wording.SignedPercent(wording.Ratio(s.After.Records-s.Before.Records, s.Before.Records)) + ")"
			}
		}
		t.rows = append(t.rows, []string{s.Name, sizeOf(s.Before), sizeOf(s.After), recordsOf(s.Before), recordsOf(s.After), change})
	}
	return t
}

// furtherTables are those that follow the table of sources.
func furtherTables(r report.Report) []*table {
	return slices.DeleteFunc([]*table{comparisonTable(r), changeTable(r.Change)}, func(t *table) bool { return t == nil })
}

// splitCases gives the first cases that have details, and a list of the other sources' names.
func splitCases(c report.Concern) (detailed []report.AffectedSource, others string) {
	var names []string
	for _, one := range c.Sources {
		if one.Detail != "" && len(detailed) < maxDetails && c.Level != report.Remark {
			detailed = append(detailed, one)
		} else {
			names = append(names, one.Name)
		}
	}
	if others = strings.Join(names, ", "); others != "" && len(detailed) > 0 {
		others = "Also " + others
	}
	return detailed, others
}

func levelName(level report.Level) string { return wording.Sentence(string(level)) }
