package detect

import (
	"bytes"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

const (
	// A column profile takes fewRows rows at first, and manyRows if those leave the header in doubt.
	fewRows, manyRows = 3, 40
)

// profileColumns fills d.columns from up to limit rows below the row at index after. It works upwards from the lowest
// row in reach, since those rows are the least likely to be titles or units.
func (d *detector) profileColumns(after, columns, limit int) {
	d.columns = newColumns(d.columns, columns)
	for i, left := min(len(d.rows)-1, after+2*manyRows), limit; i > after && left > 0; i-- {
		row := d.rows[i]
		if d.hasColumns(row, columns) && !isBorder(d.text(row), d.syntax.Delimiter) && !d.repeatsHeader(row, after) {
			left--
			addRow(d.columns, d.split(row))
		}
	}
}

// hasColumns says whether a row has the right number of fields for a table of the given width.
func (d *detector) hasColumns(row scan.Row, columns int) bool {
	return row.Fields == columns || d.reading.isRagged && row.Fields < columns
}

// repeatsHeader says whether a row is a copy of a header row at or just above index last, as in
// files that were concatenated.
func (d *detector) repeatsHeader(row scan.Row, last int) bool {
	for i := max(0, last-maxHeaderLevels); i <= last; i++ {
		if d.isCopyOf(row, i) && !d.isCopyOf(d.rows[i+1], i) {
			return true
		}
	}
	return false
}

// isCopyOf says whether a row repeats the row at index header. A row that starts with a digit is
// not taken for a header.
func (d *detector) isCopyOf(row scan.Row, header int) bool {
	names := d.text(d.rows[header])
	return bytes.Equal(bytes.TrimPrefix(d.text(row), []byte(byteOrderMark)), names) && !isDigit(names[0])
}

// typeMatch is how the cells of one row compare with the column profile. It is the evidence for or against a header.
type typeMatch struct {
	// matches counts the cells that have their column's type, and mismatches the others in typed columns.
	matches, mismatches int
	// strongMismatches counts the mismatches in columns that hold no text at all.
	strongMismatches int
	// wordsAboveCodes counts the cells of plain words in columns of codes, a weaker sign of a header.
	wordsAboveCodes int
	// numericNames counts the years or column numbers that match by type, but look like the names of columns.
	numericNames int
	filled       int
}

// isHeader says whether the types show a row to be a header: some cell differs from its column, and none matches.
func (v typeMatch) isHeader() bool { return v.matches == 0 && v.mismatches+v.wordsAboveCodes > 0 }

// matchTypes compares a row with the current column profile.
func (d *detector) matchTypes(row scan.Row) (v typeMatch) {
	cells := d.split(row)
	cells = cells[:min(len(cells), len(d.columns))]
	for i, cell := range cells {
		cells[i] = trimCell(cell)
		if len(cells[i]) > 0 {
			v.filled++
		}
		v.add(cells[i], &d.columns[i])
	}
	if v.matches > 0 && d.areNumericNames(cells) {
		v.matches, v.numericNames = 0, v.matches
	}
	return v
}

func (v *typeMatch) add(cell []byte, c *column) {
	t, usual := typeOf(cell), c.commonType()
	switch {
	case t == missing:
	case t.isValue() && (t == usual || usual == missing || c.types[t] > 0):
		v.matches++
	case usual.isValue():
		v.mismatches++
		if c.types[words]+c.types[code] == 0 {
			v.strongMismatches++
		}
	case usual == code && t == code && c.pattern != 0 && 2*c.samePattern >= c.filled() && patternOf(cell) == c.pattern:
		v.matches++
	case usual == code && t == words && c.types[words] == 0 && c.types[code] > 1:
		v.wordsAboveCodes++
	}
}

// areNumericNames says whether a row's numbers look like the names of columns: a run of years, or 0, 1, 2 and so on,
// unlike the values below them.
func (d *detector) areNumericNames(cells [][]byte) bool {
	var first, last int64
	count, years, steps, rising, fractions := 0, 0, 0, 0, 0
	for i, cell := range cells {
		t := typeOf(cell)
		if !t.isValue() {
			continue
		}
		n, whole := wholeNumber(cell)
		c := &d.columns[i]
		if !whole {
			return false
		}
		if isYear(cell) && 2*c.years < max(c.filled(), 1) {
			years++
		}
		if c.fractions > 0 || c.commonType() == words {
			fractions++
		}
		switch {
		case count == 0:
			first = n
		case n == last+1:
			steps++
			fallthrough
		case n > last:
			rising++
		}
		count++
		last = n
	}
	switch {
	case count == 0:
		return false
	case first == 0 && steps == count-1 && count == len(cells)-1 && len(cells[0]) == 0:
		// pandas numbers the columns that have no names, and leaves the corner above its index empty.
		return true
	case years == count:
		return fractions == count || count > 1 && (rising == 0 || rising == count-1)
	default:
		return count > 1 && steps == count-1 &&
			(first == 0 && count > 2 && count >= len(cells)-1 || first <= 1 && fractions == count)
	}
}

// judgeHeader decides whether the row at index i names the columns, and adds a finding or a doubt if that is a guess.
func (d *detector) judgeHeader(i int, v typeMatch) bool {
	r := &d.reading
	isLikeRecords := v.matches == 0 && v.numericNames == 0 && v.mismatches+v.wordsAboveCodes <= 1 && d.isLikeRecords(i)
	if d.settings.Header.IsSet {
		// If the user makes a header of a row that looks like a record, later copies of that row are still records.
		d.settings.CountsRepeatedHeaders.Value = d.settings.CountsRepeatedHeaders.Or(isLikeRecords ||
			v.matches > 0 && v.mismatches == 0)
		r.HeaderIsAssumed = d.settings.Header.Value && !v.isHeader()
		return d.settings.Header.Value
	}
	if v.isHeader() && !isLikeRecords || v.numericNames > fewRows && v.filled > v.numericNames {
		return true
	}
	line := d.lineAt(d.rows[i].Start)
	switch {
	case isLikeRecords:
		r.doubtHeader(line, true, "the first row, whose cells are like those below it, is the header and not a record")
		return false
	case v.numericNames > 0, v.strongMismatches > 0 && 2*v.strongMismatches >= v.matches:
		r.doubtHeader(line, false, "the first row, some of whose cells look like values, is a record and not the header")
	case v.strongMismatches > 0:
		r.doubtHeader(line, true, "the first row, some of whose cells look like names, is the header and not a record")
		return false
	case v.matches > 0:
		r.addFinding("no_header", line,
			"The first row looks like data, so it is counted as a record. If it names the columns, set header to yes.")
		return false
	case hasValueColumn(d.columns) && 2*v.filled <= len(d.columns):
		r.HeaderIsAssumed = true
		r.doubtHeader(line, false, "the first row, which names few columns, is a record and not the header")
	default:
		r.HeaderIsAssumed = true
		r.addFinding("header_assumed", line,
			"The first row was taken as the header, though no column's type confirms it. If it is a record, set header to no.")
	}
	return true
}

// isLikeRecords says whether a row of words is probably data: most of its words recur in their columns, which names
// do not, or it has a word such as "unknown" in a column of values.
func (d *detector) isLikeRecords(i int) bool {
	d.readMoreRows()
	cells := slices.Clone(d.split(d.rows[i]))
	cells = cells[:min(len(cells), len(d.columns))]
	recurs := d.recurringCells(i, cells)
	texts, recurring, varied := 0, 0, false
	for j, cell := range cells {
		c := &d.columns[j]
		switch {
		case !isFilled(cell):
		case c.commonType().isValue():
			if recurs[j] || isPlaceholder(trimCell(cell)) &&
				!isAmong(trimCell(cell), "error", "missing", "pending", "na", "nd") {
				return true
			}
		case recurs[j] && !isTickBox(c, cell):
			texts++
			recurring++
			varied = varied || c.sameAsFirst < c.filled()
		default:
			texts++
		}
	}
	// One recurring cell is weak evidence, since a column may hold nothing but its own name.
	return 2*recurring >= texts && (recurring > 1 || varied && hasValueColumn(d.columns))
}

// recurringCells says for each cell of the row at index i whether it appears again further down its column. A copy
// of the whole row is a repeated header, and is ignored.
func (d *detector) recurringCells(i int, cells [][]byte) []bool {
	recurs := make([]bool, len(cells))
	for _, row := range d.rows[i+1 : min(len(d.rows), i+2*manyRows)] {
		text := d.text(row)
		if d.isCopyOf(row, i) || !slices.ContainsFunc(cells,
			func(cell []byte) bool { return len(cell) > 0 && bytes.Contains(text, cell) }) {
			continue
		}
		other := d.split(row)
		if slices.EqualFunc(cells, other, isSameValue) {
			continue
		}
		for j := range min(len(cells), len(other)) {
			recurs[j] = recurs[j] || isFilled(cells[j]) && isSameValue(cells[j], other[j])
		}
	}
	return recurs
}

// isTickBox says whether a column holds only its own name or nothing, as the checkboxes in a survey's export do.
func isTickBox(c *column, name []byte) bool {
	return c.empty > 0 && (c.filled() == 0 || c.sameAsFirst == c.filled() && c.firstHash == hashOf(trimCell(name)))
}

// matchWithRowsBelow profiles the rows below the one at index i and compares that row with them. It
// profiles more rows if a few leave doubt.
func (d *detector) matchWithRowsBelow(i, columns int) typeMatch {
	d.profileColumns(i, columns, fewRows)
	v := d.matchTypes(d.rows[i])
	isFull := 2*v.filled > len(d.columns)
	switch {
	case isFull && (v.isHeader() && v.strongMismatches > 0 || v.matches >= min(2, len(d.columns)) && v.mismatches == 0):
		return v
	case isFull && !hasDigit(d.text(d.rows[i])):
		// A full row with no digits is almost surely a header, so a short profile is enough.
		d.profileColumns(i, columns, quickRows)
	default:
		d.readMoreRows()
		d.profileColumns(i, columns, manyRows)
	}
	return d.matchTypes(d.rows[i])
}

// commentedHeader finds a header that is written as a comment, such as "#id,name", just above a first row of data.
func (d *detector) commentedHeader(t *table) (scan.Row, bool) {
	if d.settings.Header.IsSet || d.settings.Comment.IsSet || t.firstRow.isHeader() || t.syntax.Columns < 2 {
		return scan.Row{}, false
	}
	for _, comment := range d.comments {
		line := d.text(comment)
		if comment.End == d.rows[t.start].Start && hasTableWidth(line, &t.syntax) &&
			hasSpaceAfter(line, t.syntax.Delimiter) == hasSpaceAfter(d.text(d.rows[t.start]), t.syntax.Delimiter) {
			return comment, true
		}
	}
	return scan.Row{}, false
}
