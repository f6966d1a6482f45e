package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// Build freezes a report.
func Build(in Input) Report {
	r := Report{
		Version: Version, Title: legible(cmp.Or(strings.TrimSpace(in.Title), DefaultTitle)), Notes: legibleLines(in.Notes),
		Time: moment(in.Time), Sources: make([]Row, len(in.Sources)), Forecast: in.Forecast,
		Tally: Tally{Sources: len(in.Sources), SharedFiles: in.SharedFiles},
	}
	totals := make([]weight.EstimateTotal, len(in.Sources))
	for i, source := range in.Sources {
		r.Sources[i], totals[i] = newRow(source)
		r.Tally.add(r.Sources[i])
	}
	slices.SortStableFunc(r.Sources, func(a, b Row) int {
		return cmp.Or(cmp.Compare(heft(b.Weight), heft(a.Weight)), strings.Compare(a.Name, b.Name))
	})
	r.Total = weightOf(cmp.Or(in.Total, weight.SumEstimates(totals...).Approximation))
	if r.Total != nil && in.SharedFiles == 0 {
		r.Total.ExpandedBytes = cmp.Or(r.Total.ExpandedBytes, expandedBytes(r.Sources))
	}
	if in.Earlier != nil {
		r.Change = compare(*in.Earlier, r)
	}
	r.Summary = r.summarize()
	return r
}

// newRow also gives the source's weight in the form in which it can be summed.
func newRow(s Source) (Row, weight.EstimateTotal) {
	row := Row{Name: legible(cmp.Or(s.Name, s.Path)), Group: legible(s.Group), Path: legible(s.Path)}
	total, at := s.Estimate, s.EstimatedAt
	switch count := s.Count; {
	case count.Weight != nil:
		exact := &weight.Approximation{Exact: true, Bytes: count.Bytes, ExpandedBytes: count.ExpandedBytes, Records: count.Records}
		total, at = weight.EstimateTotal{Files: count.Files, Failed: count.Failed, Approximation: exact}, s.CountedAt
		if estimate := s.Estimate.Approximation; s.SameFiles && estimate != nil && !estimate.Exact {
			row.Estimate = weightOf(estimate)
		}
	case total.Approximation == nil && count.Files > 0:
		total = weight.EstimateTotal{Files: count.Files, Failed: count.Failed}
	}
	row.Weight, row.Files, row.FailedFiles = weightOf(total.Approximation), total.Files, total.Failed
	if row.Weight != nil {
		row.WeighedAt, row.Stale = moment(at), s.Stale
	} else {
		row.Cause = causeOf(s, row)
	}
	row.Notices = noticesOf(s, row)
	return row, total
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

// heft puts no weight below a weight of nothing.
func heft(w *Weight) int64 {
	if w == nil {
		return -1
	}
	return w.Bytes
}

// expandedBytes is 0 if nothing is packed.
func expandedBytes(rows []Row) (sum int64) {
	packed := false
	for _, row := range rows {
		if w := row.Weight; w != nil {
			sum, packed = sum+cmp.Or(w.ExpandedBytes, w.Bytes), packed || w.ExpandedBytes != 0
		}
	}
	if !packed {
		return 0
	}
	return sum
}

func moment(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }

// legible spells out what a terminal would obey, what would turn the text beside it round, and what
// XML cannot hold. All outside text passes through it, so no format has to.
func legible(text string) string {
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

func legibleLines(text string) string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		lines = append(lines, legible(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")))
	}
	return strings.Join(lines, "\n")
}
