package dialect

import (
	"bytes"
	"slices"

	"github.com/weighbridge/weighbridge/measure/input"
	"github.com/weighbridge/weighbridge/measure/scan"
)

const (
	// maxFooterLines is how many lines that hold something can make a footer, without a setting.
	maxFooterLines = 20
	// A run of this many NULs at the end is taken for space that was never written.
	unwrittenBytes = 8
)

// Tail is what follows the body.
type Tail struct {
	Bytes int64
	Lines OtherLines
	// Guessed is set if the footer was detected, and not given by a setting.
	Guessed bool
	// Stated is the number of records that the footer claims, if States is set.
	Stated int64
	States bool
	// IsTrailer is set if the claim is a trailer record's, which may count other lines too.
	IsTrailer bool
	// Summary, unless 0, is the place from the file's end, 1 being the last line, of the first of the last
	// records that look like totals or notes.
	Summary int64
	// EndsEmpty is set if the last line has only delimiters and spaces.
	EndsEmpty bool
}

// lastLine is one of the last lines of a file.
type lastLine struct {
	scan.Row
	text []byte
}

// Tail finds the end of the body in the file's last bytes; atBodyStart says that they are all of
// the body.
func (r *Reading) Tail(s *scan.Scanner, data []byte, atBodyStart bool) (Tail, error) {
	// However much is at hand, the answer is that for TailBytes.
	if len(data) > TailBytes {
		data, atBodyStart = data[len(data)-TailBytes:], false
	}
	text, err := trimEndMarks(data, atBodyStart)
	if err != nil {
		return Tail{}, err
	}
	var tail Tail
	end := len(text)
	switch {
	case r.skipFooter.set:
		end, err = r.skippedFooter(text, atBodyStart)
	case r.Format.Kind != Text:
		end = r.detectFooter(s, text, atBodyStart, &tail)
	}
	if err == nil && r.Format.Kind == JSONLines && !endsLine(text[:end]) {
		before, line := cutLastLine(text[:end])
		err = checkLastValue(line, atBodyStart || len(before) > 0)
	}
	if err != nil {
		return Tail{}, err
	}
	tail.Bytes = int64(len(data) - end)
	if end < len(text) {
		r.classFooter(s, text[end:], &tail)
	}
	return tail, nil
}

// trimEndMarks is withoutEndMarks, but fails on NULs that stand for missing data.
func trimEndMarks(data []byte, atBodyStart bool) ([]byte, error) {
	text := bytes.TrimRight(data, "\x00")
	nuls := len(data) - len(text)
	switch {
	case nuls == 0, bytes.HasSuffix(text, []byte{ctrlZ}):
	case nuls < unwrittenBytes && (endsLine(text) || len(text) == 0 && atBodyStart):
	case !endsLine(text) && nuls < maxFooterBytes && (contains(text, "\x00\n") || contains(text, "\x00\r")):
		// NULs pad the other lines too.
	default:
		return nil, preallocated()
	}
	return withoutEndMarks(text), nil
}

func (r *Reading) skippedFooter(text []byte, atBodyStart bool) (end int, err error) {
	for range r.skipFooter.value {
		if text, _ = cutLastLine(text); len(text) > 0 {
			continue
		}
		if !atBodyStart {
			return 0, input.Errorf(input.StatusUnsupported,
				"the lines to skip at the bottom take more than %d KiB; set skip-footer lower", TailBytes>>10)
		}
		break
	}
	return len(text), nil
}

func (r *Reading) classFooter(s *scan.Scanner, footer []byte, tail *Tail) {
	s.Reset(scan.Syntax{Delimiter: r.Syntax.Delimiter, Comment: r.Syntax.Comment})
	for row := range s.Rows(footer) {
		tail.Lines.add(row, &tail.Lines.Footer)
		line := footer[row.Start:row.TextEnd]
		if count, ok := statedCount(line); ok && !tail.States {
			tail.Stated, tail.States, tail.IsTrailer = count, true, isTrailerWord(wordsOf(line)[0])
		}
	}
}

// detectFooter walks up from the end to the last row of the table. The footer starts at the
// highest line on the way that gives evidence of being one.
func (r *Reading) detectFooter(s *scan.Scanner, text []byte, atBodyStart bool, tail *Tail) (end int) {
	tail.Guessed = true
	// sure is the end if the lines passed turn out to be the rest of a field, or too many.
	end, sure := len(text), len(text)
	// unproven is the start of a narrow line of text, which a gap above it would show to be a footer.
	unproven := -1
	for place, filled := int64(1), 0; len(text) > 0; place++ {
		var line lastLine
		if text, line.text = cutLastLine(text); len(text) == 0 && !atBodyStart || filled > maxFooterLines || r.Syntax.Continues(text) {
			return sure
		}
		line.Row = r.readLine(s, line.text)
		if line.Class != scan.Record {
			tail.EndsEmpty = tail.EndsEmpty || place == 1 && line.Class == scan.Empty
			if unproven >= 0 && line.Class != scan.Comment {
				end = unproven
			}
			continue
		}
		if line.Unclosed {
			return sure
		}
		filled, unproven = filled+1, -1
		verdict := r.judgeLine(s, &line)
		if tail.Summary > 0 && verdict != paddedNote && verdict != summaryRow {
			return end
		}
		switch verdict {
		case closingLine:
			end, sure = len(text), len(text)
		case footerLine:
			end = len(text)
		case narrowText:
			unproven = len(text)
		case paddedNote:
			tail.Summary = place
		case summaryRow:
			tail.Summary = place
			return end
		case dataRow:
			return end
		}
	}
	return end
}

// readLine reads a line as if a row started with it.
func (r *Reading) readLine(s *scan.Scanner, line []byte) scan.Row {
	if len(line) > 0 {
		x := r.Syntax
		x.CopyText = false
		s.Reset(x)
		for row := range s.Rows(line) {
			return row
		}
	}
	return scan.Row{Class: scan.Blank}
}

type lineVerdict uint8

const (
	dataRow lineVerdict = iota
	summaryRow
	narrowText
	// paddedNote is a summaryRow that may have more above it.
	paddedNote
	footerLine
	closingLine
)

func (r *Reading) judgeLine(s *scan.Scanner, line *lastLine) lineVerdict {
	columns, text := r.Syntax.Columns, line.text
	switch {
	case line.Strays+line.AfterQuote > 0:
		// This may be the end of a quoted field.
		return dataRow
	case r.Format.Kind == CopyText, r.Format.Kind == JSONLines:
		if string(text) == codeFence {
			return closingLine
		}
		return dataRow
	case columns < 2:
		return r.judgeUndividedLine(text)
	case line.Fields < columns && (isClosingLine(text) || isRule(text, "")):
		return closingLine
	}

	var room [16][]byte
	cells := s.AppendFields(room[:0], r.Syntax, text)
	first := bare(cells[0])
	switch isNarrow := line.Fields == 1 || 2*line.Fields <= columns || isSpaced(text, r.Syntax.Delimiter) && line.Fields < columns; {
	case line.Fields >= columns && r.isPaddedNote(cells):
		return paddedNote
	case line.Fields >= columns:
		if isSummary(cells, r.firstColumn) {
			return summaryRow
		}
		return dataRow
	case isRemark(text), isTrailer(text, first):
		return footerLine
	case !isNarrow:
		return dataRow
	case isTotal(first):
		return footerLine
	case typeOf(first).isValue(), hasPrefix(text, "#"):
		return dataRow
	case r.firstColumn.isValue() && (bytes.Count(first, []byte(" ")) >= 2 || isTrailerWord(string(bytes.ToLower(first)))):
		return footerLine
	}
	return narrowText
}

// isTrailer says whether a short row states a count, and does not merely hold a number and a word.
func isTrailer(line, firstCell []byte) bool {
	if len(firstCell) > 2 && isTrailerWord(string(bytes.ToLower(firstCell))) {
		return true
	}
	_, states := statedCount(line)
	return states && !typeOf(firstCell).isValue()
}

// judgeUndividedLine is for one column and fixed widths, where every line has the table's shape.
func (r *Reading) judgeUndividedLine(line []byte) lineVerdict {
	if isClosingLine(line) {
		return closingLine
	}
	_, states := statedCount(line)
	switch line = bare(line); {
	case r.firstColumn.isValue() && (states || isRemark(line)), r.Format.Kind == FixedWidth && isRule(line, ""):
		return footerLine
	case states, isTotal(line), hasPrefixFold(line, "trailer"):
		return summaryRow
	}
	return dataRow
}

// isPaddedNote says whether a row has only a first cell, with a remark or more words than its column has room for.
func (r *Reading) isPaddedNote(cells [][]byte) bool {
	first := bare(cells[0])
	if slices.ContainsFunc(cells[1:], func(cell []byte) bool { return len(bare(cell)) > 0 }) || typeOf(first).isValue() {
		return false
	}
	spaces := bytes.Count(first, []byte(" "))
	return isRemark(first) || r.firstColumn.isValue() && spaces >= 2 && isLetter(first[0]) || len(cells) > 2 && spaces >= 7
}

// isSummary says whether a row of the table's shape looks like totals or a note.
func isSummary(cells [][]byte, firstColumn cellType) bool {
	for i, cell := range cells {
		if cell = bare(cell); len(cell) > 0 {
			return isTotal(cell) || isRemark(cell) || i == 0 && firstColumn.isValue() && typeOf(cell) == words
		}
	}
	return false
}
