package scan

import "bytes"

// A file is cut at any offset. The scan before the cut goes on to the first line ending there that
// ends a row (FinishRow), and the scan after it guesses where that is (GuessRowStart).

// seamBytes is how much is scanned at a time while looking for a seam.
const seamBytes = 4 << 10

// FinishRow feeds p up to and including the first line break that ends a row. It returns the number
// of bytes fed and whether it found one. If the last of them is a CR, an LF may still follow.
func (s *Scanner) FinishRow(p []byte) (n int, found bool) {
	var held []byte
	for n < len(p) {
		piece := p[n:min(len(p), n+seamBytes)]
		if n > 0 {
			// A long row is fed by the piece, and only the piece where it ends by the line.
			before := s.progress
			held = append(held[:0], s.held...)
			if s.Feed(piece); s.rowLine == before.rowLine {
				n += len(piece)
				continue
			}
			s.progress, s.held = before, append(s.held[:0], held...)
		}
		for len(piece) > 0 {
			end := s.syntax.indexEnding(piece) + 1
			isLine := end > 0
			if !isLine {
				end = len(piece)
			}
			s.Feed(piece[:end])
			n += end
			if isLine && s.quotes.inside == 0 && s.rows.brk != 0 && len(s.held) == 0 {
				return n, true
			}
			piece = piece[end:]
		}
	}
	return n, false
}

// GuessRowStart guesses where the first row starts in bytes taken from the middle of a file, or
// returns -1. It reads them both as outside and as inside quotes, and prefers the reading with
// fewer faults. It leaves s to be Reset.
func (s *Scanner) GuessRowStart(syntax Syntax, p []byte) int {
	outside := syntax.NextLine(p)
	for outside >= 0 && syntax.Continues(p[:outside]) {
		next := syntax.NextLine(p[outside:])
		if outside += next; next < 0 {
			return -1
		}
	}
	if outside < 0 || syntax.Quote == 0 {
		return outside
	}
	firstQuote := bytes.IndexByte(p[outside:], syntax.Quote)
	if firstQuote < 0 {
		return outside
	}

	s.ResetInQuotes(syntax)
	n, found := s.FinishRow(p[outside:])
	end := min(len(p), outside+firstQuote+seamBytes)
	inside := outside + n
	if found {
		inside = syntax.AfterEnding(p, inside-1)
		end = min(len(p), inside+seamBytes)
		s.Feed(p[outside+n : end])
	}
	insideFaults := s.faults()
	if s.tally.Ragged.First[0] == 1 {
		insideFaults-- // the first row is only a part of one
	}

	s.Reset(syntax)
	s.Feed(p[outside:end])
	switch {
	case s.faults() <= insideFaults:
		return outside
	case found:
		return inside
	default:
		return -1
	}
}

func (s *Scanner) faults() int64 {
	return s.tally.Ragged.Total + s.tally.Strays.Total + s.tally.AfterQuote.Total
}
