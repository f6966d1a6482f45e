package detect

import "github.com/weighbridge/weighbridge/measure/format/text/scan"

// read scans the sample with a syntax, and fills rows, comments and unfinished.
func (d *detector) read(x scan.Syntax) {
	x.Columns = 0
	d.syntax, d.rows, d.comments, d.unfinished = x, d.rows[:0], d.comments[:0], scan.Row{}
	d.scanner.Reset(x)
	for row := range d.scanner.Rows(d.data) {
		switch {
		case row.Unclosed, !d.isWhole && row.End == len(d.data):
			d.unfinished = row
		case row.Class == scan.Record:
			d.rows = append(d.rows, row)
		case row.Class == scan.Comment && len(d.comments) < d.rowLimit:
			d.comments = append(d.comments, row)
		}
		if len(d.rows) == d.rowLimit {
			break
		}
	}
}

// readIfChanged reads the sample with a syntax, unless the current rows already come from that syntax.
func (d *detector) readIfChanged(x scan.Syntax) {
	if d.syntax != withColumns(x, 0) {
		d.read(x)
	}
}

// readMoreRows reads enough rows for a column profile, if only the first quickRows have been read.
func (d *detector) readMoreRows() {
	if d.rowLimit == quickRows {
		d.rowLimit = 2 * manyRows
		if len(d.rows) == quickRows {
			d.read(d.syntax)
		}
	}
}

// readAllRows reads the sample up to maxSampleRows.
func (d *detector) readAllRows() {
	if d.rowLimit < maxSampleRows {
		d.rowLimit = maxSampleRows
		d.read(d.syntax)
	}
}

// tally scans all of the sample's finished rows with a syntax, however many there are.
func (d *detector) tally(x scan.Syntax) scan.Tally {
	d.scanner.Reset(x)
	d.scanner.Feed(d.data)
	if d.isWhole {
		return d.scanner.Finish()
	}
	return d.scanner.Tally()
}

func (d *detector) text(row scan.Row) []byte { return d.data[row.Start:row.TextEnd] }

// split returns the fields of a row, in a slice that is valid until the next call.
func (d *detector) split(row scan.Row) [][]byte {
	// No decision needs more of a huge row than its start.
	text := d.text(row)
	d.cells = d.scanner.AppendFields(d.cells[:0], d.syntax, text[:min(len(text), HeadBytes)])
	return d.cells
}

// gapBefore says whether a blank, empty or comment line stands just above a row.
func (d *detector) gapBefore(i int) bool { return i > 0 && d.rows[i-1].End < d.rows[i].Start }

// lineAt is the number of the line that starts at an offset in data.
func (d *detector) lineAt(offset int) int64 {
	d.scanner.Reset(scan.Syntax{})
	d.scanner.Feed(d.data[:offset])
	return d.reading.Head.Sum() + d.scanner.Finish().Lines + 1
}

// firstLines gives the line numbers of the first few rows, for a finding to show.
func (d *detector) firstLines(rows []scan.Row) (lines []int64) {
	for _, row := range rows[:min(len(rows), scan.LinesKept)] {
		lines = append(lines, d.lineAt(row.Start))
	}
	return lines
}
