package detect

import (
	"bytes"
	"math"
	"strconv"
)

// This file tells a row of totals or a balance from a record. Its arithmetic holds in any language.

// totalsEvidence is the evidence on whether one of the last rows, which has numbers, is a row of totals.
type totalsEvidence struct {
	*rowDiff
	// records is how many records the row was compared with.
	records int
	// differs is set if the row has mismatches or blanks.
	differs bool
	// addsUp is set if the row's numbers are the sums of their columns.
	addsUp bool
	// exceeds is set if the row's numbers are at least the sums of the rows that were read above it.
	exceeds bool
	// isFull is set if the row has all the table's fields, and isBelowGap if a blank line parts it from the records.
	isFull, isBelowGap bool
}

func (j *footerJudge) judgeNumbers(i int, diff *rowDiff) certainty {
	if diff.label != nil && j.labelRecurs(diff) {
		return isRecord
	}
	f := totalsEvidence{
		rowDiff:    diff,
		records:    j.records,
		differs:    diff.differences() > 0 && j.records > 0,
		addsUp:     diff.hasOnlyNumbers() && j.rows.addsUp(i, j.unusualRows),
		isFull:     j.rows.at(i).Fields >= j.Syntax.Columns,
		isBelowGap: j.isBelowGap(i),
	}
	f.exceeds = f.addsUp || j.records > 1 && j.rows.exceedsAbove(i, j.unusualRows)
	switch {
	case f.isLabelledSummary(), f.isUnlikeAnyRecord():
		return notRecord
	case isPlainTotal(diff.label) && j.records > 0 && !diff.hasDate && !diff.hasID:
		return likelyNotRecord
	case f.mayBeTotals():
		return maybeNotRecord
	}
	return isRecord
}

// isLabelledSummary says whether a row's label names a total, a balance or a statistic, and its cells bear that out.
func (f *totalsEvidence) isLabelledSummary() bool {
	switch {
	case isPlainTotal(f.label) && (f.differs || f.exceeds && !f.hasDate):
		return true
	case isTotal(f.label):
		isLarge := f.exceeds && (f.differs || f.records >= quickRows) && !f.hasID && !f.hasDate
		return f.badKey || f.blanks > 1 && f.hasOnlyNumbers() || f.addsUp || isLarge
	case isBalance(f.label):
		return f.badKey || f.differs && f.isBelowGap
	}
	return isStatistic(f.label) && f.badKey || isRemark(f.label) && f.differs
}

// isUnlikeAnyRecord recognises totals in any language: the row lacks an id or a date, and has sums,
// or a label with only numbers.
func (f *totalsEvidence) isUnlikeAnyRecord() bool {
	isOnlyLabelled := f.hasLabel && f.mismatches+f.texts == 1 && f.records > 1
	return f.badKey && (f.addsUp || isOnlyLabelled && (f.blanks > 0 && f.isFull || f.exceeds) ||
		f.label == nil && f.exceeds && f.records > fewRows)
}

func (f *totalsEvidence) mayBeTotals() bool {
	switch {
	case f.addsUp && !f.hasDate && f.label != nil, f.differs && f.hasOnlyNumbers() && isTotal(f.label),
		isPlainTotal(f.label), isBalance(f.label):
		return true
	case f.records < 2:
		return false
	case f.hasLabel && f.badKey && f.mismatches == 1 && !f.hasID, f.blanks > 1 && f.isBelowGap:
		return true
	case !f.hasOnlyNumbers(), f.hasDate && !f.badKey:
		return false
	case f.badKey, f.hasLabel && f.texts == 0 && f.mismatches >= f.matches, f.otherRecordType && f.differences() > 1:
		return true
	}
	return f.exceeds && (f.blanks > 0 && f.records > fewRows || f.label != nil && !f.hasID && f.records >= manyRows)
}

// amount is a number read both ways: with a decimal point, and with a decimal comma.
type amount [2]float64

func amountOf(cell []byte) (amounts amount, ok bool) {
	cell = trimCell(cell)
	if typeOf(cell) != number {
		return amounts, false
	}
	for i, point := range []byte(".,") {
		var room [32]byte
		digits := room[:0]
		for _, b := range cell[:min(len(cell), len(room))] {
			if isDigit(b) {
				digits = append(digits, b)
			} else if b == point {
				digits = append(digits, '.')
			}
		}
		amounts[i], _ = strconv.ParseFloat(string(digits), 64) // 0 where the convention does not fit
		if bytes.ContainsAny(cell, "-−(") {
			amounts[i] = -amounts[i]
		}
	}
	return amounts, true
}

// compareAbove calls test for each number in row i, other than an id in the first column. It passes the sum of that
// column from row from upwards and the number of terms, and stops adding once enough returns true.
func (t *tailRows) compareAbove(i, from int, enough func(value, sum amount) bool, test func(value, sum amount, terms int)) {
	ranOut := t.ranOut
	cells := t.at(i).cells
	for j, cell := range cells[:min(len(cells), maxTypedColumns)] {
		value, isNumber := amountOf(cell)
		if !isNumber || j == 0 && len(cells) > 1 {
			continue
		}
		var sum amount
		terms := 0
		for k := from; !enough(value, sum) && t.at(k) != nil; k++ {
			above := t.at(k).cells
			if j < len(above) {
				if amounts, ok := amountOf(above[j]); ok && amounts != (amount{}) {
					sum[0] += amounts[0]
					sum[1] += amounts[1]
					terms++
				}
			}
		}
		test(value, sum, terms)
	}
	t.ranOut = ranOut
}

func isNear(a, b float64) bool { return a != 0 && math.Abs(a-b) <= 1e-4*math.Abs(a) }

// addsUp says whether most of a row's numbers are the sums of their columns. It needs the whole
// table to be in the tail.
func (t *tailRows) addsUp(i, from int) bool {
	if !t.rest.isWhole {
		return false
	}
	if from > i+1 && t.addsUp(i, i+1) {
		return true
	}
	numbers, sums, terms := 0, 0, 0
	t.compareAbove(i, from, func(_, _ amount) bool { return false }, func(value, sum amount, n int) {
		numbers++
		if n > 1 && (isNear(value[0], sum[0]) || isNear(value[1], sum[1])) {
			sums++
			terms += n
		}
	})
	return 2*sums >= numbers && terms >= fewRows
}

// exceedsAbove says whether most of a row's numbers are at least the sums of the rows above it in the tail.
func (t *tailRows) exceedsAbove(i, from int) bool {
	isPast := func(value, sum amount) bool {
		fallsShort := func(k int) bool { return math.Abs(value[k])*(1+1e-4) < math.Abs(sum[k]) || value[k] == 0 }
		return fallsShort(0) && fallsShort(1)
	}
	numbers, large := 0, 0
	t.compareAbove(i, from, isPast, func(value, sum amount, terms int) {
		numbers++
		if terms > 1 && !isPast(value, sum) {
			large++
		}
	})
	return large > 0 && 2*large >= numbers
}
