package scan

import "bytes"

// This file amends the classes where a byte's meaning depends on its neighbours.

const endMarker = `\.`

// markLongDelimiters classes the bytes of each delimiter, leftmost first.
func (s *Scanner) markLongDelimiters() {
	delimiter := []byte(s.syntax.Delimiter)
	data := s.data[:min(len(s.data), s.size+len(delimiter)-1)]
	start, end := -1, s.delimiterRest
	for {
		for at := max(start, 0); at < min(end, s.size); at++ {
			g, i, bit := s.locate(at)
			g.delim[i] |= bit
			g.aux[i] |= bit
			if at == start {
				g.aux[i] &^= bit
			}
		}
		if end >= s.size {
			s.delimiterRest = end - s.size
			return
		}
		found := bytes.Index(data[end:], delimiter)
		if found < 0 {
			s.delimiterRest = 0
			return
		}
		start = end + found
		if end = start + len(delimiter); s.isEscaped(start) {
			s.tally.Escapes++
			start, end = start+1, start+1
		}
	}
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

func isBreak(b byte) bool { return b == '\n' || b == '\r' }
