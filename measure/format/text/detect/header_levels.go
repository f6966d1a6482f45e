package detect

import (
	"bytes"
	"slices"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// This file finds the header's further levels: rows of units, labels, types, more names or totals
// right below the first row of names.

// judgeLevels returns the index of the header's last row, and adds findings for the rows that it
// took in or left in doubt.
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
	d.readMoreRows()
	sure := t.start
	v := d.matchTypes(d.rows[next])
	if v.matches == 0 && v.mismatches > 0 {
		sure = d.lastPandasLevel(t)
	}
	last, doubted := sure, sure
	labelled := 0
	for i := sure + 1; i < min(len(d.rows)-1, t.start+maxTitleRows); i++ {
		verdict, isLabelled := d.judgeLevel(t, i)
		if verdict == isRecord {
			break
		}
		// Several rows in a run with a label where the records have their ids or dates are a list of properties.
		if isLabelled {
			labelled++
			if labelled >= fewRows && labelled == i-t.start {
				verdict = notRecord
			}
		}
		doubted = i
		if verdict >= likelyNotRecord {
			last = i
		}
		if verdict == notRecord {
			sure = i
		}
	}
	if d.settings.Header.IsSet {
		return d.obeyHeaderSetting(t, last)
	}
	d.noteLevels(t, sure, last, doubted)
	return last
}

// obeyHeaderSetting limits the header to one row and its underline, as the setting "header yes"
// means. It returns the last row's index.
func (d *detector) obeyHeaderSetting(t *table, last int) int {
	next := t.start + 1
	if last == t.start {
		return t.start
	}
	if d.isUnderline(t, next) {
		return next
	}
	d.reading.addFinding("units_row", d.lineAt(d.rows[next].Start),
		"The row below the header looks like units or further names, and is counted because header is set. "+
			"To leave it out, unset header.")
	return t.start
}

// noteLevels reports the header's further rows. They are surely header up to the index sure, left out of the count up
// to last, and in doubt up to doubted.
func (d *detector) noteLevels(t *table, sure, last, doubted int) {
	r, next := &d.reading, t.start+1
	if last > next || last == next && !d.isUnderline(t, next) {
		r.Findings = append(r.Findings, weight.Finding{
			Code: "header_levels", Total: int64(last - t.start), Lines: d.firstLines(d.rows[next : last+1]),
			Message: "Rows of units, labels, totals or further names stand below the first, and are not counted. " +
				"If they are records, set header to yes.",
		})
	}
	headerAt := func(i int) Choice {
		if i == t.start {
			return headerChoice(true)
		}
		return headerAtLine(d.lineAt(d.rows[i].Start))
	}
	if last > sure {
		r.doubt(Doubt{
			If:      "the rows below the names, which do not fit the columns' types, are records",
			Setting: headerAt(sure), Instead: headerAt(last),
			Difference: int64(last - sure), Lines: d.firstLines(d.rows[sure+1 : last+1]),
		})
	}
	if doubted > last {
		r.doubt(Doubt{
			If:      "the first rows, which do not fit the columns' types, are part of the header",
			Setting: headerAt(doubted), Instead: headerAt(last),
			Difference: int64(last - doubted), Lines: d.firstLines(d.rows[last+1 : doubted+1]),
		})
	}
}

// isPlainRecord is a quick check, against the current column profile, that a row is an ordinary record.
func (d *detector) isPlainRecord(i int) bool {
	// With no records below it, an underline would fit the columns' types, since they come from it alone.
	if isBorder(d.text(d.rows[i]), d.syntax.Delimiter) {
		return false
	}
	cells := d.split(d.rows[i])
	diff := diffRow(cells, d.columns)
	first := trimCell(cells[0])
	t := typeOf(first)
	hasValues := slices.ContainsFunc(d.columns, func(c column) bool { return c.filled() > c.types[words]+c.types[code] })
	switch {
	case diff.mismatches > 0, diff.badKey, isTotalOrBalance(diff.label):
		return false
	case t != missing && isLabel(first, t) && (d.columns[0].filled() > d.columns[0].types[t] || d.endsWithDigitRow()):
		return false
	case hasValues:
		return diff.matches > 0
	}
	return diff.blanks == 0 && !isDescription(diff.label)
}

// endsWithDigitRow says whether the sample's last finished line starts with a digit. That tells records from a list of
// properties so long that it fills the column profile.
func (d *detector) endsWithDigitRow() bool {
	before, _ := cutLastLine(d.data)
	_, line := cutLastLine(before)
	line = bytes.TrimPrefix(line, []byte(`"`))
	return len(line) > 0 && isDigit(line[0])
}

// judgeLevel judges whether the row at index i belongs to the header. isLabelled says that it has a
// label where the records have ids.
func (d *detector) judgeLevel(t *table, i int) (verdict certainty, isLabelled bool) {
	row := d.rows[i]
	if d.isUnderline(t, i) {
		return notRecord, false
	}
	if row.Fields == 1 && t.syntax.Columns > 1 {
		return isRecord, false
	}
	// Profile at most the lower half of the remaining rows, so that further header rows stay out of the profile.
	d.profileColumns(i, t.syntax.Columns, min(manyRows, (len(d.rows)-i)/2))
	d.dropOutliers()
	names := slices.Clone(d.split(d.rows[t.start]))
	cells := slices.Clone(d.split(row))
	for j := range cells {
		cells[j] = trimCell(cells[j])
	}
	diff := diffRow(cells, d.columns)
	level := d.classifyLevel(names, cells)
	if diff.filled() == 0 {
		return d.judgeEmptyLevel(i, cells), false
	}
	isLabelled = len(level.mismatches) > 0 && level.mismatches[0] == 0 && t.syntax.Columns > 1 && !t.isRagged
	return d.judgeFilledLevel(i, &diff, &level), isLabelled
}

func (d *detector) judgeFilledLevel(i int, diff *rowDiff, level *levelCells) certainty {
	isSummary := diff.matches > 0 && (isPlainTotal(diff.label) || isBalance(diff.label)) &&
		!d.recursInRecords(i, []int{diff.labelColumn})
	switch {
	case diff.matches == 0 && 2*level.names > diff.filled(),
		level.descriptions == diff.filled() && level.descriptions > 1 && !d.recursInRecords(i, level.filled):
		return notRecord
	case isSummary && (diff.badKey || diff.lacksValue && diff.hasOnlyNumbers()):
		return notRecord
	case isSummary, diff.mismatches == 0 && diff.badKey && diff.matches > 0 && diff.hasOnlyNumbers():
		return maybeNotRecord
	case diff.mismatches+diff.matches == 0 && diff.badKey && level.filled[0] > 0 &&
		hasValueColumn(d.columns) && !d.reading.isRagged:
		// In a survey's export, the possible answers stand below the questions, with no id or date beside them.
		if diff.blanks >= fewRows && diff.texts > 1 {
			return notRecord
		}
		return maybeNotRecord
	case len(level.mismatches) == 0, d.recursInRecords(i, level.mismatches):
		return isRecord
	case level.saysUnits:
		return notRecord
	case diff.matches > 0 && level.units > 2*diff.matches:
		return likelyNotRecord
	case diff.matches > 0 && (diff.badKey && diff.hasOnlyNumbers() || diff.mismatches > diff.matches+diff.texts):
		return maybeNotRecord
	case diff.matches > 0:
		return isRecord
	}
	return level.judge(diff)
}

// dropOutliers removes a single word from the profile of a column of values, since it may be the label of a total.
func (d *detector) dropOutliers() {
	for i := range d.columns {
		c := &d.columns[i]
		if c.commonType().isValue() && c.types[words]+c.types[code] == 1 {
			c.types[words], c.types[code] = 0, 0
		}
	}
}

// judgeEmptyLevel judges a row below the header that has only markers of missing values. It may be a row of units,
// where a dash marks a column that has none.
func (d *detector) judgeEmptyLevel(i int, cells [][]byte) certainty {
	var dashes []int
	verdict := likelyNotRecord
	for j, cell := range cells {
		switch string(cell) {
		case "":
		case "-":
			dashes = append(dashes, j)
		default:
			if len(bytes.Trim(cell, "-")) > 0 {
				return isRecord
			}
			dashes = append(dashes, j)
			verdict = maybeNotRecord
		}
	}
	if len(dashes) == 0 || d.recursInRecords(i, dashes) {
		return isRecord
	}
	return verdict
}

// levelCells classifies the cells of a row that may be a further level of the header.
type levelCells struct {
	// filled lists the columns in which the row holds anything, and mismatches those where it has words among values.
	filled, mismatches []int
	// Of the mismatched cells, units counts those that look like a unit or a type, and distinct the different words.
	units, distinct int
	// names counts the cells that repeat the column's name, and descriptions those that give a type or a tag.
	names, descriptions int
	// saysUnits is set if the row's first cell is a word for "unit".
	saysUnits bool
}

func (d *detector) classifyLevel(names, cells [][]byte) (level levelCells) {
	level.saysUnits = isAmong(bytes.Trim(cells[0], "#[]():"), "unit", "units", "einheit",
		"unité", "unidad", "unità", "eenheid", "enhet", "単位", "单位")
	for j, cell := range cells[:min(len(cells), len(d.columns))] {
		t := typeOf(cell)
		if t == missing {
			continue
		}
		level.filled = append(level.filled, j)
		if j < len(names) && slices.Equal(wordsOf(cell), wordsOf(names[j])) && !t.isValue() {
			level.names++
		}
		if isDescription(cell) {
			level.descriptions++
		}
		c := &d.columns[j]
		if t.isValue() || isPlaceholder(cell) || !c.rejects(t, j) {
			continue
		}
		isSame := func(k int) bool { return bytes.Equal(cells[k], cell) }
		if !isDigit(cell[0]) && !slices.ContainsFunc(level.mismatches, isSame) {
			level.distinct++
		}
		level.mismatches = append(level.mismatches, j)
		if isUnit(cell) || isDescription(cell) {
			level.units++
		}
	}
	return level
}

// judge decides on a row that has words where values belong, and no values. If the row starts as the records do, it
// may be a record whose values were withheld.
func (level *levelCells) judge(diff *rowDiff) certainty {
	startsAsRecord := len(level.filled) > 0 && level.filled[0] == 0 && !diff.badKey
	switch {
	case diff.mismatches > len(level.mismatches) && level.units == 0:
		// Some of the row's words stand for missing values, as "n/a" does.
		return maybeNotRecord
	case !startsAsRecord && (level.units > 0 || level.distinct > 1 || diff.texts == 0 && diff.blanks > 0):
		return notRecord
	case diff.texts > 2*len(level.mismatches):
		return maybeNotRecord
	case level.distinct > 1 && level.units == len(level.mismatches):
		return notRecord
	case level.distinct > 1 && level.distinct == len(level.mismatches) && diff.texts <= 1,
		level.units == len(level.mismatches) && diff.blanks > 0:
		return likelyNotRecord
	}
	return maybeNotRecord
}

// recursInRecords says whether a later record has the same cell as the row at index i in any of the given columns.
// Copies of the whole row, and rows without values, are ignored.
func (d *detector) recursInRecords(i int, columns []int) bool {
	cells := slices.Clone(d.split(d.rows[i]))
	for _, row := range d.rows[i+1 : min(len(d.rows), i+2*manyRows)] {
		if bytes.Equal(d.text(row), d.text(d.rows[i])) {
			continue
		}
		other := d.split(row)
		isSame := func(j int) bool {
			return j < len(other) && j < len(cells) && isSameValue(other[j], cells[j])
		}
		if slices.ContainsFunc(columns, isSame) && (!hasValueColumn(d.columns) || diffRow(other, d.columns).matches > 0) {
			return true
		}
	}
	return false
}

// isUnderline says whether a row is the dashes that SQL clients and Markdown draw below the names. Two
// dashes below a longer name stand for a missing value.
func (d *detector) isUnderline(t *table, i int) bool {
	row := d.rows[i]
	if d.gapBefore(i) || !isBorder(d.text(row), t.syntax.Delimiter) {
		return false
	}
	if row.Fields != t.syntax.Columns || t.syntax.Delimiter == "|" {
		return true
	}
	names := slices.Clone(d.split(d.rows[i-1]))
	for j, cell := range d.split(row) {
		if j < len(names) && len(trimCell(cell)) < min(len(trimCell(names[j])), len("---")) {
			return false
		}
	}
	return true
}

// lastPandasLevel returns the index of the last row of a multi-level header as pandas writes it. Such rows have names
// above typed columns, and either leave the first cell empty or are followed by a row with only the index's names.
func (d *detector) lastPandasLevel(t *table) int {
	hasCorner := func(i int) bool { return !isFilled(d.split(d.rows[i])[0]) }
	last := t.start
	for i := t.start + 1; i < min(len(d.rows)-1, t.start+maxHeaderLevels); i++ {
		if d.rows[i].Fields != t.syntax.Columns || d.gapBefore(i) || !t.firstRow.isHeader() {
			break
		}
		d.profileColumns(i, t.syntax.Columns, fewRows)
		v := d.matchTypes(d.rows[i])
		switch {
		case v.matches > 0:
			return last
		case i > t.start+1 && d.namesOnlyIndex(i) && (last == i-1 || v.strongMismatches > 0):
			return i
		case v.strongMismatches == 0 || d.namesOnlyIndex(i):
			return last
		case last == i-1 && hasCorner(t.start) && hasCorner(i):
			last = i
		}
	}
	return last
}

// namesOnlyIndex says whether a row names only pandas's index: it starts with a name, and is empty
// from the first typed column on.
func (d *detector) namesOnlyIndex(i int) bool {
	cells := d.split(d.rows[i])
	end := 1
	for end < len(d.columns) && !d.columns[end].commonType().isValue() {
		end++
	}
	return end < len(cells) && isFilled(cells[0]) && !slices.ContainsFunc(cells[end:], isFilled)
}
