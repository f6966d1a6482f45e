package scan

import (
	"bytes"
	"slices"
	"strings"
)

// Alternative scans the same stream as a base Scanner, with a syntax that differs in its quoting, escapes, comments or
// row end. It shares the base's tally until a byte comes that the two could read differently.
type Alternative struct {
	base    *Scanner
	syntax  Syntax
	scanner *Scanner
	// atFieldStart is set if only spaces have come since a field began. A base without padding does not track that.
	atFieldStart bool
	// probe searches for the first escape if the syntax is escaped text. backslashes counts those
	// at the end of the last bytes fed.
	probe       *Scanner
	backslashes int
}

// NewAlternative returns a scan that follows base, which must have just been reset.
func NewAlternative(base *Scanner, syntax Syntax) *Alternative {
	return &Alternative{base: base, syntax: syntax, atFieldStart: true}
}

// Feed scans the next bytes. It must be called just before the base scanner is fed the same bytes.
func (a *Alternative) Feed(p []byte) {
	if a.scanner == nil && len(p) > 0 && a.mayDiffer(p) {
		p = a.fork(p)
	}
	if a.scanner != nil {
		a.scanner.Feed(p)
		return
	}
	text := bytes.TrimRight(p, a.padding())
	if len(text) > 0 {
		a.atFieldStart = isBreak(text[len(text)-1]) ||
			a.syntax.Delimiter != "" && bytes.HasSuffix(text, []byte(a.syntax.Delimiter))
	}
}

func (a *Alternative) padding() string { return strings.ReplaceAll(" \t", a.syntax.Delimiter, "") }

func (a *Alternative) mayDiffer(p []byte) bool {
	ours, theirs := &a.syntax, &a.base.syntax
	has := func(b byte) bool { return bytes.IndexByte(p, b) >= 0 }
	switch {
	case theirs.Escaped:
		return true
	case ours.RowEnd != theirs.RowEnd:
		return a.meetsOtherEnding(p)
	case ours.Quote != 0 && theirs.Quote != 0 && ours.Quote != theirs.Quote:
		return theirs.Padded || has(theirs.Quote) || a.meetsOpeningQuote(p)
	case ours.Escaped:
		return theirs.Padded || theirs.Comment != "" || ours.longDelimiter() || a.meetsEscape(p)
	case ours.Comment != theirs.Comment:
		return theirs.Comment != "" || has(ours.Comment[0])
	case ours.Quote != theirs.Quote:
		return theirs.Padded || ours.Quote != 0 && has(ours.Quote) || theirs.Quote != 0 && has(theirs.Quote)
	case ours.Padded != theirs.Padded:
		return theirs.Padded || ours.longDelimiter() || ours.RowEnd != "" ||
			ours.Backslash != theirs.Backslash || has(ours.Quote)
	default:
		return has('\\')
	}
}

// meetsOtherEnding says whether p has a line ending other than the RowEnd, which must be LF or CRLF.
func (a *Alternative) meetsOtherEnding(p []byte) bool {
	if a.syntax.RowEnd == "\n" {
		return bytes.IndexByte(p, '\r') >= 0
	}
	if a.base.rows.cr != 0 {
		p = bytes.TrimPrefix(p, []byte("\n"))
	}
	p = bytes.TrimSuffix(p, []byte("\r"))
	return bytes.Count(p, []byte("\r")) != bytes.Count(p, []byte("\n"))
}

// meetsOpeningQuote says whether p has a quote at the start of a field. An apostrophe within a field changes no row.
func (a *Alternative) meetsOpeningQuote(p []byte) bool {
	for at := 0; ; at++ {
		found := bytes.IndexByte(p[at:], a.syntax.Quote)
		if found < 0 {
			return false
		}
		at += found
		if at < len(a.syntax.Delimiter) || isBreak(p[at-1]) || bytes.HasSuffix(p[:at], []byte(a.syntax.Delimiter)) {
			return true
		}
	}
}

// meetsEscape says whether p has bytes that escaped text reads differently from the base: a backslash before a
// separator, a quote or a bare CR. The many \N of a database dump are none of these.
func (a *Alternative) meetsEscape(p []byte) bool {
	if a.probe == nil {
		var plain []byte
		if a.syntax.OnlyLF {
			plain = append(plain, '\r')
		}
		quote := a.base.syntax.Quote
		if quote != 0 {
			plain = append(plain, quote)
		}
		a.probe = New(Syntax{})
		a.probe.kernel = a.base.kernel
		a.probe.tables.common.set("\r\n", a.syntax.Delimiter, string(plain), `\`)
	}
	s, carry := a.probe, uint64(a.backslashes%2)
	for batch := range slices.Chunk(p, batchBytes) {
		s.data, s.size = batch, len(batch)
		if s.classifyInto(&s.tables.common, func(g *group) *classes { return &g.classes }) {
			return true
		}
		var found uint64
		for n := range groupsIn(s.size) {
			g := &s.groups[n]
			for i := range min(blocksIn(s.groupSize(n)), groupBlocks) {
				found |= (g.aux[i]<<1 | carry) & (g.brk[i] | g.delim[i])
				carry = g.aux[i] >> 63
			}
		}
		if found != 0 {
			return true
		}
	}
	text := bytes.TrimRight(p, `\`)
	if len(text) > 0 {
		a.backslashes = 0
	}
	a.backslashes += len(p) - len(text)
	return false
}

// fork gives the scan its own scanner, in the base's state. It returns next, less a first LF whose
// CR already ended a row.
func (a *Alternative) fork(next []byte) []byte {
	a.scanner = New(a.syntax)
	a.scanner.kernel, a.scanner.scanState = a.base.kernel, a.base.scanState
	a.scanner.held = append(a.scanner.held, a.base.held...)
	if a.probe != nil {
		a.scanner.escapes = escapeState{escaping: uint64(a.backslashes % 2)}
	}
	if a.syntax.Padded && !a.base.syntax.Padded && a.atFieldStart {
		a.scanner.quotes.fieldStart = 1
	}
	if a.syntax.RowEnd != a.base.syntax.RowEnd && a.base.rows.cr != 0 {
		a.scanner.rows.cr = 0
		return bytes.TrimPrefix(next, []byte("\n"))
	}
	return next
}

// Tally covers the rows that have ended so far.
func (a *Alternative) Tally() Tally {
	if a.scanner == nil {
		return a.base.Tally()
	}
	return a.scanner.Tally()
}

// Finish feeds the last bytes and ends the stream. It does not change the base scanner.
func (a *Alternative) Finish(p []byte) Tally {
	if a.scanner == nil {
		p = a.fork(p)
	}
	a.scanner.Feed(p)
	return a.scanner.Finish()
}
