package xlsx

import (
	"bytes"
	"math/bits"
)

// FormulaRows counts the rows that hold only formulas with no stored result, as libraries such as openpyxl write
// them. Only a spreadsheet program could tell whether such rows have values.
type FormulaRows struct {
	total, rows int64
	// first and last have a bit for each of the sheet's first and last 64 rows, with the outermost
	// row in the lowest bit.
	first, last uint64
}

func (f *FormulaRows) note(r *row) {
	f.last <<= 1
	if r.isFormulas {
		f.total++
		f.first |= 1 << f.rows
		f.last |= 1
	}
	f.rows++
}

// Between counts the rows of formulas, leaving out the given numbers of rows at the sheet's top and bottom.
func (f *FormulaRows) Between(top, bottom int64) int64 {
	among := func(end uint64, rows int64) int64 { return int64(bits.OnesCount64(end & (1<<rows - 1))) }
	return f.total - among(f.first, top) - among(f.last, bottom)
}

// TotalsRows is how many rows were left out because their formulas only sum up the columns above them.
func (t *Table) TotalsRows() int64 { return t.rows.totalsRows }

// isColumnTotal is true of a formula such as =SUM(C2:C31) in a later row of column C.
func isColumnTotal(formula []byte, column, row int) bool {
	formula, endsInCall := bytes.CutSuffix(bytes.ReplaceAll(formula, []byte("$"), nil), []byte(")"))
	lastArgument := formula[bytes.LastIndexAny(formula, "(,")+1:]
	from, to, isRange := bytes.Cut(lastArgument, []byte(":"))
	isAbove := func(cell []byte) bool {
		cellRow := leadingNumber(bytes.TrimLeft(cell, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
		return columnOf(cell) == column && cellRow > 0 && cellRow < row
	}
	return endsInCall && isRange && !bytes.Contains(from, []byte("!")) && isAbove(from) && isAbove(to)
}
