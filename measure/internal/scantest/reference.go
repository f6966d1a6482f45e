// Package scantest supports the tests of the scanner and its callers. It has a simple reference counter that every
// kernel, chunk size and thread count must agree with, and random files to compare them on.
package scantest

import (
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// Reference is the result of reading a file one byte at a time, by the documented rules. It shares no logic with
// the scanner.
type Reference struct {
	syntax scan.Syntax
	data   string
	at     int
	// lastRowEnd is the offset after the last Syntax.RowEnd.
	lastRowEnd int

	Tally  scan.Tally
	Rows   []scan.Row
	Fields [][]string
}

// Read reads all of data with the reference counter.
func Read(syntax scan.Syntax, data string) *Reference {
	r := &Reference{syntax: syntax, data: data}
	for r.at < len(data) {
		r.readRow()
	}
	r.Tally.Unterminated = data != "" && (!isBreak(data[len(data)-1]) || syntax.OnlyLF && data[len(data)-1] == '\r')
	if syntax.RowEnd != "" {
		r.Tally.Unterminated = r.lastRowEnd != len(data)
	}
	hole := strings.Index(data, strings.Repeat("\x00", scan.HoleBytes))
	if hole >= 0 {
		r.Tally.HoleLine = Read(scan.Syntax{RowEnd: syntax.RowEnd}, data[:hole]+"x").Tally.Lines
	}
	return r
}

func isBreak(b byte) bool { return b == '\n' || b == '\r' }

func (r *Reference) sees(text string) bool {
	return text != "" && strings.HasPrefix(r.data[r.at:], text)
}

func (r *Reference) atLineEnd() bool {
	if r.syntax.RowEnd != "" {
		return r.at == len(r.data) || r.sees(r.syntax.RowEnd)
	}
	return r.at == len(r.data) || r.sees("\n") || r.sees("\r") && !r.syntax.OnlyLF
}

// atInnerBreak says whether a line ending starts here. It is asked only within a row.
func (r *Reference) atInnerBreak() bool { return isBreak(r.data[r.at]) || r.sees(r.syntax.RowEnd) }

func (r *Reference) endLine(row *scan.Row) {
	switch {
	case r.sees(r.syntax.RowEnd):
		r.at += len(r.syntax.RowEnd)
		r.lastRowEnd = r.at
	case r.sees("\r\n") && r.syntax.RowEnd != "\n":
		r.at += 2
	default:
		r.at = min(r.at+1, len(r.data))
	}
	r.Tally.Lines++
	row.Lines++
}

// headerEnd is the offset at which a repeated header that starts here ends, or 0 if none does.
func (r *Reference) headerEnd() int {
	for _, header := range r.syntax.HeaderRows {
		ahead := Reference{syntax: r.syntax, data: r.data, at: r.at}
		if ahead.sees(r.syntax.ByteOrderMark) {
			ahead.at += len(r.syntax.ByteOrderMark)
		}
		text := r.data[ahead.at:min(ahead.at+len(header), len(r.data))]
		if header != "" && strings.EqualFold(text, header) {
			ahead.at += len(header)
			if ahead.atLineEnd() {
				return ahead.at
			}
		}
	}
	return 0
}

// skipToLineEnd moves on to the first line end at or after offset, and counts the lines on the way.
func (r *Reference) skipToLineEnd(row *scan.Row, offset int) {
	for r.at < offset || !r.atLineEnd() {
		if r.atInnerBreak() && !r.syntax.Escaped {
			r.endLine(row)
		} else {
			r.at++
		}
	}
}

func (r *Reference) note(s *scan.Occurrences, line int64) {
	s.Total++
	free := slices.Index(s.First[:], 0)
	if free >= 0 && !slices.Contains(s.First[:], line) {
		s.First[free] = line
	}
}

func (r *Reference) readRow() {
	row := scan.Row{Start: r.at, Class: scan.Comment}
	line := r.Tally.Lines + 1
	var fields []string
	switch {
	case r.sees(r.syntax.Comment):
		r.skipToLineEnd(&row, r.at)
	case r.headerEnd() > 0:
		row.Class = scan.RepeatedHeader
		r.skipToLineEnd(&row, r.headerEnd())
	case r.syntax.Escaped:
		fields = r.readEscapedFields(&row)
	default:
		fields = r.readFields(&row)
	}
	row.TextEnd = r.at
	endsInBreak := r.at > 0 && (r.syntax.RowEnd == "" && isBreak(r.data[r.at-1]) || r.lastRowEnd == r.at)
	if !row.Unclosed || !endsInBreak {
		r.endLine(&row)
	}
	row.End = r.at
	r.Rows = append(r.Rows, row)
	r.Fields = append(r.Fields, fields)

	t := &r.Tally
	switch {
	case t.Trailing > 0 || r.syntax.CopyText && !r.syntax.Escaped && r.data[row.Start:row.TextEnd] == `\.`:
		t.Trailing++
	case row.Unclosed:
		t.UnclosedLine = line
	case row.Class == scan.Comment:
		t.Comments++
	case row.Class == scan.RepeatedHeader:
		r.note(&t.RepeatedHeaders, t.Lines)
	case row.Class == scan.Blank:
		r.note(&t.Blank, line)
	case row.Class == scan.Empty:
		r.note(&t.Empty, t.Lines)
	default:
		t.Records++
		if r.syntax.Columns != 0 && r.syntax.Delimiter != "" && row.Fields != r.syntax.Columns ||
			r.breaksBraces(r.data[row.Start:row.TextEnd]) {
			r.note(&t.Ragged, line)
			if t.Ragged.Total == 1 {
				text := r.data[row.Start:row.TextEnd] + r.syntax.RowEnd[:max(0, len(r.syntax.RowEnd)-1)]
				copy(t.RaggedStart[:], strings.NewReplacer("\r", "", "\n", "").Replace(text))
			}
		}
	}
}

func (r *Reference) breaksBraces(line string) bool {
	b := r.syntax.Braces
	return b != "" && (line[0] != b[0] || line[len(line)-1] != b[1] || strings.Contains(line, b[1:]+b[:1]+`"`))
}

type fieldState int

const (
	atStart fieldState = iota
	inText
	inQuotes
	justClosed
	closedAndPadded
)

func (r *Reference) readFields(row *scan.Row) (fields []string) {
	state, start := atStart, r.at
	content, escaped := r.syntax.CopyText || r.syntax.EveryRow, false
	for state == inQuotes && r.at < len(r.data) || !r.atLineEnd() {
		b := r.data[r.at]
		quote := r.syntax.Quote != 0 && b == r.syntax.Quote && !escaped
		escaped = r.syntax.Backslash && b == '\\' && !escaped
		space := b == ' ' || b == '\t' || isBreak(b)
		switch {
		case state == inQuotes && r.atInnerBreak():
			r.endLine(row)
			continue
		case state == inQuotes:
			if quote {
				state = justClosed
			}
		case r.sees(r.syntax.Delimiter):
			fields = append(fields, r.data[start:r.at])
			r.at += len(r.syntax.Delimiter)
			state, start = atStart, r.at
			continue
		case quote && (state == atStart || state == justClosed):
			state, row.Quoted = inQuotes, true
		case space && r.syntax.Padded:
			if state == justClosed {
				state = closedAndPadded
			}
		default:
			if state == justClosed || state == closedAndPadded {
				r.note(&r.Tally.AfterQuote, r.Tally.Lines+1)
				row.AfterQuote++
			}
			if quote {
				r.note(&r.Tally.Strays, r.Tally.Lines+1)
				row.Strays++
			}
			state = inText
		}
		content = content || !space
		if isBreak(b) {
			r.endLine(row)
		} else {
			r.at++
		}
	}
	fields = append(fields, r.data[start:r.at])
	row.Unclosed = state == inQuotes
	r.classifyRow(row, len(fields), content)
	return fields
}

func (r *Reference) readEscapedFields(row *scan.Row) (fields []string) {
	start := r.at
	content := r.syntax.CopyText || r.syntax.EveryRow
	escaping := false
	for escaping && r.at < len(r.data) || !r.atLineEnd() {
		b, escaped := r.data[r.at], escaping
		escaping = b == '\\' && !escaped
		row.Unclosed = false
		if escaped && (isBreak(b) || r.sees(r.syntax.Delimiter)) {
			r.Tally.Escapes++
		}
		switch {
		case r.syntax.OnlyLF && b == '\r' && (r.sees("\r\n") || r.at+1 == len(r.data)):
			r.at++ // the LF, or the end of the file, ends the line
		case isBreak(b):
			r.endLine(row)
			content = true
			row.Unclosed = r.at == len(r.data)
		case !escaped && r.sees(r.syntax.Delimiter):
			fields = append(fields, r.data[start:r.at])
			r.at += len(r.syntax.Delimiter)
			start = r.at
		default:
			content = content || b != ' ' && b != '\t'
			r.at++
		}
	}
	fields = append(fields, r.data[start:r.at])
	r.classifyRow(row, len(fields), content)
	return fields
}

func (r *Reference) classifyRow(row *scan.Row, fields int, content bool) {
	row.Fields = fields
	switch {
	case content:
		row.Class = scan.Record
	case r.at > row.Start || len(r.syntax.RowEnd) > 1:
		row.Class = scan.Empty
	default:
		row.Class, row.Fields = scan.Blank, 0
	}
}
