package text

import (
	"bytes"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// excerpt is bytes from an offset of the body, with a window's cell at data[from:to].
type excerpt struct {
	data     []byte
	offset   int64
	from, to int
	// atStart and atEnd say that the excerpt touches that end of the body.
	atStart, atEnd              bool
	canGrowBefore, canGrowAfter bool
}

// trim drops leading bytes whose meaning depends on those before them. What is left starts either
// plainly inside quotes or plainly outside.
func (e *excerpt) trim(syntax *scan.Syntax) {
	n := 0
	for ; !e.atStart && n < e.from; n++ {
		b := e.data[n]
		if b != syntax.Quote && b != '\\' && b != ' ' && (syntax.Comment == "" || b != syntax.Comment[0]) &&
			(!syntax.Escaped || b != '\r' && b != '\n') {
			break
		}
	}
	e.data = e.data[n:]
	e.offset += int64(n)
	e.from, e.to = e.from-n, e.to-n
}

// isUnterminated says that the excerpt ends the body in the middle of a line.
func (e *excerpt) isUnterminated() bool { return e.atEnd && scan.NextLine(e.data[len(e.data)-1:]) < 0 }

// cellTally is a cell's share of the rows that overlap it.
type cellTally struct {
	records, lines float64
	// doubtful is the part of records that is ragged, and that an alternative reading might not count.
	doubtful float64
	// recordEnds is the number of records that end in the cell.
	recordEnds int64
	// isUnclosed says that the excerpt ends inside quotes.
	isUnclosed bool
}

// parse is the tally of an excerpt, given that it starts either inside quotes or outside.
type parse struct {
	cellTally
	// strays counts quotes inside unquoted fields, and afterQuote the closing quotes that text follows.
	strays, afterQuote int
	escapes            int64
	// complete counts the records that start and end in the excerpt, and ragged those with the wrong number of fields.
	complete, ragged int
	// fields is the number that all complete records have, or -1 if they differ.
	fields int
	// firstEnd is where the first row ends.
	firstEnd  int
	hasRowEnd bool
	// needsBefore and needsAfter say that a row of the cell runs past that end of the excerpt, so the tally is wrong.
	needsBefore, needsAfter bool
	evidence                quoteEvidence
}

func (p *parse) faults() int { return p.strays + p.afterQuote }

// staysInside says that the whole excerpt could be the inside of one field.
func (p *parse) staysInside() bool { return p.isUnclosed && !p.hasRowEnd && p.faults() == 0 }

// fitsTable says that nothing speaks against the parsed rows being rows of the table.
func (s *sample) fitsTable(p *parse) bool { return !s.isRegular || 2*p.ragged <= p.complete }

func (s *sample) parse(scanner *scan.Scanner, e *excerpt, startsInside bool) parse {
	return s.parseBy(&s.reading.Syntax, scanner, e, startsInside)
}

// parseAsEscaped parses an excerpt as text with backslash escapes. ok says that a count would prefer that to the usual parse.
func (s *sample) parseAsEscaped(scanner *scan.Scanner, e excerpt, usual *parse) (p parse, ok bool) {
	syntax, isPossible := s.reading.EscapedSyntax()
	if !isPossible || bytes.IndexByte(e.data, '\\') < 0 {
		return parse{}, false
	}
	e.trim(&syntax)
	p = s.parseBy(&syntax, scanner, &e, false)
	return p, p.escapes > 0 && p.ragged == 0 && (p.complete > 0 || usual.ragged > 0) && (!p.isUnclosed || !e.atEnd)
}

func resetScanner(scanner *scan.Scanner, syntax *scan.Syntax, startsInside bool) {
	if startsInside {
		scanner.ResetInQuotes(*syntax)
	} else {
		scanner.Reset(*syntax)
	}
}

func (s *sample) parseBy(syntax *scan.Syntax, scanner *scan.Scanner, e *excerpt, startsInside bool) parse {
	resetScanner(scanner, syntax, startsInside)
	var p parse
	var toStudy []scan.Row
	for row := range scanner.Rows(e.data) {
		p.add(e, &row, syntax.Columns, int(s.window.Reach))
		mayHoldRows := row.Lines > 1 && (row.End-row.Start >= format.MinCellBytes || row.AfterQuote > 0)
		if !syntax.Escaped && (mayHoldRows || row.Unclosed && e.atEnd) {
			toStudy = append(toStudy, row)
		}
	}
	tally := scanner.Tally()
	p.escapes = tally.Escapes
	if p.doubtful > 0 && !s.hasAlternative(e, &tally) {
		p.doubtful = 0
	}
	p.evidence.hasEarlyEndMarker = tally.Trailing > 0 && !e.atEnd
	for _, row := range toStudy {
		p.evidence.add(s.studyRow(scanner, e, &row))
	}
	return p
}

// hasAlternative says whether a count might explain an excerpt's ragged rows by another reading of the file:
// with other quoting if the excerpt has odd quotes, or with comments if it has any.
func (s *sample) hasAlternative(e *excerpt, tally *scan.Tally) bool {
	usual := s.reading.Syntax
	return slices.ContainsFunc(s.reading.Alternatives(tally), func(alternative detect.Alternative) bool {
		other := alternative.Syntax
		switch {
		case other.Escaped != usual.Escaped:
			return false // parseAsEscaped decides that.
		case other.Comment != usual.Comment:
			return bytes.Contains(e.data, []byte("\n"+other.Comment))
		case usual.Quote == 0:
			return bytes.IndexByte(e.data, other.Quote) >= 0
		default:
			return tally.Strays.Total+tally.AfterQuote.Total > 0
		}
	})
}

// add tallies a row by the fraction of it that lies in the cell. Over all cells each row adds up to
// one, and rows of equal length give every cell the same tally however long they are.
func (p *parse) add(e *excerpt, row *scan.Row, columns, reach int) {
	hasStart := row.Start > 0 || e.atStart
	hasEnd := row.End < len(e.data) || e.atEnd
	isRecord := row.Class == scan.Record
	isRagged := isRecord && hasStart && hasEnd && row.Fields != columns
	p.strays += row.Strays
	p.afterQuote += row.AfterQuote
	p.isUnclosed = row.Unclosed
	p.hasRowEnd = p.hasRowEnd || !row.Unclosed
	if row.Start == 0 {
		p.firstEnd = row.End
	}
	if isRecord && hasStart && hasEnd {
		p.complete++
		if p.complete == 1 {
			p.fields = row.Fields
		} else if p.fields != row.Fields {
			p.fields = -1
		}
		if isRagged {
			p.ragged++
		}
	}
	if row.End <= e.from || row.Start >= e.to {
		return
	}

	p.lines += float64(e.breaksInCell(row))
	if !hasEnd {
		p.needsAfter = len(e.data)-e.to < reach
		return
	}
	start := max(row.Start, row.End-reach)
	p.needsBefore = p.needsBefore || !hasStart && start == 0
	share := float64(max(0, min(row.End, e.to)-max(start, e.from))) / float64(row.End-start)
	p.lines += share
	if isRecord {
		p.records += share
		if row.End <= e.to {
			p.recordEnds++
		}
		if isRagged {
			p.doubtful += share
		}
	}
}

// breaksInCell counts the line breaks inside a row's fields that lie in the cell.
func (e *excerpt) breaksInCell(row *scan.Row) int {
	if row.Lines <= 1 && !row.Unclosed {
		return 0
	}
	if row.Start >= e.from && row.End <= e.to && !row.Unclosed {
		return row.Lines - 1
	}
	breaks, textEnd := 0, row.TextEnd
	if bytes.HasPrefix(e.data[textEnd-1:], []byte("\r\n")) {
		textEnd-- // Where only an LF ends a row, the CR before it is text.
	}
	for at, end := max(row.Start, e.from), min(textEnd, e.to+1); at < end; breaks++ {
		n := scan.NextLine(e.data[at:end])
		at += n
		if n < 0 || at > e.to {
			break
		}
	}
	return breaks
}
