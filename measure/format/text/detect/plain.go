package detect

import (
	"bytes"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// This file tells the kinds that have no quoting from a delimited table, and reads them.

// kindOf names the kind of a file that has been read as a table.
func (d *detector) kindOf(t *table) dialect.Kind {
	switch {
	case d.want.Kind.IsSet, d.want.WantsQuotes():
		return dialect.Delimited
	case d.isCopyText(t):
		return dialect.CopyText
	case d.want.Delimiter.IsSet, t.syntax.Escaped:
		return dialect.Delimited
	case t.syntax.Columns > 1:
		return d.kindOfColumns(t)
	case 2*t.quoted > len(d.rows) && t.afterQuote == 0:
		return dialect.Delimited
	case d.isAligned():
		return dialect.FixedWidth
	case d.hasTableExtension():
		return dialect.Delimited
	case d.isCommentedData():
		return dialect.Text
	case t.first.isNames() && isName(d.text(d.rows[t.start])) &&
		(t.first.firm > 0 || isName(d.text(d.rows[len(d.rows)-1]))):
		return dialect.Delimited
	}
	return dialect.Text
}

// kindOfColumns doubts columns that no header confirms, where commas have other reasons to recur.
func (d *detector) kindOfColumns(t *table) dialect.Kind {
	if t.first.isNames() && t.first.firm > 0 || d.hasTableExtension() || t.syntax.Delimiter != "," && d.extension != ".log" {
		return dialect.Delimited
	}
	isTyped := hasValueColumn(d.columns)
	isProse := isSpaced(d.text(d.rows[t.start]), ",") && t.quoted == 0 && !isTyped
	switch {
	case len(d.rows) > 2 && !isTyped && d.isAligned():
		return dialect.FixedWidth
	case d.extension == ".log", d.extension == ".md", isProse && (t.score < 0.97 || t.first.fits > 0 || d.endsSentences()):
		return dialect.Text
	}
	return dialect.Delimited
}

func (d *detector) endsSentences() bool {
	line := d.text(d.rows[0])
	return bytes.ContainsAny(line[len(line)-1:], ".!?,")
}

// isCommentedData says whether lines that start with # stand among lines of figures, as in logs and the
// output of instruments. In prose, such a line is a heading.
func (d *detector) isCommentedData() bool {
	if d.extension == ".log" {
		return startsLine(d.data, "#")
	}
	if !hasPrefix(d.data, "#") || d.extension == ".md" {
		return false
	}
	figures := 0
	for _, row := range d.rows {
		switch line := d.text(row); {
		case hasPrefix(line, "#"):
		case !hasDigit(line):
			return false
		default:
			figures++
		}
	}
	return figures > 0
}

func isName(line []byte) bool { return len(line) <= 64 && bytes.Count(line, []byte(" ")) <= 2 }

func (d *detector) isCopyText(t *table) bool {
	delimiter := t.syntax.Delimiter
	if !isOftenUnquoted(delimiter) && t.syntax.Columns > 1 || d.want.Comment.Value != "" || d.want.Header.Value {
		return false
	}
	if d.hasEndMarker() {
		return true
	}
	if t.first.isNames() || t.first.labels > 0 || t.syntax.Comment != "" || t.quoted > 0 && (t.folded > 0 || 2*t.quoted > len(d.rows)) {
		return false
	}
	if hasNull(d.data, copyDelimiter(delimiter)) {
		return t.first.fits > 0 || !d.hasTableExtension() || hasNull(d.text(d.rows[t.start]), copyDelimiter(delimiter))
	}
	// With no mark of its own, a dump is told by having nothing that other tables have.
	sample := d.tally(scan.Syntax{})
	return isOftenUnquoted(delimiter) && t.start == 0 && sample.Blank.Total == 0 && (!d.piped || delimiter == hiveDelimiter) &&
		(d.extension == "" || d.extension == ".copy" || d.extension == ".pgtext")
}

// copyDelimiter is that of COPY text which was read with the one found.
func copyDelimiter(found string) string {
	if found == hiveDelimiter {
		return found
	}
	return "\t"
}

func (d *detector) hasEndMarker() bool {
	return contains(d.data, `\.`) && (startsLine(d.data, "\\.\n") || startsLine(d.data, "\\.\r") ||
		d.whole && bytes.HasSuffix(d.data, []byte("\n\\.")))
}

func (d *detector) settleCopy(t *table) error {
	r := &d.reading
	x := scan.Syntax{Delimiter: d.want.Delimiter.Or(copyDelimiter(t.syntax.Delimiter)), CopyText: true}
	// One column has no shape to show its escapes, but COPY text has no other use for those backslashes.
	switch {
	case t.syntax.Escaped && t.syntax.Delimiter == x.Delimiter:
		x = escaped(x, t.syntax.OnlyLF)
	case d.want.Backslash.Value, t.syntax.Columns < 2 && hasEscapedSeparator(d.data, x.Delimiter) && d.mayEscape(x.Delimiter):
		x = escaped(x, d.endsRowsWithLF())
	}
	isGuess := !d.want.Kind.IsSet && !hasNull(d.data, x.Delimiter) && !d.hasEndMarker()
	if isGuess && !d.want.Quote.IsSet {
		r.open = otherQuoting
	}
	if isGuess && t.first.fits == 0 && !d.want.Header.IsSet {
		r.doubt(Doubt{If: "the first row is a header, and the file not COPY text", Setting: "header to yes",
			Difference: -1, Lines: []int64{d.lineAt(0)}})
	}
	d.rowLimit = glanceRows
	d.read(scan.Syntax{Delimiter: x.Delimiter, Escaped: x.Escaped, OnlyLF: x.OnlyLF})
	start, first := 0, 0
	if len(d.rows) > 1 && !d.want.Skip.IsSet && hasPrefix(d.data, codeFence) {
		start, first = d.rows[0].End, 1
	}
	d.notePreamble(first)
	if x.Columns = t.syntax.Columns; first > 0 || t.syntax.Delimiter != x.Delimiter {
		if x.Columns = 0; first < len(d.rows) {
			x.Columns = d.rows[first].Fields
		}
	}
	r.Format.Kind = dialect.CopyText
	r.setSyntax(x)
	d.setLinesHead(x, start, first, d.want.Header.Value)
	if first == 0 {
		d.findEscapesRival()
	}
	return nil
}

// settleLines reads a kind in which each line that holds anything is a record.
func (d *detector) settleLines(kind dialect.Kind) error {
	r := &d.reading
	r.Format.Kind = kind
	r.setSyntax(scan.Syntax{Comment: d.want.Comment.Value})
	if kind == dialect.JSONLines {
		r.Syntax.Braces = bracesOf(d.data)
	}
	if d.rowLimit = glanceRows; kind != dialect.JSONLines {
		d.rowLimit = manyRows
	}
	d.read(r.Syntax)
	if len(d.rows) < 3 && !d.final && (kind == dialect.FixedWidth || d.want.Header.Value) {
		return ErrShortHead
	}
	first, named := 0, false
	if kind == dialect.FixedWidth && len(d.rows) > 0 {
		first, named = d.alignedHeader()
	}
	if kind == dialect.FixedWidth || kind == dialect.Text && !d.want.Kind.IsSet {
		first = d.passHeaderRecord(first, named)
	}
	d.notePreamble(first)
	if kind == dialect.Text && !d.want.Kind.IsSet && !d.want.Comment.IsSet && r.Syntax.Comment == "" && d.extension != ".md" && hasPrefix(d.data, "#") {
		r.open, r.tied = withComments, withComments
	}
	if kind == dialect.Text && !d.want.Kind.IsSet && !d.want.Header.IsSet && len(r.Doubts) == 0 && first == 0 && d.isList() {
		r.doubt(Doubt{If: "the first line names a column", Setting: "header to yes", Difference: -1,
			Lines: []int64{d.lineAt(d.rows[0].Start)}})
	}
	start := 0
	if first > 0 {
		start = d.rows[first].Start
	}
	d.setLinesHead(r.Syntax, start, first, d.want.Header.Or(named))
	return nil
}

// setLinesHead sets aside what comes before start, and the row first if it is a header.
func (d *detector) setLinesHead(x scan.Syntax, start, first int, hasHeader bool) {
	switch {
	case !hasHeader:
		d.setHead(x, start, start)
	case first < len(d.rows):
		d.setHead(x, d.rows[first].Start, d.headerEnd(d.rows[first], first))
	case !d.whole:
		d.noteLongFirstRow()
	}
}

// isList says whether plain text could as well be one column under its name.
func (d *detector) isList() bool {
	for _, row := range d.rows {
		if !isName(d.text(row)) {
			return false
		}
	}
	return len(d.rows) > 1 && typeOf(bare(d.text(d.rows[0]))) == words
}
