package detect

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// This file is about the rows right below the names: units, labels, types, further names and totals.

// certainty is how sure it is that a row at an edge of the table is no record.
type certainty uint8

const (
	isRecord certainty = iota
	// A possible row is counted and a likely one is not; either puts the count in doubt.
	possible
	likely
	certain
)

// judgeLevels finds the header's last row, and reports the rows that it took in or left in doubt.
func (d *detector) judgeLevels(t *table) (last int) {
	next := t.start + 1
	if next >= len(d.rows) || d.isPlainRecord(next) {
		return t.start
	}
	if next+1 == len(d.rows) || d.rows[t.start].Fields == 1 && t.syntax.Columns > 1 {
		if d.isUnderline(t, next) {
			return next
		}
		return t.start
	}
	d.widen()
	sure := t.start
	if v := d.weigh(d.rows[next]); v.fits == 0 && v.misfits > 0 {
		sure = d.lastNameRow(t)
	}
	last, doubted := sure, sure
	labelled := 0
	for i := sure + 1; i < min(len(d.rows)-1, t.start+maxTitleRows); i++ {
		level, isLabelled := d.judgeLevel(t, i)
		if level == isRecord {
			break
		}
		// A list of properties has its labels where the records have their ids or dates.
		if isLabelled {
			if labelled++; labelled >= fewRows && labelled == i-t.start {
				level = certain
			}
		}
		if doubted = i; level >= likely {
			last = i
		}
		if level == certain {
			sure = i
		}
	}
	if d.want.Header.IsSet {
		return d.obeyHeaderSetting(t, last)
	}
	d.noteLevels(t, sure, last, doubted)
	return last
}

// obeyHeaderSetting takes one row for the header, and the rule below it.
func (d *detector) obeyHeaderSetting(t *table, last int) int {
	if next := t.start + 1; last > t.start && !d.isUnderline(t, next) {
		d.reading.Findings = append(d.reading.Findings, finding("units_row", d.lineAt(d.rows[next].Start),
			"The row below the header looks like units or further names, and is counted because header is set. To leave it out, unset header."))
	} else if last > t.start {
		return next
	}
	return t.start
}

func (d *detector) noteLevels(t *table, sure, last, doubted int) {
	r, next := &d.reading, t.start+1
	if last > next || last == next && !d.isUnderline(t, next) {
		r.Findings = append(r.Findings, weight.Finding{
			Code: "header_levels", Total: int64(last - t.start), Lines: d.firstLines(d.rows[next : last+1]),
			Message: "Rows of units, labels, totals or further names stand below the first, and are not counted. If they are records, set header to yes.",
		})
	}
	headerAt := func(i int) string {
		if i == t.start {
			return "header to yes"
		}
		return fmt.Sprintf("skip to %d and header to yes", d.lineAt(d.rows[i].Start)-1)
	}
	if last > sure {
		r.doubt(Doubt{
			If: "the rows below the names, which do not fit the columns' types, are records", Setting: headerAt(sure),
			Difference: int64(last - sure), Lines: d.firstLines(d.rows[sure+1 : last+1]),
		})
	}
	if doubted > last {
		r.doubt(Doubt{
			If: "the first rows, which do not fit the columns' types, are part of the header", Setting: headerAt(doubted),
			Difference: int64(last - doubted), Lines: d.firstLines(d.rows[last+1 : doubted+1]),
		})
	}
}

// isPlainRecord goes by the few rows that have been profiled.
func (d *detector) isPlainRecord(i int) bool {
	cells := d.split(d.rows[i])
	p := departureOf(cells, d.columns)
	first := bare(cells[0])
	t := typeOf(first)
	hasValues := slices.ContainsFunc(d.columns, func(c column) bool { return c.filled() > c.types[words]+c.types[code] })
	switch {
	case p.misfits > 0, p.brokenKey, namesFigures(p.first):
		return false
	case t != missing && isLabel(first, t) && (d.columns[0].filled() > d.columns[0].types[t] || d.endsWithFigures()):
		return false
	case hasValues:
		return p.fits > 0
	}
	return p.holes == 0 && !isDescription(p.first)
}

// endsWithFigures says whether a line near the end of the sample starts with a digit, as those at the top
// would not if they were a long list of properties.
func (d *detector) endsWithFigures() bool {
	before, _ := cutLastLine(d.data)
	_, line := cutLastLine(before)
	line = bytes.TrimPrefix(line, []byte(`"`))
	return len(line) > 0 && isDigit(line[0])
}

// judgeLevel also says whether the row has a label where the records have their ids.
func (d *detector) judgeLevel(t *table, i int) (verdict certainty, isLabelled bool) {
	row := d.rows[i]
	if d.isUnderline(t, i) {
		return certain, false
	}
	if row.Fields == 1 && t.syntax.Columns > 1 {
		return isRecord, false
	}
	// The last rows in reach are profiled, and few enough of them to leave out further levels.
	d.profile(i, t.syntax.Columns, min(manyRows, (len(d.rows)-i)/2))
	d.dropOutliers()
	names := slices.Clone(d.split(d.rows[t.start]))
	cells := slices.Clone(d.split(row))
	for j := range cells {
		cells[j] = bare(cells[j])
	}
	p, l := departureOf(cells, d.columns), d.readLevel(names, cells)
	if p.filled() == 0 {
		return d.judgeEmptyLevel(i, cells), false
	}
	return d.judgeFilledLevel(i, &p, &l), len(l.misfits) > 0 && l.misfits[0] == 0 && t.syntax.Columns > 1 && !t.isRagged
}

func (d *detector) judgeFilledLevel(i int, p *departure, l *level) certainty {
	isFigures := p.fits > 0 && (isPlainTotal(p.first) || isBalance(p.first)) && !d.comesAgain(i, []int{p.firstColumn})
	switch {
	case p.fits == 0 && 2*l.names > p.filled(), l.descriptions == p.filled() && l.descriptions > 1 && !d.comesAgain(i, l.all):
		return certain
	case isFigures && (p.brokenKey || p.lacksValue && p.hasOnlyFigures()):
		return certain
	case isFigures, p.misfits == 0 && p.brokenKey && p.fits > 0 && p.hasOnlyFigures():
		return possible
	case p.misfits+p.fits == 0 && p.brokenKey && l.all[0] > 0 && hasValueColumn(d.columns) && !d.reading.isRagged:
		// The answers that a survey offers stand below its questions, with no id or date beside them.
		if p.holes >= fewRows && p.texts > 1 {
			return certain
		}
		return possible
	case len(l.misfits) == 0, d.comesAgain(i, l.misfits):
		return isRecord
	case l.saysUnits:
		return certain
	case p.fits > 0 && l.units > 2*p.fits:
		return likely
	case p.fits > 0 && (p.brokenKey && p.hasOnlyFigures() || p.misfits > p.fits+p.texts):
		return possible
	case p.fits > 0:
		return isRecord
	}
	return l.judge(p)
}

// dropOutliers forgets a stray word in a column of values, which may be a total's label.
func (d *detector) dropOutliers() {
	for i := range d.columns {
		if c := &d.columns[i]; c.usual().isValue() && c.types[words]+c.types[code] == 1 {
			c.types[words], c.types[code] = 0, 0
		}
	}
}

// judgeEmptyLevel is for a row of nothing but marks for missing values. One dash is also how a column
// without a unit is marked.
func (d *detector) judgeEmptyLevel(i int, cells [][]byte) certainty {
	var dashes []int
	verdict := likely
	for j, cell := range cells {
		switch string(cell) {
		case "":
		case "-":
			dashes = append(dashes, j)
		default:
			if len(bytes.Trim(cell, "-")) > 0 {
				return isRecord
			}
			dashes, verdict = append(dashes, j), possible
		}
	}
	if len(dashes) == 0 || d.comesAgain(i, dashes) {
		return isRecord
	}
	return verdict
}

// level is what the words of a row below the names are.
type level struct {
	// all lists the columns that hold anything, and misfits those with words among values.
	all, misfits []int
	// units and distinct count among the misfits, the latter only words.
	units, distinct int
	// names are cells that repeat the name above them, and descriptions are types, tags and the like.
	names, descriptions int
	// saysUnits is set if the first cell says what the row is.
	saysUnits bool
}

func (d *detector) readLevel(names, cells [][]byte) (l level) {
	l.saysUnits = isAmong(bytes.Trim(cells[0], "#[]():"), "unit", "units", "einheit", "unité", "unidad", "unità", "eenheid", "enhet", "単位", "单位")
	for j, cell := range cells[:min(len(cells), len(d.columns))] {
		t := typeOf(cell)
		if t == missing {
			continue
		}
		l.all = append(l.all, j)
		if j < len(names) && slices.Equal(wordsOf(cell), wordsOf(names[j])) && !t.isValue() {
			l.names++
		}
		if isDescription(cell) {
			l.descriptions++
		}
		c := &d.columns[j]
		if t.isValue() || isPlaceholder(cell) || !c.refuses(t, j) {
			continue
		}
		if !isDigit(cell[0]) && !slices.ContainsFunc(l.misfits, func(k int) bool { return bytes.Equal(cells[k], cell) }) {
			l.distinct++
		}
		if l.misfits = append(l.misfits, j); isUnit(cell) || isDescription(cell) {
			l.units++
		}
	}
	return l
}

// judge is for a row with words where values belong, and no value. One that starts as the records do may
// be a record whose values are withheld.
func (l *level) judge(p *departure) certainty {
	startsAsRecord := len(l.all) > 0 && l.all[0] == 0 && !p.brokenKey
	switch {
	case p.misfits > len(l.misfits) && l.units == 0:
		// Some of its words stand for missing values.
		return possible
	case !startsAsRecord && (l.units > 0 || l.distinct > 1 || p.texts == 0 && p.holes > 0):
		return certain
	case p.texts > 2*len(l.misfits):
		return possible
	case l.distinct > 1 && l.units == len(l.misfits):
		return certain
	case l.distinct > 1 && l.distinct == len(l.misfits) && p.texts <= 1, l.units == len(l.misfits) && p.holes > 0:
		return likely
	}
	return possible
}

// comesAgain says whether a row's cell in any of some columns is also that of a later row, other than
// a copy of the whole row or another row without values.
func (d *detector) comesAgain(i int, columns []int) bool {
	cells := slices.Clone(d.split(d.rows[i]))
	for _, row := range d.rows[i+1 : min(len(d.rows), i+2*manyRows)] {
		if bytes.Equal(d.text(row), d.text(d.rows[i])) {
			continue
		}
		other := d.split(row)
		isSame := func(j int) bool {
			return j < len(other) && j < len(cells) && isSameValue(other[j], cells[j])
		}
		if slices.ContainsFunc(columns, isSame) && (!hasValueColumn(d.columns) || departureOf(other, d.columns).fits > 0) {
			return true
		}
	}
	return false
}

// isUnderline says whether a row is the dashes that SQL clients and Markdown draw below the names. Two
// dashes below a longer name stand for a missing value.
func (d *detector) isUnderline(t *table, i int) bool {
	row := d.rows[i]
	if d.gapBefore(i) || !isRule(d.text(row), t.syntax.Delimiter) {
		return false
	}
	if row.Fields != t.syntax.Columns || t.syntax.Delimiter == "|" {
		return true
	}
	names := slices.Clone(d.split(d.rows[i-1]))
	for j, cell := range d.split(row) {
		if j < len(names) && len(bare(cell)) < min(len(bare(names[j])), len("---")) {
			return false
		}
	}
	return true
}

// lastNameRow finds the end of the levels that pandas writes. They are names above typed columns, and
// either leave the index's corner empty or are followed by a row with only the index's names.
func (d *detector) lastNameRow(t *table) int {
	hasCorner := func(i int) bool { return !isFilled(d.split(d.rows[i])[0]) }
	last := t.start
	for i := t.start + 1; i < min(len(d.rows)-1, t.start+maxNameLevels); i++ {
		if d.rows[i].Fields != t.syntax.Columns || d.gapBefore(i) || !t.first.isNames() {
			break
		}
		d.profile(i, t.syntax.Columns, fewRows)
		switch v := d.weigh(d.rows[i]); {
		case v.fits > 0:
			return last
		case i > t.start+1 && d.namesOnlyIndex(i) && (last == i-1 || v.firm > 0):
			return i
		case v.firm == 0 || d.namesOnlyIndex(i):
			return last
		case last == i-1 && hasCorner(t.start) && hasCorner(i):
			last = i
		}
	}
	return last
}

// namesOnlyIndex says whether a row starts with a name, and is empty from the first typed column after that.
func (d *detector) namesOnlyIndex(i int) bool {
	cells := d.split(d.rows[i])
	end := 1
	for end < len(d.columns) && !d.columns[end].usual().isValue() {
		end++
	}
	return end < len(cells) && isFilled(cells[0]) && !slices.ContainsFunc(cells[end:], isFilled)
}
