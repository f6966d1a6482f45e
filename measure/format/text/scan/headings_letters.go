package scan

import (
	"cmp"
	"slices"
	"strings"
)

// Where many rows have a heading's outline, as in one column of short values, two of its letters screen
// the lines instead.

const (
	// More than toleratedLines in each batch cost more to compare than the letters do to find, and
	// crowdedLines beyond those show it. BenchmarkScan's narrow shape chose them.
	toleratedLines, crowdedLines = 1, 16
	// crowdedBatches is how long the letters are then used, before the outline gets another try.
	crowdedBatches = 256

	lettersByRarity = "zqxjkvbpygfwmucldrhsnioate"
)

// letterScreen is two of a heading's letters, and their distances back from its ending.
type letterScreen struct {
	distances [2]uint
	// table has a class for each case of each.
	table classTable
}

// newLetterScreen returns nil for a heading with no ASCII letter near its end.
func newLetterScreen(h *headingSearch) *letterScreen {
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
	l := new(letterScreen)
	var letters [2]rune
	for i := range letters {
		at := places[min(i, len(places)-1)]
		letters[i], l.distances[i] = rune(h.text[at]|caseBit), uint(h.length-at)
	}
	a, b := letters[0], letters[1]
	l.table.set(string(a), string(a^caseBit), string(b), string(b^caseBit))
	return l
}

// lettersPass stands in for the outline pass. It overwrites the rare masks.
func (s *Scanner) lettersPass(h *headingSearch) {
	// A batch of only figures needs no more than a glance.
	if s.size == batchBytes && s.kernel.mayHaveLetter != nil && !s.kernel.mayHaveLetter(&s.data[0], batchGroups) {
		return
	}
	l := h.screen
	s.classifyInto(&l.table, func(g *group) *classes { return &g.rare })
	firstBy, secondBy := l.distances[0]%blockBytes, l.distances[1]%blockBytes
	var firstBelow, secondBelow uint64
	for n := range groupsIn(s.size) {
		g := &s.groups[n]
		for i := range min(blocksIn(s.groupSize(n)), groupBlocks) {
			first, second := g.rare.brk[i]|g.rare.delim[i], g.rare.quote[i]|g.rare.aux[i]
			ends := g.brk[i] & (first<<firstBy | firstBelow) & (second<<secondBy | secondBelow)
			firstBelow, secondBelow = first>>(-firstBy%blockBytes), second>>(-secondBy%blockBytes)
			if ends != 0 {
				s.compareLines(h, n*groupBlocks+i, ends)
			}
		}
	}
}
