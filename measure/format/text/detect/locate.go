package detect

// This file finds the row that a table starts at, below any titles or smaller tables.

// locate finds the table's first row, and leaves its columns profiled.
func (d *detector) locate(c candidate) table {
	t := table{candidate: c}
	if t.start == 0 && len(d.rows) > 1 && !d.want.Skip.IsSet && hasPrefix(d.data, codeFence) {
		t.start = 1
	}
	d.reading.isRagged = c.isRagged
	t.first = d.examine(t.start, t.syntax.Columns)
	// Two cells may yet be a list of metadata, and a sparse row a title.
	isPlain := t.start == 0 && d.rows[0].Fields == t.syntax.Columns && t.first.filled > metadataCells && !d.isSparse(0, t.first)
	t.hasOneLevel = isPlain && (len(d.rows) < 2 || d.isPlainRecord(1))
	if d.want.Skip.IsSet || t.hasOneLevel || c.isRagged && t.start == 0 {
		return t
	}
	d.widen()
	if t.start > 0 || d.rows[0].Fields != t.syntax.Columns {
		d.placeStart(&t)
		t.first = d.examine(t.start, t.syntax.Columns)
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
	t.first = d.examine(t.start, t.syntax.Columns)
	return t
}

// examine compares a row with those below it.
func (d *detector) examine(i, columns int) votes {
	d.profile(i, columns, fewRows)
	v := d.weigh(d.rows[i])
	isFull := 2*v.filled > len(d.columns)
	switch {
	case isFull && (v.isNames() && v.firm > 0 || v.fits >= min(2, len(d.columns)) && v.misfits == 0):
		return v
	case isFull && !hasDigit(d.text(d.rows[i])):
		// Further rows could hardly show this one to be data.
		d.profile(i, columns, glanceRows)
	default:
		d.widen()
		d.profile(i, columns, manyRows)
	}
	return d.weigh(d.rows[i])
}

// widen reads on, if a glance is all that has been read.
func (d *detector) widen() {
	if d.rowLimit == glanceRows {
		if d.rowLimit = 2 * manyRows; len(d.rows) == glanceRows {
			d.read(d.syntax)
		}
	}
}

// study reads all that the sample has.
func (d *detector) study() {
	if d.rowLimit < studyRows {
		d.rowLimit = studyRows
		d.read(d.syntax)
	}
}

// placeStart settles whether the rows above the first of the table's shape are metadata or ragged rows.
func (d *detector) placeStart(t *table) {
	columns, shaped := t.syntax.Columns, t.start
	for shaped < len(d.rows) && d.rows[shaped].Fields != columns {
		shaped++
	}
	if shaped == 0 || shaped == len(d.rows) {
		return
	}
	if top := d.rows[0].Fields; shaped >= 3 && top > 2 && d.rows[1].Fields == top && d.rows[2].Fields == top {
		if v := d.examine(0, top); v.isNames() && v.filled > 2 && !hasDigit(bare(d.split(d.rows[0])[1])) {
			d.chooseTable(t, shaped)
			return
		}
	}
	// Two columns may be metadata, unless they have a header and what follows has none.
	if shaped > 3 && d.rows[0].Fields == 2 && d.rows[shaped-1].Fields == 2 {
		if above, below := d.examine(0, 2), d.examine(shaped, columns); above.isNames() && above.firm > 0 && !below.isNames() {
			t.start, t.syntax.Columns = 0, 2
			return
		}
	}
	v := d.examine(shaped, columns)
	if v.isNames() && (v.firm > 0 || v.filled == len(d.columns)) || v.fits == 0 && d.gapBefore(shaped) {
		t.start = shaped
		return
	}
	if shaped > 1 && v.fits > 0 && d.columns[0].holdsValues() && d.areLabelled(shaped) {
		t.start = shaped
		return
	}
	for usual := d.columns[0].usual(); t.start > 0 && usual.isValue() && typeOf(bare(d.split(d.rows[t.start-1])[0])) == usual; {
		t.start--
	}
	if t.start < shaped-1 {
		d.passTitles(t, shaped-1)
	}
}

// areLabelled says whether each row above another starts with a label, and the last is no header.
func (d *detector) areLabelled(end int) bool {
	for _, row := range d.rows[:end] {
		if first := bare(d.split(row)[0]); !isLabel(first, typeOf(first)) {
			return false
		}
	}
	return !d.mayBeNames(end - 1)
}

// chooseTable takes the first of two tables for the start, unless it is far the smaller.
func (d *detector) chooseTable(t *table, second int) {
	hasHeader := d.examine(second, t.syntax.Columns).isNames()
	if hasHeader && len(d.rows)-second > 3*second {
		t.start, t.belowTable = second, true
		return
	}
	if t.start, t.syntax.Columns = 0, d.rows[0].Fields; hasHeader {
		t.laterHeader = second
	}
}
