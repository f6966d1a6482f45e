package detect

import (
	"bytes"
	"fmt"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// maxOddRecords is the most rows with values that can be taken for a footer without a label that says so. More are
// records of another form, such as the NULLs that sort last.
const maxOddRecords = 8

// detectFooter returns the offset at which the body ends. It walks up from the end of the file to the last record, and
// starts the footer at the highest row on the way that is probably not a record.
func (r *Reading) detectFooter(s *scan.Scanner, t tailText, tail *Tail) (end int) {
	if end, found := r.findEndMarker(t); found {
		return end
	}
	if r.Format.Kind == dialect.Text && r.pattern == nil {
		return len(t.data)
	}
	kind := r.Format.Kind
	if kind == dialect.CopyText || kind == dialect.JSONLines {
		return r.findClosingFence(t, tail)
	}
	rows := newTailRows(s, r.Syntax, t)
	var verdicts []certainty
	if r.Format.Kind == dialect.Delimited {
		verdicts = r.judgeLastRows(rows, tail)
	} else {
		verdicts = r.judgeLastLines(rows)
	}
	if rows.ranOut && t.mayGrow() {
		tail.needsMore = true
		return 0
	}
	footer := tail.noteDoubts(rows, verdicts)
	if footer == 0 {
		return len(t.data)
	}
	tail.Overflows = rows.ranOut && footer >= len(rows.rows)-maxOddRecords
	end = rows.at(footer - 1).start
	// The blank line above a footer belongs to the footer, even where blank lines count as records.
	before, line := cutLastLine(t.data[:end])
	tail.BelowBlank = len(line) == 0 && end > 0
	if tail.BelowBlank && r.Syntax.EveryRow {
		end = len(before)
	}
	return end
}

// noteDoubts adds the doubts that the verdicts on the last rows leave, and returns the number of rows in the footer.
func (t *Tail) noteDoubts(rows *tailRows, verdicts []certainty) (footer int) {
	// reach is, for each certainty, how many rows the footer would have if that certainty were enough.
	var reach [notRecord + 1]int
	for i, verdict := range verdicts {
		for level := maybeNotRecord; level <= verdict; level++ {
			reach[level] = i + 1
		}
	}
	skipFooter := func(footerRows int) Choice {
		if footerRows == 0 {
			return Choice{SkipFooter: "0"}
		}
		return Choice{SkipFooter: fmt.Sprint(rows.at(footerRows - 1).lineFromEnd)}
	}
	doubt := func(from, to, other int, condition string) {
		d := Doubt{
			If: condition, Difference: int64(reach[likelyNotRecord] - other),
			Setting: skipFooter(other), Instead: skipFooter(reach[likelyNotRecord]),
		}
		for i := to - 1; i >= max(from, to-scan.LinesKept); i-- {
			d.Lines = append(d.Lines, rows.at(i).lineFromEnd)
		}
		if to > from && d.Difference != 0 {
			t.Doubts = append(t.Doubts, d)
		}
	}
	doubt(reach[notRecord], reach[likelyNotRecord], reach[notRecord],
		"the last rows, which look like totals or notes, are records")
	doubt(reach[likelyNotRecord], reach[maybeNotRecord], reach[maybeNotRecord],
		"the last rows, which are unlike the others, are totals or notes")
	return reach[likelyNotRecord]
}

// findClosingFence returns the offset at which COPY text or JSON Lines end. Their only possible
// footer is Markdown's closing ```.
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
	return len(before), string(line) == endMarker && (len(before) > 0 || t.isWhole) &&
		!r.Syntax.CopyText && r.Format.Kind != dialect.JSONLines
}

// keepFirstRecords copies a table's first records into the reading, for its last rows to be compared with.
func (d *detector) keepFirstRecords(rows []scan.Row) {
	const mostBytes = TailBytes / 2
	r := &d.reading
	if len(rows) == 0 {
		return
	}
	start, n := rows[0].Start, 1
	for n < min(len(rows), quickRows) && rows[n].TextEnd-start <= mostBytes {
		n++
	}
	kept := bytes.Clone(d.data[start:min(rows[n-1].TextEnd, start+HeadBytes)])
	r.firstRecords = make([][]byte, n)
	for i, row := range rows[:n] {
		r.firstRecords[i] = kept[row.Start-start : min(row.TextEnd-start, len(kept))]
	}
}
