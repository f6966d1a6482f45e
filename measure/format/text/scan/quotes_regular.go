package scan

// findRegularQuotes is the quotes pass at half the cost, for a batch in which every quote opens a
// field, closes one or is doubled. It returns false, with the state as it was, for any other.
func (s *Scanner) findRegularQuotes() bool {
	q := &s.quotes
	irregular := q.strays + q.afterQuotes
	// One irregular batch makes the next likely to be so too.
	if likely := irregular > s.irregularQuotes; likely || s.kernel.regularQuotes == nil || s.size%groupBytes != 0 || q.stray != 0 || s.padsOn() {
		s.irregularQuotes = irregular
		return false
	}
	groups, state := s.size/groupBytes, regularQuoteState{inside: q.inside, edge: q.fieldStart | q.quote, closed: q.closed}
	s.hiddenGroups = max(s.hiddenGroups, groups)
	if s.kernel.regularQuotes(&s.groups[0], groups, &state) {
		return false
	}
	q.quote = s.groups[groups-1].quote[groupBlocks-1] >> 63
	q.inside, q.fieldStart, q.closed = state.inside, state.edge&^q.quote, state.closed
	return true
}
