package dialect

import (
	"bytes"
	"fmt"

	"github.com/weighbridge/weighbridge/measure/scan"
)

// maxOddRecords is how many rows with values can stand in a footer, other than those that say what they are.
// More are records of another form, such as the NULLs that sort last.
const maxOddRecords = 8

// detectFooter walks up from the end to the last record. The footer starts at the highest row on the way
// that gives evidence of being no record.
func (r *Reading) detectFooter(s *scan.Scanner, t tailText, tail *Tail) (end int, err error) {
	if end, found := r.findEndMarker(t); found {
		return end, nil
	}
	if r.Format.Kind == Text && r.template == nil {
		return len(t.data), nil
	}
	rows := newTailRows(s, r.Syntax, t)
	var verdicts []certainty
	if r.Format.Kind == Delimited {
		verdicts = r.judgeLastRows(rows, tail)
	} else {
		verdicts = r.judgeLastLines(rows)
	}
	tail.EndsEmpty = rows.endsEmpty
	if rows.ranOut && t.mayGrow() {
		return 0, ErrShortTail
	}
	footer := tail.noteDoubts(rows, verdicts)
	if footer == 0 {
		return len(t.data), nil
	}
	tail.Overflows = rows.ranOut && footer >= len(rows.rows)-maxOddRecords
	end = rows.at(footer - 1).start
	// The blank line that sets a footer off is no row of NULLs.
	before, line := cutLastLine(t.data[:end])
	if tail.BelowBlank = len(line) == 0 && end > 0; tail.BelowBlank && r.Syntax.EveryRow {
		end = len(before)
	}
	return end, nil
}

// noteDoubts returns the number of rows in the footer.
func (t *Tail) noteDoubts(rows *tailRows, verdicts []certainty) (footer int) {
	var reach [certain + 1]int
	for i, verdict := range verdicts {
		for level := possible; level <= verdict; level++ {
			reach[level] = i + 1
		}
	}
	doubt := func(from, to, other int, condition string) {
		d := Doubt{If: condition, Difference: int64(reach[likely] - other), Setting: "skip-footer to 0"}
		if other > 0 {
			d.Setting = fmt.Sprintf("skip-footer to %d", rows.at(other-1).place)
		}
		for i := to - 1; i >= max(from, to-scan.SpotLines); i-- {
			d.Lines = append(d.Lines, rows.at(i).place)
		}
		if to > from {
			t.Doubts = append(t.Doubts, d)
		}
	}
	doubt(reach[certain], reach[likely], reach[certain], "the last rows, which look like totals or notes, are records")
	doubt(reach[likely], reach[possible], reach[possible], "the last rows, which are unlike the others, are totals or notes")
	return reach[likely]
}

// findEndMarker finds the line that ends COPY text, above the blank lines that pg_dump adds.
func (r *Reading) findEndMarker(t tailText) (end int, found bool) {
	before, line := cutLastLine(bytes.TrimRight(t.data, "\r\n"))
	return len(before), string(line) == endMarker && (len(before) > 0 || t.isWhole) && !r.Syntax.CopyText && r.Format.Kind != JSONLines
}

// keepFirstRecords copies what the last rows are compared with; data holds the body.
func (d *detector) keepFirstRecords(rows []scan.Row) {
	const mostBytes = TailBytes / 2
	r := &d.reading
	for i, row := range rows[:min(len(rows), glanceRows)] {
		if i > 0 && row.TextEnd-rows[0].Start > mostBytes {
			break
		}
		text := d.text(row)
		r.firstRecords = append(r.firstRecords, bytes.Clone(text[:min(len(text), HeadBytes)]))
	}
}
