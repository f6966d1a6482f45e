package xlsx

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

// A sheet's columns are worked out from its first leadingRows rows, or leadingBytes if that comes first.
const (
	leadingRows  = 200
	leadingBytes = 1 << 20

	maxProseRows = 40
)

// Table reads a sheet as CSV.
//
// A sheet's rows have no width of their own, so the table's rows are padded with commas to its number of columns.
// Sparse rows above the table are left short, and so are single values below a blank row, unless the table has rows
// of one value too. Detection then sees them as it sees the titles and notes of a text file.
type Table struct {
	// Columns is the width of the table, or 0 if the sheet has no value.
	Columns int
	// IsProse is set if the whole sheet is a few phrases, one to a row.
	IsProse bool
	// Formulas counts the rows of formulas with no result. It is complete once the table has been read to its end.
	Formulas FormulaRows

	rows  rowReader
	ahead []row
	err   error
	out   bytes.Buffer

	// firstColumn is the table's leftmost column, and mostValues the most values in any of the leading rows.
	firstColumn, mostValues int
	// line is the number of the last row that was written out.
	line int
	// started is set once a row wide enough for the table has come, and inNotes while the rows look like notes.
	started, inNotes bool
	// hasLoneRows is set once the table itself has had a row of one value.
	hasLoneRows bool
}

// Read returns the table of a sheet, given the content of the sheet's Part.
func (w *Workbook) Read(content io.Reader) (*Table, error) {
	t := &Table{rows: rowReader{tags: newTagReader(content, w.dates != nil), strings: &w.strings, dates: w.dates}}
	for size := 0; len(t.ahead) < leadingRows && size < leadingBytes; {
		var r row
		t.err = t.rows.next(&r)
		if errors.Is(t.err, io.EOF) {
			break
		}
		if t.err != nil {
			return nil, t.err
		}
		t.ahead = append(t.ahead, r)
		size += len(r.text)
		t.mostValues = max(t.mostValues, r.values)
	}
	// If only one row is wide and single values follow it, the sheet is one column with a remark beside it.
	isWide := func(r row) bool { return 2*r.values > t.mostValues }
	wide := slices.IndexFunc(t.ahead, isWide)
	t.started = wide >= 0 && wide+1 < len(t.ahead) && !slices.ContainsFunc(t.ahead[wide+1:], isWide)
	first, last := maxColumns, 0
	for _, r := range t.ahead {
		if r.values > 1 || t.mostValues == 1 || t.started {
			first = min(first, r.first)
			last = max(last, r.last)
		}
	}
	t.firstColumn = first
	t.Columns = max(0, last-first+1)
	phrases := 0
	for i := range t.ahead {
		t.write(&t.ahead[i])
		phrases += min(bytes.Count(t.ahead[i].text, []byte(" ")), 1)
	}
	t.IsProse = t.mostValues == 1 && t.Formulas.total == 0 && len(t.ahead) <= maxProseRows && 2*phrases > len(t.ahead)
	return t, nil
}

func (t *Table) Read(p []byte) (int, error) {
	for t.out.Len() < len(p) && t.err == nil {
		t.err = t.rows.next(&t.ahead[0])
		if t.err == nil {
			t.write(&t.ahead[0])
		}
	}
	if t.out.Len() == 0 {
		return 0, t.err
	}
	return t.out.Read(p)
}

func (t *Table) write(r *row) {
	t.Formulas.note(r)
	gap := r.number - t.line - 1
	t.started = t.started || 2*r.values > t.mostValues
	t.inNotes = r.values == 1 && t.mostValues > 1 && !t.hasLoneRows && (gap > 0 && t.line > 0 || t.inNotes)
	t.hasLoneRows = t.hasLoneRows || r.values == 1 && t.started && !t.inNotes
	var before, after int
	if t.started && !t.inNotes {
		before = r.first - t.firstColumn
		after = t.firstColumn + t.Columns - 1 - r.last
	}
	line := appendRepeated(t.out.AvailableBuffer(), '\n', gap)
	line = append(appendRepeated(line, ',', before), r.text...)
	t.out.Write(append(appendRepeated(line, ',', after), '\n'))
	t.line = r.number
}
