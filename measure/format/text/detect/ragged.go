package detect

import (
	"slices"
	"unicode/utf8"
)

// This file is about tables whose rows leave out their last empty cells, so that no width is the table's.

// weighQuotes notes whether double quotes are well formed throughout the rows read.
func (d *detector) weighQuotes(c *candidate) {
	faults := 0
	for _, row := range d.rows {
		if faults += row.Strays + row.AfterQuote; row.Quoted && row.Strays+row.AfterQuote == 0 {
			c.enclosed++
		}
	}
	c.isWellQuoted = c.enclosed > 0 && faults == 0 && c.syntax.Quote == '"' && (!d.whole || !d.unfinished.Unclosed)
}

// raggedColumns says whether the rows read are one table of many widths, and gives the widest. The evidence
// is a header that no row is wider than, or quotes that only this delimiter explains.
func (d *detector) raggedColumns(c *candidate) (columns int, isRagged bool) {
	if c.syntax.Delimiter == "" || isCommonInText(c.syntax.Delimiter) || len(d.widths) < 2 {
		return 0, false
	}
	widest := slices.MaxFunc(d.widths, func(a, b width) int { return a.fields - b.fields })
	hasHeader := widest.first == 0 && d.mayBeNames(0) && !hasPrefix(d.text(d.rows[0]), "#")
	divided := len(d.rows)
	if i := slices.IndexFunc(d.widths, func(w width) bool { return w.fields == 1 }); i >= 0 {
		divided -= d.widths[i].rows
	}
	switch {
	case d.hasRegularCore(c.syntax.Columns, hasHeader):
		return 0, false
	case hasHeader:
		return widest.fields, d.hasTableExtension() || c.isWellQuoted || 4*(divided-1) >= len(d.rows)
	}
	return widest.fields, c.isWellQuoted && 2*divided > len(d.rows) && d.startsWithRecord()
}

// hasRegularCore says whether the rows of the commonest width stand together, with only titles above them
// and notes below.
func (d *detector) hasRegularCore(columns int, hasHeader bool) bool {
	first, last, rows := -1, 0, 0
	for i, row := range d.rows {
		if row.Fields == columns {
			if last, rows = i, rows+1; first < 0 {
				first = i
			}
		}
	}
	if 10*rows < 9*(last-first+1) || rows < 2 {
		return false
	}
	if hasHeader && first > 0 {
		// Below a wider header, another table has names of its own.
		d.profile(first, columns, fewRows)
		v := d.weigh(d.rows[first])
		return v.isNames() && v.firm > 0 && (first > 1 || v.firm > 1) && (rows > fewRows || d.gapBefore(first) || v.firm > 1)
	}
	return !hasHeader || last >= len(d.rows)-2 && rows > fewRows || last == len(d.rows)-1 || d.startsNotes(last+1)
}

// startsNotes says whether the row below the last of the table's width is unlike a record that stops short.
func (d *detector) startsNotes(i int) bool {
	above := typeOf(bare(d.split(d.rows[i-1])[0]))
	first := bare(d.split(d.rows[i])[0])
	return d.gapBefore(i) || above != words && typeOf(first) != above && len(first) > 0 || isRule(first, "") || isRemark(first) || isTotal(first) ||
		isClosingLine(d.text(d.rows[i])) || d.rows[i].Fields <= metadataCells && wordCount(first) > 4
}

// mayBeNames says whether a row has only names, and at most one without.
func (d *detector) mayBeNames(i int) bool {
	if d.rows[i].Fields < 2 || isSpaced(d.text(d.rows[i]), d.syntax.Delimiter) {
		return false
	}
	unnamed := 0
	for _, cell := range d.split(d.rows[i]) {
		cell = bare(cell)
		if t := typeOf(cell); t.isValue() || utf8.RuneCount(cell) > maxFooterBytes {
			return false
		} else if t == missing {
			unnamed++
		}
	}
	return unnamed <= min(1, d.rows[i].Fields-2)
}

// startsWithRecord tells a short first row from a title by later rows that are as short, and by no header below it.
func (d *detector) startsWithRecord() bool {
	widest := 0
	for i, row := range d.rows {
		if row.Fields > d.rows[widest].Fields {
			widest = i
		}
	}
	if widest == 0 {
		return true
	}
	d.profile(widest, d.rows[widest].Fields, fewRows)
	return typeOf(bare(d.split(d.rows[0])[0])).isValue() || !d.mayBeNames(widest) || !d.weigh(d.rows[widest]).isNames()
}
