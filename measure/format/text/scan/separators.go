package scan

import "bytes"

// This file finds the separators that a table lookup cannot: long delimiters, custom row ends and
// COPY text's end marker.

const endMarker = `\.`

// separatorState carries over a long delimiter or a RowEnd that the end of a batch cuts in two, and
// a CR that may start a CRLF.
type separatorState struct {
	rest     int
	inRowEnd bool
	cr       uint64
}

// demoteLineBreaks is for a syntax with a RowEnd. It classes CR and LF as spaces, and records each
// line ending as an inner break.
func (s *Scanner) demoteLineBreaks() {
	for block := range blocksIn(s.size) {
		g, i := &s.groups[block/groupBlocks], block%groupBlocks
		brk, cr := g.brk[i], g.brk[i]&g.aux[i]
		g.innerBreaks()[i], g.aux[i], g.brk[i] = cr|brk&^(cr<<1|s.separator.cr), g.aux[i]|brk, 0
		s.separator.cr = cr >> lastBit(s.size, block) & 1
	}
}

// classifySeparators finds each long delimiter and RowEnd, from left to right, and sets the classes of its bytes.
func (s *Scanner) classifySeparators() {
	var delimiters, rowEnds separatorSearch
	if s.syntax.longDelimiter() {
		delimiters.text = []byte(s.syntax.Delimiter)
	}
	rowEnds.text = []byte(s.syntax.RowEnd)
	start, end, isRowEnd := -1, s.separator.rest, s.separator.inRowEnd
	for {
		s.classifySeparator(start, end, isRowEnd)
		if end >= s.size {
			s.separator.rest, s.separator.inRowEnd = end-s.size, isRowEnd
			return
		}
		delimiter, rowEnd := delimiters.next(s, end), rowEnds.next(s, end)
		start, isRowEnd = min(delimiter, rowEnd), rowEnd <= delimiter
		switch {
		case start == s.size:
			s.separator.rest = 0
			return
		case isRowEnd:
			end = start + len(rowEnds.text)
		case s.isEscaped(start):
			s.tally.Escapes++
			start, end = start+1, start+1
		default:
			end = start + len(delimiters.text)
		}
	}
}

// classifySeparator sets the classes for one separator: a delimiter counts at its first byte, and a
// RowEnd is a line break at its last.
func (s *Scanner) classifySeparator(start, end int, isRowEnd bool) {
	for from, to := max(start, 0), min(end, s.size); from < to; from += blockBytes - from%blockBytes {
		g, i, first := s.locate(from)
		last := uint64(1) << lastBit(to, from/blockBytes)
		part := -first & (last<<1 - 1)
		g.delim[i] |= part
		g.aux[i] |= part
		switch {
		case isRowEnd:
			g.innerBreaks()[i] &^= part
			if (end-1)/blockBytes == from/blockBytes && end <= s.size {
				g.brk[i], g.delim[i], g.aux[i] = g.brk[i]|last, g.delim[i]&^last, g.aux[i]&^last
			}
		case from == start:
			g.aux[i] &^= first
		}
	}
}

// separatorSearch remembers where a separator next occurs in the batch, so that no byte is searched twice.
type separatorSearch struct {
	text []byte
	// after is one more than the position of the next occurrence, or 0 before the first search.
	after int
}

// next returns the first position at or after from where the separator starts, or the size of the batch.
func (m *separatorSearch) next(s *Scanner, from int) int {
	if len(m.text) == 0 {
		return s.size
	}
	if m.after <= from {
		found := bytes.Index(s.data[from:min(len(s.data), s.size+len(m.text)-1)], m.text)
		m.after = from + found + 1
		if found < 0 {
			m.after = s.size + 1
		}
	}
	return m.after - 1
}

// findEndMarker returns the position in the batch of the line `\.`, which ends COPY text, or -1.
func (s *Scanner) findEndMarker(atLineStart bool) int {
	// In a table of several columns the marker is a ragged row. With no ragged row, it can only be at the batch's end.
	at := 0
	if s.syntax.Columns > 1 && len(s.ragged) == 0 {
		at = max(0, s.size-len(endMarker))
	}
	data := s.data[:min(len(s.data), s.size+len(endMarker))]
	for ; ; at++ {
		found := bytes.Index(data[at:], []byte(endMarker))
		at += found
		if found < 0 || at+len(endMarker) >= len(data) {
			return -1
		}
		if isBreak(data[at+len(endMarker)]) && (at == 0 && atLineStart || at > 0 && isBreak(data[at-1])) {
			return at
		}
	}
}
