package detect

import (
	"bytes"
	"fmt"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// table is where the table starts among the rows read.
type table struct {
	candidate
	// first is the votes of the row at start.
	first votes
	// laterHeader, unless 0, is a row that could be the header instead of that one.
	laterHeader int
	// belowTable is set if the rows above start are a table too.
	belowTable bool
	// hasOneLevel is set if the second row is plainly a record.
	hasOneLevel bool
}

// settleTable completes the reading of anything but a file whose kind is known to be plain lines.
func (d *detector) settleTable() error {
	c := d.search()
	if !d.final && (len(d.rows) < 3 || d.onlyComments()) {
		return ErrShortHead
	}
	if len(d.rows) == 0 {
		return d.settleNoRows()
	}
	if d.want.Delimiter.IsSet && (c.syntax.Columns == 0 || c.score <= oneColumnScore && d.rows[0].Fields == 1) {
		c.syntax.Columns, c.start = 1, 0
	}
	t := d.locate(c)
	kind := d.want.Kind.Or(d.kindOf(&t))
	switch kind {
	case dialect.Text, dialect.FixedWidth:
		if d.isCommentedData() {
			d.want.Comment.Value = d.want.Comment.Or("#")
		}
		return d.settleLines(kind)
	case dialect.CopyText:
		return d.settleCopy(&t)
	}

	d.settleDelimited(&t)
	return nil
}

func (d *detector) settleDelimited(t *table) {
	r := &d.reading
	r.Format.Kind = dialect.Delimited
	r.setSyntax(t.syntax)
	r.usesQuotes, r.hasValueColumn = t.quoted > 0 || t.isWellQuoted && t.isRagged, hasValueColumn(d.columns)
	r.hasRecordTypes = d.startWithOneCode(t.start + 1)
	d.passPaddedHeaderRecord(t)
	d.notePreamble(t.start)

	// The body starts with the row first.
	first := t.start
	start, end := d.rows[first].Start, d.rows[first].Start
	if comment, found := d.commentedHeader(t); found {
		start, end = comment.Start, comment.End
	} else if d.judgeHeader(t.start, t.first) {
		last := t.start
		if t.laterHeader == 0 && !t.hasOneLevel {
			last = d.judgeLevels(t)
		}
		first, end = last+1, d.rows[last].End
	} else if first == 0 && d.want.CountsEmptyRows.Value {
		start, end = 0, 0
	}
	r.hasRecordTypes = r.hasRecordTypes || d.startWithOneCode(first+1)
	d.doubtTitles(t, first)
	d.keepFirstRecords(d.rows[first:])
	d.setHead(t.syntax, start, end)
	d.findRivals()
}

// startWithOneCode says whether a few rows start with one short code, as the detail records of a feed do.
func (d *detector) startWithOneCode(from int) bool {
	if from+1 >= len(d.rows) || d.syntax.Delimiter == "" {
		return false
	}
	first := d.text(d.rows[from])
	length := bytes.Index(first, []byte(d.syntax.Delimiter))
	return 0 < length && length <= len(`"DETAIL"`) && bytes.HasPrefix(d.text(d.rows[from+1]), first[:length+1])
}

// passPaddedHeaderRecord sets aside a header record that is about as wide as the detail records.
func (d *detector) passPaddedHeaderRecord(t *table) {
	if t.start+1 < len(d.rows) && !d.want.Skip.IsSet && !d.want.Header.IsSet && d.reading.hasRecordTypes {
		cells := d.split(d.rows[t.start])
		isOtherType := len(cells[0]) <= len(`"HEADER"`) && !bytes.HasPrefix(d.text(d.rows[t.start+1]), cells[0])
		isRagged := len(cells) != t.syntax.Columns && !t.isRagged && t.first.fits > 0 && (t.first.misfits == 0 || len(cells[0]) == 1)
		if isOtherType && (isRagged || isHeaderWord(bare(cells[0])) && (t.first.fits > 0 || 2*t.first.filled <= len(cells))) {
			t.start++
			t.first = d.examine(t.start, t.syntax.Columns)
		}
	}
}

// onlyComments says whether the sample may have ended before the comments above the table did.
func (d *detector) onlyComments() bool {
	first, last := d.text(d.rows[0]), d.text(d.rows[len(d.rows)-1])
	return d.syntax.Comment == "" && !d.want.Comment.IsSet && hasPrefix(first, "#") &&
		(hasPrefix(last, "# ") || hasPrefix(last, "##"))
}

// setHead sets aside the preamble, up to headerStart, and the header, up to end.
func (d *detector) setHead(x scan.Syntax, headerStart, end int) {
	r := &d.reading
	d.findHeadings(headerStart, end)
	x.CopyText = false
	d.setAside(x, headerStart, &r.Head.Preamble)
	x.Comment = ""
	d.setAside(x, end-headerStart, &r.Head.Header)
	r.Format.Header = end > headerStart
}

// headerEnd takes in the line of dashes that SQL clients draw below the names.
func (d *detector) headerEnd(header scan.Row, i int) int {
	if i+1 < len(d.rows) && d.rows[i+1].Start == header.End && isRule(d.text(d.rows[i+1]), d.syntax.Delimiter) {
		return d.rows[i+1].End
	}
	return header.End
}

// settleNoRows handles a sample with no finished row: the file is empty, cut off, or starts with
// a row of many megabytes.
func (d *detector) settleNoRows() error {
	r := &d.reading
	x := d.syntax
	if !d.want.Delimiter.IsSet {
		x = impose(&d.want, scan.Syntax{Quote: '"', Comment: x.Comment})
		most := 1
		for i := range usualDelimiters {
			d.read(impose(&d.want, scan.Syntax{Delimiter: usualDelimiters[i : i+1], Quote: '"'}))
			if d.unfinished.Fields > most {
				x, most = d.syntax, d.unfinished.Fields
			}
		}
	}
	d.read(x)
	hasRow := d.unfinished.End > 0 && d.unfinished.Class == scan.Record
	switch {
	case d.want.Kind.Value == dialect.CopyText:
		return d.settleCopy(&table{})
	case !d.want.Kind.IsSet && x.Delimiter == "" && (!hasRow || !d.hasTableExtension()):
		return d.settleLines(dialect.Text)
	}
	r.Format.Kind = dialect.Delimited
	r.setSyntax(x)
	if !d.whole {
		d.noteLongFirstRow()
	}
	return nil
}

func (d *detector) noteLongFirstRow() {
	r := &d.reading
	r.HeaderInBody, r.Format.Header = d.want.Header.Value, d.want.Header.Value
	if !d.want.Header.IsSet {
		r.doubt(Doubt{
			If:      fmt.Sprintf("the first row, which does not end within %d MiB, names the columns", MaxHeadBytes>>20),
			Setting: "header to yes", Difference: -1, Lines: []int64{r.Head.Sum() + 1},
		})
	}
}

// commentedHeader finds names in a comment just above a first row that is not itself names.
func (d *detector) commentedHeader(t *table) (scan.Row, bool) {
	if d.want.Header.IsSet || d.want.Comment.IsSet || t.first.isNames() || t.syntax.Columns < 2 {
		return scan.Row{}, false
	}
	for _, comment := range d.comments {
		line := d.text(comment)
		if comment.End == d.rows[t.start].Start && hasShape(line, &t.syntax) &&
			isSpaced(line, t.syntax.Delimiter) == isSpaced(d.text(d.rows[t.start]), t.syntax.Delimiter) {
			return comment, true
		}
	}
	return scan.Row{}, false
}

// doubtTitles reports the other row that the table could start at; the body starts with the row first.
func (d *detector) doubtTitles(t *table, first int) {
	r := &d.reading
	switch {
	case t.belowTable:
		r.doubt(Doubt{
			If: "the small table at the top holds records too", Setting: "skip to 0", Difference: int64(first - 1), Lines: d.firstLines(d.rows[:t.start]),
		})
	case t.laterHeader > 0 && !d.want.Header.IsSet:
		line := d.lineAt(d.rows[t.laterHeader].Start)
		r.doubt(Doubt{
			If:      fmt.Sprintf("line %d is the header, and the rows above it are titles or another table", line),
			Setting: fmt.Sprintf("skip to %d and header to yes", line-1), Difference: int64(first - t.laterHeader - 1),
			Lines: d.firstLines(d.rows[t.start:t.laterHeader]),
		})
	}
}
