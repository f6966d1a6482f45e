package weight

import "math"

// Approximation is an estimated weight. Bytes is always exact.
type Approximation struct {
	// Exact is set when everything was small enough to count; the bounds are then equal.
	Exact bool  `json:"exact"`
	Bytes int64 `json:"bytes"`
	// ExpandedBytes is the size when unpacked, or 0 if nothing is packed or it is not known.
	ExpandedBytes int64 `json:"expanded_bytes,omitempty"`
	Lines         int64 `json:"lines,omitempty"`
	Records       int64 `json:"records"`
	// AtLeast is how many records were really seen, in an estimate that has no interval. Records is then only a rough figure.
	AtLeast int64 `json:"records_at_least,omitempty"`
	// BytesRead is all that detection and sampling read, plus the size of each file that was counted.
	BytesRead int64 `json:"bytes_read"`
	// Interval is nil when the sample supports no bounds.
	*Interval
}

// Interval is a 95% interval for a number of records.
type Interval struct {
	Low  int64 `json:"records_low"`
	High int64 `json:"records_high"`
	// DoubtBelow and DoubtAbove are the parts of the interval that come from text which could be read
	// in two ways. Unlike sampling error, they do not cancel out in a sum.
	DoubtBelow int64 `json:"doubt_below,omitempty"`
	DoubtAbove int64 `json:"doubt_above,omitempty"`
}

// FileEstimate is the estimate of one file. Approximation is nil unless Status is ok.
type FileEstimate struct {
	Outcome
	*Approximation
	// Unopened marks a file that the sample of very many files skipped. Its figures are scaled from
	// the sampled files by size; its format is unknown, and it may be broken.
	Unopened bool `json:"unopened,omitempty"`
}

// EstimateTotal covers the files that were estimated, and leaves out the Failed ones. Files
// includes both. Approximation is nil when no file was estimated.
type EstimateTotal struct {
	Files  int `json:"files"`
	Failed int `json:"failed"`
	// InDoubt is how many of the estimated files have an ambiguous finding.
	InDoubt int `json:"in_doubt,omitempty"`
	// Unopened is the number of files that are in the total without having been opened.
	Unopened int `json:"unopened,omitempty"`
	*Approximation
}

// Margin is how far the true count may lie on each side of an estimate: by chance, which is sampling
// error, and by doubt about how the text should be read.
type Margin struct {
	ChanceBelow, ChanceAbove float64
	DoubtBelow, DoubtAbove   float64
}

// Around makes the interval of an estimate, given that at least seen records exist.
func (m Margin) Around(records, seen int64) *Interval {
	low := max(seen, records-int64(math.Ceil(m.ChanceBelow+m.DoubtBelow)))
	return &Interval{
		Low:        low,
		High:       records + int64(math.Ceil(m.ChanceAbove+m.DoubtAbove)),
		DoubtBelow: min(nearest(m.DoubtBelow), records-low),
		DoubtAbove: nearest(m.DoubtAbove),
	}
}

// SumEstimates totals the estimates of some files as [Sum] does, and says how many files have none.
func SumEstimates(files []FileEstimate) EstimateTotal {
	total := EstimateTotal{Files: len(files)}
	figures := make([]*Figures, len(files))
	for i, file := range files {
		figures[i] = file.Figures()
		if file.Approximation == nil {
			total.Failed++
			continue
		}
		if file.InDoubt() {
			total.InDoubt++
		}
		if file.Unopened {
			total.Unopened++
		}
	}
	total.Approximation = Sum(figures, Overlap{}).Approximation()
	return total
}
