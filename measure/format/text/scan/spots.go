package scan

import "math/bits"

// This file turns positions in the current batch into line numbers. Only the first few of each
// finding need one, so it may be slow.

// mask picks one mask of a block.
type mask func(g *group, i int) uint64

// noteSpots adds to the tally what the passes found since the counters stood as given.
func (s *Scanner) noteSpots(quotes *quoteState, rows *rowState) {
	t, q, r := &s.tally, &s.quotes, &s.rows
	s.note(&t.Strays, q.strays-quotes.strays, func(g *group, i int) uint64 { return g.strays[i] })
	s.note(&t.AfterQuote, q.afterQuotes-quotes.afterQuotes, func(g *group, i int) uint64 { return g.afterQuote[i] })
	s.note(&t.Blank, r.rows-r.filled-(rows.rows-rows.filled),
		func(g *group, i int) uint64 { return g.rowEnds[i] &^ g.filledEnds[i] })
	s.note(&t.Empty, r.filled-r.records-(rows.filled-rows.records),
		func(g *group, i int) uint64 { return g.filledEnds[i] &^ g.recordEnds[i] })

	if s.hasComments {
		s.noteHeadings()
	}
	if s.syntax.HasEndMarker() && s.endLine == 0 {
		if at := s.findEndMarker(rows.brk != 0); at >= 0 {
			s.endLine = s.lineAt(at)
			for len(s.ragged) > 0 && s.ragged[len(s.ragged)-1] > at {
				s.ragged = s.ragged[:len(s.ragged)-1]
			}
		}
	}
	if t.Ragged.Total == 0 && len(s.ragged) > 0 {
		t.RaggedStart = s.headOfRowAt(s.ragged[0]).bytes
	}
	if t.Ragged.Total += int64(len(s.ragged)); t.Ragged.Total == 0 {
		s.rowHead = s.headOfRowAt(s.size)
	}
	for i := 0; i < len(s.ragged) && !t.Ragged.full(); i++ {
		t.Ragged.remember(s.rowLineAt(s.ragged[i]))
	}

	switch ended := r.rows - rows.rows + q.comments - quotes.comments; ended {
	case 0:
	case r.lines - rows.lines:
		s.rowLine = int64(r.lines) + 1
	default:
		s.rowLine = s.rowLineAt(s.size)
	}
}

func (s *Scanner) note(spots *Spots, added uint64, where mask) {
	if spots.Total += int64(added); added != 0 {
		s.rememberLines(spots, where)
	}
}

func (s *Scanner) rememberLines(spots *Spots, where mask) {
	line := s.tally.Lines + 1
	for block := 0; block < blocksIn(s.size) && !spots.full(); block++ {
		g, i := &s.groups[block/groupBlocks], block%groupBlocks
		for m := where(g, i); m != 0; m &= m - 1 {
			spots.remember(line + int64(bits.OnesCount64(g.lineEnds[i]&(m&-m-1))))
		}
		line += int64(bits.OnesCount64(g.lineEnds[i]))
	}
}

// lineAt is the number of the line that holds the byte at a position, or would hold the next one.
// It counts back from the end of the batch, where it is asked most.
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
	if start := s.rowStartAt(at); start > 0 {
		return s.lineAt(start)
	}
	return s.rowLine
}

// rowStartAt is the position after the last row end before a position, or 0 if the batch has none.
func (s *Scanner) rowStartAt(at int) int {
	before := through(uint(at-1) % blockBytes)
	for block := uint(blocksIn(at)); block > 0; before = ^uint64(0) {
		if block%groupBlocks == 0 && !s.hasComments && s.groups[block/groupBlocks-1].rowEnds.isEmpty() {
			block -= groupBlocks
			continue
		}
		block--
		if ends := s.boundaries(&s.groups[block/groupBlocks], int(block%groupBlocks)) & before; ends != 0 {
			return int(block)*blockBytes + bits.Len64(ends)
		}
	}
	return 0
}

// rowHead is the first bytes of a row, other than line breaks.
type rowHead struct {
	bytes [2]byte
	size  int
}

// headOfRowAt goes by the bytes before a position.
func (s *Scanner) headOfRowAt(at int) (head rowHead) {
	start := s.rowStartAt(at)
	if start == 0 {
		head = s.rowHead
	}
	for ; start < at && head.size < len(head.bytes); start++ {
		if b := s.data[start]; !isBreak(b) {
			head.bytes[head.size], head.size = b, head.size+1
		}
	}
	return head
}

// boundaries marks the ends of rows and of comment lines.
func (s *Scanner) boundaries(g *group, i int) uint64 {
	if s.hasComments {
		return g.rowEnds[i] | g.commentEnds[i]
	}
	return g.rowEnds[i]
}
