package scan

import "bytes"

// This file finds line endings in raw bytes, without the scanner's masks.

// NextLine returns the offset just past the first line ending in p, or -1.
func NextLine(p []byte) int { return (&Syntax{}).NextLine(p) }

// NextLine returns the offset just past the first line ending in p, or -1. If RowEnd is set, only that ends a line.
func (x *Syntax) NextLine(p []byte) int {
	at := x.indexEnding(p)
	if at < 0 {
		return -1
	}
	return x.AfterEnding(p, at)
}

// AfterEnding returns the offset just past an ending, given the position at which the scanner marks it: the first
// byte of a line ending, or the last byte of a RowEnd.
func (x *Syntax) AfterEnding(p []byte, at int) int {
	if x.RowEnd == "" && bytes.HasPrefix(p[at:], []byte("\r\n")) {
		return at + 2
	}
	return min(at+1, len(p))
}

// EndsLine says whether p stops at the end of a line, or of a row that ends in RowEnd.
func (x *Syntax) EndsLine(p []byte) bool {
	if x.RowEnd != "" {
		return bytes.HasSuffix(p, []byte(x.RowEnd))
	}
	return len(p) > 0 && isBreak(p[len(p)-1])
}

func (x *Syntax) startsWithEnding(p []byte) bool {
	if x.RowEnd != "" {
		return bytes.HasPrefix(p, []byte(x.RowEnd))
	}
	return len(p) > 0 && (p[0] == '\n' || p[0] == '\r' && !x.OnlyLF)
}

// indexEnding gives the position at which the scanner would mark the first ending, or -1.
func (x *Syntax) indexEnding(p []byte) int {
	if x.RowEnd == "" {
		return indexBreak(p)
	}
	at := bytes.Index(p, []byte(x.RowEnd))
	if at < 0 {
		return -1
	}
	return at + len(x.RowEnd) - 1
}

func isBreak(b byte) bool { return b == '\n' || b == '\r' }

// indexBreak returns the position of the first CR or LF in p, or -1. It searches a piece at a time, so that a file
// with no CRs is not searched to its end for every line.
func indexBreak(p []byte) int {
	const piece = 512
	for from := 0; from < len(p); from += piece {
		window := p[from:min(len(p), from+piece)]
		lf := bytes.IndexByte(window, '\n')
		if lf >= 0 {
			window = window[:lf]
		}
		cr := bytes.IndexByte(window, '\r')
		if cr >= 0 {
			return from + cr
		}
		if lf >= 0 {
			return from + lf
		}
	}
	return -1
}

// TrimEnding takes the ending off the text of one row.
func (x *Syntax) TrimEnding(row []byte) []byte {
	if x.RowEnd != "" {
		return bytes.TrimSuffix(row, []byte(x.RowEnd))
	}
	text := bytes.TrimSuffix(row, []byte("\n"))
	if x.OnlyLF || bytes.HasSuffix(text, []byte("\r")) && x.Continues(text) {
		return text
	}
	return bytes.TrimSuffix(text, []byte("\r"))
}
