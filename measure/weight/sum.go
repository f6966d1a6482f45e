package weight

import "math"

// Sum totals the figures of some sources, and takes a file that they share once. The overlap must be
// that of the same sources in the same order; sources that share nothing may follow them.
//
// A source with nil figures is left out, and the total is nil if all are. The estimates are taken to be
// independent, so their variances add; if one has no interval, neither has the total.
func Sum(sources []*Figures, overlap Overlap) *Figures {
	total := Figures{Exact: true}
	var margin Margin
	var anyWeighed, anyPacked, anyUnbounded, anyWithoutLines bool
	for i, source := range sources {
		if source == nil {
			continue
		}
		f := overlap.excess[i].subtractFrom(*source)
		total.Exact = total.Exact && f.Exact
		total.Bytes += f.Bytes
		total.ExpandedBytes += f.UnpackedBytes()
		total.Records += f.Records
		total.AtLeast += f.seenRecords()
		total.Lines += f.Lines
		total.BytesRead += f.BytesRead
		if f.Bounds != nil {
			margin.add(f.Records, *f.Bounds)
		}
		anyWeighed = true
		anyPacked = anyPacked || f.ExpandedBytes != 0
		anyUnbounded = anyUnbounded || !f.Exact && f.Bounds == nil
		anyWithoutLines = anyWithoutLines || f.Lines == 0 && f.Records > 0
	}
	if !anyWeighed {
		return nil
	}
	if !anyPacked {
		total.ExpandedBytes = 0
	}
	if anyWithoutLines {
		total.Lines = 0
	}
	if !anyUnbounded {
		total.AtLeast = 0
	}
	if !total.Exact && !anyUnbounded {
		total.Bounds = new(Bounds(*margin.Around(total.Records, 0)))
	}
	return &total
}

// seenRecords is how many records are certain. The low end of an interval is only likely, and so adds nothing.
func (f Figures) seenRecords() int64 {
	if f.Exact {
		return f.Records
	}
	return f.AtLeast
}

// add widens the margin by that of an independent estimate. Sampling errors partly cancel; doubt does not.
func (m *Margin) add(records int64, b Bounds) {
	m.ChanceBelow = math.Hypot(m.ChanceBelow, float64(records-b.Low-b.DoubtBelow))
	m.ChanceAbove = math.Hypot(m.ChanceAbove, float64(b.High-records-b.DoubtAbove))
	m.DoubtBelow += float64(b.DoubtBelow)
	m.DoubtAbove += float64(b.DoubtAbove)
}
