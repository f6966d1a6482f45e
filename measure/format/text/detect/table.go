package detect

import (
	"bytes"
	"fmt"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// table is a candidate together with what is known of the table's first rows.
type table struct {
	candidate
	// firstRow is how the types of the table's first row match the rows below it.
	firstRow typeMatch
	// laterHeader, unless 0, is the index of a row further down that could be the header instead of the first row.
	laterHeader int
	// belowTable is set if the rows above the table form a small table of their own.
	belowTable bool
	// hasOneLevel is set if the second row is plainly a record, so that the header is at most one row.
	hasOneLevel bool
}

// detectTable finds the syntax, the first row and the kind of a file that may be a table, and completes its reading.
func (d *detector) detectTable() {
	c := d.findSyntax()
	if !d.isFinal && (len(d.rows) < 3 || d.onlyComments()) {
		d.reading.needsMore = true
		return
	}
	if len(d.rows) == 0 {
		d.readWithoutRows()
		return
	}
	if d.settings.Delimiter.IsSet && (c.syntax.Columns == 0 || c.score <= oneColumnScore && d.rows[0].Fields == 1) {
		c.syntax.Columns, c.start = 1, 0
	}
	t := d.locateTable(c)
	kind := d.settings.Kind.Or(d.kindOf(&t))
	switch kind {
	case dialect.Text, dialect.FixedWidth:
		if d.isCommentedData() {
			d.settings.Comment.Value = d.settings.Comment.Or("#")
		}
		d.readAsLines(kind)
	case dialect.CopyText:
		d.readAsCopyText(&t)
	default:
		d.readAsDelimited(&t)
	}
}

func (d *detector) readAsDelimited(t *table) {
	r := &d.reading
	r.Format.Kind = dialect.Delimited
	r.setSyntax(t.syntax)
	r.usesQuotes = t.quoted > 0 || t.isWellQuoted && t.isRagged
	r.hasValueColumn = hasValueColumn(d.columns)
	r.hasRecordTypes = d.haveOneRecordType(t.start + 1)
	d.skipHeaderRecord(t)
	d.notePreamble(t.start)

	// The body starts at the row with index first. The header lies between the offsets start and end.
	first := t.start
	start, end := d.rows[first].Start, d.rows[first].Start
	if comment, found := d.commentedHeader(t); found {
		start, end = comment.Start, comment.End
	} else if d.judgeHeader(t.start, t.firstRow) {
		last := t.start
		if t.laterHeader == 0 && !t.hasOneLevel {
			last = d.judgeLevels(t)
		}
		first = last + 1
		end = d.rows[last].End
	} else if first == 0 && d.settings.CountsEmptyRows.Value {
		start, end = 0, 0
	}
	r.hasRecordTypes = r.hasRecordTypes || d.haveOneRecordType(first+1)
	d.doubtTitles(t, first)
	d.keepFirstRecords(d.rows[first:])
	d.setHead(t.syntax, start, end)
	d.findAlternatives()
}

// haveOneRecordType says whether the row at an index and the next start with the same short code,
// as the detail records of a feed do.
func (d *detector) haveOneRecordType(from int) bool {
	if from+1 >= len(d.rows) || d.syntax.Delimiter == "" {
		return false
	}
	first := d.text(d.rows[from])
	length := bytes.Index(first, []byte(d.syntax.Delimiter))
	return 0 < length && length <= len(`"DETAIL"`) && bytes.HasPrefix(d.text(d.rows[from+1]), first[:length+1])
}

// skipHeaderRecord moves the table's start past a feed's header record, such as "H,20240105,,",
// that is about as wide as the detail records.
func (d *detector) skipHeaderRecord(t *table) {
	if t.start+1 < len(d.rows) && !d.settings.Skip.IsSet && !d.settings.Header.IsSet && d.reading.hasRecordTypes {
		cells := d.split(d.rows[t.start])
		isOtherType := len(cells[0]) <= len(`"HEADER"`) && !bytes.HasPrefix(d.text(d.rows[t.start+1]), cells[0])
		isRagged := len(cells) != t.syntax.Columns && !t.isRagged && t.firstRow.matches > 0 &&
			(t.firstRow.mismatches == 0 || len(cells[0]) == 1)
		if isOtherType && (isRagged || isHeaderWord(trimCell(cells[0])) &&
			(t.firstRow.matches > 0 || 2*t.firstRow.filled <= len(cells))) {
			t.start++
			t.firstRow = d.matchWithRowsBelow(t.start, t.syntax.Columns)
		}
	}
}

// onlyComments says whether the sample seems to be all comment lines, so that the table may start after it.
func (d *detector) onlyComments() bool {
	first, last := d.text(d.rows[0]), d.text(d.rows[len(d.rows)-1])
	return d.syntax.Comment == "" && !d.settings.Comment.IsSet && hasPrefix(first, "#") &&
		(hasPrefix(last, "# ") || hasPrefix(last, "##"))
}

// setHead takes two parts out of the body: the preamble, up to the offset headerStart, and the
// header, from there to end.
func (d *detector) setHead(x scan.Syntax, headerStart, end int) {
	r := &d.reading
	d.watchForRepeatedHeader(headerStart, end)
	x.CopyText = false
	d.excludeHead(x, headerStart, &r.Head.Preamble)
	x.Comment = ""
	d.excludeHead(x, end-headerStart, &r.Head.Header)
	r.Format.Header = end > headerStart
}

// headerEnd is the offset after the header row at index i, and after the line of dashes that SQL clients draw below it.
func (d *detector) headerEnd(header scan.Row, i int) int {
	if i+1 < len(d.rows) && d.rows[i+1].Start == header.End && isBorder(d.text(d.rows[i+1]), d.syntax.Delimiter) {
		return d.rows[i+1].End
	}
	return header.End
}

// readWithoutRows completes the reading of a sample that has no finished row: the file is empty, is cut off, or
// starts with a row of many megabytes.
func (d *detector) readWithoutRows() {
	r := &d.reading
	x := d.syntax
	if !d.settings.Delimiter.IsSet {
		x = applySettings(&d.settings, scan.Syntax{Quote: '"', Comment: x.Comment})
		most := 1
		for i := range usualDelimiters {
			d.read(applySettings(&d.settings, scan.Syntax{Delimiter: usualDelimiters[i : i+1], Quote: '"'}))
			if d.unfinished.Fields > most {
				x, most = d.syntax, d.unfinished.Fields
			}
		}
	}
	d.read(x)
	hasRow := d.unfinished.End > 0 && d.unfinished.Class == scan.Record
	switch {
	case d.settings.Kind.Value == dialect.CopyText:
		d.readAsCopyText(&table{})
		return
	case !d.settings.Kind.IsSet && x.Delimiter == "" && (!hasRow || !d.hasTableExtension()):
		d.readAsLines(dialect.Text)
		return
	}
	r.Format.Kind = dialect.Delimited
	r.setSyntax(x)
	if !d.isWhole {
		d.noteLongFirstRow()
	}
}

func (d *detector) noteLongFirstRow() {
	r := &d.reading
	r.HeaderInBody, r.Format.Header = d.settings.Header.Value, d.settings.Header.Value
	if !d.settings.Header.IsSet {
		r.doubtHeader(r.Head.Sum()+1, true,
			fmt.Sprintf("the first row, which does not end within %d MiB, names the columns", MaxHeadBytes>>20))
	}
}

// doubtTitles notes a doubt if the table could start at another row. first is the index of the first record.
func (d *detector) doubtTitles(t *table, first int) {
	r := &d.reading
	switch {
	case t.belowTable:
		r.doubt(Doubt{
			If:      "the small table at the top holds records too",
			Setting: skipLines(0), Instead: skipLines(d.lineAt(d.rows[t.start].Start) - 1),
			Difference: int64(first - 1), Lines: d.firstLines(d.rows[:t.start]),
		})
	case t.laterHeader > 0 && !d.settings.Header.IsSet:
		line := d.lineAt(d.rows[t.laterHeader].Start)
		r.doubt(Doubt{
			If:      fmt.Sprintf("line %d is the header, and the rows above it are titles or another table", line),
			Setting: headerAtLine(line), Instead: headerChoice(first > t.start),
			Difference: int64(first - t.laterHeader - 1),
			Lines:      d.firstLines(d.rows[t.start:t.laterHeader]),
		})
	}
}
