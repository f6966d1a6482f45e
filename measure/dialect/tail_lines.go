package dialect

import (
	"bytes"
	"slices"

	"github.com/weighbridge/weighbridge/measure/scan"
)

// lineVerdict is what one of a file's last lines looks like by itself.
type lineVerdict uint8

const (
	dataRow lineVerdict = iota
	// noteRow has the table's shape and looks like totals or a note; loneCell fills only its first cell.
	noteRow
	loneCell
	narrowText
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
	case line.Fields >= columns:
		return r.judgeFullRow(cells)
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
		return noteRow
	}
	return dataRow
}

// judgeFullRow is for a row of the table's shape. A lone cell is a note if it has more words than its column
// has room for.
func (r *Reading) judgeFullRow(cells [][]byte) lineVerdict {
	at := slices.IndexFunc(cells, isFilled)
	if at < 0 {
		return dataRow
	}
	cell := bare(cells[at])
	switch spaces := bytes.Count(cell, []byte(" ")); {
	case isTotal(cell), isRemark(cell), at == 0 && r.firstColumn.isValue() && typeOf(cell) == words:
		return noteRow
	case at > 0, slices.ContainsFunc(cells[1:], isFilled), typeOf(cell).isValue():
		return dataRow
	case r.firstColumn.isValue() && spaces >= 2, len(cells) > 2 && spaces >= 7:
		return noteRow
	}
	return loneCell
}
