package detect

import (
	"bytes"
	"slices"
)

// This file judges the last rows of a delimited table.

// footerJudge decides which of a delimited table's last rows are not records.
type footerJudge struct {
	*Reading
	rows *tailRows
	// unusualRows is how many rows at the end differ from the first record, and so need judging.
	unusualRows int
	// columns is the profile of the records above the unusual rows.
	columns []column
	// records is how many records were profiled, and fewestFields is the width of the narrowest.
	records, fewestFields int
}

// judgeLastRows judges the rows of a delimited table from the last one upwards, and stops at the first record.
func (r *Reading) judgeLastRows(rows *tailRows, tail *Tail) []certainty {
	j := footerJudge{Reading: r, rows: rows}
	j.findUnusualRows()
	if j.unusualRows == 0 {
		return nil
	}
	j.profileColumns()
	var verdicts []certainty
	labelled, sentences := 0, 0
	for i := range j.unusualRows {
		row := rows.at(i)
		diff := diffRow(row.cells, j.columns)
		verdict, goesOn := j.judge(i, &diff)
		if verdict == isRecord && !goesOn {
			break
		}
		if diff.hasLabel && diff.matches > 0 && !isTotalOrBalance(diff.label) && !isStatistic(diff.label) {
			labelled++
		}
		if diff.hasProse && diff.filled() == 1 && diff.blanks > 0 {
			sentences++
		}
		switch {
		case labelled > maxOddRecords/2 && diff.matches > 0 && !j.isNarrow(row):
			// Many rows with different labels are more likely records whose ids have another form.
			for k := range verdicts {
				verdicts[k] = min(verdicts[k], maybeNotRecord)
			}
			verdict = min(verdict, maybeNotRecord)
		case sentences >= 3 && verdict == maybeNotRecord && diff.filled() == 1:
			verdict = notRecord
		}
		verdicts = append(verdicts, verdict)
		tail.HasTotals = tail.HasTotals || verdict >= likelyNotRecord && diff.matches > 0 &&
			(!diff.otherRecordType || isTotal(diff.label)) && !j.isNarrow(row) && !j.isClosing(row)
	}
	return verdicts
}

// isClosing says whether a row is a trailer record or states a count, so that its numbers are not totals.
func (j *footerJudge) isClosing(row *tailRow) bool {
	return j.isTrailer(row.text) || j.statesCount(row) || isClosingLine(row.text)
}

// findUnusualRows counts the last rows that differ from the first record. In an ordinary file it
// stops at the very last row.
func (j *footerJudge) findUnusualRows() {
	j.columns = newColumns(nil, j.Syntax.Columns)
	var first [][]byte
	if len(j.firstRecords) > 0 {
		first = j.rows.scanner.AppendFields(make([][]byte, 0, j.Syntax.Columns), j.rows.syntax, j.firstRecords[0])
		addRow(j.columns, first)
	}
	for i := 1; i < len(j.firstRecords) && !hasValueColumn(j.columns) && j.hasValueColumn; i++ {
		addRow(j.columns, j.rows.scanner.AppendFields(nil, j.rows.syntax, j.firstRecords[i]))
	}
	for odd := 0; odd <= maxOddRecords; j.unusualRows++ {
		row := j.rows.at(j.unusualRows)
		if row == nil || row.isBroken {
			return
		}
		diff := diffRow(row.cells, j.columns)
		saysWhatItIs := isTotalOrBalance(diff.label) || isRemark(diff.label) || isClosingLine(row.text)
		isOtherType := j.hasRecordTypes && !bytes.Equal(trimCell(row.cells[0]), trimCell(first[0]))
		if row.Fields > j.Syntax.Columns && diff.matches > metadataCells && !saysWhatItIs && !isOtherType {
			return
		}
		isSparse := diff.blanks > 0 && 2*diff.blanks >= diff.filled() || row.Fields < j.Syntax.Columns
		isOtherCode := len(first) > 0 && typeOf(trimCell(first[0])) == code && typeOf(trimCell(row.cells[0])) == words
		isUnusual := saysWhatItIs || isOtherType || isSparse || isOtherCode || diff.badKey || diff.mismatches > 0 ||
			j.statesCount(row)
		// Totals under a label in an unknown language fit the types, and stand out only by their size.
		mayBeTotals := odd == 0 && diff.label != nil && !diff.hasID && !diff.hasDate && diff.hasOnlyNumbers()
		if !isUnusual && (!mayBeTotals || !j.rows.exceedsAbove(j.unusualRows, j.unusualRows+1)) {
			return
		}
		if diff.matches > 0 && !diff.hasProse || diff.filled() > metadataCells {
			odd++
		}
	}
}

func (j *footerJudge) statesCount(row *tailRow) bool {
	if row.Lines > 1 || typeOf(trimCell(row.cells[0])).isValue() {
		return false
	}
	_, states := statedCount(row.text)
	return states
}

// profileColumns makes the column profile from the records above the unusual rows, and from the
// first records of the file.
func (j *footerJudge) profileColumns() {
	j.columns = newColumns(j.columns, j.Syntax.Columns)
	j.fewestFields = j.Syntax.Columns
	add := func(cells [][]byte) {
		addRow(j.columns, cells)
		j.records++
		j.fewestFields = min(j.fewestFields, len(cells))
	}
	ranOut := j.rows.ranOut
	for i := j.unusualRows; i < j.unusualRows+manyRows && j.rows.at(i) != nil; i++ {
		row := j.rows.at(i)
		if !row.isBroken {
			add(row.cells)
		}
	}
	j.rows.ranOut = ranOut
	if !j.rows.rest.isWhole {
		for _, record := range j.firstRecords {
			add(j.rows.scanner.AppendFields(nil, j.rows.syntax, record))
		}
	}
}

// isNarrow says whether a row has far fewer fields than any record.
func (j *footerJudge) isNarrow(row *tailRow) bool {
	return row.Fields < j.fewestFields && (!j.isRagged || row.Fields == 1) &&
		(row.Fields == 1 || 2*row.Fields <= j.Syntax.Columns || hasSpaceAfter(row.text, j.Syntax.Delimiter))
}

// judge decides on the row i rows above the last. goesOn says that the footer may go on above it
// even if the row seems to be a record.
func (j *footerJudge) judge(i int, diff *rowDiff) (verdict certainty, goesOn bool) {
	row := j.rows.at(i)
	isShort := row.Fields < j.Syntax.Columns
	first := trimCell(row.cells[0])
	// "T" and "End" start trailers, but may as well be values.
	saysTrailer := isTrailerWord(first) && len(first) > 2 && !isAmong(first, "end")
	switch {
	case (isShort || j.Syntax.Columns == 1) && isClosingLine(row.text),
		isShort && !j.isRagged && isBorder(first, "") && diff.filled() <= 1:
		return notRecord, true
	case len(first) > len("--") && isBorder(row.text, j.Syntax.Delimiter) && j.Syntax.Columns > 1,
		isShort && len(bytes.TrimSpace(row.text)) == 0:
		return notRecord, true
	case diff.otherRecordType && row.Fields != j.Syntax.Columns && j.records >= fewRows &&
		j.fewestFields == j.Syntax.Columns:
		return notRecord, true
	case row.Fields == 1 && i == 0 && j.fewestFields > metadataCells && !j.isRagged &&
		typeOf(first) == number && j.rows.endsLine:
		// A sender may close the file with its count alone.
		return maybeNotRecord, true
	case diff.otherRecordType && j.isTrailer(row.text) && (diff.differences() > 0 || saysTrailer):
		return notRecord, true
	case isShort && len(first) > 2 && isTrailerWord(first):
		return notRecord, true
	case isTrailerWord(first) && diff.differences() > 1, saysTrailer && diff.differences() > 0:
		return notRecord, true
	case j.statesCount(row) && (row.Fields < j.fewestFields && !j.isRagged || diff.badKey ||
		diff.blanks >= diff.filled() && !j.isRagged):
		return notRecord, true
	case diff.matches > 0 && !j.isNarrow(row):
		verdict = j.judgeNumbers(i, diff)
	default:
		verdict = j.judgeWords(row, diff)
	}
	return verdict, isShort || diff.badKey || diff.filled() <= metadataCells && diff.blanks > 0
}

// isBelowGap says whether a blank line stands between a row and the records, with only unusual rows in between.
func (j *footerJudge) isBelowGap(i int) bool {
	return slices.ContainsFunc(j.rows.rows[i:j.unusualRows], func(row *tailRow) bool { return row.belowGap })
}

// judgeWords judges a last row that is narrow or has no values, and so may be a note.
func (j *footerJudge) judgeWords(row *tailRow, diff *rowDiff) certainty {
	first := trimCell(row.cells[0])
	switch {
	case diff.filled() == 0, typeOf(first).isValue(), hasPrefix(row.text, "#") && row.Fields < j.Syntax.Columns:
		return isRecord
	case j.isNarrow(row):
		return j.judgeNarrowWords(row, diff)
	case j.isRagged && row.Fields < j.Syntax.Columns:
		return isRecord
	case diff.filled() <= metadataCells && diff.blanks > 0 && j.records > 0:
		verdict := j.judgeLoneWords(row, diff)
		if verdict != isRecord {
			return verdict
		}
	}
	return j.judgeFullWords(row, diff)
}

func (j *footerJudge) judgeNarrowWords(row *tailRow, diff *rowDiff) certainty {
	first := trimCell(row.cells[0])
	isMisplaced := diff.hasLabel && diff.badKey
	switch {
	case row.belowGap, isRemark(diff.label), isPlainTotal(diff.label), isTotal(first):
		return notRecord
	case diff.hasProse && diff.differences() > 1 && (diff.badKey || j.columns[0].filled() == 0):
		return notRecord
	case isMisplaced && wordCount(first) > 2, hasValueColumn(j.columns) && diff.filled() == 1 && contains(first, ": "):
		return notRecord
	case diff.hasProse, isMisplaced:
		return maybeNotRecord
	}
	return isRecord
}

// judgeLoneWords judges a last row that has only a cell or two of text, padded with delimiters to the table's width.
func (j *footerJudge) judgeLoneWords(row *tailRow, diff *rowDiff) certainty {
	isTyped := hasValueColumn(j.columns)
	isPhrase := diff.hasLabel && diff.badKey && wordCount(trimCell(row.cells[0])) > 1
	switch {
	case isRemark(diff.label), isPlainTotal(diff.label),
		isTyped && (row.belowGap || diff.hasProse || isPhrase || hasCaption(diff.label)):
		return notRecord
	case row.belowGap && diff.filled() == 1 && diff.blanks > 1:
		return likelyNotRecord
	case diff.hasProse, row.belowGap, isTyped && diff.blanks > 1 && j.records > fewRows:
		return maybeNotRecord
	}
	return isRecord
}

func (j *footerJudge) judgeFullWords(row *tailRow, diff *rowDiff) certainty {
	first := trimCell(row.cells[0])
	saysWhatItIs := isRemark(diff.label) || isPlainTotal(diff.label)
	breaks := j.records > 1 && diff.hasLabel && (diff.badKey || diff.texts == 0 || diff.mismatches > 1)
	switch {
	case saysWhatItIs && diff.mismatches > 0, breaks && diff.hasProse && (row.belowGap || hasCaption(first)):
		return notRecord
	case breaks, saysWhatItIs, j.statesCount(row), hasPrefixFold(first, "trailer"):
		return maybeNotRecord
	}
	return isRecord
}

// hasCaption says whether a cell names what follows it, as "Written at: 18:05" does.
func hasCaption(cell []byte) bool {
	caption, _, found := bytes.Cut(cell, []byte(": "))
	return found && !hasDigit(caption) && hasDigit(cell) || bytes.HasSuffix(cell, []byte(":"))
}

// labelRecurs says whether a row's label is also a value in the records, as "Total" can be in a column of age groups.
func (j *footerJudge) labelRecurs(diff *rowDiff) bool {
	if diff.differences() > 0 {
		return false
	}
	return slices.ContainsFunc(j.rows.rows[j.unusualRows:], func(row *tailRow) bool {
		return diff.labelColumn < len(row.cells) && isSameValue(row.cells[diff.labelColumn], diff.label)
	})
}
