package detect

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
		if p.hasLabel && p.fits > 0 && !namesFigures(p.first) && !isStatistic(p.first) {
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
		tail.Totals = tail.Totals || verdict >= likely && p.fits > 0 && (!p.otherRecordType || isTotal(p.first)) && !l.isNarrow(row) && !l.isClosing(row)
	}
	return verdicts
}

// isClosing says whether a row is a trailer or a count, whose figures are no totals.
func (l *lastRows) isClosing(row *tailRow) bool {
	return l.isTrailer(row.text) || l.statesCount(row) || isClosingLine(row.text)
}

// findSuspects compares rows with the first record alone, which settles an ordinary file at its last row.
func (l *lastRows) findSuspects() {
	l.columns = newColumns(nil, l.Syntax.Columns)
	var first [][]byte
	if len(l.firstRecords) > 0 {
		first = l.rows.scanner.AppendFields(make([][]byte, 0, l.Syntax.Columns), l.rows.syntax, l.firstRecords[0])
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
		saysWhatItIs := namesFigures(p.first) || isRemark(p.first) || isClosingLine(row.text)
		isOtherType := l.hasRecordTypes && !bytes.Equal(bare(row.cells[0]), bare(first[0]))
		if row.Fields > l.Syntax.Columns && p.fits > metadataCells && !saysWhatItIs && !isOtherType {
			return
		}
		isSparse := p.holes > 0 && 2*p.holes >= p.filled() || row.Fields < l.Syntax.Columns
		isOtherCode := len(first) > 0 && typeOf(bare(first[0])) == code && typeOf(bare(row.cells[0])) == words
		if !saysWhatItIs && !isOtherType && !isSparse && !isOtherCode && !p.brokenKey && p.misfits == 0 && !l.statesCount(row) &&
			(odd > 0 || p.first == nil || p.hasID || p.hasDate || !p.hasOnlyFigures() || !l.rows.exceedsAbove(l.suspects, l.suspects+1)) {
			return
		}
		if p.fits > 0 && !p.hasProse || p.filled() > metadataCells {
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
	return row.Fields < l.fewestFields && (!l.isRagged || row.Fields == 1) &&
		(row.Fields == 1 || 2*row.Fields <= l.Syntax.Columns || isSpaced(row.text, l.Syntax.Delimiter))
}

// judge also says whether a row that seems a record may yet lie within a footer, as a footnote does.
func (l *lastRows) judge(i int, p *departure) (verdict certainty, goesOn bool) {
	row := l.rows.at(i)
	isShort := row.Fields < l.Syntax.Columns
	switch first := bare(row.cells[0]); {
	case (isShort || l.Syntax.Columns == 1) && isClosingLine(row.text), isShort && !l.isRagged && isRule(first, "") && p.filled() <= 1:
		return certain, true
	case len(first) > len("--") && isRule(row.text, l.Syntax.Delimiter) && l.Syntax.Columns > 1, isShort && len(bytes.TrimSpace(row.text)) == 0:
		return certain, true
	case p.otherRecordType && row.Fields != l.Syntax.Columns && l.records >= fewRows && l.fewestFields == l.Syntax.Columns:
		return certain, true
	case row.Fields == 1 && i == 0 && l.fewestFields > metadataCells && !l.isRagged && typeOf(first) == number && l.rows.endsLine:
		// A sender may close the file with its count alone.
		return possible, true
	case p.otherRecordType && l.isTrailer(row.text) && (p.misfits+p.holes > 0 || isTrailerWord(first) && len(first) > 2 && !isAmong(first, "end")):
		return certain, true
	case isShort && len(first) > 2 && isTrailerWord(first):
		return certain, true
	case isTrailerWord(first) && (p.misfits+p.holes > 1 || p.misfits+p.holes > 0 && len(first) > 2 && !isAmong(first, "end")):
		return certain, true
	case l.statesCount(row) && (row.Fields < l.fewestFields && !l.isRagged || p.brokenKey || p.holes >= p.filled() && !l.isRagged):
		return certain, true
	case p.fits > 0 && !l.isNarrow(row):
		verdict = l.judgeFigures(i, p)
	default:
		verdict = l.judgeWords(row, p)
	}
	return verdict, isShort || p.brokenKey || p.filled() <= metadataCells && p.holes > 0
}

// isSetOff says whether a gap parts a row from the records, with only other suspects between.
func (l *lastRows) isSetOff(i int) bool {
	return slices.ContainsFunc(l.rows.rows[i:l.suspects], func(row *tailRow) bool { return row.belowGap })
}

// judgeWords is for a narrow row, or one without values, which may be a note.
func (l *lastRows) judgeWords(row *tailRow, p *departure) certainty {
	switch first := bare(row.cells[0]); {
	case p.filled() == 0, typeOf(first).isValue(), hasPrefix(row.text, "#") && row.Fields < l.Syntax.Columns:
		return isRecord
	case l.isNarrow(row):
		return l.judgeNarrowWords(row, p)
	case l.isRagged && row.Fields < l.Syntax.Columns:
		return isRecord
	case p.filled() <= metadataCells && p.holes > 0 && l.records > 0:
		if verdict := l.judgeLoneWords(row, p); verdict != isRecord {
			return verdict
		}
	}
	return l.judgeFullWords(row, p)
}

func (l *lastRows) judgeNarrowWords(row *tailRow, p *departure) certainty {
	first, isMisplaced := bare(row.cells[0]), p.hasLabel && p.brokenKey
	switch {
	case row.belowGap, isRemark(p.first), isPlainTotal(p.first), isTotal(first):
		return certain
	case p.hasProse && p.misfits+p.holes > 1 && (p.brokenKey || l.columns[0].filled() == 0):
		return certain
	case isMisplaced && wordCount(first) > 2, hasValueColumn(l.columns) && p.filled() == 1 && contains(first, ": "):
		return certain
	case p.hasProse, isMisplaced:
		return possible
	}
	return isRecord
}

// judgeLoneWords is for a cell or two that are padded to the table's shape.
func (l *lastRows) judgeLoneWords(row *tailRow, p *departure) certainty {
	isTyped := hasValueColumn(l.columns)
	isPhrase := p.hasLabel && p.brokenKey && wordCount(bare(row.cells[0])) > 1
	switch {
	case isRemark(p.first), isPlainTotal(p.first), isTyped && (row.belowGap || p.hasProse || isPhrase || hasCaption(p.first)):
		return certain
	case row.belowGap && p.filled() == 1 && p.holes > 1:
		return likely
	case p.hasProse, row.belowGap, isTyped && p.holes > 1 && l.records > fewRows:
		return possible
	}
	return isRecord
}

func (l *lastRows) judgeFullWords(row *tailRow, p *departure) certainty {
	first := bare(row.cells[0])
	saysWhatItIs := isRemark(p.first) || isPlainTotal(p.first)
	breaks := l.records > 1 && p.hasLabel && (p.brokenKey || p.texts == 0 || p.misfits > 1)
	switch {
	case saysWhatItIs && p.misfits > 0, breaks && p.hasProse && (row.belowGap || hasCaption(first)):
		return certain
	case breaks, saysWhatItIs, l.statesCount(row), hasPrefixFold(first, "trailer"):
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
