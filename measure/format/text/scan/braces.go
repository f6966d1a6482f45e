package scan

import "math/bits"

// JSON Lines have no quotes or delimiters to follow, so the masks are reused: delim marks an opening brace, quote a
// closing brace, and both together a double quote.

// bracesPass replaces the quotes pass for JSON Lines. It marks in strays each byte which shows that its line is not
// exactly one value in braces, clears delim, and says whether it may have marked any.
func (s *Scanner) bracesPass() (faulty bool) {
	s.skipQuotes()
	n := 0
	whole := s.size / groupBytes
	if whole > 0 && s.kernel.braces != nil {
		faulty, n = s.kernel.braces(&s.groups[0], whole, &s.braces), whole
	}
	for b := &s.braces; n*groupBytes < s.size; n++ {
		g, size := &s.groups[n], s.groupSize(n)
		for i := range min(blocksIn(size), groupBlocks) {
			last := lastBit(size, i)
			brk, opens, closes := g.brk[i], g.delim[i]&^g.quote[i], g.quote[i]&^g.delim[i]
			afterBreak, afterClose := brk<<1|b.brk, closes<<1|b.closes
			joins := opens & afterClose
			faults := afterBreak&^(brk|opens) | brk&^(afterBreak|afterClose) | g.delim[i]&g.quote[i]&(joins<<1|b.joins)
			g.strays[i], g.delim[i] = faults&through(last), 0
			faulty = faulty || g.strays[i] != 0
			b.brk, b.closes, b.joins = brk>>last&1, closes>>last&1, joins>>last&1
		}
	}
	s.hasComments = s.syntax.Comment != "" && s.findCommentLines()
	if s.hasComments {
		s.hideCommentLines()
	}
	return faulty
}

// listFaultyLines replaces the shape pass for JSON Lines: it lists as ragged the records that bracesPass marked.
func (s *Scanner) listFaultyLines(faulty bool) {
	s.ragged = s.ragged[:0]
	for block := 0; block < blocksIn(s.size) && (faulty || s.braces.faultyLine != 0); block++ {
		g, i := &s.groups[block/groupBlocks], block%groupBlocks
		before, after := latch(g.strays[i]&^g.lineEnds[i], ^g.lineEnds[i], s.braces.faultyLine)
		for ends := g.recordEnds[i] & (before | g.strays[i]); ends != 0; ends &= ends - 1 {
			s.ragged = append(s.ragged, block*blockBytes+bits.TrailingZeros64(ends))
		}
		s.braces.faultyLine = after >> lastBit(s.size, block) & 1
	}
}
