package keys

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"
)

// Leaf is a page at the lowest level of a B-tree.
type Leaf struct {
	// Entries are in the order of their keys, and Bytes is their sum.
	Entries []Entry
	Bytes   int
	// Leftmost and Rightmost are set for the pages at the tree's ends.
	Leftmost, Rightmost bool
	// Latest is the Place of the entry that the page got before the new one, or -1.
	Latest int32
	// NextKey is the Key that began the next page when the two were split, or -1.
	NextKey int32
}

// Rule is how a database fills the leaves of its B-trees.
type Rule struct {
	// Capacity is the bytes of entries that a leaf holds.
	Capacity int
	// NextCapacity, unless 0, sends an entry that would split a leaf from its very end to the next leaf, if that
	// then has at most so many bytes.
	NextCapacity int
	// RepeatBytes is what a repeat of a key takes once it is merged, or 0 if the database merges none.
	RepeatBytes int
	// Split gets a leaf that is over its capacity with the new entry, which is at that place in its Entries. It returns
	// how many entries stay on the left. It may instead merge entries, mend Bytes and return 0.
	Split func(leaf *Leaf, at int) int
}

// Leaves is an estimate of the leaves of an index.
type Leaves struct {
	Pages float64
	// Margin is by how many pages chance in the simulation may be out. It leaves out the doubt in [Key.Distinct].
	Margin float64
}

// Insert fills a tree with keys in the order of the load. bytes gives the space in a leaf of each sampled row's entry.
func (k *Key) Insert(bytes func(row int) int, rule Rule) Leaves {
	return k.simulate(bytes, rule, func(m *miniature) float64 { return m.insert(rule) })
}

// Build is for an index that is built from sorted rows. pack gets entries in the order of their keys, and calls
// page with those of each leaf in turn. The rule's Split is not used.
func (k *Key) Build(bytes func(row int) int, rule Rule, pack func(entries []Entry, page func([]Entry))) Leaves {
	return k.simulate(bytes, rule, func(m *miniature) float64 {
		var leaves [][]Entry
		pack(m.entries, func(entries []Entry) { leaves = append(leaves, entries) })
		return m.pages(leaves)
	})
}

const (
	// miniaturePages is the most leaves in a miniature, and groupPages the fewest in a group that was shrunk.
	miniaturePages, groupPages = 128, 6
	// A miniature's entries are limited by the sample's rows, so that many small tables take no longer than a few large ones.
	leastEntries, entriesPerRow = 24_000, 4
)

func (k *Key) simulate(bytes func(row int) int, rule Rule, fill func(*miniature) float64) Leaves {
	t := k.sample.table
	if len(t.Rows) == 0 {
		return Leaves{}
	}
	sizes := make([]int32, len(t.Rows))
	var mean float64
	for i := range sizes {
		sizes[i] = int32(bytes(i))
		mean += float64(sizes[i]) * t.Rows[i].Weight / k.sample.records()
	}
	if t.Whole {
		m := &miniature{Key: k, bytes: sizes, scale: 1}
		m.copySample()
		return Leaves{Pages: fill(m)}
	}
	perPage := max(2, float64(rule.Capacity)/mean)
	mergedPerPage := perPage
	if rule.RepeatBytes > 0 {
		mergedPerPage = max(perPage, float64(rule.Capacity)/(float64(rule.RepeatBytes)+mean*k.Distinct/k.sample.records()))
	}
	entries := min(max(miniaturePages*mergedPerPage, leastEntries/4), float64(max(leastEntries, entriesPerRow*len(t.Rows))))
	// Pages that get random keys split in waves, one for each doubling of the rows, so halving keeps the phase.
	// Each real doubling blurs the waves a little, which two miniatures on either side of the phase make up for.
	halvings := max(0, math.Ceil(math.Log2(k.sample.records()/entries)))
	blur := min(math.Sqrt(halvings/perPage), math.Ln2/4)
	var pages [2]float64
	for i, shift := range []float64{-blur, blur} {
		m := &miniature{
			Key: k, bytes: sizes, scale: min(1, math.Exp(shift-halvings*math.Ln2)), leastGroup: groupPages * mergedPerPage,
			random: rand.New(rand.NewPCG(5, uint64(i))),
		}
		m.generate()
		pages[i] = fill(m)
	}
	return Leaves{Pages: (pages[0] + pages[1]) / 2, Margin: math.Abs(pages[0]-pages[1]) / 2}
}

// tree is the leaves of a B-tree.
type tree struct {
	Rule
	leaves []*Leaf
	// starts has the least Place that belongs in each leaf.
	starts []int32
}

func (m *miniature) insert(rule Rule) float64 {
	t := tree{Rule: rule, leaves: []*Leaf{{Leftmost: true, Rightmost: true, Latest: -1, NextKey: -1}}, starts: []int32{0}}
	for _, place := range arrivalOrder(m.times) {
		t.insert(m.entries[place]).Latest = place
	}
	contents := make([][]Entry, len(t.leaves))
	for i, leaf := range t.leaves {
		contents[i] = leaf.Entries
	}
	return m.pages(contents)
}

// insert returns the leaf that the entry ends up in.
func (t *tree) insert(entry Entry) *Leaf {
	page, isFirst := slices.BinarySearch(t.starts, entry.Place)
	if !isFirst {
		page--
	}
	leaf := t.leaves[page]
	at := len(leaf.Entries)
	if at > 0 && leaf.Entries[at-1].Place > entry.Place {
		at = sort.Search(at, func(i int) bool { return leaf.Entries[i].Place > entry.Place })
	}
	leaf.add(at, entry)
	if leaf.Bytes <= t.Capacity || len(leaf.Entries) == 1 {
		return leaf
	}
	left := t.Split(leaf, at)
	if left <= 0 {
		return leaf
	}
	if at == len(leaf.Entries)-1 && !leaf.Rightmost && t.leaves[page+1].Bytes+int(entry.Bytes) <= t.NextCapacity {
		leaf.Entries, leaf.Bytes = leaf.Entries[:at], leaf.Bytes-int(entry.Bytes)
		t.leaves[page+1].add(0, entry)
		t.starts[page+1] = entry.Place
		return t.leaves[page+1]
	}
	right := leaf.cut(min(left, len(leaf.Entries)-1))
	t.leaves = slices.Insert(t.leaves, page+1, right)
	t.starts = slices.Insert(t.starts, page+1, right.Entries[0].Place)
	if entry.Place >= t.starts[page+1] {
		return right
	}
	return leaf
}

func (l *Leaf) add(at int, entry Entry) {
	l.Entries = slices.Insert(l.Entries, at, entry)
	l.Bytes += int(entry.Bytes)
}

// cut moves all but the first entries to a new leaf.
func (l *Leaf) cut(left int) *Leaf {
	right := &Leaf{Entries: append(make([]Entry, 0, len(l.Entries)+1), l.Entries[left:]...), Rightmost: l.Rightmost, Latest: -1}
	right.NextKey, l.NextKey = l.NextKey, right.Entries[0].Key
	for _, entry := range right.Entries {
		right.Bytes += int(entry.Bytes)
	}
	l.Entries, l.Bytes, l.Rightmost, l.Latest = l.Entries[:left], l.Bytes-right.Bytes, false, -1
	return right
}

// arrivalOrder sorts the places by their times.
func arrivalOrder(times []float64) []int32 {
	type arrival struct {
		time  float64
		place int32
	}
	arrivals := make([]arrival, len(times))
	for i, time := range times {
		arrivals[i] = arrival{time, int32(i)}
	}
	slices.SortFunc(arrivals, func(a, b arrival) int {
		switch {
		case a.time < b.time:
			return -1
		case a.time > b.time:
			return 1
		}
		return int(a.place - b.place)
	})
	places := make([]int32, len(times))
	for i, a := range arrivals {
		places[i] = a.place
	}
	return places
}

// pages counts each leaf as often as its entries stand for records.
func (m *miniature) pages(leaves [][]Entry) float64 {
	var pages, records float64
	for i, entries := range leaves {
		var weight, rows float64
		for _, entry := range entries {
			weight += float64(entry.Weight)
			rows += float64(entry.Rows)
		}
		// The index has one last leaf, however many its miniature's would stand for.
		if i > 0 && i == len(leaves)-1 && m.scale < 1 {
			return pages*(records+weight)/records + 0.5
		}
		pages += weight / rows
		records += weight
	}
	return pages
}
