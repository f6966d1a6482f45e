package scan

import "math/bits"

// Offsets here count from the first byte fed, and are those at which endings are marked; see AfterEnding.

// LastRowEnd finds the last row end among the bytes that were scanned last, at most 16 KiB of them.
// Tally covers exactly the rows up to it.
func (s *Scanner) LastRowEnd() (offset int64, found bool) {
	for block := blocksIn(s.size) - 1; block >= 0 && s.offset > 0; block-- {
		if ends := s.boundaries(&s.groups[block/groupBlocks], block%groupBlocks); ends != 0 {
			return int64(s.offset - s.size + block*blockBytes + bits.Len64(ends) - 1), true
		}
	}
	return 0, false
}

// AppendRecordEnds feeds p, and appends where each record ends.
func (s *Scanner) AppendRecordEnds(ends []int64, p []byte) []int64 {
	s.visit = func() {
		for block := range blocksIn(s.size) {
			for m := s.groups[block/groupBlocks].recordEnds[block%groupBlocks]; m != 0; m &= m - 1 {
				ends = append(ends, int64(s.offset+block*blockBytes+bits.TrailingZeros64(m)))
			}
		}
	}
	s.Feed(p)
	s.visit = nil
	return ends
}

// HeadingCopy is where a copy of a heading starts and ends, and how many records come before it.
type HeadingCopy struct {
	Start, End, Records int64
}

// AppendHeadings feeds p, and appends each copy of a heading that ends.
func (s *Scanner) AppendHeadings(copies []HeadingCopy, p []byte) []HeadingCopy {
	records := int64(s.rows.records)
	s.visit = func() {
		counted := 0
		for _, line := range s.commentLines {
			if !s.hasComments || !line.isHeading || !line.isOutside || line.end == s.size {
				continue
			}
			s.eachBlock(counted, line.end, func(g *group, i int, part uint64) { records += int64(bits.OnesCount64(g.recordEnds[i] & part)) })
			copies, counted = append(copies, HeadingCopy{int64(line.offset), int64(s.offset + line.end), records}), line.end
		}
		records = int64(s.rows.records)
	}
	s.Feed(p)
	s.visit = nil
	return copies
}
