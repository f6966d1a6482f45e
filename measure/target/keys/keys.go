// Package keys tells what a sample says of an index's key, apart from any database: how many keys are distinct, how
// they repeat and in what order they arrive. It fills the leaves of a small B-tree with keys of the same structure.
package keys

import (
	"cmp"
	"math"
	"slices"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/target"
)

// Options say how a database compares keys.
type Options struct {
	// Unique is set if no two keys without a NULL are equal.
	Unique bool
	// NullsFirst sorts NULL before every value, and not after.
	NullsFirst bool
	// FoldCase compares text whatever its letter case, and not by its bytes.
	FoldCase bool
}

// Order is how keys arrive during the load.
type Order string

// The orders.
const (
	Ascending  Order = "ascending"
	Descending Order = "descending"
	// NearlySorted keys rise or fall, but some come early or late.
	NearlySorted Order = "nearly sorted"
	// Streams are sorted sequences that are interleaved, few enough for the end of each to stay in memory.
	Streams Order = "streams"
	Random  Order = "random"
)

// Key describes the key of one index.
type Key struct {
	Order Order
	// Distinct is how many keys differ, and lies from LowDistinct to HighDistinct. NULL counts as a value.
	Distinct, LowDistinct, HighDistinct float64

	sample *sample
	// outer groups the rows by the leading columns whose values come back throughout the load.
	outer *grouping
	// inner is the order within an outer group: Ascending, Descending or Random.
	inner Order
	// turns is the number of outer groups if they take turns, and otherwise 0.
	turns float64
	// rowsPerKey is the mean in the sample.
	rowsPerKey float64
}

// Scattered reports whether a load touches pages all over the index.
func (k *Key) Scattered() bool { return k.Order == Random }

// Runs is how many runs of rows the description rests on.
func (k *Key) Runs() int { return max(1, k.sample.runs()) }

// Describe reads the key from the table's sample. A part that is an expression is taken to be random and distinct.
func Describe(t *target.Table, parts []ddl.Key, opts Options) *Key {
	if len(t.Rows) == 0 {
		return &Key{Order: Ascending, sample: &sample{table: t}}
	}
	s := newSample(t, parts, opts)
	full := s.group(len(parts), opts.Unique)
	k := &Key{sample: s, outer: full, rowsPerKey: float64(len(t.Rows)) / float64(len(full.groups))}
	k.Distinct, k.LowDistinct, k.HighDistinct = full.distinctRange()
	for k.outer.columns > 1 && !k.outer.recurs() {
		k.outer = s.group(k.outer.columns-1, false)
	}
	k.inner = k.outer.innerOrder()
	if k.outer != full && k.inner != Random && full.repeats.once == 0 {
		// A sorted stream does not come back to a key, so it takes no luck to see none do so.
		k.LowDistinct = k.Distinct
	}
	if k.outer.recurs() && k.outer.comeInTurn() {
		k.turns = k.outer.distinct(k.outer.repeats)
		// Runs meet the same values in clumps, so chance says less of those that were missed than their range does.
		values := s.domain(k.outer.columns)
		if k.turns > float64(len(k.outer.groups))+1 && values < 1.5*k.turns {
			k.turns = values
		}
	}
	k.Order = k.order()
	return k
}

// maxStreams is how many ends of streams a small cache holds: 16 MB of 8 kB pages.
const maxStreams = 2000

func (k *Key) order() Order {
	g := k.outer
	groups := g.distinct(g.repeats)
	switch {
	case len(k.sample.sorted) == 1:
		return Ascending
	case k.inner == Random && g.recurs():
		return Random
	case g.trend != nil && (g.trend.jitters || k.inner == Random):
		return NearlySorted
	case g.trend != nil && g.trend.falls:
		return Descending
	case g.trend != nil:
		return Ascending
	case groups <= maxStreams || g.inSequence():
		return Streams
	}
	return Random
}

// sample is a table's sampled rows with their keys in a form that is quick to compare.
type sample struct {
	table   *target.Table
	parts   []ddl.Key
	columns []column
	// sorted has the rows in the order of their keys, and those with equal keys in the order of the load.
	sorted []int32
	// shared has, for each of sorted, how many leading columns equal those of the row before it.
	shared []uint8
	// run has the number of each row's run, and runStarts each run's first row and then the number of rows.
	run, runStarts []int32
}

func newSample(t *target.Table, parts []ddl.Key, opts Options) *sample {
	n := len(t.Rows)
	s := &sample{table: t, parts: parts, sorted: make([]int32, n), shared: make([]uint8, n), run: make([]int32, n)}
	for _, part := range parts {
		s.columns = append(s.columns, newColumn(t, part, opts))
	}
	for i := range int32(n) {
		if i == 0 || t.Rows[i].Record.StartsRun {
			s.runStarts = append(s.runStarts, i)
		}
		s.sorted[i], s.run[i] = i, int32(len(s.runStarts)-1)
	}
	s.runStarts = append(s.runStarts, int32(n))
	slices.SortFunc(s.sorted, func(a, b int32) int {
		if c := s.sharedColumns(a, b); c < len(parts) {
			return cmp.Compare(s.columns[c].codes[a], s.columns[c].codes[b])
		}
		return cmp.Compare(a, b)
	})
	for i := 1; i < n; i++ {
		s.shared[i] = uint8(s.sharedColumns(s.sorted[i-1], s.sorted[i]))
	}
	return s
}

func (s *sample) sharedColumns(a, b int32) int {
	for c := range s.columns {
		codes := s.columns[c].codes
		if codes[a] != codes[b] {
			return c
		}
	}
	return len(s.columns)
}

func (s *sample) runs() int { return len(s.runStarts) - 1 }

func (s *sample) records() float64 { return float64(s.table.Records) }

func (s *sample) number(row int32) float64 { return float64(s.table.Rows[row].Number) }

// domain is the most values that the leading columns can have, by their ranges and by foreign keys.
func (s *sample) domain(columns int) float64 {
	most := 1.0
	var places []int
	for i, part := range s.parts[:columns] {
		most *= min(s.columns[i].domain, s.parentRecords(part.Column))
		places = append(places, part.Column)
	}
	return min(most, s.parentRecords(places...))
}

// parentRecords is the records of a table to which all the columns refer, and one more for NULL.
func (s *sample) parentRecords(places ...int) float64 {
	most := math.Inf(1)
	for _, foreign := range s.table.ForeignKeys {
		parent, isKnown := s.table.Parents[foreign.Parent]
		if isKnown && !slices.ContainsFunc(places, func(place int) bool { return !slices.Contains(foreign.Columns, place) }) {
			most = min(most, float64(parent.Records+parent.MarginRecords+1))
		}
	}
	return most
}
