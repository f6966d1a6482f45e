package detect

import (
	"slices"
)

// This file finds the rows above the header that have the table's number of fields: titles that a spreadsheet
// has padded with delimiters, and a small table above the real one.

const (
	// maxTitleRows is how many rows of the table's width are searched for a header.
	maxTitleRows = 30
	// maxSparseRows replaces maxTitleRows while every row has only a cell or two, as a long list of metadata does.
	maxSparseRows = 500
	// metadataCells is the number of cells in a line of metadata: a label and a value.
	metadataCells = 2
	// maxHeaderLevels is the most rows of names that a header is taken to have.
	maxHeaderLevels = 8
)

// isSparse says whether a row fills too few cells, or is too much like prose, to be taken for the
// header without a search below it.
func (d *detector) isSparse(i int, v typeMatch) bool {
	return 2*v.filled <= len(d.columns) || d.isProse(d.rows[i])
}

// hasGapBelow says whether a blank line comes within maxTitleRows of a row. Without one, a narrow
// table is spared the slow search for titles.
func (d *detector) hasGapBelow(start int) bool {
	for i := start + 1; i < min(len(d.rows)-1, start+maxTitleRows); i++ {
		if d.gapBefore(i) {
			return true
		}
	}
	return false
}

// findLaterHeader looks for a header below first rows that could be titles. It returns the header's index or 0, and
// whether the rows above it are surely titles. It overwrites the column profile.
func (d *detector) findLaterHeader(t *table) (header int, isSure bool) {
	columns, sparse := t.syntax.Columns, d.isSparse(t.start, t.firstRow)
	if !sparse && (t.firstRow.filled > metadataCells || !d.hasGapBelow(t.start)) {
		return 0, false
	}
	above := titleRows{first: t.firstRow}
	above.add(d, t.start, t.firstRow)
	for i := t.start + 1; i < min(len(d.rows)-1, t.start+maxSparseRows); i++ {
		if i >= t.start+maxTitleRows {
			if above.mostFilled > metadataCells || columns <= metadataCells {
				break
			}
			d.readAllRows()
		}
		if d.rows[i].Fields != columns {
			continue
		}
		d.profileColumns(i, columns, quickRows)
		v := d.matchTypes(d.rows[i])
		isFull := 2*v.filled > d.usedColumns() && (v.filled > above.mostFilled || d.gapBefore(i) || above.isProse)
		switch {
		case v.filled == 0:
			continue // a blank row, from a writer that quotes every field
		case !isFull, !sparse && !d.gapBefore(i):
		case v.filled <= metadataCells && d.gapBefore(i+1) && hasDigit(d.text(d.rows[i])):
		case v.isHeader(), v.numericNames > 0, v.matches == 0 && d.mayBeTextHeader(&above, i, v):
			return i, d.areTitles(&above, i, v)
		case sparse && v.matches > 0 && v.filled > metadataCells:
			return 0, false
		}
		above.add(d, i, v)
	}
	return 0, false
}

// skipTitles moves the table's start to a header that is narrower than its records, if only sparse
// titles stand above it.
func (d *detector) skipTitles(t *table, header int) {
	names := d.matchWithRowsBelow(header, t.syntax.Columns)
	for _, row := range d.rows[t.start:header] {
		if 2*d.matchTypes(row).filled > names.filled {
			return
		}
	}
	if names.isHeader() && names.strongMismatches > 0 {
		t.start = header
	}
}

// titleRows sums up the rows of the table's width that stand above a possible header.
type titleRows struct {
	first            typeMatch
	rows, mostFilled int
	isProse          bool
	// startsEmpty is set if the first row's first cell is empty, as in a header above an unnamed index column.
	startsEmpty bool
}

func (a *titleRows) add(d *detector, i int, v typeMatch) {
	a.rows++
	if a.rows == 1 {
		a.isProse = d.isProse(d.rows[i])
		a.startsEmpty = !isFilled(d.split(d.rows[i])[0])
	}
	a.mostFilled = max(a.mostFilled, v.filled)
}

// mayBeTextHeader says whether a row could be the header of a table that has only text columns,
// where types cannot tell.
func (d *detector) mayBeTextHeader(above *titleRows, i int, v typeMatch) bool {
	used := d.usedColumns()
	if len(d.columns) < 2 || v.filled < used || v.filled >= 2*used || d.recurs(i) {
		return false
	}
	if d.gapBefore(i) {
		lacksOnlyCorner := above.startsEmpty && above.first.filled == d.usedColumns()-1 && above.first.filled > 1
		return above.mostFilled < d.usedColumns() && !lacksOnlyCorner || above.first.filled == 1
	}
	return above.mostFilled == 1 && !above.startsEmpty && d.isDense()
}

// areTitles says whether the rows above a possible header are surely titles, and can be left out of the count.
func (d *detector) areTitles(above *titleRows, header int, v typeMatch) bool {
	isTyped := v.isHeader() || v.numericNames > 0
	afterGap := d.gapBefore(header)
	switch {
	case above.rows > 1:
		isSparse := above.mostFilled < v.filled
		return len(d.columns) > 1 && (isTyped &&
			(isSparse && (v.strongMismatches > 1 || afterGap) || afterGap && !above.first.isHeader()) ||
			afterGap && above.mostFilled == 1 && v.filled > 2)
	case len(d.columns) == 1:
		return above.first.matches == 0
	case above.mostFilled >= v.filled && !above.isProse:
		// The rows above are as wide as the table, so they may be a table too if they have a header of their own.
		return isTyped && (!above.first.isHeader() || above.first.filled == 1)
	case afterGap:
		return true
	case isTyped:
		return above.first.matches == 0 || v.strongMismatches > 1
	}
	// With two columns, a row with one cell may be a header that lacks a name, and not a title.
	return above.first.matches == 0 && len(d.columns) > 2
}

// usedColumns counts the profiled columns that hold anything. Spreadsheets often add empty ones.
func (d *detector) usedColumns() (n int) {
	for i := range d.columns {
		if d.columns[i].types != [cellTypes]int{missing: d.columns[i].types[missing]} {
			n++
		}
	}
	return n
}

// isDense says whether most cells of the used columns hold something.
func (d *detector) isDense() bool {
	var filled, cells int
	for i := range d.columns {
		c := &d.columns[i]
		if c.filled() > 0 {
			filled, cells = filled+c.filled(), cells+c.filled()+c.types[missing]
		}
	}
	return 2*filled > cells
}

// recurs says whether any cell of a row appears again further down its column, as values do and names do not.
func (d *detector) recurs(i int) bool {
	return slices.Contains(d.recurringCells(i, slices.Clone(d.split(d.rows[i]))), true) || d.isCopyOf(d.rows[i+1], i)
}

// findHeaderBelowTable looks for a header below a small table that has as many fields as the real one. It returns the
// header's index or 0, and whether no row above it could be a record of the real table.
func (d *detector) findHeaderBelowTable(t *table) (header int, isSure bool) {
	columns := t.syntax.Columns
	if columns < 2 {
		return 0, false
	}
	d.profileColumns(t.start, columns, min(quickRows, max(2, len(d.rows)/2)))
	var above, unlike int
	for i := t.start + 1; i < min(len(d.rows)-2, t.start+maxTitleRows) &&
		above-unlike <= fewRows && hasValueColumn(d.columns); i++ {
		v := d.matchTypes(d.rows[i])
		isHeader := v.matches == 0 && v.strongMismatches > 1 &&
			2*v.filled > d.usedColumns() && !d.isCopyOf(d.rows[i], t.start)
		// A row of names right below a header that was just found is a further level of that header.
		if isHeader && d.rows[i].Fields >= columns && above > 0 && 2*unlike >= above && (header == 0 || d.gapBefore(i)) {
			header = i
			isSure = unlike == above
		}
		if slices.ContainsFunc(d.split(d.rows[i]), func(cell []byte) bool { return typeOf(trimCell(cell)).isValue() }) {
			above++
			unlike += min(v.mismatches, 1)
		}
	}
	return header, isSure
}
