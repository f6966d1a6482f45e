package text

import (
	"bytes"
	"context"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const previewColumns = 50

// Preview shows the last rows above the body, and its first records.
func (t Table) Preview(ctx context.Context) (format.Preview, error) {
	s, err := t.openStream(ctx, true)
	if err != nil {
		return format.Preview{}, err
	}
	reading := &s.reading
	class := "record"
	if reading.Format.Kind == dialect.JSON {
		class = "text"
	}
	records := previewRows(s.Buffered[reading.BodyStart:], reading.Syntax, reading.Head.Sum()+1, class, format.PreviewRows)
	return format.Preview{
		Outcome: weight.Outcome{Format: reading.Format, Findings: reading.Findings},
		Rows:    append(previewAboveBody(s.Buffered, reading), records...),
	}, nil
}

func previewAboveBody(head []byte, reading *detect.Reading) []format.PreviewRow {
	above := bytes.TrimPrefix(head[:reading.BodyStart], []byte(byteOrderMark))
	syntax := reading.Syntax.WithoutHeaderRows()
	syntax.EveryRow = false
	rows := previewRows(above, syntax, 1, "preamble", len(above))
	for i, left := len(rows)-1, reading.Head.Header; i >= 0 && left > 0; i-- {
		if rows[i].Class == "preamble" {
			rows[i].Class = "header"
			left--
		}
	}
	return rows[max(0, len(rows)-format.PreviewRows):]
}

// previewRows numbers the rows from line on, and gives recordClass to those that the scanner takes for records.
func previewRows(data []byte, syntax scan.Syntax, line int64, recordClass string, limit int) (rows []format.PreviewRow) {
	classes := [...]string{scan.Record: recordClass, scan.Empty: "empty", scan.Comment: "comment", scan.RepeatedHeader: "header"}
	splitter := scan.New(syntax)
	for row := range scan.New(syntax).Rows(data) {
		if len(rows) == limit {
			break
		}
		shown := format.PreviewRow{Line: line, Class: classes[row.Class]}
		line += int64(row.Lines)
		if row.Class == scan.Blank {
			continue
		}
		fields := splitter.AppendFields(nil, syntax, data[row.Start:row.TextEnd])
		for _, field := range fields[:min(len(fields), previewColumns)] {
			shown.Fields = append(shown.Fields, format.PreviewValue(syntax.Value(field)))
		}
		rows = append(rows, shown)
	}
	return rows
}
