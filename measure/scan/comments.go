package scan

import "bytes"

// commentLine is a line of the batch that starts as a comment does. It is one unless it is in quotes.
type commentLine struct {
	// end is the position of its line break, or the size of the batch.
	start, end int
	isComment  bool
}

// findCommentLines says whether the batch has any.
func (s *Scanner) findCommentLines() bool {
	s.commentLines = s.commentLines[:0]
	prefix, batch := []byte(s.syntax.Comment), s.data[:s.size]
	add := func(start int) (end int) {
		if end = start + indexBreak(batch[start:]); end < start {
			end = s.size
		}
		s.commentLines = append(s.commentLines, commentLine{start, end, true})
		return end
	}
	at := 0
	if s.inComment {
		at = add(0)
	}
	if s.syntax.HasHeadings() {
		s.findHeadings(at, add)
		return len(s.commentLines) > 0
	}
	for {
		found := bytes.IndexByte(batch[at:], prefix[0])
		if found < 0 {
			return len(s.commentLines) > 0
		}
		at += found
		if (at == 0 && s.rows.brk != 0 || at > 0 && isBreak(batch[at-1])) && bytes.HasPrefix(s.data[at:], prefix) {
			at = add(at)
		} else {
			at++
		}
	}
}

// findHeadings goes line by line from a position, since a heading may well start with a space.
func (s *Scanner) findHeadings(at int, add func(start int) (end int)) {
	isLine := func(text string) bool {
		end := at + len(text)
		return end < len(s.data) && isBreak(s.data[end]) && string(s.data[at:end]) == text
	}
	for atStart := at == 0 && s.rows.brk != 0; at < s.size; atStart = true {
		if atStart && (isLine(s.syntax.Headings[0]) || isLine(s.syntax.Headings[1])) {
			add(at)
		}
		end := indexBreak(s.data[at:s.size])
		if end < 0 {
			return
		}
		at += end + 1
	}
}

// hideComments runs the quotes pass with the comments' quotes taken out. Which lines are comments
// depends on the quotes in turn, so it goes round until the two agree. Each round settles at least
// the first line that was wrong, and as a rule the first round is right.
func (s *Scanner) hideComments() {
	groups, before := s.groups[:groupsIn(s.size)], s.quotes
	for n := range groups {
		groups[n].rare.quote, groups[n].commentEnds = groups[n].quote, masks{}
	}
	for agreed := false; !agreed; {
		for _, line := range s.commentLines {
			s.eachBlock(line.start, line.end, func(g *group, i int, part uint64) {
				if g.quote[i] |= g.rare.quote[i] & part; line.isComment {
					g.quote[i] &^= part
				}
			})
		}
		s.quotes, agreed = before, true
		s.findQuoted()
		for n := range s.commentLines {
			line := &s.commentLines[n]
			g, i, bit := s.locate(line.start)
			if outside := g.hidden[i]&bit == 0; outside != line.isComment {
				line.isComment, agreed = outside, false
			}
		}
	}

	// To the rows pass, a comment is quoted spaces and a quoted line break.
	for _, line := range s.commentLines {
		if s.inComment = line.isComment && line.end == s.size; !line.isComment {
			continue
		}
		s.eachBlock(line.start, line.end, func(g *group, i int, part uint64) {
			g.hidden[i] |= part
			g.aux[i] |= part
		})
		if !s.inComment {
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
