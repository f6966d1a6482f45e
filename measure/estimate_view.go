package measure

import (
	"bytes"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// stretch is bytes from a body, with a cell at data[from:to].
type stretch struct {
	data     []byte
	offset   int64
	from, to int
	// atStart and atEnd say that it touches that end of the body.
	atStart, atEnd         bool
	mayGrowBack, mayGrowOn bool
}

// trim drops leading bytes whose meaning depends on those before them. What is left starts either
// plainly inside quotes or plainly outside.
func (t *stretch) trim(syntax *scan.Syntax) {
	n := 0
	for ; !t.atStart && n < t.from; n++ {
		b := t.data[n]
		if b != syntax.Quote && b != '\\' && b != ' ' && (syntax.Comment == "" || b != syntax.Comment[0]) &&
			(!syntax.Escaped || b != '\r' && b != '\n') {
			break
		}
	}
	t.data, t.offset, t.from, t.to = t.data[n:], t.offset+int64(n), t.from-n, t.to-n
}

// unterminated says that the stretch ends the body, and in the middle of a line.
func (t *stretch) unterminated() bool { return t.atEnd && scan.NextLine(t.data[len(t.data)-1:]) < 0 }

// credit is a cell's share of the rows that it overlaps.
type credit struct {
	records, lines float64
	// shaky is the part of records that is ragged, where another format could explain why.
	shaky float64
	// ended is the number of records that end in the cell.
	ended int64
	// unclosed says that the stretch ends inside quotes.
	unclosed bool
}

// view is a stretch as it reads from one state at its first byte: inside quotes or outside.
type view struct {
	credit
	strays, afterQuote int
	escapes            int64
	// whole is the number of records that start and end in the stretch.
	whole, ragged int
	// fields is what all of them have, or -1.
	fields int
	// firstEnd is where the first row ends.
	firstEnd int
	// closes says that some row ends.
	closes bool
	// The credit is wrong unless these are unset.
	needsBefore, needsAfter bool
	evidence                evidence
}

func (v *view) faults() int { return v.strays + v.afterQuote }

// staysInside says that the whole stretch could be the inside of one field.
func (v *view) staysInside() bool { return v.unclosed && !v.closes && v.faults() == 0 }

// fits says that nothing speaks against these being the table's rows.
func (f *sampledFile) fits(v *view) bool { return !f.regular || 2*v.ragged <= v.whole }

func (f *sampledFile) view(scanner *scan.Scanner, t *stretch, inQuotes bool) view {
	return f.viewBy(&f.reading.Syntax, scanner, t, inQuotes)
}

// escapedView reads a stretch as escaped text, and says whether that explains it as it would for a count.
func (f *sampledFile) escapedView(scanner *scan.Scanner, t stretch, usual *view) (v view, explains bool) {
	syntax, possible := f.reading.Escaping()
	if !possible || bytes.IndexByte(t.data, '\\') < 0 {
		return view{}, false
	}
	t.trim(&syntax)
	v = f.viewBy(&syntax, scanner, &t, false)
	return v, v.escapes > 0 && v.ragged == 0 && (v.whole > 0 || usual.ragged > 0) && (!v.unclosed || !t.atEnd)
}

func (f *sampledFile) viewBy(syntax *scan.Syntax, scanner *scan.Scanner, t *stretch, inQuotes bool) view {
	if inQuotes {
		scanner.ResetInQuotes(*syntax)
	} else {
		scanner.Reset(*syntax)
	}
	var v view
	var multiline []scan.Row
	for row := range scanner.Rows(t.data) {
		v.add(t, &row, syntax.Columns, int(f.layout.reach))
		if !syntax.Escaped && (row.Lines > 1 && (row.End-row.Start >= minCellBytes || row.AfterQuote > 0) || row.Unclosed && t.atEnd) {
			multiline = append(multiline, row)
		}
	}
	tally := scanner.Tally()
	v.escapes = tally.Escapes
	if v.shaky > 0 && !f.hasRival(t, &tally) {
		v.shaky = 0
	}
	v.evidence.earlyEnd = tally.Trailing > 0 && !t.atEnd
	for _, row := range multiline {
		v.evidence.add(f.studyRow(scanner, t, &row))
	}
	return v
}

// hasRival says whether a count might explain a stretch's ragged rows by reading the file in another
// way: with other quoting if it has odd quotes, or with comments if it has any.
func (f *sampledFile) hasRival(t *stretch, tally *scan.Tally) bool {
	now := f.reading.Syntax
	return slices.ContainsFunc(f.reading.Rivals(tally), func(rival detect.Rival) bool {
		switch other := rival.Syntax; {
		case other.Escaped != now.Escaped:
			return false // escapedView settles that
		case other.Comment != now.Comment:
			return bytes.Contains(t.data, []byte("\n"+other.Comment))
		case now.Quote == 0:
			return bytes.IndexByte(t.data, other.Quote) >= 0
		default:
			return tally.Strays.Total+tally.AfterQuote.Total > 0
		}
	})
}

// add credits a row by the fraction of it that lies in the cell. Over all cells, each row adds up to
// one, and rows of equal length give every cell the same credit however long they are.
func (v *view) add(t *stretch, row *scan.Row, columns, reach int) {
	started, ended := row.Start > 0 || t.atStart, row.End < len(t.data) || t.atEnd
	isRecord := row.Class == scan.Record
	isRagged := isRecord && started && ended && row.Fields != columns
	v.strays, v.afterQuote = v.strays+row.Strays, v.afterQuote+row.AfterQuote
	v.unclosed, v.closes = row.Unclosed, v.closes || !row.Unclosed
	if row.Start == 0 {
		v.firstEnd = row.End
	}
	if isRecord && started && ended {
		if v.whole++; v.whole == 1 {
			v.fields = row.Fields
		} else if v.fields != row.Fields {
			v.fields = -1
		}
		if isRagged {
			v.ragged++
		}
	}
	if row.End <= t.from || row.Start >= t.to {
		return
	}

	v.lines += float64(t.breaksInCell(row))
	if !ended {
		v.needsAfter = len(t.data)-t.to < reach
		return
	}
	start := max(row.Start, row.End-reach)
	v.needsBefore = v.needsBefore || !started && start == 0
	share := float64(max(0, min(row.End, t.to)-max(start, t.from))) / float64(row.End-start)
	v.lines += share
	if isRecord {
		v.records += share
		if row.End <= t.to {
			v.ended++
		}
		if isRagged {
			v.shaky += share
		}
	}
}

// breaksInCell counts those of a row's quoted line breaks that end in the cell.
func (t *stretch) breaksInCell(row *scan.Row) int {
	if row.Lines <= 1 && !row.Unclosed {
		return 0
	}
	if row.Start >= t.from && row.End <= t.to && !row.Unclosed {
		return row.Lines - 1
	}
	breaks, textEnd := 0, row.TextEnd
	if bytes.HasPrefix(t.data[textEnd-1:], []byte("\r\n")) {
		textEnd-- // where only an LF ends a row, the CR before it is text
	}
	for at, end := max(row.Start, t.from), min(textEnd, t.to+1); at < end; breaks++ {
		n := scan.NextLine(t.data[at:end])
		if at += n; n < 0 || at > t.to {
			break
		}
	}
	return breaks
}
