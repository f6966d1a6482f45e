package detect

import (
	"slices"
	"unicode/utf8"
)

// This file recognises ragged tables, whose writer leaves out the empty cells at the end of each row.

// raggedColumns says whether the rows read are one ragged table, and gives the width of its widest row. The evidence
// is a header that no row is wider than, or quotes that are well formed only with this delimiter.
func (d *detector) raggedColumns(c *candidate) (columns int, isRagged bool) {
	if c.syntax.Delimiter == "" || isCommonInText(c.syntax.Delimiter) || len(d.widths) < 2 {
		return 0, false
	}
	widest := slices.MaxFunc(d.widths, func(a, b widthCount) int { return a.fields - b.fields })
	hasHeader := widest.first == 0 && d.mayBeHeader(0) && !hasPrefix(d.text(d.rows[0]), "#")
	divided := len(d.rows)
	i := slices.IndexFunc(d.widths, func(w widthCount) bool { return w.fields == 1 })
	if i >= 0 {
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

// hasRegularCore says whether the rows of the commonest width stand together, with only titles above them and notes
// below. Such a table is not ragged.
func (d *detector) hasRegularCore(columns int, hasHeader bool) bool {
	first, last, rows := -1, 0, 0
	for i, row := range d.rows {
		if row.Fields == columns {
			last = i
			rows++
			if first < 0 {
				first = i
			}
		}
	}
	if 10*rows < 9*(last-first+1) || rows < 2 {
		return false
	}
	if hasHeader && first > 0 {
		// Narrow rows below a wide header are a separate table only if they have a header of their own.
		d.profileColumns(first, columns, fewRows)
		v := d.matchTypes(d.rows[first])
		return v.isHeader() && v.strongMismatches > 0 && (first > 1 || v.strongMismatches > 1) &&
			(rows > fewRows || d.gapBefore(first) || v.strongMismatches > 1)
	}
	return !hasHeader || last >= len(d.rows)-2 && rows > fewRows || last == len(d.rows)-1 || d.startsNotes(last+1)
}

// startsNotes says whether the first row below a table's regular rows looks like a note, and not like a short record.
func (d *detector) startsNotes(i int) bool {
	above := typeOf(trimCell(d.split(d.rows[i-1])[0]))
	first := trimCell(d.split(d.rows[i])[0])
	return d.gapBefore(i) || above != words && typeOf(first) != above && len(first) > 0 ||
		isBorder(first, "") || isRemark(first) || isTotal(first) ||
		isClosingLine(d.text(d.rows[i])) || d.rows[i].Fields <= metadataCells && wordCount(first) > 4
}

// mayBeHeader says whether a row has only short texts, with at most one cell empty. It needs no column profile.
func (d *detector) mayBeHeader(i int) bool {
	if d.rows[i].Fields < 2 || hasSpaceAfter(d.text(d.rows[i]), d.syntax.Delimiter) {
		return false
	}
	unnamed := 0
	for _, cell := range d.split(d.rows[i]) {
		cell = trimCell(cell)
		t := typeOf(cell)
		if t.isValue() || utf8.RuneCount(cell) > maxFooterBytes {
			return false
		} else if t == missing {
			unnamed++
		}
	}
	return unnamed <= min(1, d.rows[i].Fields-2)
}

// startsWithRecord says whether the first row of a ragged table is a record, and not a title above a wider header.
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
	d.profileColumns(widest, d.rows[widest].Fields, fewRows)
	return typeOf(trimCell(d.split(d.rows[0])[0])).isValue() || !d.mayBeHeader(widest) ||
		!d.matchTypes(d.rows[widest]).isHeader()
}
