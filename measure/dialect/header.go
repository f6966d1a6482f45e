package dialect

import (
	"slices"

	"github.com/weighbridge/weighbridge/measure/scan"
)

const (
	// fewRows are typed at first, and manyRows if those leave the header in doubt.
	fewRows, manyRows = 3, 40
	maxTypedColumns   = 256
)

// column is what some rows hold in one column.
type column struct {
	types [cellTypes]int
	// years and fractions count among the numbers.
	years, fractions int
	// pattern is that of the first code, and alike counts the codes that share it.
	pattern uint64
	alike   int
}

func (c *column) filled() (n int) {
	for _, count := range c.types[words:] {
		n += count
	}
	return n
}

// usual is the type of at least half of the values, or else words.
func (c *column) usual() cellType {
	filled := c.filled()
	if filled == 0 {
		return missing
	}
	for t := cellTypes - 1; t > words; t-- {
		if 2*c.types[t] >= filled {
			return t
		}
	}
	return words
}

func (c *column) add(cell []byte) {
	t := typeOf(cell)
	c.types[t]++
	switch {
	case t == number && isYear(cell):
		c.years++
	case t == number && (contains(cell, ".") || contains(cell, ",")):
		c.fractions++
	case t == code:
		pattern := patternOf(cell)
		if c.types[code] == 1 {
			c.pattern = pattern
		}
		if pattern == c.pattern {
			c.alike++
		}
	}
}

// profile types up to limit rows of the table's shape that come after a row. It takes the last
// ones in reach, which are the least likely to be titles or units.
func (d *detector) profile(after, columns, limit int) {
	n := min(columns, maxTypedColumns)
	d.columns = slices.Grow(d.columns[:0], n)[:n]
	clear(d.columns)
	for i, left := min(len(d.rows)-1, after+2*manyRows), limit; i > after && left > 0; i-- {
		if row := d.rows[i]; row.Fields == columns && !isRule(d.text(row), d.syntax.Delimiter) {
			left--
			cells := d.split(row)
			for j, cell := range cells[:min(n, len(cells))] {
				d.columns[j].add(bare(cell))
			}
		}
	}
}

func (d *detector) hasValueColumn() bool {
	return slices.ContainsFunc(d.columns, func(c column) bool { return c.usual().isValue() })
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
func (d *detector) judgeHeader(row scan.Row, v votes) bool {
	if d.want.header.set || v.isNames() {
		return d.want.header.or(true)
	}
	r, line := &d.reading, d.lineAt(row.Start)
	switch {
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
	default:
		r.Findings = append(r.Findings, finding("header_assumed", line,
			"The first row was taken as the header, though no column's type confirms it. If it is a record, set header to no."))
	}
	return true
}
