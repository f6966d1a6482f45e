package detect

import (
	"bytes"
	"math"
	"strconv"
)

// This file tells a row of totals or a balance from a record. Its arithmetic holds in any language.

// figures is the evidence about one of the last rows that has values.
type figures struct {
	*departure
	// records is how many it was compared with.
	records int
	// addsUp is set if its numbers are the sums of their columns, and exceeds if they are at least those of the rows in sight.
	breaks, addsUp, exceeds bool
	isFull, isSetOff        bool
}

func (l *lastRows) judgeFigures(i int, p *departure) certainty {
	if p.first != nil && l.comesAgain(p) {
		return isRecord
	}
	f := figures{
		departure: p, records: l.records, breaks: p.misfits+p.holes > 0 && l.records > 0, addsUp: p.hasOnlyFigures() && l.rows.addsUp(i, l.suspects),
		isFull: l.rows.at(i).Fields >= l.Syntax.Columns, isSetOff: l.isSetOff(i),
	}
	f.exceeds = f.addsUp || l.records > 1 && l.rows.exceedsAbove(i, l.suspects)
	switch {
	case f.areNamed(), f.areUnlikeAnyRecord():
		return certain
	case isPlainTotal(p.first) && l.records > 0 && !p.hasDate && !p.hasID:
		return likely
	case f.mayBeTotals():
		return possible
	}
	return isRecord
}

// areNamed says whether the row says what it is, and its cells bear that out.
func (f *figures) areNamed() bool {
	switch {
	case isPlainTotal(f.first) && (f.breaks || f.exceeds && !f.hasDate):
		return true
	case isTotal(f.first):
		isLarge := f.exceeds && (f.breaks || f.records >= glanceRows) && !f.hasID && !f.hasDate
		return f.brokenKey || f.holes > 1 && f.hasOnlyFigures() || f.addsUp || isLarge
	case isBalance(f.first):
		return f.brokenKey || f.breaks && f.isSetOff
	}
	return isStatistic(f.first) && f.brokenKey || isRemark(f.first) && f.breaks
}

// areUnlikeAnyRecord needs no known word: the row has no id or date, and sums or a label with only figures.
func (f *figures) areUnlikeAnyRecord() bool {
	isOnlyLabelled := f.hasLabel && f.misfits+f.texts == 1 && f.records > 1
	return f.brokenKey && (f.addsUp || isOnlyLabelled && (f.holes > 0 && f.isFull || f.exceeds) || f.first == nil && f.exceeds && f.records > fewRows)
}

func (f *figures) mayBeTotals() bool {
	switch {
	case f.addsUp && !f.hasDate && f.first != nil, f.breaks && f.hasOnlyFigures() && isTotal(f.first), isPlainTotal(f.first), isBalance(f.first):
		return true
	case f.records < 2:
		return false
	case f.hasLabel && f.brokenKey && f.misfits == 1 && !f.hasID, f.holes > 1 && f.isSetOff:
		return true
	case !f.hasOnlyFigures(), f.hasDate && !f.brokenKey:
		return false
	case f.brokenKey, f.hasLabel && f.texts == 0 && f.misfits >= f.fits, f.otherRecordType && f.misfits+f.holes > 1:
		return true
	}
	return f.exceeds && (f.holes > 0 && f.records > fewRows || f.first != nil && !f.hasID && f.records >= manyRows)
}

// amountOf reads a number in either convention: with a decimal point, and with a decimal comma.
func amountOf(cell []byte) (amounts [2]float64, ok bool) {
	if cell = bare(cell); typeOf(cell) != number {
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

// compareAbove calls test with each of a row's numbers, but for an id in the first column, and the sum and
// the number of those above it from another row on. It stops adding once enough says so.
func (t *tailRows) compareAbove(i, from int, enough func(value, sum [2]float64) bool, test func(value, sum [2]float64, terms int)) {
	ranOut := t.ranOut
	cells := t.at(i).cells
	for j, cell := range cells[:min(len(cells), maxTypedColumns)] {
		value, isNumber := amountOf(cell)
		if !isNumber || j == 0 && len(cells) > 1 {
			continue
		}
		var sum [2]float64
		terms := 0
		for k := from; !enough(value, sum) && t.at(k) != nil; k++ {
			if above := t.at(k).cells; j < len(above) {
				if amounts, ok := amountOf(above[j]); ok && amounts != [2]float64{} {
					sum[0], sum[1], terms = sum[0]+amounts[0], sum[1]+amounts[1], terms+1
				}
			}
		}
		test(value, sum, terms)
	}
	t.ranOut = ranOut
}

func isNear(a, b float64) bool { return a != 0 && math.Abs(a-b) <= 1e-4*math.Abs(a) }

// addsUp says whether most of a row's numbers are the sums of their columns, if those are all in sight.
func (t *tailRows) addsUp(i, from int) bool {
	if !t.rest.isWhole {
		return false
	}
	if from > i+1 && t.addsUp(i, i+1) {
		return true
	}
	numbers, sums, terms := 0, 0, 0
	t.compareAbove(i, from, func(_, _ [2]float64) bool { return false }, func(value, sum [2]float64, n int) {
		if numbers++; n > 1 && (isNear(value[0], sum[0]) || isNear(value[1], sum[1])) {
			sums, terms = sums+1, terms+n
		}
	})
	return 2*sums >= numbers && terms >= fewRows
}

// exceedsAbove says whether most of a row's numbers are at least the sums of those in sight above them.
func (t *tailRows) exceedsAbove(i, from int) bool {
	isPast := func(value, sum [2]float64) bool {
		fallsShort := func(k int) bool { return math.Abs(value[k])*(1+1e-4) < math.Abs(sum[k]) || value[k] == 0 }
		return fallsShort(0) && fallsShort(1)
	}
	numbers, large := 0, 0
	t.compareAbove(i, from, isPast, func(value, sum [2]float64, terms int) {
		if numbers++; terms > 1 && !isPast(value, sum) {
			large++
		}
	})
	return large > 0 && 2*large >= numbers
}
