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

// HTML and text reports shorten their lists to these lengths. Spreadsheets list every row.
const (
	maxBars        = 10
	maxComparisons = 15
	maxDetails     = 5
)

// keyToFigures explains a rough figure only in a report that has one.
func keyToFigures(r report.Report) string {
	rough := ""
	hasRough := func(row report.Row) bool { return wording.IsRough(row.Weight) || wording.IsRough(row.Estimate) }
	if slices.ContainsFunc(r.Sources, hasRough) || r.Change != nil && r.Change.RecordsUnknown() {
		rough = "With no interval, only the records that were seen (≥) are certain, and a rough figure may be far off. "
	}
	return "Sizes are as stored, in decimal units: 1 GB is 1,000,000,000 bytes. ≈ marks an estimate; " +
		"the true count lies in its 95% interval 19 times in 20. " + rough + "A dash means no figure, not zero. Times are in UTC."
}

// table is a section of an HTML or text report. Each row has a source's name and then its formatted figures.
type table struct {
	title, note string
	headings    []string
	rows        [][]string
}

func reportTime(r report.Report) string { return r.Time.Format(wording.TimeLayout) }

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

// marginOf writes an estimate's margin of error, and is "" for a count or a missing weight.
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

// missingNote says how many of a source's files its figures omit, or why it has no figures.
func missingNote(row report.Row) string {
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

// bar is a row of the report's size chart: one source, or all the smaller sources together if rest is set.
type bar struct {
	name, size, share string
	// length is a fraction of the longest bar's.
	length float64
	rest   bool
}

// sizeBars charts the largest sources by size. It is empty if fewer than two were weighed.
func sizeBars(r report.Report) []bar {
	weighed := r.Sources[:r.Tally.Sources-r.Tally.NotWeighed]
	sum := r.SumOfBytes()
	if len(weighed) < 2 || sum == 0 {
		return nil
	}
	shown, rest := weighed, int64(0)
	if len(weighed) > maxBars+1 {
		shown = weighed[:maxBars]
		rest = report.Report{Sources: weighed[maxBars:]}.SumOfBytes()
	}
	newBar := func(name string, bytes int64, isRest bool) bar {
		length := wording.Ratio(bytes, max(rest, shown[0].Weight.Bytes))
		return bar{name, wording.Size(bytes), report.SharePercent(bytes, sum), length, isRest}
	}
	var bars []bar
	for _, row := range shown {
		bars = append(bars, newBar(row.Name, row.Weight.Bytes, false))
	}
	others := len(weighed) - len(shown)
	if others > 0 {
		bars = append(bars, newBar(wording.Plural(others, "other source"), rest, true))
	}
	return bars
}

// estimateError is the estimate's error as a fraction of the count. It is positive if the estimate was too high.
func estimateError(row report.Row) float64 {
	return wording.Ratio(row.Estimate.Records-row.Weight.Records, row.Weight.Records)
}

// heldAnswer is "yes" or "no" for whether the count lies in the estimate's interval, and "" if there is no interval.
func heldAnswer(row report.Row) string {
	switch {
	case row.Estimate.Bounds == nil:
		return ""
	case row.Estimate.Holds(row.Weight.Records):
		return "yes"
	default:
		return "no"
	}
}

// comparisonTable lists estimates beside their counts, the largest error first. It is nil if no source has both.
func comparisonTable(r report.Report) *table {
	rows := slices.DeleteFunc(slices.Clone(r.Sources), func(row report.Row) bool { return row.Estimate == nil })
	if len(rows) == 0 {
		return nil
	}
	slices.SortStableFunc(rows, func(a, b report.Row) int {
		return cmp.Compare(math.Abs(estimateError(b)), math.Abs(estimateError(a)))
	})
	t := &table{
		title:    "Exact against estimated",
		headings: []string{"Source", "Exact", "Estimate", "95% interval", "Error", "In interval"},
	}
	answers := map[string]int{}
	for i, row := range rows {
		answers[heldAnswer(row)]++
		if i < maxComparisons {
			t.rows = append(t.rows, []string{
				row.Name, recordsOf(row.Weight), cmp.Or(wording.RoughFigure(row.Estimate), recordsOf(row.Estimate)),
				cmp.Or(wording.Bounds(row.Estimate), "none"),
				wording.SignedPercent(estimateError(row)), cmp.Or(heldAnswer(row), wording.Absent),
			})
		}
	}
	t.note = fmt.Sprintf("The records of %s were estimated and then counted. The largest error was %s.",
		wording.Plural(len(rows), "source"), wording.Percent(estimateError(rows[0])))
	tested := answers["yes"] + answers["no"]
	if tested > 0 {
		t.note += fmt.Sprintf(" %s of %s held the count.", wording.Number(answers["yes"]), wording.Plural(tested, "interval"))
	}
	if len(rows) > maxComparisons {
		t.note += fmt.Sprintf(" These are the %d largest errors; XLSX, CSV and JSON have them all.", maxComparisons)
	}
	return t
}

func changeTitle(c *report.Change) string {
	return "Change since " + c.Time.Format(wording.TimeLayout)
}

// changeTable lists the sources that differ from the earlier report. It is nil if there is no earlier report.
func changeTable(c *report.Change) *table {
	if c == nil {
		return nil
	}
	t := &table{
		title:    changeTitle(c),
		headings: []string{"Source", "Size before", "Size now", "Records before", "Records now", "Change in records"},
	}
	var notes []string
	if c.Title != "" {
		notes = append(notes, "The earlier report is “"+c.Title+"”.")
	}
	same := c.Compared - c.Count(report.Changed)
	if same > 0 {
		notes = append(notes, "Not listed: "+wording.Plural(same, "source")+" with no change.")
	}
	if c.Count(report.NotComparable) > 0 {
		notes = append(notes, "A source is not comparable if either report lacks all or part of its weight, or if its files may have changed since it was last weighed.")
	}
	if c.RecordsUnknown() {
		notes = append(notes, "A change in records is not known if either report has an estimate with no interval.")
	}
	t.note = strings.Join(notes, " ")
	for _, s := range c.Sources {
		change := string(s.Kind)
		if s.RecordsUnknown {
			change = "not known"
		} else if s.Kind == report.Changed {
			change = report.RecordsChange(s.Difference())
			if s.Before.Exact && s.After.Exact && s.Before.Records > 0 {
				change += " (" + wording.SignedPercent(wording.Ratio(s.After.Records-s.Before.Records, s.Before.Records)) + ")"
			}
		}
		t.rows = append(t.rows, []string{s.Name, sizeOf(s.Before), sizeOf(s.After), recordsOf(s.Before), recordsOf(s.After), change})
	}
	return t
}

// extraTables returns the comparison and change tables, if the report has them.
func extraTables(r report.Report) []*table {
	return slices.DeleteFunc([]*table{comparisonTable(r), changeTable(r.Change)}, func(t *table) bool { return t == nil })
}

// splitSources divides the sources with one kind of problem into a few that are shown in detail, and the names of the rest.
func splitSources(c report.Concern) (detailed []report.AffectedSource, others string) {
	var names []string
	for _, one := range c.Sources {
		if one.Detail != "" && len(detailed) < maxDetails && c.Level != report.Remark {
			detailed = append(detailed, one)
		} else {
			names = append(names, one.Name)
		}
	}
	others = strings.Join(names, ", ")
	if others != "" && len(detailed) > 0 {
		others = "Also " + others
	}
	return detailed, others
}

func levelName(level report.Level) string { return wording.Sentence(string(level)) }
