package scan

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// Where many rows have a heading's outline, as in one column of short values, two of its letters screen
// the lines instead.

const (
	// crowdedLines is how many lines of a batch cost more to compare than the letters do to find.
	crowdedLines = 24
	// crowdedBatches is how long the letters are then used, before the outline gets another try.
	crowdedBatches = 256

	lettersByRarity = "zqxjkvbpygfwmucldrhsnioate"
)

// letterScreen is two of a heading's letters, and their distances back from its ending.
type letterScreen struct {
	letters   [2]byte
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
	for i := range l.letters {
		at := places[min(i, len(places)-1)]
		l.letters[i], l.distances[i] = h.text[at]|caseBit, uint(h.length-at)
	}
	a, b := rune(l.letters[0]), rune(l.letters[1])
	l.table.set(string(a), string(a^caseBit), string(b), string(b^caseBit))
	return l
}

// lettersPass stands in for the outline pass. It overwrites the rare masks.
func (s *Scanner) lettersPass(h *headingSearch) {
	l, batch := h.screen, s.data[:s.size]
	if bytes.IndexByte(batch, l.letters[0]) < 0 && bytes.IndexByte(batch, l.letters[0]^caseBit) < 0 {
		return
	}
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
