package text

import (
	"bytes"

	"golang.org/x/text/encoding"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// maxNames is more columns than PostgreSQL allows a table.
const maxNames = 2000

// findHeader takes the last headerRows rows above the body. It returns their offset, and the fields of the first.
func findHeader(s *scan.Scanner, above []byte, syntax scan.Syntax, headerRows int64) (start int, fields [][]byte) {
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
		fields = append(fields, bytes.Clone(syntax.Value(field)))
	}
	return start - len(above) + header.Start, fields
}

// decodeNames makes a header's fields fit to show. Their encoding is nil if they are decoded already, or if none is known.
func decodeNames(fields [][]byte, from encoding.Encoding) (names []string) {
	for _, field := range fields {
		if from != nil {
			field, _ = from.NewDecoder().Bytes(field) // A decoder replaces what it cannot read.
		}
		names = append(names, format.PreviewValue(bytes.TrimSpace(format.AsUTF8(field))))
	}
	return names
}

// columnNames takes the text above the body, and its encoding as [decodeNames] does.
func columnNames(s *scan.Scanner, above []byte, reading *detect.Reading, from encoding.Encoding) []string {
	_, fields := findHeader(s, above, reading.Syntax, reading.Head.Header)
	return decodeNames(fields[:min(len(fields), maxNames)], from)
}

// columnNames reads the header of UTF-16 again, since the head has lost its characters outside ASCII.
func (f *file) columnNames(s *scan.Scanner, reading *detect.Reading) ([]string, error) {
	if f.units == nil {
		return columnNames(s, f.head[:reading.BodyStart], reading, f.encoding.Encoding), nil
	}
	above, err := f.units.decode(0, reading.BodyStart)
	if err != nil {
		return nil, err
	}
	return columnNames(s, above, reading, nil), nil
}
