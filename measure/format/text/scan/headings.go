package scan

import (
	"bytes"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"
)

// A copy of a heading has its separators where the heading has them. Looking for that outline in the
// masks costs an eighth of a search of the bytes, and leaves few lines to compare.

// MaxHeadings is how many lines of a header can be looked for.
const MaxHeadings = 8

// headingSearch is what the scanner keeps for one heading.
type headingSearch struct {
	outline
	text string
	// length runs up to where its ending is marked, and delimiters are the distances back from there.
	length     int
	delimiters []int
	// turn picks some of those. It moves on whenever they let a wrong line through.
	turn int
	// screen takes the place of the outline for so many more batches as crowded says.
	screen  *letterScreen
	crowded int
	// wrong is how many more wrong lines the outline has lately let through than it may.
	wrong int
}

func (h *headingSearch) reset(x *Syntax, text string) {
	h.text, h.length, h.delimiters, h.turn = text, len(text)+max(len(x.RowEnd), 1)-1, h.delimiters[:0], 0
	h.screen, h.crowded, h.wrong = nil, 0, 0
	for at := 0; x.Delimiter != ""; at += len(x.Delimiter) {
		found := strings.Index(text[at:], x.Delimiter)
		if found < 0 {
			break
		}
		at += found
		if h.length-at < blockBytes && !strings.HasSuffix(text[:at], `\`) {
			h.delimiters = append(h.delimiters, h.length-at)
		}
	}
	h.setOutline(x)
}

func (h *headingSearch) setOutline(x *Syntax) {
	// A distance of 0 is the ending itself, which rules nothing out.
	var distances [outlinePoints]int
	for i := 1; i < len(distances) && len(h.delimiters) > 0; i++ {
		distances[i] = h.delimiters[(h.turn+i)%len(h.delimiters)]
	}
	distances[0] = distances[1]
	if marked := h.length + len(x.ByteOrderMark); marked+1 < blockBytes {
		distances[0], distances[1] = h.length+1, marked+1
	}
	for i, distance := range distances {
		for lane := range groupBlocks {
			h.up[i][lane], h.down[i][lane] = uint64(distance), uint64(blockBytes-distance)
		}
	}
}

// outlineEnds marks the line breaks in a block that end an outline.
func (s *Scanner) outlineEnds(o *outline, block uint) uint64 {
	g, i := &s.groups[block/groupBlocks], block%groupBlocks
	if g.brk[i] == 0 {
		return 0
	}
	separators, below := g.brk[i]|g.delim[i], uint64(0)
	if block > 0 {
		g, i := &s.groups[(block-1)/groupBlocks], (block-1)%groupBlocks
		below = g.brk[i] | g.delim[i]
	}
	return g.brk[i] & (o.shift(0, separators, below) | o.shift(1, separators, below)) &
		o.shift(2, separators, below) & o.shift(3, separators, below) & o.shift(4, separators, below)
}

func (o *outline) shift(point int, separators, below uint64) uint64 {
	return separators<<(o.up[point][0]%blockBytes) | below>>1>>((o.down[point][0]-1)%blockBytes)
}

// findHeadings adds the lines that are headings unless they are in quotes.
func (s *Scanner) findHeadings() {
	x := &s.syntax
	if len(s.headings) == 0 {
		texts := x.UsedHeadings()
		s.headings = slices.Grow(s.headings, len(texts))[:len(texts)]
		for i, text := range texts {
			s.headings[i].reset(x, text)
		}
	}
	for i := range s.headings {
		h := &s.headings[i]
		// The masks have neither what came before the batch nor what follows it.
		s.addHeadingAt(0, h.text)
		for at := max(0, s.size-h.length-len(x.ByteOrderMark)-1); at < s.size; {
			at = s.nextBreak(at) + 1
			s.addHeadingAt(at, h.text)
		}
		if h.crowded > 0 {
			h.crowded--
			s.lettersPass(h)
			continue
		}
		before := len(s.commentLines)
		wrong := max(0, s.outlinePass(h)-(len(s.commentLines)-before))
		if h.wrong = max(0, h.wrong+wrong-toleratedLines); wrong > 0 {
			h.adapt(x)
		}
	}
}

// adapt follows a batch in which the outline let wrong lines through.
func (h *headingSearch) adapt(x *Syntax) {
	if len(h.delimiters) > outlinePoints-2 {
		h.turn++
		h.setOutline(x)
	}
	// Escapes and a RowEnd keep their folds in the masks that the letters need.
	if h.wrong < crowdedLines || x.Escaped || x.RowEnd != "" {
		return
	}
	if h.screen == nil {
		h.screen = newLetterScreen(h)
	}
	if h.screen != nil {
		h.crowded, h.wrong = crowdedBatches, 0
	}
}

// outlinePass compares the lines that have a heading's outline with it, and says how many there were.
// The vector kernel only tells in which lanes to look.
func (s *Scanner) outlinePass(h *headingSearch) (compared int) {
	compare := func(block int) {
		ends := s.outlineEnds(&h.outline, uint(block))
		compared += bits.OnesCount64(ends)
		s.compareLines(h, block, ends)
	}
	var screened int
	if whole := s.size / groupBytes; whole > 0 && s.kernel.outline != nil {
		screened = whole * groupBlocks
		if s.kernel.outline(&s.groups[0], whole, &h.outline) {
			for lane, ends := range h.found {
				for block := lane; block < screened && ends != 0; block += groupBlocks {
					compare(block)
				}
			}
		}
	}
	for block := screened; block < blocksIn(s.size); block++ {
		compare(block)
	}
	return compared
}

// compareLines takes some line breaks of a block.
func (s *Scanner) compareLines(h *headingSearch, block int, ends uint64) {
	for ; ends != 0; ends &= ends - 1 {
		start := block*blockBytes + bits.TrailingZeros64(ends) - h.length
		if start > 0 && s.data[start]|caseBit == h.text[0]|caseBit {
			s.addHeadingAt(start, h.text)
			s.addHeadingAt(start-len(s.syntax.ByteOrderMark), h.text)
		}
	}
}

func (s *Scanner) addHeadingAt(start int, heading string) {
	if start < 0 || start >= s.size || s.data[start]|caseBit != heading[0]|caseBit && s.data[start] < utf8.RuneSelf || !s.startsLine(start) {
		return
	}
	rest, isHeading := cutHeading(bytes.TrimPrefix(s.data[start:], []byte(s.syntax.ByteOrderMark)), heading)
	if isHeading && s.syntax.startsWithEnding(rest) {
		s.addCommentLine(start, len(s.data)-len(rest), true)
	}
}

// caseBit is all that tells the two cases of an ASCII letter apart.
const caseBit = 0x20

func cutHeading(p []byte, heading string) (rest []byte, found bool) {
	if len(p) < len(heading) || !beginsFold(p[:len(heading)], heading) {
		return nil, false
	}
	return p[len(heading):], true
}

// beginsFold is begins with either case for ASCII letters. Unlike bytes.EqualFold it takes any encoding.
func beginsFold(p []byte, heading string) bool {
	if len(p) > len(heading) {
		return false
	}
	for i, b := range p {
		if lower := b | caseBit; b != heading[i] && (b^caseBit != heading[i] || lower < 'a' || lower > 'z') {
			return false
		}
	}
	return true
}
