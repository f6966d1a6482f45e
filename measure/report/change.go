package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// Change is how a report differs from an earlier one.
type Change struct {
	// Title and Time are the earlier report's.
	Title string    `json:"title"`
	Time  time.Time `json:"time"`
	// Before and After sum only the Compared sources, which have a whole weight in both reports, so
	// that a failure never looks like a fall. They are nil if there are none.
	Compared int             `json:"compared"`
	Before   *weight.Figures `json:"before,omitempty"`
	After    *weight.Figures `json:"after,omitempty"`
	// Repeats is set if those sums may take a shared file once for each source that has it.
	Repeats bool `json:"repeats,omitempty"`
	// Shifts leaves out the sources that are unchanged.
	Shifts []Shift `json:"shifts"`
}

// ShiftKind is what became of a source between two reports.
type ShiftKind string

// The kinds of shift, as they appear in JSON.
const (
	Changed ShiftKind = "changed"
	Added   ShiftKind = "new"
	Removed ShiftKind = "gone"
	// Unknown is for a source that lacks all or some of its weight in either report.
	Unknown ShiftKind = "not comparable"
)

// Shift is one source in two reports. Either weight may be nil.
type Shift struct {
	Name   string          `json:"name"`
	Path   string          `json:"path,omitempty"`
	Kind   ShiftKind       `json:"kind"`
	Before *weight.Figures `json:"before,omitempty"`
	After  *weight.Figures `json:"after,omitempty"`
}

// Count is the number of shifts of one kind.
func (c *Change) Count(kind ShiftKind) (n int) {
	for _, shift := range c.Shifts {
		if shift.Kind == kind {
			n++
		}
	}
	return n
}

func compare(earlier, now Report) *Change {
	rows := now.Sources
	c := &Change{Title: printable(earlier.Title), Time: utcSeconds(earlier.Time), Shifts: []Shift{}}
	matches, taken := match(earlier.Sources, rows)
	var before, after []*weight.Figures
	for i, row := range rows {
		old := matches[i]
		shift := Shift{Name: row.Name, Path: row.Path, After: row.Weight}
		switch {
		case old == nil:
			shift.Kind = Added
		case !old.isWhole() || !row.isWhole():
			shift.Kind, shift.Before = Unknown, old.Weight
		default:
			shift.Kind, shift.Before = Changed, old.Weight
			before = append(before, old.Weight)
			after = append(after, row.Weight)
		}
		if shift.Kind != Changed || differ(old.Weight, row.Weight) {
			c.Shifts = append(c.Shifts, shift)
		}
	}
	c.Compared = len(after)
	c.Before, c.After = sumForChange(before), sumForChange(after)
	for i, old := range earlier.Sources {
		if !taken[i] {
			c.Shifts = append(c.Shifts, Shift{Name: printable(old.Name), Path: printable(old.Path), Kind: Removed, Before: old.Weight})
		}
	}
	c.Repeats = earlier.Tally.SharedFiles+now.Tally.SharedFiles > 0
	if c.Repeats && c.Compared == len(rows) && c.Compared == len(earlier.Sources) && earlier.Total != nil {
		c.Before, c.After, c.Repeats = earlier.Total, now.Total, false
	}
	slices.SortStableFunc(c.Shifts, func(a, b Shift) int { return cmp.Compare(b.bytesMoved(), a.bytesMoved()) })
	return c
}

func (s Shift) bytesMoved() int64 {
	if s.Kind == Unknown {
		return -1
	}
	before, after := bytesOf(s.Before), bytesOf(s.After)
	return max(before-after, after-before)
}

// match finds each row among the earlier ones: by its name or, if it was renamed, by its path.
func match(earlier, rows []Row) (matches []*Row, taken []bool) {
	matches, taken = make([]*Row, len(rows)), make([]bool, len(earlier))
	for _, key := range []func(Row) string{func(r Row) string { return r.Name }, func(r Row) string { return r.Path }} {
		free := map[string][]int{}
		for i, old := range earlier {
			if k := key(old); !taken[i] && k != "" {
				free[k] = append(free[k], i)
			}
		}
		for i, row := range rows {
			if found := free[key(row)]; matches[i] == nil && len(found) > 0 {
				matches[i], taken[found[0]], free[key(row)] = &earlier[found[0]], true, found[1:]
			}
		}
	}
	return matches, taken
}

// differ reports whether two weights differ by more than sampling error.
func differ(a, b *weight.Figures) bool {
	if a.Bytes != b.Bytes {
		return true
	}
	x, y := a.Approximation().Interval, b.Approximation().Interval
	return x != nil && y != nil && (x.High < y.Low || y.High < x.Low)
}

// sumForChange keeps only the bytes and the records, which are all that a [Change] compares.
func sumForChange(sources []*weight.Figures) *weight.Figures {
	sum := weight.Sum(sources, weight.Overlap{})
	if sum == nil {
		return nil
	}
	return &weight.Figures{Exact: sum.Exact, Bytes: sum.Bytes, Records: sum.Records}
}
