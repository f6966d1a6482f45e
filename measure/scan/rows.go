package scan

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

func (r *rowState) scanGroup(g *group, size int) {
	blocks := min(blocksIn(size), groupBlocks)
	brk, cr, hasContent := r.brk<<63, r.cr<<63, r.content<<63
	var setAside uint64
	for i := range blocks {
		afterBreak, afterCR := brk>>63, cr>>63
		delim, aux, hidden := g.delim[i], g.aux[i], g.hidden[i]
		brk = g.brk[i]
		cr = brk & aux

		lineEnds := cr | brk&^(cr<<1|afterCR)
		rowEnds := lineEnds &^ hidden
		filledEnds := rowEnds & (^(brk<<1 | afterBreak) | r.everyRow)
		g.lineEnds[i], g.rowEnds[i], g.filledEnds[i] = lineEnds, rowEnds, filledEnds
		g.separators[i] = filledEnds | delim&^(aux|hidden)

		var hadContent uint64
		hadContent, hasContent = latch(^(brk | delim | aux), ^rowEnds, hasContent>>63)
		g.recordEnds[i] = rowEnds & (hadContent | r.everyRow)
		setAside |= rowEnds ^ g.recordEnds[i]
	}
	last := lastBit(size, blocks-1)
	r.brk, r.cr, r.content = brk>>last&1, cr>>last&1, hasContent>>last&1

	rows := g.rowEnds.count(blocks)
	filled, records := rows, rows
	if setAside != 0 {
		filled, records = g.filledEnds.count(blocks), g.recordEnds.count(blocks)
	}
	r.lines += g.lineEnds.count(blocks)
	r.rows, r.filled, r.records = r.rows+rows, r.filled+filled, r.records+records
}
