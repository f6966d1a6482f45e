package scan

import (
	"bytes"
	"math/bits"
)

// This file handles backslash escapes. An escaped byte is removed from its class, and so becomes text. A line ending
// that thereby ends no row is an inner break: the rows pass does not see it, and countInnerBreaks counts its line.

// escapeState carries the escapes from one block to the next. Its flags are 0 or 1 and describe the
// last byte seen.
type escapeState struct {
	escaping, escapedCR uint64
	// escapedBreak is set if the last byte was an escaped line break.
	escapedBreak uint64
}

// escapedBytes and innerBreaks are stored in two masks that the search for backslashes leaves empty.
func (g *group) escapedBytes() *masks { return &g.extra.aux }
func (g *group) innerBreaks() *masks  { return &g.extra.delim }

// escapesPass marks the bytes that a backslash escapes. It does nothing to a batch without backslashes.
func (s *Scanner) escapesPass() {
	x, batch := &s.syntax, s.data[:s.size]
	s.hasEscapes = (x.Backslash || x.Escaped) && (s.escapes != escapeState{} ||
		bytes.IndexByte(batch, '\\') >= 0 || x.OnlyLF && bytes.IndexByte(batch, '\r') >= 0)
	if s.hasEscapes {
		s.classifyInto(&s.tables.extra, func(g *group) *classes { return &g.extra })
		s.markEscaped()
	}
}

func (s *Scanner) markEscaped() {
	e, separators := s.escapes, s.syntax.Escaped
	for n := 0; n*groupBytes < s.size; n++ {
		g, size := &s.groups[n], s.groupSize(n)
		for i := range min(blocksIn(size), groupBlocks) {
			last := lastBit(size, i)
			escapes := escapesAmong(g.extra.brk[i] &^ e.escaping)
			escaped := escapes<<1 | e.escaping
			e.escaping = escapes >> last & 1
			g.quote[i] &^= escaped
			g.escapedBytes()[i] = escaped
			if separators && escaped&(g.brk[i]|g.delim[i])|g.brk[i]&g.aux[i]|e.escapedCR|e.escapedBreak != 0 {
				s.escapeSeparators(&e, g, i, n*groupBytes+i*blockBytes, last)
			}
		}
	}
	s.escapes = e
}

// escapesAmong returns the backslashes that escape the next byte: the first, third and so on of each run. Adding a
// run's first bit clears the run, which tells the runs that start on even bits from the others.
func escapesAmong(backslashes uint64) uint64 {
	const evenBits = 0x5555555555555555
	evenStarts := backslashes &^ (backslashes << 1) & evenBits
	evenRuns := backslashes &^ (backslashes + evenStarts)
	return backslashes &^ (evenRuns ^ evenBits)
}

// escapeSeparators makes text of the escaped delimiters and line endings in the block at start.
func (s *Scanner) escapeSeparators(e *escapeState, g *group, i, start int, last uint) {
	escaped, cr, lf := g.escapedBytes()[i], g.brk[i]&g.aux[i], g.brk[i]&^g.aux[i]
	s.tally.Escapes += int64(bits.OnesCount64(escaped & (g.brk[i] | g.delim[i])))
	g.delim[i] &^= escaped

	inner := escaped & g.brk[i]
	text := inner
	if s.syntax.OnlyLF {
		beforeLF := lf >> 1
		next := start + int(last) + 1
		if next < len(s.data) && s.data[next] == '\n' {
			beforeLF |= 1 << last
		}
		inner, text = escaped&lf|cr&^beforeLF, escaped&lf|cr
		e.escapedBreak = escaped & lf >> last & 1
	} else {
		text |= lf & (escaped&cr<<1 | e.escapedCR)
		e.escapedCR, e.escapedBreak = escaped&cr>>last&1, text>>last&1
	}
	g.brk[i] &^= text
	g.aux[i] &^= inner
	g.innerBreaks()[i] = inner
}

// isEscaped says whether a backslash escapes the byte at a position in the batch.
func (s *Scanner) isEscaped(at int) bool {
	if !s.hasEscapes || !s.syntax.Escaped || at >= s.size {
		return false
	}
	g, i, bit := s.locate(at)
	return g.escapedBytes()[i]&bit != 0
}

// countInnerBreaks counts the lines that end inside a row at an escaped line break, or at one that is not the RowEnd.
// It must run after the rows pass.
func (s *Scanner) countInnerBreaks() {
	if (!s.hasEscapes || !s.syntax.Escaped) && s.syntax.RowEnd == "" {
		return
	}
	for block := range blocksIn(s.size) {
		g, i := &s.groups[block/groupBlocks], block%groupBlocks
		g.lineEnds[i] |= g.innerBreaks()[i]
		s.rows.lines += uint64(bits.OnesCount64(g.innerBreaks()[i]))
	}
}

// Continues says whether the line ending at the end of text is escaped, so that its row goes on. It ignores quotes.
func (x *Syntax) Continues(text []byte) bool {
	if !x.Escaped || len(text) == 0 {
		return false
	}
	line := bytes.TrimSuffix(text, []byte("\n"))
	if !x.OnlyLF {
		line = bytes.TrimSuffix(line, []byte("\r"))
	}
	return len(line) == len(text) || (len(line)-len(bytes.TrimRight(line, `\`)))%2 == 1
}
