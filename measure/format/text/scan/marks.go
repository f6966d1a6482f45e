package scan

import "bytes"

// This file amends the classes where a byte's meaning depends on its neighbours.

const endMarker = `\.`

// markState carries a long delimiter or a RowEnd that a batch cuts in two, and a CR that may start a CRLF.
type markState struct {
	rest     int
	inRowEnd bool
	cr       uint64
}

// foldLines makes spaces of the line breaks, and folds of their endings.
func (s *Scanner) foldLines() {
	for block := range blocksIn(s.size) {
		g, i := &s.groups[block/groupBlocks], block%groupBlocks
		brk, cr := g.brk[i], g.brk[i]&g.aux[i]
		g.folds()[i], g.aux[i], g.brk[i] = cr|brk&^(cr<<1|s.marks.cr), g.aux[i]|brk, 0
		s.marks.cr = cr >> lastBit(s.size, block) & 1
	}
}

// classifyMarks classes the bytes of each long delimiter and RowEnd, leftmost first.
func (s *Scanner) classifyMarks() {
	var delimiters, rowEnds markSearch
	if s.syntax.longDelimiter() {
		delimiters.mark = []byte(s.syntax.Delimiter)
	}
	rowEnds.mark = []byte(s.syntax.RowEnd)
	start, end, isRowEnd := -1, s.marks.rest, s.marks.inRowEnd
	for {
		s.classifyMark(start, end, isRowEnd)
		if end >= s.size {
			s.marks.rest, s.marks.inRowEnd = end-s.size, isRowEnd
			return
		}
		delimiter, rowEnd := delimiters.next(s, end), rowEnds.next(s, end)
		start, isRowEnd = min(delimiter, rowEnd), rowEnd <= delimiter
		switch {
		case start == s.size:
			s.marks.rest = 0
			return
		case isRowEnd:
			end = start + len(rowEnds.mark)
		case s.isEscaped(start):
			s.tally.Escapes++
			start, end = start+1, start+1
		default:
			end = start + len(delimiters.mark)
		}
	}
}

// classifyMark makes a delimiter of a delimiter's first byte, and a line break of a RowEnd's last.
func (s *Scanner) classifyMark(start, end int, isRowEnd bool) {
	for from, to := max(start, 0), min(end, s.size); from < to; from += blockBytes - from%blockBytes {
		g, i, first := s.locate(from)
		last := uint64(1) << lastBit(to, from/blockBytes)
		part := -first & (last<<1 - 1)
		g.delim[i] |= part
		g.aux[i] |= part
		switch {
		case isRowEnd:
			g.folds()[i] &^= part
			if (end-1)/blockBytes == from/blockBytes && end <= s.size {
				g.brk[i], g.delim[i], g.aux[i] = g.brk[i]|last, g.delim[i]&^last, g.aux[i]&^last
			}
		case from == start:
			g.aux[i] &^= first
		}
	}
}

// markSearch remembers where a mark comes next, so that no byte is searched twice.
type markSearch struct {
	mark []byte
	// after is one more than that position.
	after int
}

// next returns the first position from the one given at which the mark starts, or the size of the batch.
func (m *markSearch) next(s *Scanner, from int) int {
	if len(m.mark) == 0 {
		return s.size
	}
	if m.after <= from {
		found := bytes.Index(s.data[from:min(len(s.data), s.size+len(m.mark)-1)], m.mark)
		if m.after = from + found + 1; found < 0 {
			m.after = s.size + 1
		}
	}
	return m.after - 1
}

// findEndMarker returns the position in the batch of COPY text's closing line, or -1.
func (s *Scanner) findEndMarker(atLineStart bool) int {
	// In a table of several columns the marker is a ragged row, unless it ends in the next batch.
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
