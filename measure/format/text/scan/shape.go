package scan

import (
	"math/bits"
	"slices"
)

// shapePass lists the ends of the records that have the wrong number of fields. The vector kernel only skips the
// groups that have none.
func (s *Scanner) shapePass() {
	s.ragged = s.ragged[:0]
	columns := s.syntax.Columns
	if columns == 0 || s.syntax.Delimiter == "" || s.endLine != 0 {
		return
	}
	whole := s.size / groupBytes
	vector := whole > 0 && columns <= s.kernel.shapeColumns
	if vector && s.shape.columns != uint64(columns) {
		s.shape.setColumns(columns)
	}
	s.shape.delimiters = s.delimiters
	for n := 0; n*groupBytes < s.size; n++ {
		if vector && n < whole && s.shape.delimiters < uint64(columns) {
			n += s.kernel.shape(&s.groups[n], whole-n, &s.shape)
			if n*groupBytes == s.size {
				break
			}
		}
		s.shapeInGroup(n)
	}
	s.delimiters = s.shape.delimiters
}

func (s *Scanner) shapeInGroup(n int) {
	g, seen := &s.groups[n], s.shape.delimiters
	for i := range min(blocksIn(s.groupSize(n)), groupBlocks) {
		separators := g.separators[i]
		for ends := g.filledEnds[i]; ends != 0; ends &= ends - 1 {
			row := ends ^ (ends - 1)
			fields := seen + uint64(bits.OnesCount64(separators&row))
			if fields != uint64(s.syntax.Columns) && g.recordEnds[i]&ends&row != 0 {
				s.ragged = append(s.ragged, n*groupBytes+i*blockBytes+bits.TrailingZeros64(ends))
			}
			separators &^= row
			seen = 0
		}
		seen += uint64(bits.OnesCount64(separators))
	}
	s.shape.delimiters = seen
}

func (t *shapeState) setColumns(columns int) {
	t.columns = uint64(columns)
	var everyNth uint64
	for bit := 0; bit < blockBytes; bit += columns {
		everyNth |= 1 << bit
	}
	size := columns + groupBytes
	t.patterns, t.wraps = slices.Grow(t.patterns[:0], size)[:size], slices.Grow(t.wraps[:0], size)[:size]
	for n := range columns {
		t.patterns[n], t.wraps[n] = everyNth<<(columns-1-n), uint32(n)
	}
	for filled := columns; filled < size; filled *= 2 {
		copy(t.patterns[filled:], t.patterns[:filled])
		copy(t.wraps[filled:], t.wraps[:filled])
	}
}
