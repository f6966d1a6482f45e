package scan

import (
	"cmp"
	"slices"
	"strings"
)

// This file is the fallback search for repeated headers. Where many rows have the header's outline, as in one column
// of short values, lines are filtered by two of the header's letters instead.

const (
	// With more than toleratedMatches false matches of the outline in each batch, the letter filter is quicker. The
	// search switches after maxFalseMatches beyond those. The narrow shape of BenchmarkScan chose both.
	toleratedMatches, maxFalseMatches = 1, 16
	// letterFilterBatches is for how many batches the letter filter is used before the outline gets another try.
	letterFilterBatches = 256

	lettersByRarity = "zqxjkvbpygfwmucldrhsnioate"
)

// letterFilter holds two rare letters of a header row, and their distances back from the row's ending.
type letterFilter struct {
	distances [2]uint
	// table has one class for each case of each of the two letters.
	table classTable
}

// newLetterFilter picks the two rarest ASCII letters near the end of a header row. It returns nil if there is none.
func newLetterFilter(h *headerSearch) *letterFilter {
	rarity := func(at int) int { return strings.IndexByte(lettersByRarity, h.text[at]|caseBit) }
	var places []int
	for at := max(0, h.length-blockBytes+1); at < len(h.text); at++ {
		if rarity(at) >= 0 {
			places = append(places, at)
		}
	}
	if len(places) == 0 {
		return nil
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(rarity(a), rarity(b)) })
	l := new(letterFilter)
	var letters [2]rune
	for i := range letters {
		at := places[min(i, len(places)-1)]
		letters[i], l.distances[i] = rune(h.text[at]|caseBit), uint(h.length-at)
	}
	a, b := letters[0], letters[1]
	l.table.set(string(a), string(a^caseBit), string(b), string(b^caseBit))
	return l
}

// lettersPass replaces outlinePass while the letter filter is in use. It overwrites the extra masks.
func (s *Scanner) lettersPass(h *headerSearch) {
	// A batch with no letters, such as one of only numbers, cannot hold a copy of the header.
	if s.size == batchBytes && s.kernel.mayHaveLetter != nil && !s.kernel.mayHaveLetter(&s.data[0], batchGroups) {
		return
	}
	l := h.letters
	s.classifyInto(&l.table, func(g *group) *classes { return &g.extra })
	firstBy, secondBy := l.distances[0]%blockBytes, l.distances[1]%blockBytes
	var firstBelow, secondBelow uint64
	for n := range groupsIn(s.size) {
		g := &s.groups[n]
		for i := range min(blocksIn(s.groupSize(n)), groupBlocks) {
			first, second := g.extra.brk[i]|g.extra.delim[i], g.extra.quote[i]|g.extra.aux[i]
			ends := g.brk[i] & (first<<firstBy | firstBelow) & (second<<secondBy | secondBelow)
			firstBelow, secondBelow = first>>(-firstBy%blockBytes), second>>(-secondBy%blockBytes)
			if ends != 0 {
				s.compareLines(h, n*groupBlocks+i, ends)
			}
		}
	}
}
