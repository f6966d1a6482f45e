package detect

// This file finds the row that a table starts at, below any titles or smaller tables.

// locateTable finds the table's first row, and leaves the column profile made from the rows below it.
func (d *detector) locateTable(c candidate) table {
	t := table{candidate: c}
	if t.start == 0 && len(d.rows) > 1 && !d.settings.Skip.IsSet && hasPrefix(d.data, codeFence) {
		t.start = 1
	}
	d.reading.isRagged = c.isRagged
	t.firstRow = d.matchWithRowsBelow(t.start, t.syntax.Columns)
	// A first row of two cells may start a list of metadata, and a sparse one may be a title.
	isPlain := t.start == 0 && d.rows[0].Fields == t.syntax.Columns &&
		t.firstRow.filled > metadataCells && !d.isSparse(0, t.firstRow)
	t.hasOneLevel = isPlain && (len(d.rows) < 2 || d.isPlainRecord(1))
	if d.settings.Skip.IsSet || t.hasOneLevel || c.isRagged && t.start == 0 {
		return t
	}
	d.readMoreRows()
	if t.start > 0 || d.rows[0].Fields != t.syntax.Columns {
		d.placeStart(&t)
		t.firstRow = d.matchWithRowsBelow(t.start, t.syntax.Columns)
	}
	var h int
	var isSure bool
	if !isPlain {
		h, isSure = d.findLaterHeader(&t)
	}
	if h == 0 && t.laterHeader == 0 {
		h, isSure = d.findHeaderBelowTable(&t)
	}
	if isSure {
		t.start = h
	} else if h > 0 {
		t.laterHeader = h
	}
	t.firstRow = d.matchWithRowsBelow(t.start, t.syntax.Columns)
	return t
}

// placeStart decides whether the rows above the first one of the table's width are metadata,
// another table or ragged records.
func (d *detector) placeStart(t *table) {
	columns, firstFull := t.syntax.Columns, t.start
	for firstFull < len(d.rows) && d.rows[firstFull].Fields != columns {
		firstFull++
	}
	if firstFull == 0 || firstFull == len(d.rows) {
		return
	}
	top := d.rows[0].Fields
	if firstFull >= 3 && top > 2 && d.rows[1].Fields == top && d.rows[2].Fields == top {
		v := d.matchWithRowsBelow(0, top)
		if v.isHeader() && v.filled > 2 && !hasDigit(trimCell(d.split(d.rows[0])[1])) {
			d.chooseTable(t, firstFull)
			return
		}
	}
	// Two columns at the top are usually metadata. They are the table if they have a header and the
	// wider rows have none.
	if firstFull > 3 && d.rows[0].Fields == 2 && d.rows[firstFull-1].Fields == 2 {
		above := d.matchWithRowsBelow(0, 2)
		below := d.matchWithRowsBelow(firstFull, columns)
		if above.isHeader() && above.strongMismatches > 0 && !below.isHeader() {
			t.start, t.syntax.Columns = 0, 2
			return
		}
	}
	v := d.matchWithRowsBelow(firstFull, columns)
	if v.isHeader() && (v.strongMismatches > 0 || v.filled == len(d.columns)) || v.matches == 0 && d.gapBefore(firstFull) {
		t.start = firstFull
		return
	}
	if firstFull > 1 && v.matches > 0 && d.columns[0].holdsValues() && d.areLabelled(firstFull) {
		t.start = firstFull
		return
	}
	for usual := d.columns[0].commonType(); t.start > 0 && usual.isValue() &&
		typeOf(trimCell(d.split(d.rows[t.start-1])[0])) == usual; {
		t.start--
	}
	if t.start < firstFull-1 {
		d.skipTitles(t, firstFull-1)
	}
}

// areLabelled says whether every row before the index end starts with a label, and the last of them is not a header.
func (d *detector) areLabelled(end int) bool {
	for _, row := range d.rows[:end] {
		first := trimCell(d.split(row)[0])
		if !isLabel(first, typeOf(first)) {
			return false
		}
	}
	return !d.mayBeHeader(end - 1)
}

// chooseTable starts at the first of two tables in a file, unless the second has a header and is far larger.
func (d *detector) chooseTable(t *table, second int) {
	hasHeader := d.matchWithRowsBelow(second, t.syntax.Columns).isHeader()
	if hasHeader && len(d.rows)-second > 3*second {
		t.start, t.belowTable = second, true
		return
	}
	t.start, t.syntax.Columns = 0, d.rows[0].Fields
	if hasHeader {
		t.laterHeader = second
	}
}
