package scan

import "math/bits"

// rowsPass fills the masks of ends and separators, and counts the ends.
func (s *Scanner) rowsPass() {
	n := 0
	if whole := s.size / groupBytes; whole > 0 && s.kernel.rows != nil {
		s.kernel.rows(&s.groups[0], whole, &s.rows)
		n = whole
	}
	for ; n*groupBytes < s.size; n++ {
		s.rows.scanGroup(&s.groups[n], s.groupSize(n))
	}
}

func (state *rowState) scanGroup(g *group, size int) {
	r := *state
	for i := range min(blocksIn(size), groupBlocks) {
		last := lastBit(size, i)
		brk, delim, aux, hidden := g.brk[i], g.delim[i], g.aux[i], g.hidden[i]

		cr := brk & aux
		lineEnds := cr | brk&^(cr<<1|r.cr)
		rowEnds := lineEnds &^ hidden
		filledEnds := rowEnds & (^(brk<<1 | r.brk) | r.everyRow)
		hadContent, hasContent := latch(^(brk | delim | aux), ^rowEnds, r.content)
		recordEnds := rowEnds & (hadContent | r.everyRow)

		g.lineEnds[i], g.rowEnds[i], g.filledEnds[i], g.recordEnds[i] = lineEnds, rowEnds, filledEnds, recordEnds
		g.separators[i] = filledEnds | delim&^(aux|hidden)
		r.lines += uint64(bits.OnesCount64(lineEnds))
		r.rows += uint64(bits.OnesCount64(rowEnds))
		r.filled += uint64(bits.OnesCount64(filledEnds))
		r.records += uint64(bits.OnesCount64(recordEnds))
		r.brk, r.cr, r.content = brk>>last&1, cr>>last&1, hasContent>>last&1
	}
	*state = r
}
