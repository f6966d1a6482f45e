package detect

import (
	"bytes"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// This file tells COPY text, fixed-width text and plain text from a delimited table, and completes their readings.

// kindOf decides the kind of a file from the best attempt to read it as a table.
func (d *detector) kindOf(t *table) dialect.Kind {
	switch {
	case d.settings.Kind.IsSet, d.settings.WantsQuotes():
		return dialect.Delimited
	case d.isCopyText(t):
		return dialect.CopyText
	case d.settings.Delimiter.IsSet, t.syntax.Escaped:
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
	case t.firstRow.isHeader() && isName(d.text(d.rows[t.start])) &&
		(t.firstRow.strongMismatches > 0 || isName(d.text(d.rows[len(d.rows)-1]))):
		return dialect.Delimited
	}
	return dialect.Text
}

// kindOfColumns decides whether a file that splits into columns is really a table. Logs and prose
// have regular commas too.
func (d *detector) kindOfColumns(t *table) dialect.Kind {
	if t.firstRow.isHeader() && t.firstRow.strongMismatches > 0 || d.hasTableExtension() ||
		t.syntax.Delimiter != "," && d.extension != ".log" {
		return dialect.Delimited
	}
	isTyped := hasValueColumn(d.columns)
	isProse := hasSpaceAfter(d.text(d.rows[t.start]), ",") && t.quoted == 0 && !isTyped
	switch {
	case len(d.rows) > 2 && !isTyped && d.isAligned():
		return dialect.FixedWidth
	case d.extension == ".log", d.extension == ".md",
		isProse && (t.score < 0.97 || t.firstRow.matches > 0 || d.endsSentences()):
		return dialect.Text
	}
	return dialect.Delimited
}

func (d *detector) endsSentences() bool {
	line := d.text(d.rows[0])
	return bytes.ContainsAny(line[len(line)-1:], ".!?,")
}

// isCommentedData says whether lines that start with # are comments among lines of numbers, as in logs and the
// output of instruments. In Markdown and prose, such a line is a heading.
func (d *detector) isCommentedData() bool {
	if d.extension == ".log" {
		return startsLine(d.data, "#")
	}
	if !hasPrefix(d.data, "#") || d.extension == ".md" {
		return false
	}
	numeric := 0
	for _, row := range d.rows {
		line := d.text(row)
		switch {
		case hasPrefix(line, "#"):
		case !hasDigit(line):
			return false
		default:
			numeric++
		}
	}
	return numeric > 0
}

func isName(line []byte) bool { return len(line) <= 64 && bytes.Count(line, []byte(" ")) <= 2 }

func (d *detector) isCopyText(t *table) bool {
	delimiter := t.syntax.Delimiter
	if !isOftenUnquoted(delimiter) && t.syntax.Columns > 1 || d.settings.Comment.Value != "" || d.settings.Header.Value {
		return false
	}
	if d.hasEndMarker() {
		return true
	}
	if t.firstRow.isHeader() || t.firstRow.numericNames > 0 || t.syntax.Comment != "" ||
		t.quoted > 0 && (t.multiLine > 0 || 2*t.quoted > len(d.rows)) {
		return false
	}
	if hasNull(d.data, copyDelimiter(delimiter)) {
		return t.firstRow.matches > 0 || !d.hasTableExtension() ||
			hasNull(d.text(d.rows[t.start]), copyDelimiter(delimiter))
	}
	// With no \N and no end marker, a file is taken for COPY text only if it has no header, title,
	// blank line or other extension.
	sample := d.tally(scan.Syntax{})
	return isOftenUnquoted(delimiter) && t.start == 0 && sample.Blank.Total == 0 &&
		(!d.isPiped || delimiter == hiveDelimiter) &&
		(d.extension == "" || d.extension == ".copy" || d.extension == ".pgtext")
}

// copyDelimiter is the delimiter for reading a file as COPY text: Hive's if that was found, and otherwise a tab.
func copyDelimiter(found string) string {
	if found == hiveDelimiter {
		return found
	}
	return "\t"
}

func (d *detector) hasEndMarker() bool {
	return contains(d.data, `\.`) && (startsLine(d.data, "\\.\n") || startsLine(d.data, "\\.\r") ||
		d.isWhole && bytes.HasSuffix(d.data, []byte("\n\\.")))
}

func (d *detector) readAsCopyText(t *table) {
	r := &d.reading
	x := scan.Syntax{Delimiter: d.settings.Delimiter.Or(copyDelimiter(t.syntax.Delimiter)), CopyText: true}
	// In one column, field counts cannot show whether backslashes escape line breaks. COPY text has
	// no other use for them.
	switch {
	case t.syntax.Escaped && t.syntax.Delimiter == x.Delimiter:
		x = asEscapedText(x, t.syntax.OnlyLF)
	case d.settings.Backslash.Value, t.syntax.Columns < 2 &&
		hasEscapedSeparator(d.data, x.Delimiter) && d.mayEscape(x.Delimiter):
		x = asEscapedText(x, d.endsRowsWithLF())
	}
	isGuess := !d.settings.Kind.IsSet && !hasNull(d.data, x.Delimiter) && !d.hasEndMarker()
	if isGuess && !d.settings.Quote.IsSet {
		r.openChanges = toggleQuoting
	}
	if isGuess && t.firstRow.matches == 0 && !d.settings.Header.IsSet {
		r.doubtHeader(d.lineAt(0), true, "the first row is a header, and the file not COPY text")
	}
	d.rowLimit = quickRows
	d.read(scan.Syntax{Delimiter: x.Delimiter, Escaped: x.Escaped, OnlyLF: x.OnlyLF})
	start, first := 0, 0
	if len(d.rows) > 1 && !d.settings.Skip.IsSet && hasPrefix(d.data, codeFence) {
		start, first = d.rows[0].End, 1
	}
	d.notePreamble(first)
	x.Columns = t.syntax.Columns
	if first > 0 || t.syntax.Delimiter != x.Delimiter {
		x.Columns = 0
		if first < len(d.rows) {
			x.Columns = d.rows[first].Fields
		}
	}
	r.Format.Kind = dialect.CopyText
	r.setSyntax(x)
	d.setLinesHead(x, start, first, d.settings.Header.Value)
	if first == 0 {
		d.findEscapesAlternative()
	}
}

// readAsLines completes the reading of a kind of file in which each line that holds anything is a record.
func (d *detector) readAsLines(kind dialect.Kind) {
	r := &d.reading
	r.Format.Kind = kind
	r.setSyntax(scan.Syntax{Comment: d.settings.Comment.Value})
	if kind == dialect.JSONLines {
		r.Syntax.Braces = bracesOf(d.data)
	}
	d.rowLimit = quickRows
	if kind != dialect.JSONLines {
		d.rowLimit = manyRows
	}
	d.read(r.Syntax)
	if len(d.rows) < 3 && !d.isFinal && (kind == dialect.FixedWidth || d.settings.Header.Value) {
		d.reading.needsMore = true
		return
	}
	first, named := 0, false
	if kind == dialect.FixedWidth && len(d.rows) > 0 {
		first, named = d.alignedHeader()
	}
	if kind == dialect.FixedWidth || kind == dialect.Text && !d.settings.Kind.IsSet {
		first = d.skipHeaderLines(first, named)
	}
	d.notePreamble(first)
	if kind == dialect.Text && !d.settings.Kind.IsSet && !d.settings.Comment.IsSet && r.Syntax.Comment == "" &&
		d.extension != ".md" && hasPrefix(d.data, "#") {
		r.openChanges, r.tiedChanges = withComments, withComments
	}
	if kind == dialect.Text && !d.settings.Kind.IsSet && !d.settings.Header.IsSet &&
		len(r.Doubts) == 0 && first == 0 && d.isList() {
		r.doubtHeader(d.lineAt(d.rows[0].Start), true, "the first line names a column")
	}
	start := 0
	if first > 0 {
		start = d.rows[first].Start
	}
	d.setLinesHead(r.Syntax, start, first, d.settings.Header.Or(named))
}

// setLinesHead takes out of the body what comes before the offset start and, if hasHeader is set,
// the row at index first.
func (d *detector) setLinesHead(x scan.Syntax, start, first int, hasHeader bool) {
	switch {
	case !hasHeader:
		d.setHead(x, start, start)
	case first < len(d.rows):
		d.setHead(x, d.rows[first].Start, d.headerEnd(d.rows[first], first))
	case !d.isWhole:
		d.noteLongFirstRow()
	}
}

// isList says whether plain text could as well be one column of short values under a header.
func (d *detector) isList() bool {
	for _, row := range d.rows {
		if !isName(d.text(row)) {
			return false
		}
	}
	return len(d.rows) > 1 && typeOf(trimCell(d.text(d.rows[0]))) == words
}
