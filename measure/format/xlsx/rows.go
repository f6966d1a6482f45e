package xlsx

import (
	"bytes"
	"errors"
	"io"
	"strconv"
)

// A sheet has at most this many rows and columns, by the format.
const (
	maxRows    = 1 << 20
	maxColumns = 1 << 14
)

// row holds the cells of a row that have a value.
type row struct {
	number int
	// text has the values as CSV fields, from the column first to the column last, counted from 1.
	text                []byte
	first, last, values int
	// isFormulas is set if the row has only formulas with no stored result, which text then holds in place of values.
	isFormulas bool
}

func (r *row) add(column int, value []byte) {
	r.values++
	if r.values == 1 {
		r.first, r.last = column, column
	}
	r.text = appendRepeated(r.text, ',', column-r.last)
	r.last = column
	if !needsQuotes(value) {
		r.text = append(r.text, value...)
		return
	}
	r.text = append(r.text, '"')
	for _, b := range value {
		if b == '"' {
			r.text = append(r.text, '"')
		}
		r.text = append(r.text, max(b, ' '))
	}
	r.text = append(r.text, '"')
}

func needsQuotes(value []byte) bool {
	return bytes.ContainsFunc(value, func(r rune) bool { return r < ' ' || r == ',' || r == '"' })
}

func appendRepeated(text []byte, b byte, times int) []byte {
	for range times {
		text = append(text, b)
	}
	return text
}

// rowReader reads the rows of a sheet from its cells. It ignores the dimension that the sheet
// declares, which is often wrong.
type rowReader struct {
	tags    *tagReader
	strings *sharedStrings
	// dates, if set, asks for dates and booleans as they are shown.
	dates  *dateStyles
	number int
	closed bool
	// formulas gathers the current row's formulas that have no stored result.
	formulas row
	// totals is how many of the current row's formulas sum up their own column.
	totals int
	// totalsRows counts the rows that held only such formulas, and were left out.
	totalsRows int64
}

// next reads the next row that has a value or a formula with no stored result into r, or returns io.EOF.
func (s *rowReader) next(r *row) error {
	*r = row{text: r.text[:0]}
	t := s.tags
	for column := 0; ; {
		if err := t.next(); err != nil {
			if errors.Is(err, io.EOF) && s.closed {
				return io.EOF
			}
			return noEOF(err)
		}
		name := string(t.name)
		switch {
		case name == "worksheet":
			s.closed = t.closing || t.selfClosed
		case name == "row" && !t.closing:
			// Some writers go past the format's last row; those rows are counted all the same.
			s.number = max(s.number+1, min(leadingNumber(t.attribute("r")), maxRows))
			column = 0
			s.formulas, s.totals = row{text: s.formulas.text[:0], isFormulas: true}, 0
		case name == "row" && r.values == 0 && s.totals > 0 && s.totals == s.formulas.values:
			s.totalsRows++
		case name == "row" && r.values+s.formulas.values > 0:
			if r.values == 0 {
				*r, s.formulas = s.formulas, *r
			}
			r.number, s.formulas.values = s.number, 0
			return nil
		case name == "c" && !t.closing:
			column = max(column+1, columnOf(t.attribute("r")))
			if column > maxColumns {
				return damaged("row %d has more columns than a sheet can", s.number)
			}
			if err := s.readCell(r, column); err != nil {
				return err
			}
		}
	}
}

func (s *rowReader) readCell(r *row, column int) error {
	kind := s.tags.attribute("t")
	shared, isText := string(kind) == "s", string(kind) == "str"
	isBoolean, isNumber := string(kind) == "b", len(kind) == 0 || string(kind) == "n"
	var style int
	if s.dates != nil {
		style = leadingNumber(s.tags.attribute("s"))
	}
	value, err := s.tags.readValue("c")
	// An empty result counts as stored only if its type is text, as the result of =IF(A1, B1, "") can be.
	if len(value) == 0 && len(s.tags.formula) > 0 && (!isText || !s.tags.hasResult) && r.values == 0 {
		s.formulas.add(column, s.tags.formula)
		if isColumnTotal(s.tags.formula, column, s.number) {
			s.totals++
		}
	}
	switch {
	case err != nil, len(value) == 0:
	case shared:
		value, err = s.strings.get(leadingNumber(bytes.TrimSpace(value)))
	case s.dates != nil && isNumber:
		value = s.dates.spell(value, style)
	case s.dates != nil && isBoolean:
		value = strconv.AppendBool(nil, string(value) != "0")
	}
	if len(value) > 0 {
		r.add(column, value)
	}
	return err
}

// columnOf reads the letters of a reference such as AB12.
func columnOf(reference []byte) (column int) {
	for _, b := range reference {
		if b < 'A' || b > 'Z' || column > maxColumns {
			break
		}
		column = column*26 + int(b-'A') + 1
	}
	return column
}
