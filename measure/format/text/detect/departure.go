package detect

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// departure is how a row at the top or the bottom of a table differs from the records.
type departure struct {
	// fits are values of their column's type, misfits are anything else in a column of one type, and
	// holes are empty where every record has something. texts are the other cells that hold anything.
	fits, misfits, holes, texts int
	// lacksValue is set for a hole in a column of values.
	lacksValue bool
	// brokenKey is a misfit or a hole in the first column or the first of dates, which identify a record.
	brokenKey bool
	// hasID and hasDate are set if the first cell, and the first date, fit.
	hasID, hasDate bool
	// hasLabel is set for words among values, and hasProse for far more words than a column has.
	hasLabel, hasProse bool
	// otherRecordType is set if the first cell differs from the one code that starts every record.
	otherRecordType bool
	// first is the first cell that holds words, and its column. In a row that breaks the types, a later one
	// takes its place if that names a total or a balance.
	first       []byte
	firstColumn int
}

func (d *departure) filled() int { return d.fits + d.misfits + d.texts }

// hasOnlyFigures says whether a row has no more text than totals have: a label, and perhaps a currency.
// An id alone is no figure.
func (d *departure) hasOnlyFigures() bool {
	return (d.texts <= 1 || d.texts == 2 && d.holes > 0) && (d.filled() > 1 || !d.hasID)
}

// departureOf takes the cells that a short row lacks as empty.
func departureOf(cells [][]byte, columns []column) (d departure) {
	firstDate := slices.IndexFunc(columns, func(c column) bool { return c.usual() == stamp })
	for i := range columns {
		var cell []byte
		if i < len(cells) {
			cell = bare(cells[i])
		}
		before := d.misfits + d.holes
		d.add(cell, &columns[i], i)
		d.hasID = d.hasID || i == 0 && d.fits > 0
		d.hasDate = d.hasDate || i == firstDate && typeOf(cell) == stamp
		if d.misfits+d.holes > before && (i == 0 || i == firstDate) {
			d.brokenKey = true
		}
	}
	if d.holes+d.misfits > 0 {
		d.findLabel(cells)
	}
	if len(columns) > 1 && len(cells) > 0 && columns[0].isRecordType() {
		first := bare(cells[0])
		d.otherRecordType = len(first) > 0 && len(first) <= len("TRAILER") && hashOf(first) != columns[0].firstHash
	}
	return d
}

func (d *departure) add(cell []byte, c *column, i int) {
	t := typeOf(cell)
	if t == missing {
		if len(cell) == 0 && c.empty == 0 && c.types[missing]+c.filled() > 0 || hasPrefix(cell, "--") && c.types[missing] == 0 && c.filled() > 0 {
			d.holes, d.lacksValue = d.holes+1, d.lacksValue || c.holdsValues()
		}
		return
	}
	if t.isValue() && (c.types[t] > 0 || !c.holdsValues()) {
		d.fits++
		return
	}
	if !t.isValue() && d.first == nil {
		d.first, d.firstColumn = cell, i
	}
	if c.refuses(t, i) {
		d.misfits++
		d.hasLabel = d.hasLabel || isLabel(cell, t)
	} else {
		d.texts++
	}
	d.hasProse = d.hasProse || wordCount(cell) >= max(4, c.mostWords+2+c.mostWords/2)
}

// findLabel looks for the name of a total or a balance among the first few cells that hold words.
func (d *departure) findLabel(cells [][]byte) {
	for i, tried := d.firstColumn, 0; i < len(cells) && tried < fewRows; i++ {
		cell := bare(cells[i])
		if t := typeOf(cell); t == missing || t.isValue() {
			continue
		}
		if tried++; namesFigures(cell) {
			d.first, d.firstColumn = cell, i
			return
		}
	}
}

func namesFigures(cell []byte) bool { return isTotal(cell) || isBalance(cell) }

// isLabel tells words from an id of another form, such as A17.
func isLabel(cell []byte, t cellType) bool {
	return !isPlaceholder(cell) && (t == words || t == code && !isDigit(cell[0]) && bytes.ContainsAny(cell, " :"))
}

// wordCount takes six bytes for a word in the scripts that put no spaces between words.
func wordCount(cell []byte) int {
	cell = cell[:min(len(cell), maxFooterBytes)]
	if spaces := bytes.Count(cell, []byte(" ")); spaces > 0 || len(cell) < 3*utf8.RuneCount(cell)-len(cell)/4 {
		return spaces + 1
	}
	return len(cell) / 6
}

// isPlaceholder says whether a word stands for a missing value.
func isPlaceholder(cell []byte) bool {
	return isAmong(cell, "unknown", "missing", "none", "nil", "null", "na", "n/a", "n.a.", "n.d.", "nd", "k.a.", "tbd", "tba", "pending", "error",
		"unbekannt", "inconnu", "desconocido") || len(bytes.Trim(cell, "-–—.*?:…")) == 0
}

// isAmong compares in any letter case.
func isAmong(cell []byte, all ...string) bool {
	for _, one := range all {
		if len(cell) == len(one) && (cell[0]|0x20 == one[0] || !isLetter(one[0])) && hasPrefixFold(cell, one) {
			return true
		}
	}
	return false
}
