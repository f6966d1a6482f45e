package scan

import (
	"bytes"
	"slices"
	"strings"
)

// Rival scans the same stream as a base Scanner, with a syntax that differs in its quoting, escapes, comments or
// row end. It shares the base's tally until a byte comes that the two could read differently.
type Rival struct {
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

// NewRival returns a scan that follows base, which must have just been reset.
func NewRival(base *Scanner, syntax Syntax) *Rival {
	return &Rival{base: base, syntax: syntax, atFieldStart: true}
}

// Feed scans the next bytes. It must be called just before the base scanner is fed the same bytes.
func (r *Rival) Feed(p []byte) {
	if r.scanner == nil && len(p) > 0 && r.mayDiffer(p) {
		p = r.fork(p)
	}
	if r.scanner != nil {
		r.scanner.Feed(p)
		return
	}
	text := bytes.TrimRight(p, r.padding())
	if len(text) > 0 {
		r.atFieldStart = isBreak(text[len(text)-1]) ||
			r.syntax.Delimiter != "" && bytes.HasSuffix(text, []byte(r.syntax.Delimiter))
	}
}

func (r *Rival) padding() string { return strings.ReplaceAll(" \t", r.syntax.Delimiter, "") }

func (r *Rival) mayDiffer(p []byte) bool {
	ours, theirs := &r.syntax, &r.base.syntax
	has := func(b byte) bool { return bytes.IndexByte(p, b) >= 0 }
	switch {
	case theirs.Escaped:
		return true
	case ours.RowEnd != theirs.RowEnd:
		return r.meetsOtherEnding(p)
	case ours.Quote != 0 && theirs.Quote != 0 && ours.Quote != theirs.Quote:
		return theirs.Padded || has(theirs.Quote) || r.meetsOpeningQuote(p)
	case ours.Escaped:
		return theirs.Padded || theirs.Comment != "" || ours.longDelimiter() || r.meetsEscape(p)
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
func (r *Rival) meetsOtherEnding(p []byte) bool {
	if r.syntax.RowEnd == "\n" {
		return bytes.IndexByte(p, '\r') >= 0
	}
	if r.base.rows.cr != 0 {
		p = bytes.TrimPrefix(p, []byte("\n"))
	}
	p = bytes.TrimSuffix(p, []byte("\r"))
	return bytes.Count(p, []byte("\r")) != bytes.Count(p, []byte("\n"))
}

// meetsOpeningQuote says whether p has a quote at the start of a field. An apostrophe within a field changes no row.
func (r *Rival) meetsOpeningQuote(p []byte) bool {
	for at := 0; ; at++ {
		found := bytes.IndexByte(p[at:], r.syntax.Quote)
		if found < 0 {
			return false
		}
		at += found
		if at < len(r.syntax.Delimiter) || isBreak(p[at-1]) || bytes.HasSuffix(p[:at], []byte(r.syntax.Delimiter)) {
			return true
		}
	}
}

// meetsEscape says whether p has bytes that escaped text reads differently from the base: a backslash before a
// separator, a quote or a bare CR. The many \N of a database dump are none of these.
func (r *Rival) meetsEscape(p []byte) bool {
	if r.probe == nil {
		var plain []byte
		if r.syntax.OnlyLF {
			plain = append(plain, '\r')
		}
		quote := r.base.syntax.Quote
		if quote != 0 {
			plain = append(plain, quote)
		}
		r.probe = New(Syntax{})
		r.probe.kernel = r.base.kernel
		r.probe.tables.common.set("\r\n", r.syntax.Delimiter, string(plain), `\`)
	}
	s, carry := r.probe, uint64(r.backslashes%2)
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
		r.backslashes = 0
	}
	r.backslashes += len(p) - len(text)
	return false
}

// fork gives the scan its own scanner, in the base's state. It returns next, less a first LF whose
// CR already ended a row.
func (r *Rival) fork(next []byte) []byte {
	r.scanner = New(r.syntax)
	r.scanner.kernel, r.scanner.scanState = r.base.kernel, r.base.scanState
	r.scanner.held = append(r.scanner.held, r.base.held...)
	if r.probe != nil {
		r.scanner.escapes = escapeState{escaping: uint64(r.backslashes % 2)}
	}
	if r.syntax.Padded && !r.base.syntax.Padded && r.atFieldStart {
		r.scanner.quotes.fieldStart = 1
	}
	if r.syntax.RowEnd != r.base.syntax.RowEnd && r.base.rows.cr != 0 {
		r.scanner.rows.cr = 0
		return bytes.TrimPrefix(next, []byte("\n"))
	}
	return next
}

// Tally covers the rows that have ended so far.
func (r *Rival) Tally() Tally {
	if r.scanner == nil {
		return r.base.Tally()
	}
	return r.scanner.Tally()
}

// Finish feeds the last bytes and ends the stream. It does not change the base scanner.
func (r *Rival) Finish(p []byte) Tally {
	if r.scanner == nil {
		p = r.fork(p)
	}
	r.scanner.Feed(p)
	return r.scanner.Finish()
}
