package scan

import (
	"bytes"
	"math/bits"
	"strings"
)

// A copy of a heading has its separators where the heading has them. Looking for that outline in the
// masks costs an eighth of a search of the bytes, and leaves few lines to compare.

// MaxHeadings is how many lines of a header can be looked for.
const MaxHeadings = 8

// outlineEnds borrows a mask that only the escapes pass uses.
func (g *group) outlineEnds() *masks { return &g.rare.brk }

// setOutlines describes each heading by the distances from its ending back to the separators in it.
func (s *Scanner) setOutlines() {
	x := &s.syntax
	s.outlines = s.outlines[:0]
	for _, heading := range x.headings() {
		length := len(heading) + max(len(x.RowEnd), 1) - 1
		var distances []int
		for at := 0; x.Delimiter != ""; at += len(x.Delimiter) {
			found := strings.Index(heading[at:], x.Delimiter)
			if found < 0 {
				break
			}
			at += found
			if length-at < blockBytes && !strings.HasSuffix(heading[:at], `\`) {
				distances = append(distances, length-at)
			}
		}
		// A distance of 0 is the ending itself, which rules nothing out.
		distances = append(distances, 0, 0, 0)
		if marked := length + len(x.ByteOrderMark); marked+1 < blockBytes {
			s.outlines = append(s.outlines, newOutline(length+1, marked+1, distances[0], distances[1]))
		} else {
			s.outlines = append(s.outlines, newOutline(distances[2], distances[2], distances[0], distances[1]))
		}
	}
}

func newOutline(distances ...int) (o outline) {
	for i, distance := range distances {
		for lane := range groupBlocks {
			o.up[i][lane], o.down[i][lane] = uint64(distance), uint64(blockBytes-distance)
		}
	}
	return o
}

// outlinePass fills outlineEnds with the line breaks that end an outline, and says whether there are any.
func (s *Scanner) outlinePass(o *outline) (found bool) {
	n, below := 0, uint64(0)
	if whole := s.size / groupBytes; whole > 0 && s.kernel.outline != nil {
		found, n = s.kernel.outline(&s.groups[0], whole, o), whole
		last := &s.groups[n-1]
		below = last.brk[groupBlocks-1] | last.delim[groupBlocks-1]
	}
	for ; n*groupBytes < s.size; n++ {
		g := &s.groups[n]
		for i := range min(blocksIn(s.groupSize(n)), groupBlocks) {
			separators := g.brk[i] | g.delim[i]
			after := func(k int) uint64 { return separators<<o.up[k][0] | below>>o.down[k][0] }
			ends := g.brk[i] & (after(0) | after(1)) & after(2) & after(3)
			g.outlineEnds()[i], below, found = ends, separators, found || ends != 0
		}
	}
	return found
}

// findHeadings adds the lines that are headings unless they are in quotes.
func (s *Scanner) findHeadings() {
	x := &s.syntax
	if !s.hasOutlines {
		s.setOutlines()
		s.hasOutlines = true
	}
	for i, heading := range x.headings() {
		length := len(heading) + max(len(x.RowEnd), 1) - 1
		// The masks have neither what came before the batch nor what follows it.
		s.addHeadingAt(0, heading)
		for at := max(0, s.size-length-len(x.ByteOrderMark)-1); ; {
			if at = s.nextBreak(at) + 1; at >= s.size {
				break
			}
			s.addHeadingAt(at, heading)
		}
		if s.outlinePass(&s.outlines[i]) {
			s.checkOutlines(heading, length)
		}
	}
}

func (s *Scanner) checkOutlines(heading string, length int) {
	for n := range groupsIn(s.size) {
		for i, ends := range s.groups[n].outlineEnds()[:min(blocksIn(s.groupSize(n)), groupBlocks)] {
			for ; ends != 0; ends &= ends - 1 {
				start := n*groupBytes + i*blockBytes + bits.TrailingZeros64(ends) - length
				if start > 0 && s.data[start] == heading[0] {
					s.addHeadingAt(start, heading)
					s.addHeadingAt(start-len(s.syntax.ByteOrderMark), heading)
				}
			}
		}
	}
}

func (s *Scanner) addHeadingAt(start int, heading string) {
	if start < 0 || !s.startsLine(start) {
		return
	}
	rest, isHeading := bytes.CutPrefix(bytes.TrimPrefix(s.data[start:], []byte(s.syntax.ByteOrderMark)), []byte(heading))
	if isHeading && s.syntax.startsWithEnding(rest) {
		s.addCommentLine(start, len(s.data)-len(rest), true)
	}
}
