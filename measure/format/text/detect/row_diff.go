package detect

import (
	"slices"
)

// rowDiff is how a row at the top or the bottom of a table differs from the column profile of the records.
type rowDiff struct {
	// matches counts the values of their column's type, and mismatches the cells that are out of
	// place in a typed column.
	matches, mismatches int
	// blanks counts the empty cells in columns that every record fills.
	blanks int
	// texts counts the filled cells that are neither matches nor mismatches.
	texts int
	// lacksValue is set if the row is blank in a column of values that every record fills.
	lacksValue bool
	// badKey is set for a mismatch or a blank in a column that identifies a record: the first
	// column, or the first of dates.
	badKey bool
	// hasID is set if the row's first cell matches its column, and hasDate if the row has a date in
	// the first column of dates.
	hasID, hasDate bool
	// hasLabel is set if the row has words in a typed column, and hasProse if a cell has far more
	// words than its column's others.
	hasLabel, hasProse bool
	// otherRecordType is set if the first cell differs from the one code that starts every record.
	otherRecordType bool
	// label is the row's first cell of text, at labelColumn. In a row with mismatches or blanks, a later cell that
	// names a total or a balance takes its place.
	label       []byte
	labelColumn int
}

func (d *rowDiff) differences() int { return d.mismatches + d.blanks }

func (d *rowDiff) filled() int { return d.matches + d.mismatches + d.texts }

// hasOnlyNumbers says whether a row has no more text than a row of totals does: a label, and perhaps a currency.
// A row with nothing but an id does not qualify.
func (d *rowDiff) hasOnlyNumbers() bool {
	return (d.texts <= 1 || d.texts == 2 && d.blanks > 0) && (d.filled() > 1 || !d.hasID)
}

// diffRow compares a row's cells with the column profile. The cells that a short row lacks count as empty.
func diffRow(cells [][]byte, columns []column) (d rowDiff) {
	firstDate := slices.IndexFunc(columns, func(c column) bool { return c.commonType() == dateTime })
	for i := range columns {
		var cell []byte
		if i < len(cells) {
			cell = trimCell(cells[i])
		}
		before := d.differences()
		d.add(cell, &columns[i], i)
		d.hasID = d.hasID || i == 0 && d.matches > 0
		d.hasDate = d.hasDate || i == firstDate && typeOf(cell) == dateTime
		if d.differences() > before && (i == 0 || i == firstDate) {
			d.badKey = true
		}
	}
	if d.differences() > 0 {
		d.findLabel(cells)
	}
	if len(columns) > 1 && len(cells) > 0 && columns[0].isRecordType() {
		first := trimCell(cells[0])
		d.otherRecordType = len(first) > 0 && len(first) <= len("TRAILER") && hashOf(first) != columns[0].firstHash
	}
	return d
}

func (d *rowDiff) add(cell []byte, c *column, i int) {
	t := typeOf(cell)
	if t == missing {
		if len(cell) == 0 && c.empty == 0 && c.types[missing]+c.filled() > 0 ||
			hasPrefix(cell, "--") && c.types[missing] == 0 && c.filled() > 0 {
			d.blanks++
			d.lacksValue = d.lacksValue || c.holdsValues()
		}
		return
	}
	if t.isValue() && (c.types[t] > 0 || !c.holdsValues()) {
		d.matches++
		return
	}
	if !t.isValue() && d.label == nil {
		d.label, d.labelColumn = cell, i
	}
	if c.rejects(t, i) {
		d.mismatches++
		d.hasLabel = d.hasLabel || isLabel(cell, t)
	} else {
		d.texts++
	}
	d.hasProse = d.hasProse || wordCount(cell) >= max(4, c.mostWords+2+c.mostWords/2)
}

// findLabel looks for the name of a total or a balance among the first few cells that hold words.
func (d *rowDiff) findLabel(cells [][]byte) {
	for i, tried := d.labelColumn, 0; i < len(cells) && tried < fewRows; i++ {
		cell := trimCell(cells[i])
		t := typeOf(cell)
		if t == missing || t.isValue() {
			continue
		}
		tried++
		if isTotalOrBalance(cell) {
			d.label, d.labelColumn = cell, i
			return
		}
	}
}
