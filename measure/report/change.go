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
	// RepeatsSharedFiles is set if those sums may take a shared file once for each source that has it.
	RepeatsSharedFiles bool `json:"repeats,omitempty"`
	// Sources leaves out the sources that are unchanged.
	Sources []SourceChange `json:"shifts"`
}

// ChangeKind is what became of a source between two reports.
type ChangeKind string

// The kinds of shift, as they appear in JSON.
const (
	Changed ChangeKind = "changed"
	Added   ChangeKind = "new"
	Removed ChangeKind = "gone"
	// NotComparable is for a source that lacks all or some of its weight in either report.
	NotComparable ChangeKind = "not comparable"
)

// SourceChange is one source in two reports. Either weight may be nil.
type SourceChange struct {
	Name   string          `json:"name"`
	Path   string          `json:"path,omitempty"`
	Kind   ChangeKind      `json:"kind"`
	Before *weight.Figures `json:"before,omitempty"`
	After  *weight.Figures `json:"after,omitempty"`
}

// Count is the number of shifts of one kind.
func (c *Change) Count(kind ChangeKind) (n int) {
	for _, shift := range c.Sources {
		if shift.Kind == kind {
			n++
		}
	}
	return n
}

func compare(earlier, now Report) *Change {
	rows := now.Sources
	c := &Change{Title: printable(earlier.Title), Time: utcSeconds(earlier.Time), Sources: []SourceChange{}}
	matches, taken := match(earlier.Sources, rows)
	var before, after []*weight.Figures
	for i, row := range rows {
		old := matches[i]
		shift := SourceChange{Name: row.Name, Path: row.Path, After: row.Weight}
		switch {
		case old == nil:
			shift.Kind = Added
		case !old.isWhole() || !row.isWhole():
			shift.Kind, shift.Before = NotComparable, old.Weight
		default:
			shift.Kind, shift.Before = Changed, old.Weight
			before = append(before, old.Weight)
			after = append(after, row.Weight)
		}
		if shift.Kind != Changed || differ(old.Weight, row.Weight) {
			c.Sources = append(c.Sources, shift)
		}
	}
	c.Compared = len(after)
	c.Before, c.After = sumForChange(before), sumForChange(after)
	for i, old := range earlier.Sources {
		if !taken[i] {
			c.Sources = append(c.Sources, SourceChange{Name: printable(old.Name), Path: printable(old.Path), Kind: Removed, Before: old.Weight})
		}
	}
	c.RepeatsSharedFiles = earlier.Tally.SharedFiles+now.Tally.SharedFiles > 0
	if c.RepeatsSharedFiles && c.Compared == len(rows) && c.Compared == len(earlier.Sources) && earlier.Total != nil {
		c.Before, c.After, c.RepeatsSharedFiles = earlier.Total, now.Total, false
	}
	slices.SortStableFunc(c.Sources, func(a, b SourceChange) int { return cmp.Compare(b.bytesMoved(), a.bytesMoved()) })
	return c
}

func (s SourceChange) bytesMoved() int64 {
	if s.Kind == NotComparable {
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
