package detect

import (
	"bytes"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

const (
	// fewRows are typed at first, and manyRows if those leave the header in doubt.
	fewRows, manyRows = 3, 40
)

// profile types up to limit rows of the table's shape that come after a row. It takes the last
// ones in reach, which are the least likely to be titles or units.
func (d *detector) profile(after, columns, limit int) {
	d.columns = newColumns(d.columns, columns)
	for i, left := min(len(d.rows)-1, after+2*manyRows), limit; i > after && left > 0; i-- {
		if row := d.rows[i]; d.hasColumns(row, columns) && !isRule(d.text(row), d.syntax.Delimiter) && !d.repeatsHead(row, after) {
			left--
			addRow(d.columns, d.split(row))
		}
	}
}

// hasColumns says whether a row is one of a table with so many columns.
func (d *detector) hasColumns(row scan.Row, columns int) bool {
	return row.Fields == columns || d.reading.isRagged && row.Fields < columns
}

// repeatsHead says whether a row is a copy of one of the few up to another, as in parts that were joined.
func (d *detector) repeatsHead(row scan.Row, last int) bool {
	for i := max(0, last-maxNameLevels); i <= last; i++ {
		if d.isCopyOf(row, i) && !d.isCopyOf(d.rows[i+1], i) {
			return true
		}
	}
	return false
}

// isCopyOf says whether a row repeats a header, which has no digits to speak of.
func (d *detector) isCopyOf(row scan.Row, header int) bool {
	names := d.text(d.rows[header])
	return bytes.Equal(bytes.TrimPrefix(d.text(row), []byte(byteOrderMark)), names) && !isDigit(names[0])
}

// votes is how the cells of a row compare with the profile.
type votes struct {
	// fits have their column's type, and misfits lack it; firm is the misfits whose column holds
	// nothing like them.
	fits, misfits, firm int
	// hints are names above codes, and labels are years or column numbers that happen to fit.
	hints, labels int
	filled        int
}

// isNames says whether the types show the row to be a header.
func (v votes) isNames() bool { return v.fits == 0 && v.misfits+v.hints > 0 }

func (d *detector) weigh(row scan.Row) (v votes) {
	cells := d.split(row)
	cells = cells[:min(len(cells), len(d.columns))]
	for i, cell := range cells {
		cells[i] = bare(cell)
		if len(cells[i]) > 0 {
			v.filled++
		}
		v.add(cells[i], &d.columns[i])
	}
	if v.fits > 0 && d.areLabels(cells) {
		v.fits, v.labels = 0, v.fits
	}
	return v
}

func (v *votes) add(cell []byte, c *column) {
	t, usual := typeOf(cell), c.usual()
	switch {
	case t == missing:
	case t.isValue() && (t == usual || usual == missing || c.types[t] > 0):
		v.fits++
	case usual.isValue():
		v.misfits++
		if c.types[words]+c.types[code] == 0 {
			v.firm++
		}
	case usual == code && t == code && c.pattern != 0 && 2*c.alike >= c.filled() && patternOf(cell) == c.pattern:
		v.fits++
	case usual == code && t == words && c.types[words] == 0 && c.types[code] > 1:
		v.hints++
	}
}

// areLabels says whether a row's numbers are a run of years, or number the columns, unlike the
// values below them.
func (d *detector) areLabels(cells [][]byte) bool {
	var first, last int64
	count, years, steps, rising, fractions := 0, 0, 0, 0, 0
	for i, cell := range cells {
		if t := typeOf(cell); !t.isValue() {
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
		if c.fractions > 0 || c.usual() == words {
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
		count, last = count+1, n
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
		return count > 1 && steps == count-1 && (first == 0 && count > 2 && count >= len(cells)-1 || first <= 1 && fractions == count)
	}
}

// judgeHeader decides whether a row names the columns, and reports a decision that is a guess.
func (d *detector) judgeHeader(i int, v votes) bool {
	r := &d.reading
	isLikeRecords := v.fits == 0 && v.labels == 0 && v.misfits+v.hints <= 1 && d.isLikeRecords(i)
	if d.want.Header.IsSet {
		// Copies of a row that looks like a record are records, even if the first is made the header.
		d.want.CountsRepeatedHeaders.Value = d.want.CountsRepeatedHeaders.Or(isLikeRecords || v.fits > 0 && v.misfits == 0)
		r.HeaderIsAssumed = d.want.Header.Value && !v.isNames()
		return d.want.Header.Value
	}
	if v.isNames() && !isLikeRecords || v.labels > fewRows && v.filled > v.labels {
		return true
	}
	line := d.lineAt(d.rows[i].Start)
	switch {
	case isLikeRecords:
		r.doubt(Doubt{If: "the first row, whose cells are like those below it, is the header and not a record",
			Setting: "header to yes", Difference: -1, Lines: []int64{line}})
		return false
	case v.labels > 0, v.firm > 0 && 2*v.firm >= v.fits:
		r.doubt(Doubt{If: "the first row, some of whose cells look like values, is a record and not the header",
			Setting: "header to no", Difference: 1, Lines: []int64{line}})
	case v.firm > 0:
		r.doubt(Doubt{If: "the first row, some of whose cells look like names, is the header and not a record",
			Setting: "header to yes", Difference: -1, Lines: []int64{line}})
		return false
	case v.fits > 0:
		r.Findings = append(r.Findings, finding("no_header", line,
			"The first row looks like data, so it is counted as a record. If it names the columns, set header to yes."))
		return false
	case hasValueColumn(d.columns) && 2*v.filled <= len(d.columns):
		r.HeaderIsAssumed = true
		r.doubt(Doubt{If: "the first row, which names few columns, is a record and not the header",
			Setting: "header to no", Difference: 1, Lines: []int64{line}})
	default:
		r.HeaderIsAssumed = true
		r.Findings = append(r.Findings, finding("header_assumed", line,
			"The first row was taken as the header, though no column's type confirms it. If it is a record, set header to no."))
	}
	return true
}

// isLikeRecords says whether most words of a row come again in their columns, as values do and names do
// not, or whether its only word among values stands for a missing one.
func (d *detector) isLikeRecords(i int) bool {
	d.widen()
	cells := slices.Clone(d.split(d.rows[i]))
	cells = cells[:min(len(cells), len(d.columns))]
	recurs := d.recurringCells(i, cells)
	texts, recurring, varied := 0, 0, false
	for j, cell := range cells {
		switch c := &d.columns[j]; {
		case !isFilled(cell):
		case c.usual().isValue():
			if recurs[j] || isPlaceholder(bare(cell)) && !isAmong(bare(cell), "error", "missing", "pending", "na", "nd") {
				return true
			}
		case recurs[j] && !isTickBox(c, cell):
			texts, recurring, varied = texts+1, recurring+1, varied || c.same < c.filled()
		default:
			texts++
		}
	}
	// One column may well hold nothing but its name.
	return 2*recurring >= texts && (recurring > 1 || varied && hasValueColumn(d.columns))
}

// recurringCells says for each of a row's cells whether it comes again in its column. A copy of the whole
// row is a header that repeats, and does not count.
func (d *detector) recurringCells(i int, cells [][]byte) []bool {
	recurs := make([]bool, len(cells))
	for _, row := range d.rows[i+1 : min(len(d.rows), i+2*manyRows)] {
		text := d.text(row)
		if d.isCopyOf(row, i) || !slices.ContainsFunc(cells, func(cell []byte) bool { return len(cell) > 0 && bytes.Contains(text, cell) }) {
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

// isTickBox says whether a column holds only its own name or nothing, as a survey's boxes do.
func isTickBox(c *column, name []byte) bool {
	return c.empty > 0 && (c.filled() == 0 || c.same == c.filled() && c.firstHash == hashOf(bare(name)))
}
