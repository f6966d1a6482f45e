package scan

import "bytes"

// lookahead is the most bytes after a byte that the scanner may need in order to classify it.
func (x *Syntax) lookahead() int { return max(x.separatorLookahead(), x.headerLookahead()) }

func (x *Syntax) separatorLookahead() int {
	n := max(len(x.Delimiter), len(x.Comment), len(x.RowEnd), 1) - 1
	if x.HasEndMarker() {
		n = max(n, len(endMarker))
	}
	if x.OnlyLF {
		n = max(n, 1)
	}
	return n
}

func (x *Syntax) headerLookahead() (n int) {
	for _, header := range x.UsedHeaderRows() {
		n = max(n, len(x.ByteOrderMark)+len(header)+len(x.RowEnd))
	}
	return n
}

// settledBytes is the length of p without any last bytes that could be the start of a long
// separator or a repeated header.
func (x *Syntax) settledBytes(p []byte) int {
	settled := x.unfinishedHeader(p)
	for at := max(0, len(p)-x.separatorLookahead()); at < settled; at++ {
		end := p[at:]
		if isPrefix(end, x.Delimiter) || isPrefix(end, x.Comment) || isPrefix(end, x.RowEnd) ||
			x.HasEndMarker() && isPrefix(end, endMarker) || x.OnlyLF && isPrefix(end, "\r") {
			return at
		}
	}
	return settled
}

// unfinishedHeader returns the start of the first line that could become a repeated header if p
// went on, or else len(p).
func (x *Syntax) unfinishedHeader(p []byte) int {
	at := max(0, len(p)-x.headerLookahead())
	for at < len(p) {
		if (at == 0 || x.EndsLine(p[:at]) || at < len(x.RowEnd)) && x.isHeaderPrefix(p[at:]) {
			return at
		}
		if x.RowEnd != "" {
			at++
			continue
		}
		found := indexBreak(p[at:])
		if found < 0 {
			break
		}
		at += found + 1
	}
	return len(p)
}

func (x *Syntax) isHeaderPrefix(p []byte) bool {
	if isPrefix(p, x.ByteOrderMark) {
		return true
	}
	p = bytes.TrimPrefix(p, []byte(x.ByteOrderMark))
	for _, header := range x.UsedHeaderRows() {
		rest, isWhole := cutHeader(p, header)
		if isPrefixFold(p, header) || isWhole && len(rest) < len(x.RowEnd) && isPrefix(rest, x.RowEnd) {
			return true
		}
	}
	return false
}

// isPrefix says whether p is the start of text, or all of it.
func isPrefix(p []byte, text string) bool { return len(p) <= len(text) && text[:len(p)] == string(p) }
