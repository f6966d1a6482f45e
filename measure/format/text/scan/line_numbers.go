package scan

import "math/bits"

// This file turns positions in the current batch into line numbers. Only the first few occurrences of each finding
// need a line number, so this code may be slow.

// maskOf selects one of the masks for block i of a group.
type maskOf func(g *group, i int) uint64

// updateTally adds to the tally what the passes found in this batch, given their states from before the batch.
func (s *Scanner) updateTally(quotes *quoteState, rows *rowState) {
	t, q, r := &s.tally, &s.quotes, &s.rows
	s.note(&t.Strays, q.strays-quotes.strays, func(g *group, i int) uint64 { return g.strays[i] })
	s.note(&t.AfterQuote, q.afterQuotes-quotes.afterQuotes, func(g *group, i int) uint64 { return g.afterQuote[i] })
	s.note(&t.Blank, r.rows-r.filled-(rows.rows-rows.filled),
		func(g *group, i int) uint64 { return g.rowEnds[i] &^ g.filledEnds[i] })
	s.note(&t.Empty, r.filled-r.records-(rows.filled-rows.records),
		func(g *group, i int) uint64 { return g.filledEnds[i] &^ g.recordEnds[i] })

	if s.hasComments {
		s.noteRepeatedHeaders()
	}
	if s.syntax.HasEndMarker() && s.endLine == 0 {
		at := s.findEndMarker(rows.brk != 0)
		if at >= 0 {
			s.endLine = s.lineAt(at)
			for len(s.ragged) > 0 && s.ragged[len(s.ragged)-1] > at {
				s.ragged = s.ragged[:len(s.ragged)-1]
			}
		}
	}
	if t.Ragged.Total == 0 && len(s.ragged) > 0 {
		t.RaggedStart = s.rowPrefixAt(s.ragged[0]).bytes
	}
	t.Ragged.Total += int64(len(s.ragged))
	if t.Ragged.Total == 0 {
		s.rowPrefix = s.rowPrefixAt(s.size)
	}
	for i := 0; i < len(s.ragged) && !t.Ragged.full(); i++ {
		t.Ragged.remember(s.rowLineAt(s.ragged[i]))
	}

	ended := r.rows - rows.rows + q.comments - quotes.comments
	switch ended {
	case 0:
	case r.lines - rows.lines:
		s.rowLine = int64(r.lines) + 1
	default:
		s.rowLine = s.rowLineAt(s.size)
	}
}

func (s *Scanner) note(found *Occurrences, added uint64, where maskOf) {
	found.Total += int64(added)
	if added != 0 {
		s.rememberLines(found, where)
	}
}

func (s *Scanner) rememberLines(found *Occurrences, where maskOf) {
	line := s.tally.Lines + 1
	for block := 0; block < blocksIn(s.size) && !found.full(); block++ {
		g, i := &s.groups[block/groupBlocks], block%groupBlocks
		for m := where(g, i); m != 0; m &= m - 1 {
			found.remember(line + int64(bits.OnesCount64(g.lineEnds[i]&(m&-m-1))))
		}
		line += int64(bits.OnesCount64(g.lineEnds[i]))
	}
}

// lineAt is the number of the line that holds the byte at a position, which may be just past the batch. It counts
// back from the end of the batch, where most calls are.
func (s *Scanner) lineAt(at int) int64 {
	line := int64(s.rows.lines) + 1
	for block := blocksIn(s.size) - 1; block >= at/blockBytes; block-- {
		ends := s.groups[block/groupBlocks].lineEnds[block%groupBlocks]
		line -= int64(bits.OnesCount64(ends >> max(0, at-block*blockBytes)))
	}
	return line
}

// rowLineAt is the first line of the row that holds the byte at a position.
func (s *Scanner) rowLineAt(at int) int64 {
	start := s.rowStartAt(at)
	if start > 0 {
		return s.lineAt(start)
	}
	return s.rowLine
}

// rowStartAt returns the position at which the row that holds a position starts, or 0 if that is before the batch.
func (s *Scanner) rowStartAt(at int) int {
	before := through(uint(at-1) % blockBytes)
	for block := uint(blocksIn(at)); block > 0; before = ^uint64(0) {
		if block%groupBlocks == 0 && !s.hasComments && s.groups[block/groupBlocks-1].rowEnds.isEmpty() {
			block -= groupBlocks
			continue
		}
		block--
		ends := s.boundaries(&s.groups[block/groupBlocks], int(block%groupBlocks)) & before
		if ends != 0 {
			return int(block)*blockBytes + bits.Len64(ends)
		}
	}
	return 0
}

// rowPrefix is the first two bytes of a row, other than line breaks.
type rowPrefix struct {
	bytes [2]byte
	size  int
}

// rowPrefixAt returns the prefix of the row that holds a position, from the bytes before that position.
func (s *Scanner) rowPrefixAt(at int) (head rowPrefix) {
	start := s.rowStartAt(at)
	if start == 0 {
		head = s.rowPrefix
	}
	for ; start < at && head.size < len(head.bytes); start++ {
		b := s.data[start]
		if !isBreak(b) {
			head.bytes[head.size], head.size = b, head.size+1
		}
	}
	return head
}

// boundaries returns a mask of the ends of rows and of comment lines in a block.
func (s *Scanner) boundaries(g *group, i int) uint64 {
	if s.hasComments {
		return g.rowEnds[i] | g.commentEnds[i]
	}
	return g.rowEnds[i]
}
