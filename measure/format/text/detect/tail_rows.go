package detect

import (
	"bytes"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// tailRow is one of the last rows of a file that hold something.
type tailRow struct {
	scan.Row
	text  []byte
	cells [][]byte
	// start is the row's offset in the tail.
	start int
	// lineFromEnd is the number of the row's first line, counting back from 1 for the file's last line.
	lineFromEnd int64
	// isBroken is set if the row's quotes do not pair, so that it may be the end of a longer row.
	isBroken bool
	// belowGap is set if a blank or empty row stands above this row. It is known only once the row above has been read.
	belowGap bool
}

// tailRows reads rows from the end of a file upwards, as far as they are asked for.
type tailRows struct {
	scanner *scan.Scanner
	syntax  scan.Syntax
	// rest is the text above the rows read so far, and lines counts the lines below it.
	rest  tailText
	lines int64
	rows  []*tailRow
	// ranOut is set once a row was asked for that starts before the available text.
	ranOut bool
	// endsLine is set if the file's last line has a line ending.
	endsLine bool
}

func newTailRows(s *scan.Scanner, x scan.Syntax, t tailText) *tailRows {
	x.CopyText, x.EveryRow, x.RowEnd = false, false, ""
	return &tailRows{scanner: s, syntax: x, rest: t, endsLine: endsLine(t.data)}
}

// at returns the row that is i rows above the last one, or nil if the text has no such row.
func (t *tailRows) at(i int) *tailRow {
	for len(t.rows) <= i && len(t.rest.data) > 0 {
		t.readRow()
	}
	if i < len(t.rows) {
		return t.rows[i]
	}
	t.ranOut = !t.rest.isWhole
	return nil
}

func (t *tailRows) readRow() {
	all := t.rest.data
	before, line := cutLastLine(all)
	row := &tailRow{text: line, start: len(before)}
	row.Row = t.read(line)
	if row.Class == scan.Record && (t.countQuotes(line)%2 == 1 || t.syntax.Continues(before)) {
		t.joinLines(row, all[:len(before)+len(line)])
	}
	t.rest.data = all[:row.start]
	if row.start == 0 && !t.rest.isWhole {
		return
	}
	t.lines += int64(max(row.Lines, 1))
	n := len(t.rows)
	switch {
	case row.Class == scan.Record:
		row.lineFromEnd = t.lines
		row.cells = t.scanner.AppendFields(make([][]byte, 0, row.Fields), t.syntax, row.text)
		t.rows = append(t.rows, row)
	case n > 0 && row.Class == scan.RepeatedHeader:
		// A repeated header starts the last of some concatenated files, and only that file's rows are compared.
		t.rest = tailText{isWhole: true}
	case n > 0 && (row.Class == scan.Blank || row.Class == scan.Empty):
		t.rows[n-1].belowGap = true
	}
}

// joinLines extends a row upwards from its last line to the line where its quotes pair.
func (t *tailRows) joinLines(row *tailRow, text []byte) {
	before, quotes := text[:row.start], t.countQuotes(row.text)
	for len(before) > 0 && (quotes%2 == 1 || t.syntax.Continues(before)) {
		var line []byte
		before, line = cutLastLine(before)
		quotes += t.countQuotes(line)
	}
	joined := text[len(before):]
	whole := t.read(joined)
	row.isBroken = whole.TextEnd < len(joined) || whole.Unclosed || whole.Strays+whole.AfterQuote > 0
	if !row.isBroken {
		row.Row = whole
		row.text = joined
		row.start = len(before)
	}
}

func (t *tailRows) countQuotes(line []byte) int {
	if t.syntax.Quote == 0 {
		return 0
	}
	n := bytes.Count(line, []byte{t.syntax.Quote})
	if t.syntax.Backslash {
		for _, after := range escapesIn(line) {
			if after[0] == t.syntax.Quote {
				n--
			}
		}
	}
	return n
}

// read scans the first row of text.
func (t *tailRows) read(text []byte) scan.Row {
	t.scanner.Reset(t.syntax)
	for row := range t.scanner.Rows(text) {
		return row
	}
	return scan.Row{Class: scan.Blank}
}
