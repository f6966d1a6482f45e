package dialect

import (
	"bytes"
	"slices"
)

// This file judges the last rows of a delimited table.

// lastRows is the rows at the end that may be no records, and what the records above them are like.
type lastRows struct {
	*Reading
	rows     *tailRows
	suspects int
	columns  []column
	// records is how many were profiled, and fewestFields is the width of the shortest.
	records, fewestFields int
}

// judgeLastRows gives a verdict for each row from the last up to the last record.
func (r *Reading) judgeLastRows(rows *tailRows, tail *Tail) []certainty {
	l := lastRows{Reading: r, rows: rows}
	if l.findSuspects(); l.suspects == 0 {
		return nil
	}
	l.profile()
	var verdicts []certainty
	labelled, sentences := 0, 0
	for i := range l.suspects {
		row := rows.at(i)
		p := departureOf(row.cells, l.columns)
		verdict, goesOn := l.judge(i, &p)
		if verdict == isRecord && !goesOn {
			break
		}
		if p.hasLabel && p.fits > 0 && !isTotal(p.first) && !isBalance(p.first) {
			labelled++
		}
		if p.hasProse && p.filled() == 1 && p.holes > 0 {
			sentences++
		}
		switch {
		case labelled > maxOddRecords/2 && p.fits > 0 && !l.isNarrow(row):
			// So many labels are more likely ids of another form.
			for j := range verdicts {
				verdicts[j] = min(verdicts[j], possible)
			}
			verdict = min(verdict, possible)
		case sentences >= 3 && verdict == possible && p.filled() == 1:
			verdict = certain
		}
		verdicts = append(verdicts, verdict)
		tail.Totals = tail.Totals || verdict >= likely && p.fits > 0 && !l.isNarrow(row) && !r.isTrailer(row.text) && !l.statesCount(row) && !isClosingLine(row.text)
	}
	return verdicts
}

// findSuspects compares rows with the first record alone, which settles an ordinary file at its last row.
func (l *lastRows) findSuspects() {
	l.columns = newColumns(nil, l.Syntax.Columns)
	var first [][]byte
	if len(l.firstRecords) > 0 {
		first = l.rows.scanner.AppendFields(nil, l.rows.syntax, l.firstRecords[0])
		addRow(l.columns, first)
	}
	for i := 1; i < len(l.firstRecords) && !hasValueColumn(l.columns) && l.hasValueColumn; i++ {
		addRow(l.columns, l.rows.scanner.AppendFields(nil, l.rows.syntax, l.firstRecords[i]))
	}
	for odd := 0; odd <= maxOddRecords; l.suspects++ {
		row := l.rows.at(l.suspects)
		if row == nil || row.isBroken {
			return
		}
		p := departureOf(row.cells, l.columns)
		if row.Fields > l.Syntax.Columns && p.fits > metadataCells && !isTotal(p.first) {
			return
		}
		saysWhatItIs := isTotal(p.first) || isRemark(p.first) || isClosingLine(row.text)
		isOtherType := l.hasRecordTypes && !bytes.Equal(bare(row.cells[0]), bare(first[0]))
		isSparse := p.holes > 0 && (2*p.holes >= p.filled() || isBalance(p.first)) || row.Fields < l.Syntax.Columns
		isOtherCode := len(first) > 0 && typeOf(bare(first[0])) == code && typeOf(bare(row.cells[0])) == words
		if !saysWhatItIs && !isOtherType && !isSparse && !isOtherCode && !p.brokenKey && p.misfits == 0 && !l.statesCount(row) &&
			(odd > 0 || p.first == nil || p.hasID || p.hasDate || !p.hasOnlyFigures() || !l.rows.exceedsAbove(l.suspects, l.suspects+1)) {
			return
		}
		if !saysWhatItIs && (p.fits > 0 && !p.hasProse || p.filled() > metadataCells) {
			odd++
		}
	}
}

func (l *lastRows) statesCount(row *tailRow) bool {
	if row.Lines > 1 || typeOf(bare(row.cells[0])).isValue() {
		return false
	}
	_, states := statedCount(row.text)
	return states
}

// profile types the records above the suspects, and the first of the file.
func (l *lastRows) profile() {
	l.columns, l.fewestFields = newColumns(l.columns, l.Syntax.Columns), l.Syntax.Columns
	add := func(cells [][]byte) {
		addRow(l.columns, cells)
		l.records, l.fewestFields = l.records+1, min(l.fewestFields, len(cells))
	}
	ranOut := l.rows.ranOut
	for i := l.suspects; i < l.suspects+manyRows && l.rows.at(i) != nil; i++ {
		if row := l.rows.at(i); !row.isBroken {
			add(row.cells)
		}
	}
	if l.rows.ranOut = ranOut; !l.rows.rest.isWhole {
		for _, record := range l.firstRecords {
			add(l.rows.scanner.AppendFields(nil, l.rows.syntax, record))
		}
	}
}

// isNarrow says whether a row has far fewer fields than any record.
func (l *lastRows) isNarrow(row *tailRow) bool {
	return row.Fields < l.fewestFields && !(l.isRagged && row.Fields > 1) &&
		(row.Fields == 1 || 2*row.Fields <= l.Syntax.Columns || isSpaced(row.text, l.Syntax.Delimiter))
}

// judge also says whether a row that seems a record may yet lie within a footer, as a footnote does.
func (l *lastRows) judge(i int, p *departure) (verdict certainty, goesOn bool) {
	row := l.rows.at(i)
	isShort := row.Fields < l.Syntax.Columns
	switch first := bare(row.cells[0]); {
	case (isShort || l.Syntax.Columns == 1) && isClosingLine(row.text), isShort && !l.isRagged && isRule(first, "") && p.filled() <= 1:
		return certain, true
	case p.otherRecordType && l.isTrailer(row.text) && (p.misfits+p.holes > 0 || isTrailerWord(first) && len(first) > 2):
		return certain, true
	case isShort && len(first) > 2 && isTrailerWord(first):
		return certain, true
	case isTrailerWord(first) && (p.misfits > 0 || len(first) > 2 && p.holes > 0):
		return certain, true
	case l.statesCount(row) && (row.Fields < l.fewestFields && !l.isRagged || p.brokenKey || p.holes >= p.filled() && !l.isRagged):
		return certain, true
	case p.fits > 0 && !l.isNarrow(row):
		verdict = l.judgeFigures(i, p)
	default:
		verdict = l.judgeWords(row, p)
	}
	return verdict, isShort || p.filled() <= metadataCells && p.holes > 0
}

// judgeFigures is for a row with values, which may be totals or a balance.
func (l *lastRows) judgeFigures(i int, p *departure) certainty {
	if p.first != nil && l.comesAgain(p) {
		return isRecord
	}
	breaks := p.misfits+p.holes > 0 && l.records > 0
	addsUp := p.hasOnlyFigures() && l.rows.addsUp(i, l.suspects)
	exceeds := addsUp || l.records > 1 && l.rows.exceedsAbove(i, l.suspects)
	onlyLabel := p.misfits+p.texts <= 1
	switch {
	case isPlainTotal(p.first) && (breaks || exceeds), isTotal(p.first) && (p.brokenKey || addsUp || exceeds && breaks), addsUp && breaks && !p.hasID && !p.hasDate:
		return certain
	case isBalance(p.first) && p.brokenKey, isRemark(p.first) && breaks:
		return certain
	case p.hasLabel && p.brokenKey && onlyLabel && l.records > 1 && (p.holes > 0 && l.rows.at(i).Fields >= l.Syntax.Columns || exceeds):
		return certain
	case p.brokenKey && p.first == nil && exceeds && l.records > fewRows:
		return certain
	case isPlainTotal(p.first) && l.records > 0:
		return likely
	case addsUp && !p.hasDate && p.first != nil, breaks && p.hasOnlyFigures() && (isTotal(p.first) || isBalance(p.first)):
		return possible
	case l.records < 2:
		return isRecord
	case p.hasLabel && p.brokenKey && p.misfits == 1 && !p.hasID:
		return possible
	case !p.hasOnlyFigures(), p.hasDate && !p.brokenKey:
		return isRecord
	case p.brokenKey, p.hasLabel && p.texts == 0 && p.misfits >= p.fits, p.otherRecordType && p.misfits+p.holes > 1, exceeds && p.holes > 0 && l.records > fewRows:
		return possible
	}
	return isRecord
}

// judgeWords is for a narrow row, or one without values, which may be a note.
func (l *lastRows) judgeWords(row *tailRow, p *departure) certainty {
	first, isNarrow := bare(row.cells[0]), l.isNarrow(row)
	isLone := p.filled() <= metadataCells && p.holes > 0 && l.records > 0
	l.rows.at(slices.Index(l.rows.rows, row) + 1) // for its gap
	switch isTyped := hasValueColumn(l.columns); {
	case p.filled() == 0, typeOf(first).isValue(), hasPrefix(row.text, "#") && row.Fields < l.Syntax.Columns:
		return isRecord
	case (isRemark(p.first) || isPlainTotal(p.first) || isTotal(p.first) && isNarrow) && (isNarrow || isLone || p.misfits > 0):
		return certain
	case isNarrow && (row.belowGap || p.hasProse && p.misfits+p.holes > 1 && (p.brokenKey || l.columns[0].filled() == 0)):
		return certain
	case isNarrow && p.hasLabel && p.brokenKey && wordCount(first) > 2:
		return certain
	case isNarrow && (p.hasProse || p.hasLabel && p.brokenKey):
		return possible
	case isNarrow, l.isRagged && row.Fields < l.Syntax.Columns:
		return isRecord
	case isLone && isTyped && (row.belowGap || p.hasProse || p.hasLabel && p.brokenKey || hasCaption(p.first)):
		return certain
	case isLone && row.belowGap && p.filled() == 1 && p.holes > 1:
		return likely
	case isLone && (p.hasProse || row.belowGap || isTyped && p.holes > 1 && l.records > fewRows):
		return possible
	case p.misfits > 0 && l.records > 1 && p.hasLabel && (p.brokenKey || p.texts == 0 || p.misfits > 1):
		if p.hasProse && (row.belowGap || hasCaption(first)) {
			return certain
		}
		return possible
	case l.statesCount(row), isPlainTotal(p.first), isRemark(p.first), hasPrefixFold(first, "trailer"):
		return possible
	}
	return isRecord
}

// hasCaption says whether a cell names what follows it, as "Written at: 18:05" does.
func hasCaption(cell []byte) bool {
	caption, _, found := bytes.Cut(cell, []byte(": "))
	return found && !hasDigit(caption) && hasDigit(cell) || bytes.HasSuffix(cell, []byte(":"))
}

// comesAgain says whether a row's label is a value that the records have too, as Total is of a column of age groups.
func (l *lastRows) comesAgain(p *departure) bool {
	if p.misfits+p.holes > 0 {
		return false
	}
	return slices.ContainsFunc(l.rows.rows[l.suspects:], func(row *tailRow) bool {
		return p.firstColumn < len(row.cells) && isSameValue(row.cells[p.firstColumn], p.first)
	})
}
