package scan

import "bytes"

// This file joins the scans of a file that was cut at arbitrary offsets. The scan before a cut goes on to the end of
// its row (FinishRow), and the scan after the cut guesses where that is (GuessRowStart).

// boundaryStepBytes is how much is scanned at a time while looking for the first row end after a cut.
const boundaryStepBytes = 4 << 10

// FinishRow feeds p up to and including the first line break that ends a row. It returns the number
// of bytes fed and whether it found one. If the last of them is a CR, an LF may still follow.
func (s *Scanner) FinishRow(p []byte) (n int, found bool) {
	var held []byte
	for n < len(p) {
		piece := p[n:min(len(p), n+boundaryStepBytes)]
		if n > 0 {
			// Feed a long row a piece at a time, and go back to feed line by line only the piece in which it ends.
			before := s.scanState
			held = append(held[:0], s.held...)
			s.Feed(piece)
			if s.rowLine == before.rowLine {
				n += len(piece)
				continue
			}
			s.scanState, s.held = before, append(s.held[:0], held...)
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

// GuessRowStart guesses where the first row starts in bytes from the middle of a file, or returns -1. It scans them
// as if they began outside quotes and as if inside, and prefers the scan with fewer faults. It leaves s to be Reset.
func (s *Scanner) GuessRowStart(syntax Syntax, p []byte) int {
	outside := syntax.NextUnescapedLine(p)
	if outside < 0 || syntax.Quote == 0 {
		return outside
	}
	firstQuote := bytes.IndexByte(p[outside:], syntax.Quote)
	if firstQuote < 0 {
		return outside
	}

	s.ResetInQuotes(syntax)
	n, found := s.FinishRow(p[outside:])
	end := min(len(p), outside+firstQuote+boundaryStepBytes)
	inside := outside + n
	if found {
		inside = syntax.AfterEnding(p, inside-1)
		end = min(len(p), inside+boundaryStepBytes)
		s.Feed(p[outside+n : end])
	}
	insideFaults := s.faults()
	if s.tally.Ragged.First[0] == 1 {
		insideFaults-- // the first row is ragged only because its start is missing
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

// NextUnescapedLine is where the first row starts in bytes that are outside quotes, or -1.
func (x *Syntax) NextUnescapedLine(p []byte) int {
	start := x.NextLine(p)
	for start >= 0 && x.Continues(p[:start]) {
		next := x.NextLine(p[start:])
		start += next
		if next < 0 {
			return -1
		}
	}
	return start
}

// ProveRowStart takes bytes from the start of a line, and finds an early place where a row starts whether or not that
// line starts inside quotes, or -1. The two readings meet soon after most closing quotes, since the one that takes such
// a quote for a stray goes on outside too. mayBeField says that all of p could be inside one field. It leaves s to be Reset.
func (s *Scanner) ProveRowStart(syntax Syntax, p []byte) (start int, mayBeField bool) {
	if syntax.Quote == 0 {
		return 0, false
	}
	if bytes.IndexByte(p, syntax.Quote) < 0 {
		return -1, true
	}
	finishRow := func(from int) int {
		n, found := s.FinishRow(p[from:])
		if !found || from+n == len(p) {
			return -1
		}
		return syntax.AfterEnding(p, from+n-1)
	}
	// advance goes from the start of one row to that of the first near or past a target.
	advance := func(from, target int) int {
		if from >= target {
			return from
		}
		s.Reset(syntax)
		skipTo := max(from, min(target, len(p))-len("\r\n"))
		s.Feed(p[from:skipTo])
		return finishRow(skipTo)
	}
	s.ResetInQuotes(syntax)
	outside, inside := 0, finishRow(0)
	if inside < 0 {
		return -1, s.quotes.inside != 0
	}
	for gap := 0; outside != inside; gap = 2*gap + 1 {
		target := max(outside, inside) + gap
		outside, inside = advance(outside, target), advance(inside, target)
		if outside < 0 || inside < 0 {
			return -1, false
		}
	}
	return inside, false
}

func (s *Scanner) faults() int64 {
	return s.tally.Ragged.Total + s.tally.Strays.Total + s.tally.AfterQuote.Total
}
