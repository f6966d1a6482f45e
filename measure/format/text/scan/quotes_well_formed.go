package scan

// findWellFormedQuotes does the quotes pass at half the cost, for a batch in which every quote opens a field, closes one
// or is doubled. For any other batch it returns false, and leaves the state unchanged.
func (s *Scanner) findWellFormedQuotes() bool {
	q := &s.quotes
	misplaced := q.strays + q.afterQuotes
	// After a batch with a misplaced quote the next is likely to have one too, so the fast pass is not tried.
	likely := misplaced > s.misplacedQuotes
	if likely || s.kernel.wellFormedQuotes == nil || s.size%groupBytes != 0 || q.stray != 0 || s.paddingCrossesBatch() {
		s.misplacedQuotes = misplaced
		return false
	}
	groups, state := s.size/groupBytes, wellFormedQuoteState{inside: q.inside, edge: q.fieldStart | q.quote, closed: q.closed}
	s.hiddenGroups = max(s.hiddenGroups, groups)
	if s.kernel.wellFormedQuotes(&s.groups[0], groups, &state) {
		return false
	}
	q.quote = s.groups[groups-1].quote[groupBlocks-1] >> 63
	q.inside, q.fieldStart, q.closed = state.inside, state.edge&^q.quote, state.closed
	return true
}
