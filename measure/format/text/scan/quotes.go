package scan

import "math/bits"

// quotesPass finds the bytes inside quotes, and fills the masks hidden, strays and afterQuote.
//
// A quote that follows a separator or another quote toggles between inside and outside. Any other quote either closes
// a field or is a stray; both leave the state outside, so it is called a reset. The state at a byte is then the parity
// of the quotes since the last reset, which needs no loop over the quotes. The exception is a quote right after a
// stray, which is a stray too; the vector kernels leave such a batch to Go.
func (s *Scanner) quotesPass(anyQuote bool) {
	s.hasComments = (s.syntax.Comment != "" || s.syntax.HeaderRows[0] != "") && s.findCommentLines()
	switch {
	case s.hasComments:
		s.hideComments()
	case anyQuote || s.quotes.inside|s.quotes.quote != 0 || s.paddingCrossesBatch():
		if !s.findWellFormedQuotes() {
			s.findQuoted()
		}
	default:
		s.skipQuotes()
	}
}

// paddingCrossesBatch says whether spaces around quotes run in from the last batch or on into the next. If they do not,
// the kernels can ignore padding unless they find a stray or text after a quote.
func (s *Scanner) paddingCrossesBatch() bool {
	return s.syntax.Padded && (s.quotes.closed > s.quotes.quote || s.endsInPadding(s.size))
}

func (s *Scanner) findQuoted() {
	q := &s.quotes
	s.hiddenGroups, s.hasStrayMasks = max(s.hiddenGroups, groupsIn(s.size)), true
	n := 0
	whole := s.size / groupBytes
	if whole > 0 && s.kernel.quotes != nil && !s.paddingCrossesBatch() {
		before := *q
		unsettled := s.kernel.quotes(&s.groups[0], whole, q)
		if unsettled || s.syntax.Padded && (q.strays+q.afterQuotes > before.strays+before.afterQuotes ||
			s.endsInPadding(whole*groupBytes)) {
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
	g, i, bit := s.locate(size - 1)
	return g.aux[i]&^(g.brk[i]|g.delim[i])&bit != 0
}

// skipQuotes replaces the quotes pass for a batch that has no quotes.
func (s *Scanner) skipQuotes() {
	for n := range s.hiddenGroups {
		s.groups[n].hidden = masks{}
	}
	s.hiddenGroups = 0
	s.quotes.fieldStart = 0
	g, i, bit := s.locate(s.size - 1)
	if (g.brk[i]|g.delim[i])&bit != 0 {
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

		// Each round of the loop turns the first quote that follows a stray into a reset.
		quotes := g.quote[i]
		afterAQuote, parity := quotes<<1|q.quote, prefixXor(quotes)
		resets := quotes &^ (atFieldStart | afterAQuote)
		var inside, strays uint64
		for {
			atLastReset, _ := latch(resets&parity, ^resets, q.inside)
			inside = parity ^ quotes ^ atLastReset
			strays = resets &^ inside

			unsettled := quotes &^ resets & (strays<<1 | q.stray)
			if unsettled == 0 {
				break
			}
			resets |= unsettled & -unsettled
		}

		closing := quotes & inside
		afterClosing, closed := latch(closing, padding, q.closed)
		afterQuote := afterClosing &^ (padding | separators | quotes&afterAQuote) & through(last)

		g.hidden[i], g.strays[i], g.afterQuote[i] = inside, strays, afterQuote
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
