package scan

// rowsPass fills the masks of line ends, row ends and separators, and counts the lines, rows and records.
func (s *Scanner) rowsPass() {
	n, before, setAside := 0, s.rows.rows, false
	whole := s.size / groupBytes
	if whole > 0 && s.kernel.rows != nil {
		setAside, n = s.kernel.rows(&s.groups[0], whole, &s.rows), whole
	}
	for ; n*groupBytes < s.size; n++ {
		setAside = s.rows.scanGroup(&s.groups[n], s.groupSize(n)) || setAside
	}

	filled, records := s.rows.rows-before, s.rows.rows-before
	if setAside {
		filled, records = 0, 0
		for n := range groupsIn(s.size) {
			g, blocks := &s.groups[n], blocksIn(s.groupSize(n))
			filled, records = filled+g.filledEnds.count(blocks), records+g.recordEnds.count(blocks)
		}
	}
	s.rows.filled, s.rows.records = s.rows.filled+filled, s.rows.records+records
}

// scanGroup counts lines and rows, and says whether any row is not a record.
func (r *rowState) scanGroup(g *group, size int) bool {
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
	r.lines, r.rows = r.lines+g.lineEnds.count(blocks), r.rows+g.rowEnds.count(blocks)
	return setAside != 0
}
