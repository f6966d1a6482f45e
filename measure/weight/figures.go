package weight

import "cmp"

// Figures are the size and the records of a file, a source or a total, whether counted or estimated.
// Their JSON is that of a weight in a report.
type Figures struct {
	// Exact is false if any of the records were estimated from a sample.
	Exact bool `json:"exact"`
	// Bytes is the size as stored, and is always exact.
	Bytes int64 `json:"bytes"`
	// ExpandedBytes is the size when unpacked, or 0 if nothing is packed or the size is not known.
	ExpandedBytes int64 `json:"expanded_bytes,omitempty"`
	Records       int64 `json:"records"`
	// Bounds is nil for exact figures, and for an estimate that has no interval.
	Bounds *Bounds `json:"interval,omitempty"`
	// AtLeast is as [Approximation.AtLeast].
	AtLeast int64 `json:"at_least,omitempty"`
	// Lines is 0 if the number of lines is not known.
	Lines int64 `json:"-"`
	// BytesRead is how much was read to get the figures.
	BytesRead int64 `json:"-"`
}

// Bounds is an [Interval] with the JSON names that reports use.
type Bounds struct {
	Low        int64 `json:"low"`
	High       int64 `json:"high"`
	DoubtBelow int64 `json:"-"`
	DoubtAbove int64 `json:"-"`
}

// Figures returns the count as exact figures, or nil for a nil count.
func (w *Weight) Figures() *Figures {
	if w == nil {
		return nil
	}
	f := &Figures{Exact: true, Bytes: w.Bytes, ExpandedBytes: w.ExpandedBytes, Records: w.Records, BytesRead: w.Bytes}
	if w.LineCount != nil {
		f.Lines = w.Lines
	}
	return f
}

// Figures returns the estimate as figures, or nil for a nil estimate.
func (a *Approximation) Figures() *Figures {
	if a == nil {
		return nil
	}
	f := &Figures{
		Exact: a.Exact, Bytes: a.Bytes, ExpandedBytes: a.ExpandedBytes, Records: a.Records,
		AtLeast: a.AtLeast, Lines: a.Lines, BytesRead: a.BytesRead,
	}
	if !a.Exact && a.Interval != nil {
		f.Bounds = new(Bounds(*a.Interval))
	}
	return f
}

// Approximation returns the figures in the JSON form of an estimate, or nil for nil figures.
func (f *Figures) Approximation() *Approximation {
	if f == nil {
		return nil
	}
	a := &Approximation{
		Exact: f.Exact, Bytes: f.Bytes, ExpandedBytes: f.ExpandedBytes, Records: f.Records,
		AtLeast: f.AtLeast, Lines: f.Lines, BytesRead: f.BytesRead,
	}
	switch {
	case f.Exact:
		a.Interval = &Interval{Low: f.Records, High: f.Records}
	case f.Bounds != nil:
		a.Interval = new(Interval(*f.Bounds))
	}
	return a
}

// UnpackedBytes is the size of what a loader reads.
func (f Figures) UnpackedBytes() int64 { return cmp.Or(f.ExpandedBytes, f.Bytes) }

// Holds reports whether the figures have an interval that contains a number of records.
func (f Figures) Holds(records int64) bool {
	return f.Bounds != nil && f.Bounds.Low <= records && records <= f.Bounds.High
}
