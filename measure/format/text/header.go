package text

import (
	"bytes"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// maxNames is more columns than PostgreSQL allows a table.
const maxNames = 2000

// findHeader takes the last headerRows rows above the body. It returns their offset, and the fields of the first.
func findHeader(s *scan.Scanner, above []byte, syntax scan.Syntax, headerRows int64) (start int, names []string) {
	start = len(above)
	above = bytes.TrimPrefix(above, []byte(byteOrderMark))
	syntax = syntax.WithoutHeaderRows()
	syntax.Comment, syntax.EveryRow = "", false
	var rows []scan.Row
	s.Reset(syntax)
	for row := range s.Rows(above) {
		rows = append(rows, row)
	}
	if headerRows == 0 || int64(len(rows)) < headerRows {
		return start, nil
	}
	header := rows[int64(len(rows))-headerRows]
	for _, field := range s.AppendFields(nil, syntax, above[header.Start:header.TextEnd]) {
		names = append(names, format.PreviewValue(bytes.TrimSpace(syntax.Value(field))))
	}
	return start - len(above) + header.Start, names
}

func columnNames(s *scan.Scanner, head []byte, reading *detect.Reading) []string {
	_, names := findHeader(s, head[:reading.BodyStart], reading.Syntax, reading.Head.Header)
	return slices.Clone(names[:min(len(names), maxNames)])
}
