package scan

import "math/bits"

// quotesPass fills hidden, strays and afterQuote.
//
// A quote that follows a separator or another quote toggles the state. Any other either closes a
// field or is a stray, and both leave the state outside: it resets. So the state at a byte is the
// parity of the quotes since the last reset, which needs no loop over the quotes. The exception is
// a quote right after a stray, which is a stray too; the vector kernels hand such a batch back.
func (s *Scanner) quotesPass(anyQuote bool) {
	q := &s.quotes
	s.hasComments = s.syntax.Comment != "" && (s.keepCommentStarts() || q.comment != 0)
	// Padding makes a difference only if it runs on into the next batch, or where without it there would
	// be a stray or text after a quote.
	padsOn := s.syntax.Padded && (q.closed > q.quote || s.endsInPadding(s.size))
	if !anyQuote && !s.hasComments && !padsOn && q.inside|q.quote == 0 {
		s.skipQuotes()
		return
	}
	s.hiddenGroups = max(s.hiddenGroups, (s.size+groupBytes-1)/groupBytes)
	n := 0
	if whole := s.size / groupBytes; whole > 0 && s.kernel.quotes != nil && !s.hasComments && !padsOn {
		before := *q
		unsettled := s.kernel.quotes(&s.groups[0], whole, q)
		if unsettled || s.syntax.Padded && (q.strays+q.afterQuotes > before.strays+before.afterQuotes || s.endsInPadding(whole*groupBytes)) {
			*q = before
		} else {
			n = whole
		}
	}
	for ; n*groupBytes < s.size; n++ {
		s.quotesInGroup(&s.groups[n], s.groupSize(n))
	}
}

func (s *Scanner) endsInPadding(size int) bool {
	return s.data[size-1] == ' ' || s.data[size-1] == '\t'
}

// skipQuotes stands in for the pass on a batch that has nothing to hide.
func (s *Scanner) skipQuotes() {
	for n := range s.hiddenGroups {
		s.groups[n].hidden = masks{}
	}
	s.hiddenGroups = 0
	s.quotes.fieldStart = 0
	if g, i, bit := s.locate(s.size - 1); (g.brk[i]|g.delim[i])&bit != 0 {
		s.quotes.fieldStart = 1
	}
}

func (s *Scanner) quotesInGroup(g *group, size int) {
	q := s.quotes
	for i := range min(blocksIn(size), groupBlocks) {
		last := lastBit(size, i)
		separators := g.brk[i] | g.delim[i]
		var padding uint64
		if s.syntax.Padded {
			padding = g.aux[i] &^ separators
		}
		atFieldStart, fieldStarts := latch(separators, padding, q.fieldStart)

		var comments, commentStarts uint64
		if s.hasComments {
			commentStarts = g.rare.delim[i]
			comments = commentLines(0, g.brk[i], q.comment)
		}

		// Each round settles the lowest quote after a stray, or the lowest comment.
		var quotes, afterAQuote, resets, inside, strays, forced uint64
		for {
			quotes = g.quote[i] &^ comments
			afterAQuote = quotes<<1 | q.quote
			resets = quotes&^(atFieldStart|afterAQuote) | forced
			parity := prefixXor(quotes)
			atLastReset, _ := latch(resets&parity, ^resets, q.inside)
			inside = parity ^ quotes ^ atLastReset
			strays = resets &^ inside

			unsettled := quotes&^resets&(strays<<1|q.stray) | commentStarts&^(inside|comments)
			if unsettled == 0 {
				break
			}
			if lowest := unsettled & -unsettled; lowest&commentStarts != 0 {
				comments |= commentLines(lowest, g.brk[i], 0)
			} else {
				forced |= lowest
			}
		}

		closing := quotes & inside
		afterClosing, closed := latch(closing, padding, q.closed)
		afterQuote := afterClosing &^ (padding | separators | quotes&afterAQuote) & through(last)

		g.hidden[i], g.strays[i], g.afterQuote[i] = inside|comments, strays, afterQuote
		if s.hasComments {
			g.commentEnds[i] = comments & g.brk[i]
			g.aux[i] |= comments &^ g.brk[i]
			q.comments += uint64(bits.OnesCount64(g.commentEnds[i]))
			q.comment = comments &^ g.brk[i] >> last & 1
		}
		if strays|afterQuote != 0 {
			q.strays += uint64(bits.OnesCount64(strays))
			q.afterQuotes += uint64(bits.OnesCount64(afterQuote))
		}
		q.inside = (inside ^ quotes) &^ resets >> last & 1
		q.fieldStart, q.closed = fieldStarts>>last&1, closed>>last&1
		q.quote, q.stray = quotes>>last&1, strays>>last&1
	}
	s.quotes = q
}

// commentLines marks the bytes from each start to its line break, both included.
func commentLines(starts, breaks, open uint64) uint64 {
	before, _ := latch(starts, ^breaks, open)
	return before | starts
}
