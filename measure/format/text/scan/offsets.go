package scan

import "math/bits"

// The offsets in this file count from the first byte fed. For an ending, they are where the scanner
// marks it; see AfterEnding.

// LastRowEnd returns the offset of the last row end in the latest batch, which is at most 16 KiB. The tally covers
// exactly the rows up to that offset.
func (s *Scanner) LastRowEnd() (offset int64, found bool) {
	for block := blocksIn(s.size) - 1; block >= 0 && s.offset > 0; block-- {
		ends := s.boundaries(&s.groups[block/groupBlocks], block%groupBlocks)
		if ends != 0 {
			return int64(s.offset - s.size + block*blockBytes + bits.Len64(ends) - 1), true
		}
	}
	return 0, false
}

// RowLine is the line, from 1, on which the row after the last row end starts.
func (s *Scanner) RowLine() int64 { return s.rowLine }

// AppendRecordEnds feeds p to the scanner, and appends the offset at which each record ends.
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

// HeaderCopy is where a repeated header row starts and ends, and how many records come before it.
type HeaderCopy struct {
	Start, End, Records int64
}

// AppendHeaderCopies feeds p to the scanner, and appends each repeated header row that ends in it.
func (s *Scanner) AppendHeaderCopies(copies []HeaderCopy, p []byte) []HeaderCopy {
	records := int64(s.rows.records)
	s.visit = func() {
		counted := 0
		for _, line := range s.commentLines {
			if !s.hasComments || !line.isHeader || !line.isUnquoted || line.end == s.size {
				continue
			}
			s.eachBlock(counted, line.end, func(g *group, i int, part uint64) {
				records += int64(bits.OnesCount64(g.recordEnds[i] & part))
			})
			copies = append(copies, HeaderCopy{int64(line.offset), int64(s.offset + line.end), records})
			counted = line.end
		}
		records = int64(s.rows.records)
	}
	s.Feed(p)
	s.visit = nil
	return copies
}
