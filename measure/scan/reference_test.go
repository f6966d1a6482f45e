package scan

import "strings"

// reference reads a file a byte at a time, by the rules as they are written. It shares no logic
// with the scanner, which the tests hold to it.
type reference struct {
	syntax Syntax
	data   string
	at     int
	tally  Tally
	rows   []Row
	fields [][]string
}

func readByReference(syntax Syntax, data string) *reference {
	r := &reference{syntax: syntax, data: data}
	for r.at < len(data) {
		r.readRow()
	}
	r.tally.Unterminated = data != "" && !isBreak(data[len(data)-1])
	return r
}

func (r *reference) sees(text string) bool {
	return text != "" && strings.HasPrefix(r.data[r.at:], text)
}

func (r *reference) atLineEnd() bool { return r.at == len(r.data) || isBreak(r.data[r.at]) }

func (r *reference) endLine(row *Row) {
	if r.sees("\r\n") {
		r.at++
	}
	r.at = min(r.at+1, len(r.data))
	r.tally.Lines++
	row.Lines++
}

func (r *reference) spot(s *Spots, line int64) {
	s.Total++
	s.remember(line)
}

func (r *reference) readRow() {
	row := Row{Start: r.at, Class: Comment}
	line := r.tally.Lines + 1
	var fields []string
	if r.sees(r.syntax.Comment) {
		for !r.atLineEnd() {
			r.at++
		}
	} else {
		fields = r.readFields(&row)
	}
	row.TextEnd = r.at
	if !row.Unclosed || !isBreak(r.data[r.at-1]) {
		r.endLine(&row)
	}
	row.End = r.at
	r.rows, r.fields = append(r.rows, row), append(r.fields, fields)

	t := &r.tally
	switch {
	case t.Trailing > 0 || r.syntax.CopyText && r.data[row.Start:row.TextEnd] == `\.`:
		t.Trailing++
	case row.Unclosed:
		t.UnclosedLine = line
	case row.Class == Comment:
		t.Comments++
	case row.Class == Blank:
		r.spot(&t.Blank, line)
	case row.Class == Empty:
		r.spot(&t.Empty, line)
	default:
		t.Records++
		if r.syntax.Columns != 0 && r.syntax.Delimiter != "" && row.Fields != r.syntax.Columns {
			r.spot(&t.Ragged, line)
		}
	}
}

type fieldState int

const (
	atStart fieldState = iota
	inText
	inQuotes
	justClosed
	closedAndPadded
)

func (r *reference) readFields(row *Row) (fields []string) {
	state, start := atStart, r.at
	content, escaped := r.syntax.CopyText, false
	for state == inQuotes && r.at < len(r.data) || !r.atLineEnd() {
		b := r.data[r.at]
		quote := r.syntax.Quote != 0 && b == r.syntax.Quote && !escaped
		escaped = r.syntax.Backslash && b == '\\' && !escaped
		space := b == ' ' || b == '\t'
		switch {
		case state == inQuotes && isBreak(b):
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
				r.spot(&r.tally.AfterQuote, r.tally.Lines+1)
				row.AfterQuote++
			}
			if quote {
				r.spot(&r.tally.Strays, r.tally.Lines+1)
				row.Strays++
			}
			state = inText
		}
		content = content || !space
		r.at++
	}
	fields = append(fields, r.data[start:r.at])
	row.Fields, row.Unclosed = len(fields), state == inQuotes
	switch {
	case content:
		row.Class = Record
	case r.at > row.Start:
		row.Class = Empty
	default:
		row.Class, row.Fields = Blank, 0
	}
	return fields
}
