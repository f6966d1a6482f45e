package detect

import (
	"slices"
)

// This file is about the rows above the header that have the table's shape: titles that a spreadsheet
// has padded with delimiters, and a small table above the real one.

const (
	// maxTitleRows is how far down a header is looked for among rows of the table's shape.
	maxTitleRows = 30
	// Rows that are all sparse may be metadata for much longer.
	maxSparseRows = 500
	// A line of metadata has a label and a value.
	metadataCells = 2
	maxNameLevels = 8
)

// isSparse says whether a row has too few cells to be taken for the header without a look further down.
func (d *detector) isSparse(i int, v votes) bool {
	return 2*v.filled <= len(d.columns) || d.isProse(d.rows[i])
}

// hasGapBelow spares a plain table of few columns the search, which profiles it again at each row.
func (d *detector) hasGapBelow(start int) bool {
	for i := start + 1; i < min(len(d.rows)-1, start+maxTitleRows); i++ {
		if d.gapBefore(i) {
			return true
		}
	}
	return false
}

// findLaterHeader looks for the names below rows that could be titles, and says whether those can be set aside.
// It leaves the profile to be made again.
func (d *detector) findLaterHeader(t *table) (header int, isSure bool) {
	columns, sparse := t.syntax.Columns, d.isSparse(t.start, t.first)
	if !sparse && (t.first.filled > metadataCells || !d.hasGapBelow(t.start)) {
		return 0, false
	}
	above := titles{first: t.first}
	above.add(d, t.start, t.first)
	for i := t.start + 1; i < min(len(d.rows)-1, t.start+maxSparseRows); i++ {
		if i >= t.start+maxTitleRows {
			if above.mostFilled > metadataCells || columns <= metadataCells {
				break
			}
			d.study()
		}
		if d.rows[i].Fields != columns {
			continue
		}
		d.profile(i, columns, glanceRows)
		v := d.weigh(d.rows[i])
		isFull := 2*v.filled > d.usedColumns() && (v.filled > above.mostFilled || d.gapBefore(i) || above.isProse)
		switch {
		case v.filled == 0:
			continue // a gap, from a writer that quotes every field
		case !isFull, !sparse && !d.gapBefore(i):
		case v.filled <= metadataCells && d.gapBefore(i+1) && hasDigit(d.text(d.rows[i])):
		case v.isNames(), v.labels > 0, v.fits == 0 && d.mayNameText(&above, i, v):
			return i, d.areTitles(&above, i, v)
		case sparse && v.fits > 0 && v.filled > metadataCells:
			return 0, false
		}
		above.add(d, i, v)
	}
	return 0, false
}

// passTitles moves the start past titles that are padded to a header with fewer fields than its rows.
func (d *detector) passTitles(t *table, header int) {
	names := d.examine(header, t.syntax.Columns)
	for _, row := range d.rows[t.start:header] {
		if 2*d.weigh(row).filled > names.filled {
			return
		}
	}
	if names.isNames() && names.firm > 0 {
		t.start = header
	}
}

// titles sums up the rows of the table's shape that stand above a possible header.
type titles struct {
	first            votes
	rows, mostFilled int
	isProse          bool
	// startsLate is set if the first row's first cell is empty, as that of a header above an index is.
	startsLate bool
}

func (a *titles) add(d *detector, i int, v votes) {
	if a.rows++; a.rows == 1 {
		a.isProse, a.startsLate = d.isProse(d.rows[i]), !isFilled(d.split(d.rows[i])[0])
	}
	a.mostFilled = max(a.mostFilled, v.filled)
}

// mayNameText says whether a row could be the header of a table whose types cannot tell.
func (d *detector) mayNameText(above *titles, i int, v votes) bool {
	if used := d.usedColumns(); len(d.columns) < 2 || v.filled < used || v.filled >= 2*used || d.recurs(i) {
		return false
	}
	if d.gapBefore(i) {
		lacksOnlyCorner := above.startsLate && above.first.filled == d.usedColumns()-1 && above.first.filled > 1
		return above.mostFilled < d.usedColumns() && !lacksOnlyCorner || above.first.filled == 1
	}
	return above.mostFilled == 1 && !above.startsLate && d.isDense()
}

// areTitles weighs the evidence for setting aside the rows above a header.
func (d *detector) areTitles(above *titles, header int, v votes) bool {
	isTyped, afterGap := v.isNames() || v.labels > 0, d.gapBefore(header)
	switch {
	case above.rows > 1:
		isSparse := above.mostFilled < v.filled
		return len(d.columns) > 1 && (isTyped && (isSparse && (v.firm > 1 || afterGap) || afterGap && !above.first.isNames()) ||
			afterGap && above.mostFilled == 1 && v.filled > 2)
	case len(d.columns) == 1:
		return above.first.fits == 0
	case above.mostFilled >= v.filled && !above.isProse:
		// Two columns below two columns: those above may be a table too, if they have a header.
		return isTyped && (!above.first.isNames() || above.first.filled == 1)
	case afterGap:
		return true
	case isTyped:
		return above.first.fits == 0 || v.firm > 1
	}
	// One of two names may well be missing.
	return above.first.fits == 0 && len(d.columns) > 2
}

// usedColumns leaves out the columns that a spreadsheet has added and left empty.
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
		if c := &d.columns[i]; c.filled() > 0 {
			filled, cells = filled+c.filled(), cells+c.filled()+c.types[missing]
		}
	}
	return 2*filled > cells
}

// recurs says whether a row's cells come again further down their columns, as values do and names do not.
func (d *detector) recurs(i int) bool {
	return slices.Contains(d.recurringCells(i, slices.Clone(d.split(d.rows[i]))), true) || d.isCopyOf(d.rows[i+1], i)
}

// findHeaderBelowTable looks for names below a small table that has as many fields as the real one, and says
// whether none of its rows could be a record of that.
func (d *detector) findHeaderBelowTable(t *table) (header int, isSure bool) {
	columns := t.syntax.Columns
	if columns < 2 {
		return 0, false
	}
	d.profile(t.start, columns, min(glanceRows, max(2, len(d.rows)/2)))
	var above, unlike int
	for i := t.start + 1; i < min(len(d.rows)-2, t.start+maxTitleRows) && above-unlike <= fewRows && hasValueColumn(d.columns); i++ {
		v := d.weigh(d.rows[i])
		isNames := v.fits == 0 && v.firm > 1 && 2*v.filled > d.usedColumns() && !d.isCopyOf(d.rows[i], t.start)
		// Names right below those are a further level of the same header.
		if isNames && d.rows[i].Fields >= columns && above > 0 && 2*unlike >= above && (header == 0 || d.gapBefore(i)) {
			header, isSure = i, unlike == above
		}
		if slices.ContainsFunc(d.split(d.rows[i]), func(cell []byte) bool { return typeOf(bare(cell)).isValue() }) {
			above, unlike = above+1, unlike+min(v.misfits, 1)
		}
	}
	return header, isSure
}
