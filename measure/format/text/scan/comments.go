package scan

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
)

// commentLine is a line of the batch that starts as a comment does, or is a copy of a heading. It is
// set aside unless it is in quotes.
type commentLine struct {
	// Its ending is the first from textEnd on, since a heading may have quoted line breaks. end is the
	// position of that, or the size of the batch.
	start, textEnd, end  int
	isHeading, isOutside bool
	// offset is that of its first byte in the stream.
	offset int
}

// findCommentLines says whether the batch has any.
func (s *Scanner) findCommentLines() bool {
	s.commentLines = s.commentLines[:0]
	if s.inComment {
		s.addCommentLine(0, s.openLine.textEnd, s.openLine.isHeading)
		s.commentLines[0].offset = s.openLine.offset
	}
	prefix := []byte(s.syntax.Comment)
	for at := 0; len(prefix) > 0 && at < s.size; at++ {
		found := bytes.IndexByte(s.data[at:s.size], prefix[0])
		if found < 0 {
			break
		}
		if at += found; s.startsLine(at) && bytes.HasPrefix(s.data[at:], prefix) {
			at = s.addCommentLine(at, at, false)
		}
	}
	if s.syntax.Headings[0] != "" {
		s.findHeadings()
		s.orderCommentLines()
	}
	return len(s.commentLines) > 0
}

func (s *Scanner) addCommentLine(start, textEnd int, isHeading bool) (end int) {
	end = s.nextBreak(textEnd)
	s.commentLines = append(s.commentLines, commentLine{start, textEnd, end, isHeading, true, s.offset + start})
	return end
}

// orderCommentLines also drops those that start within another.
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

// nextBreak finds the first line break from a position on, or else the size of the batch.
func (s *Scanner) nextBreak(at int) int {
	from := -(uint64(1) << (uint(at) % blockBytes))
	for block, blocks := uint(at)/blockBytes, uint(blocksIn(s.size)); block < blocks; block++ {
		if breaks := s.groups[block/groupBlocks].brk[block%groupBlocks] & from; breaks != 0 {
			return int(block)*blockBytes + bits.TrailingZeros64(breaks)
		}
		from = ^uint64(0)
		for next := block + 1; next%groupBlocks == 0 && next < blocks && s.groups[next/groupBlocks].brk.isEmpty(); next += groupBlocks {
			block += groupBlocks
		}
	}
	return s.size
}

// noteHeadings follows the rows pass.
func (s *Scanner) noteHeadings() {
	for _, line := range s.commentLines {
		if !line.isHeading || !line.isOutside || line.end == s.size {
			continue
		}
		if s.tally.Headings.Total++; !s.tally.Headings.full() {
			s.tally.Headings.remember(s.lineAt(line.end))
		}
	}
}

// endsHeading tells the ending of a heading from that of a comment.
func (s *Scanner) endsHeading(at int) bool {
	i, _ := slices.BinarySearchFunc(s.commentLines, at, func(line commentLine, at int) int { return cmp.Compare(line.end, at) })
	return s.commentLines[i].isHeading
}

// hideComments runs the quotes pass with the comments' quotes taken out. Which lines are comments
// depends on the quotes in turn, so it goes round until the two agree. Each round settles at least
// the first line that was wrong, and as a rule the first round is right.
func (s *Scanner) hideComments() {
	groups, before := s.groups[:groupsIn(s.size)], s.quotes
	for n := range groups {
		groups[n].rare.quote = groups[n].quote
	}
	for agreed := false; !agreed; {
		for _, line := range s.commentLines {
			s.eachBlock(line.start, line.end, func(g *group, i int, part uint64) {
				if g.quote[i] |= g.rare.quote[i] & part; line.isOutside {
					g.quote[i] &^= part
				}
			})
		}
		s.quotes, agreed = before, true
		s.findQuoted()
		for n := range s.commentLines {
			line := &s.commentLines[n]
			g, i, bit := s.locate(line.start)
			if outside := g.hidden[i]&bit == 0; outside != line.isOutside {
				line.isOutside, agreed = outside, false
			}
		}
	}
	s.hideCommentLines()
}

// hideCommentLines makes each comment quoted spaces and a quoted line break, which the rows pass passes over.
func (s *Scanner) hideCommentLines() {
	s.hiddenGroups = max(s.hiddenGroups, groupsIn(s.size))
	for n := range groupsIn(s.size) {
		s.groups[n].commentEnds = masks{}
	}
	for _, line := range s.commentLines {
		if s.inComment = line.isOutside && line.end == s.size; !line.isOutside {
			continue
		}
		s.eachBlock(line.start, line.end, func(g *group, i int, part uint64) {
			g.hidden[i] |= part
			g.aux[i] |= part
		})
		if s.inComment {
			s.openLine = commentLine{textEnd: max(0, line.textEnd-s.size), isHeading: line.isHeading, offset: line.offset}
		} else {
			g, i, bit := s.locate(line.end)
			g.hidden[i] |= bit
			g.commentEnds[i] |= bit
			s.quotes.comments++
		}
	}
}

// eachBlock visits the bits from one position up to another.
func (s *Scanner) eachBlock(from, to int, visit func(g *group, i int, part uint64)) {
	for from < to {
		g, i, bit := s.locate(from)
		visit(g, i, -bit&through(lastBit(to, from/blockBytes)))
		from += blockBytes - from%blockBytes
	}
}
