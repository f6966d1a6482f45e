package scan

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
)

// commentLine is a line of the batch that starts with the comment prefix, or is a copy of a header row. Unless it lies
// inside quotes, it is not a record.
type commentLine struct {
	// The line's ending is the first line break from textEnd on, since a header row may have quoted line breaks.
	// end is the position of that ending, or the size of the batch if the line goes on.
	start, textEnd, end int
	// isHeader is set for a copy of a header row, and isUnquoted if the line does not start inside quotes.
	isHeader, isUnquoted bool
	// offset is the offset of the line's first byte in the stream.
	offset int
}

// findCommentLines lists the batch's possible comments and repeated headers, and says whether there are any.
func (s *Scanner) findCommentLines() bool {
	s.commentLines = s.commentLines[:0]
	if s.inComment {
		s.addCommentLine(0, s.openLine.textEnd, s.openLine.isHeader)
		s.commentLines[0].offset = s.openLine.offset
	}
	prefix := []byte(s.syntax.Comment)
	for at := 0; len(prefix) > 0 && at < s.size; at++ {
		found := bytes.IndexByte(s.data[at:s.size], prefix[0])
		if found < 0 {
			break
		}
		at += found
		if s.startsLine(at) && bytes.HasPrefix(s.data[at:], prefix) {
			at = s.addCommentLine(at, at, false)
		}
	}
	if s.syntax.HeaderRows[0] != "" {
		s.findRepeatedHeaders()
		s.orderCommentLines()
	}
	return len(s.commentLines) > 0
}

func (s *Scanner) addCommentLine(start, textEnd int, isHeader bool) (end int) {
	end = s.nextBreak(textEnd)
	s.commentLines = append(s.commentLines, commentLine{start, textEnd, end, isHeader, true, s.offset + start})
	return end
}

// orderCommentLines sorts the comment lines by position, and drops those that start within another.
func (s *Scanner) orderCommentLines() {
	if len(s.commentLines) < 2 {
		return
	}
	slices.SortStableFunc(s.commentLines, func(a, b commentLine) int { return cmp.Compare(a.start, b.start) })
	lastEnd := -1
	s.commentLines = slices.DeleteFunc(s.commentLines, func(line commentLine) bool {
		isWithin := line.start <= lastEnd
		if !isWithin {
			lastEnd = line.end
		}
		return isWithin
	})
}

func (s *Scanner) startsLine(at int) bool {
	if at == 0 {
		return s.rows.brk != 0
	}
	g, i, bit := s.locate(at - 1)
	return g.brk[i]&bit != 0
}

// nextBreak returns the position of the first line break at or after at, or else the size of the batch.
func (s *Scanner) nextBreak(at int) int {
	from := -(uint64(1) << (uint(at) % blockBytes))
	for block, blocks := uint(at)/blockBytes, uint(blocksIn(s.size)); block < blocks; block++ {
		breaks := s.groups[block/groupBlocks].brk[block%groupBlocks] & from
		if breaks != 0 {
			return int(block)*blockBytes + bits.TrailingZeros64(breaks)
		}
		from = ^uint64(0)
		for next := block + 1; next%groupBlocks == 0 && next < blocks &&
			s.groups[next/groupBlocks].brk.isEmpty(); next += groupBlocks {
			block += groupBlocks
		}
	}
	return s.size
}

// noteRepeatedHeaders adds the batch's copies of the header to the tally. It must run after the rows pass.
func (s *Scanner) noteRepeatedHeaders() {
	for _, line := range s.commentLines {
		if !line.isHeader || !line.isUnquoted || line.end == s.size {
			continue
		}
		s.tally.RepeatedHeaders.Total++
		if !s.tally.RepeatedHeaders.full() {
			s.tally.RepeatedHeaders.remember(s.lineAt(line.end))
		}
	}
}

// endsRepeatedHeader says whether the comment line that ends at a position is a copy of a header row.
func (s *Scanner) endsRepeatedHeader(at int) bool {
	i, _ := slices.BinarySearchFunc(s.commentLines, at, func(line commentLine, at int) int {
		return cmp.Compare(line.end, at)
	})
	return s.commentLines[i].isHeader
}

// hideComments runs the quotes pass while ignoring the quotes inside comments. Whether a line is a comment depends on
// the quotes in turn, so it repeats until the two agree. Each round corrects at least the first line that was wrong,
// and usually the first round is right.
func (s *Scanner) hideComments() {
	groups, before := s.groups[:groupsIn(s.size)], s.quotes
	for n := range groups {
		groups[n].extra.quote = groups[n].quote
	}
	for agreed := false; !agreed; {
		for _, line := range s.commentLines {
			s.eachBlock(line.start, line.end, func(g *group, i int, part uint64) {
				g.quote[i] |= g.extra.quote[i] & part
				if line.isUnquoted {
					g.quote[i] &^= part
				}
			})
		}
		s.quotes, agreed = before, true
		s.findQuoted()
		for n := range s.commentLines {
			line := &s.commentLines[n]
			g, i, bit := s.locate(line.start)
			outside := g.hidden[i]&bit == 0
			if outside != line.isUnquoted {
				line.isUnquoted, agreed = outside, false
			}
		}
	}
	s.hideCommentLines()
}

// hideCommentLines changes the bit masks so that a comment line holds no content and ends no row: its
// bytes count as spaces inside quotes. The pass that counts rows then skips it.
func (s *Scanner) hideCommentLines() {
	s.hiddenGroups = max(s.hiddenGroups, groupsIn(s.size))
	for n := range groupsIn(s.size) {
		s.groups[n].commentEnds = masks{}
	}
	for _, line := range s.commentLines {
		s.inComment = line.isUnquoted && line.end == s.size
		if !line.isUnquoted {
			continue
		}
		s.eachBlock(line.start, line.end, func(g *group, i int, part uint64) {
			g.hidden[i] |= part
			g.aux[i] |= part
		})
		if s.inComment {
			s.openLine = commentLine{textEnd: max(0, line.textEnd-s.size), isHeader: line.isHeader, offset: line.offset}
		} else {
			g, i, bit := s.locate(line.end)
			g.hidden[i] |= bit
			g.commentEnds[i] |= bit
			s.quotes.comments++
		}
	}
}

// eachBlock calls visit for each block that overlaps the positions from up to to, with a mask of the overlap.
func (s *Scanner) eachBlock(from, to int, visit func(g *group, i int, part uint64)) {
	for from < to {
		g, i, bit := s.locate(from)
		visit(g, i, -bit&through(lastBit(to, from/blockBytes)))
		from += blockBytes - from%blockBytes
	}
}
