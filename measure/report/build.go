package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Build makes a report that no longer depends on its input.
func Build(in Input) Report {
	r := Report{
		Version:  Version,
		Title:    printable(cmp.Or(strings.TrimSpace(in.Title), DefaultTitle)),
		Notes:    printableLines(in.Notes),
		Time:     utcSeconds(in.Time),
		Tally:    Tally{Sources: len(in.Sources)},
		Sources:  make([]Row, len(in.Sources)),
		Forecast: printableForecast(in.Plan),
		Loaded:   newLoaded(in.Plan),
	}
	findings := loadFindings(in.Plan)
	for i := range in.Sources {
		r.Sources[i] = newRow(&in.Sources[i])
		r.Sources[i].Notices = noticesOf(&in.Sources[i], findings)
		r.Tally.add(r.Sources[i])
	}
	slices.SortStableFunc(r.Sources, func(a, b Row) int {
		return cmp.Or(cmp.Compare(sortKey(b.Weight), sortKey(a.Weight)), strings.Compare(a.Name, b.Name))
	})
	r.Total, r.Tally.SharedFiles = total(in)
	if in.Earlier != nil {
		r.Change = compare(*in.Earlier, r)
	}
	r.Growth = newGrowth(in, r)
	r.Cost = newCost(in.Prices, r.Loaded, r.Growth, r.Forecast)
	r.Summary = r.summarize()
	return r
}

func newRow(s *Source) Row {
	current := s.Current
	row := Row{
		Name: printable(cmp.Or(s.Name, s.Path)), Group: printable(s.Group), Path: printable(s.Path),
		Weight: frozen(current.Figures), Estimate: frozen(current.Estimate), Stale: current.Stale,
		Files: current.Files, FailedFiles: current.FailedFiles,
	}
	if current.Figures != nil {
		row.WeighedAt = utcSeconds(current.TakenAt)
	} else {
		row.Cause, _ = causePhrase(current.Cause().Status)
	}
	return row
}

func total(in Input) (sum *weight.Figures, sharedFiles int) {
	figures := make([]*weight.Figures, len(in.Sources))
	tables := make([]weight.SourceTables, len(in.Sources))
	for i := range in.Sources {
		s := &in.Sources[i]
		figures[i] = s.Current.Figures
		tables[i] = weight.SourceTables{Counted: s.Current.Counted, RunID: s.RunID, Tables: s.Files.Tables()}
	}
	overlap := weight.FindOverlap(tables)
	sum = weight.Sum(figures, overlap)
	joint := in.JointEstimate
	// Other bytes mean that the sample did not cover the same files, each once, as the rows do.
	if joint != nil && sum != nil && joint.Bytes == sum.Bytes {
		sum.Exact = joint.Exact
		sum.Records = joint.Records
		sum.Bounds = joint.Bounds
		sum.AtLeast = joint.AtLeast
	}
	return frozen(sum), overlap.SharedFiles
}

func (t *Tally) add(row Row) {
	switch {
	case row.Weight == nil:
		t.NotWeighed++
	case row.Weight.Exact:
		t.Exact++
	default:
		t.Estimated++
	}
	if row.Stale != "" {
		t.Stale++
	}
	if row.Partial() {
		t.Partial++
	}
}

// frozen copies the part of the figures that a report's JSON has, so that a parsed report equals a built one.
func frozen(f *weight.Figures) *weight.Figures {
	if f == nil {
		return nil
	}
	copied := &weight.Figures{Exact: f.Exact, Bytes: f.Bytes, ExpandedBytes: f.ExpandedBytes, Records: f.Records, AtLeast: f.AtLeast}
	if f.Bounds != nil {
		copied.Bounds = &weight.Bounds{Low: f.Bounds.Low, High: f.Bounds.High}
	}
	return copied
}

// sortKey orders unweighed sources after empty ones.
func sortKey(w *weight.Figures) int64 {
	if w == nil {
		return -1
	}
	return w.Bytes
}

// bytesOf is 0 for a source with no weight.
func bytesOf(w *weight.Figures) int64 { return max(0, sortKey(w)) }

func utcSeconds(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }

// printable escapes control characters, text direction overrides and characters that XML cannot hold.
// All outside text in a report passes through it, so the writers of each format need not escape them.
func printable(text string) string {
	unsafe := func(r rune) bool {
		return unicode.IsControl(r) || r > unicode.MaxLatin1 &&
			(r >= utf8.RuneError && r <= 0xFFFF || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp))
	}
	var out strings.Builder
	for i := strings.IndexFunc(text, unsafe); i >= 0; i = strings.IndexFunc(text, unsafe) {
		_, size := utf8.DecodeRuneInString(text[i:])
		out.WriteString(text[:i] + strings.Trim(strconv.Quote(text[i:i+size]), `"`))
		text = text[i+size:]
	}
	return out.String() + text
}

// printableForecast copies a plan's forecast, whose assumptions may name a group.
func printableForecast(p *plan.Plan) *plan.Forecast {
	if p == nil || p.Forecast == nil {
		return nil
	}
	copied := *p.Forecast
	copied.Assumptions, copied.Quotes = printableEach(copied.Assumptions), printableEach(copied.Quotes)
	return &copied
}

func printableEach(texts []string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = printable(text)
	}
	return texts
}

func printableLines(text string) string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		lines = append(lines, printable(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")))
	}
	return strings.Join(lines, "\n")
}
