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
	// that a failure never looks like a fall. They are nil if there are none. An unchanged source has
	// its present weight in both, so that a better estimate never looks like a change.
	Compared int             `json:"compared"`
	Before   *weight.Figures `json:"before,omitempty"`
	After    *weight.Figures `json:"after,omitempty"`
	// RepeatsSharedFiles is set if Before and After may count a shared file once for each source that has it.
	RepeatsSharedFiles bool `json:"repeats,omitempty"`
	// Sources leaves out the sources that are unchanged.
	Sources []SourceChange `json:"shifts"`
}

// ChangeKind says how a source differs between two reports.
type ChangeKind string

// The kinds of change, as they appear in JSON.
const (
	Changed ChangeKind = "changed"
	Added   ChangeKind = "new"
	Removed ChangeKind = "gone"
	// NotComparable is for a source that lacks all or some of its weight in either report, or whose files
	// may have changed since its present weight was taken.
	NotComparable ChangeKind = "not comparable"
)

// SourceChange is one source in two reports. Either weight may be nil.
type SourceChange struct {
	Name   string          `json:"name"`
	Path   string          `json:"path,omitempty"`
	Kind   ChangeKind      `json:"kind"`
	Before *weight.Figures `json:"before,omitempty"`
	After  *weight.Figures `json:"after,omitempty"`
	// RecordsUnknown is set if the source changed and either weight has no interval. The records of the
	// difference are then mostly error, and are not shown.
	RecordsUnknown bool `json:"records_unknown,omitempty"`
}

// RecordsUnknown reports whether the change in records of any source is not known.
func (c *Change) RecordsUnknown() bool {
	return slices.ContainsFunc(c.Sources, func(s SourceChange) bool { return s.RecordsUnknown })
}

// Count is the number of sources with one kind of change.
func (c *Change) Count(kind ChangeKind) (n int) {
	for _, change := range c.Sources {
		if change.Kind == kind {
			n++
		}
	}
	return n
}

// Difference is After less Before, or nil if no source was compared. It is exact unless a source that
// changed was estimated.
func (c *Change) Difference() *weight.Figures {
	if c.Compared == 0 {
		return nil
	}
	difference := subtract(c.After, c.Before)
	var countedRecords int64
	for _, source := range c.Sources {
		own := source.Difference()
		if own == nil {
			continue
		}
		if !own.Exact {
			return difference
		}
		countedRecords += own.Records
	}
	// The totals of a stored report may also differ by the error of an unchanged source's estimate.
	difference.Exact = difference.Exact || difference.Records == countedRecords
	return difference
}

// Difference is After less Before, or nil unless the kind is [Changed].
func (s SourceChange) Difference() *weight.Figures {
	if s.Kind != Changed {
		return nil
	}
	return subtract(s.After, s.Before)
}

func subtract(after, before *weight.Figures) *weight.Figures {
	return &weight.Figures{
		Exact:   before.Exact && after.Exact,
		Bytes:   after.Bytes - before.Bytes,
		Records: after.Records - before.Records,
	}
}

func compare(earlier, now Report) *Change {
	rows := now.Sources
	c := &Change{Title: printable(earlier.Title), Time: utcSeconds(earlier.Time), Sources: []SourceChange{}}
	matches, taken := match(earlier.Sources, rows)
	var before, after []*weight.Figures
	// reweighed is set if an unchanged source has other records than before, as when it was counted since.
	var reweighed bool
	for i, row := range rows {
		old := matches[i]
		change := SourceChange{Name: row.Name, Path: row.Path, After: row.Weight}
		switch {
		case old == nil:
			change.Kind = Added
		case !old.isWhole() || !row.isWhole() || row.mayHaveChanged():
			change.Kind, change.Before = NotComparable, old.Weight
		case !differ(old.Weight, row.Weight):
			reweighed = reweighed || old.Weight.Records != row.Weight.Records
			before = append(before, row.Weight)
			after = append(after, row.Weight)
			continue
		default:
			change.Kind, change.Before = Changed, old.Weight
			change.RecordsUnknown = old.Weight.Approximation().Interval == nil || row.Weight.Approximation().Interval == nil
			before = append(before, old.Weight)
			after = append(after, row.Weight)
		}
		c.Sources = append(c.Sources, change)
	}
	c.Compared = len(after)
	c.Before = sumForChange(before)
	c.After = sumForChange(after)
	for i, old := range earlier.Sources {
		if !taken[i] {
			c.Sources = append(c.Sources, SourceChange{Name: printable(old.Name), Path: printable(old.Path), Kind: Removed, Before: old.Weight})
		}
	}
	c.RepeatsSharedFiles = earlier.Tally.SharedFiles+now.Tally.SharedFiles > 0
	// If both reports have just the same sources, their totals count a shared file once and can be compared.
	sameSources := c.Compared == len(rows) && c.Compared == len(earlier.Sources)
	if c.RepeatsSharedFiles && sameSources && !reweighed && earlier.Total != nil {
		c.Before = earlier.Total
		c.After = now.Total
		c.RepeatsSharedFiles = false
	}
	slices.SortStableFunc(c.Sources, func(a, b SourceChange) int { return cmp.Compare(b.bytesMoved(), a.bytesMoved()) })
	return c
}

// bytesMoved is the size of the change, or -1 if that is not known.
func (s SourceChange) bytesMoved() int64 {
	if s.Kind == NotComparable {
		return -1
	}
	before := bytesOf(s.Before)
	after := bytesOf(s.After)
	return max(before-after, after-before)
}

// match pairs each row with an earlier row of the same name or, failing that, the same path. taken marks
// the earlier rows that were paired.
func match(earlier, rows []Row) (matches []*Row, taken []bool) {
	matches = make([]*Row, len(rows))
	taken = make([]bool, len(earlier))
	for _, key := range []func(Row) string{func(r Row) string { return r.Name }, func(r Row) string { return r.Path }} {
		free := map[string][]int{}
		for i, old := range earlier {
			k := key(old)
			if !taken[i] && k != "" {
				free[k] = append(free[k], i)
			}
		}
		for i, row := range rows {
			found := free[key(row)]
			if matches[i] == nil && len(found) > 0 {
				matches[i] = &earlier[found[0]]
				taken[found[0]] = true
				free[key(row)] = found[1:]
			}
		}
	}
	return matches, taken
}

// differ reports whether two weights differ by more than sampling error. One 95% interval in twenty
// misses the count, so the records of a source of the same size may be twice the margins apart.
func differ(a, b *weight.Figures) bool {
	if a.Bytes != b.Bytes {
		return true
	}
	x := a.Approximation().Interval
	y := b.Approximation().Interval
	if x == nil || y == nil {
		return false
	}
	margins := x.High - a.Records + b.Records - y.Low
	if a.Records > b.Records {
		margins = a.Records - x.Low + y.High - b.Records
	}
	return max(a.Records-b.Records, b.Records-a.Records) > 2*margins
}

// sumForChange keeps only the bytes and the records, which are all that a [Change] compares.
func sumForChange(sources []*weight.Figures) *weight.Figures {
	sum := weight.Sum(sources, weight.Overlap{})
	if sum == nil {
		return nil
	}
	return &weight.Figures{Exact: sum.Exact, Bytes: sum.Bytes, Records: sum.Records, AtLeast: sum.AtLeast}
}
