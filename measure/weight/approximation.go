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
	// BytesRead is all that detection and sampling read, plus the size of each file that was counted.
	BytesRead int64 `json:"bytes_read"`
	// Interval is nil when no honest bound can be given.
	*Interval
}

// Interval is a 95% interval for a number of records.
type Interval struct {
	Low  int64 `json:"records_low"`
	High int64 `json:"records_high"`
	// DoubtBelow and DoubtAbove are the parts of the interval that come from text which could be read
	// in two ways. Unlike the luck of the draw, they do not cancel out in a sum.
	DoubtBelow int64 `json:"doubt_below,omitempty"`
	DoubtAbove int64 `json:"doubt_above,omitempty"`
}

// FileEstimate is the estimate of one file. Approximation is nil unless Status is ok.
type FileEstimate struct {
	Outcome
	*Approximation
	// Unopened marks one of very many files that no window fell in. Its figures are its share of
	// theirs, and nothing is known of its format or its health.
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

// Margin is how far the truth may lie on each side of an estimate.
type Margin struct {
	ChanceBelow, ChanceAbove float64
	DoubtBelow, DoubtAbove   float64
}

// Around makes the interval of an estimate, given that at least seen records exist.
func (m Margin) Around(records, seen int64) *Interval {
	low := max(seen, records-int64(math.Ceil(m.ChanceBelow+m.DoubtBelow)))
	return &Interval{
		Low: low, High: records + int64(math.Ceil(m.ChanceAbove+m.DoubtAbove)),
		DoubtBelow: min(nearest(m.DoubtBelow), records-low), DoubtAbove: nearest(m.DoubtAbove),
	}
}

func nearest(x float64) int64 { return int64(math.Round(x)) }

// SumEstimates totals independent estimates. Their variances add, so the interval is narrower than
// the sum of their bounds. It has none if any of them has none.
func SumEstimates(totals ...EstimateTotal) EstimateTotal {
	var total EstimateTotal
	var m Margin
	sum, bounded := Approximation{Exact: true}, true
	allHaveLines := true
	for _, t := range totals {
		total.Files += t.Files
		total.Failed += t.Failed
		total.InDoubt += t.InDoubt
		total.Unopened += t.Unopened
		if t.Approximation == nil {
			continue
		}
		total.Approximation = &sum
		sum.Exact = sum.Exact && t.Exact
		sum.Bytes += t.Bytes
		sum.Lines += t.Lines
		sum.Records += t.Records
		sum.BytesRead += t.BytesRead
		allHaveLines = allHaveLines && (t.Lines > 0 || t.Records == 0)
		if t.Interval == nil {
			bounded = bounded && t.Exact
			continue
		}
		m.ChanceBelow = math.Hypot(m.ChanceBelow, float64(t.Records-t.Low-t.DoubtBelow))
		m.ChanceAbove = math.Hypot(m.ChanceAbove, float64(t.High-t.Records-t.DoubtAbove))
		m.DoubtBelow += float64(t.DoubtBelow)
		m.DoubtAbove += float64(t.DoubtAbove)
	}
	if !allHaveLines {
		sum.Lines = 0
	}
	if bounded {
		sum.Interval = m.Around(sum.Records, 0)
	}
	return total
}

// Rounded keeps only the digits that the interval supports, for people to read. The bounds move
// outward. Without an interval it keeps two digits, and an exact figure stays as it is.
func (a Approximation) Rounded() Approximation {
	if a.Exact {
		return a
	}
	// The unit is 3% to 30% of the half-width, so rounding adds little to the error.
	unit := float64(a.Records) / 10
	if a.Interval != nil {
		unit = min(unit, 0.3*float64(a.High-a.Low)/2)
	}
	if a.Records > 0 {
		a.Lines = roundTo(a.Lines, powerOfTen(unit*float64(a.Lines)/float64(a.Records)))
	}
	step := powerOfTen(unit)
	a.Records = roundTo(a.Records, step)
	if a.Lines > 0 {
		a.Lines = max(a.Lines, a.Records)
	}
	if a.Interval != nil {
		bounds := *a.Interval
		bounds.Low, bounds.High = bounds.Low/step*step, (bounds.High+step-1)/step*step
		a.Interval = &bounds
	}
	return a
}

// powerOfTen is the greatest that is no more than limit, and at least 1.
func powerOfTen(limit float64) int64 {
	power := int64(1)
	for float64(power)*10 <= limit {
		power *= 10
	}
	return power
}

func roundTo(n, step int64) int64 { return (n + step/2) / step * step }

// Roughly keeps two digits of a figure.
func Roughly(x float64) int64 { return roundTo(nearest(x), powerOfTen(x/10)) }
