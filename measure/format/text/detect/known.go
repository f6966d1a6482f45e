package detect

import (
	"bytes"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Known is the reading of rows that a database wrote in a format that is known, so that nothing is guessed:
// every row is a record, whatever it looks like. If the format leaves the number of columns open, the first
// row in head gives it.
func Known(s *scan.Scanner, f dialect.Format, head []byte) Reading {
	x := scan.Syntax{Delimiter: f.Delimiter, RowEnd: f.RowEnd, Columns: f.Columns, EveryRow: true}
	switch {
	case f.Quote != "":
		x.Quote, x.Backslash = f.Quote[0], f.Escape == `\`
	case f.Escape == `\`:
		x.CopyText, x.Escaped, x.OnlyLF = true, true, true
	default:
		x.CopyText = true
	}
	if x.Columns == 0 {
		s.Reset(x)
		for row := range s.Rows(head) {
			if row.End < len(head) {
				x.Columns = row.Fields
			}
			break
		}
	}
	r := Reading{
		Format: dialect.Format{Kind: f.Kind, Dump: f.Dump}, IsKnown: true,
		EmptyRowsAreSet: true, RepeatedHeadersAreSet: true, QuoteIsSet: true, commentIsSet: true, usesQuotes: x.Quote != 0,
	}
	r.setSyntax(x)
	return r
}

// knownTail checks that the rows of a [Known] reading end as their writer ends them.
func (r *Reading) knownTail(t tailText) (Tail, error) {
	const advice = "check whether the dump and its transfer finished"
	if !r.Syntax.HasEndMarker() {
		rowEnd := r.Syntax.RowEnd
		if rowEnd == "" {
			rowEnd = "\n"
		}
		if len(t.data) > 0 && !bytes.HasSuffix(t.data, []byte(rowEnd)) {
			return Tail{}, storage.Errorf(storage.StatusCutOff, "stops in the middle of a row; %s", advice)
		}
		return Tail{}, nil
	}
	text := bytes.TrimRight(t.data, "\n")
	rows, found := bytes.CutSuffix(text, []byte(`\.`))
	lineFeeds := int64(len(t.data) - len(text))
	if !found || lineFeeds == 0 || len(rows) > 0 && rows[len(rows)-1] != '\n' {
		return Tail{}, storage.Errorf(storage.StatusCutOff, `stops before the line \. that ends a table's rows; %s`, advice)
	}
	return Tail{Bytes: int64(len(t.data) - len(rows)), Lines: weight.OtherLines{Footer: 1, Blank: lineFeeds - 1}}, nil
}
