package detect

import (
	"bytes"
	"fmt"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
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
	if r.Format.Kind == dialect.Text && r.template == nil {
		return len(t.data), nil
	}
	if kind := r.Format.Kind; kind == dialect.CopyText || kind == dialect.JSONLines {
		return r.findClosingFence(t, tail), nil
	}
	rows := newTailRows(s, r.Syntax, t)
	var verdicts []certainty
	if r.Format.Kind == dialect.Delimited {
		verdicts = r.judgeLastRows(rows, tail)
	} else {
		verdicts = r.judgeLastLines(rows)
	}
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
		if to > from && d.Difference != 0 {
			t.Doubts = append(t.Doubts, d)
		}
	}
	doubt(reach[certain], reach[likely], reach[certain], "the last rows, which look like totals or notes, are records")
	doubt(reach[likely], reach[possible], reach[possible], "the last rows, which are unlike the others, are totals or notes")
	return reach[likely]
}

// findClosingFence is for the kinds in which every other line is a record.
func (r *Reading) findClosingFence(t tailText, tail *Tail) (end int) {
	_, last := cutLastLine(t.data)
	tail.EndsEmpty = len(last) > 0 && len(bytes.Trim(last, " \t"+r.Syntax.Delimiter)) == 0
	before, line := cutLastLine(bytes.TrimRight(t.data, "\r\n"))
	if string(line) == codeFence && !r.Syntax.Continues(before) {
		return len(before)
	}
	return len(t.data)
}

// findEndMarker finds the line that ends COPY text, above the blank lines that pg_dump adds.
func (r *Reading) findEndMarker(t tailText) (end int, found bool) {
	before, line := cutLastLine(bytes.TrimRight(t.data, "\r\n"))
	return len(before), string(line) == endMarker && (len(before) > 0 || t.isWhole) && !r.Syntax.CopyText && r.Format.Kind != dialect.JSONLines
}

// keepFirstRecords copies what the last rows are compared with.
func (d *detector) keepFirstRecords(rows []scan.Row) {
	const mostBytes = TailBytes / 2
	r := &d.reading
	if len(rows) == 0 {
		return
	}
	start, n := rows[0].Start, 1
	for n < min(len(rows), glanceRows) && rows[n].TextEnd-start <= mostBytes {
		n++
	}
	kept := bytes.Clone(d.data[start:min(rows[n-1].TextEnd, start+HeadBytes)])
	r.firstRecords = make([][]byte, n)
	for i, row := range rows[:n] {
		r.firstRecords[i] = kept[row.Start-start : min(row.TextEnd-start, len(kept))]
	}
}
