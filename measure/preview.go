package measure

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	// A preview has so many rows from the body, and at most as many from above it.
	previewRows    = 8
	previewColumns = 50
	previewBytes   = 200
)

// FilePreview is the start of a file, as a count would read it.
type FilePreview struct {
	weight.Outcome
	// Files is how many files the location names. The preview is of the first.
	Files int          `json:"files"`
	Rows  []PreviewRow `json:"rows,omitempty"`
}

// PreviewRow is a row that is not blank. Long fields and long rows are cut short.
type PreviewRow struct {
	// Line is 0 in a format that has no lines.
	Line int64 `json:"line,omitempty"`
	// Class is record, header, preamble, comment or empty, or text for the lines of a JSON document.
	Class  string   `json:"class"`
	Fields []string `json:"fields"`
}

// errSeen ends a weighing that was only for a look.
var errSeen = errors.New("the start has been seen")

// Preview reads only the start of the first file that a location names, or of its first member or
// sheet. Its errors are those of [Count].
func Preview(ctx context.Context, location string, opts Options) (FilePreview, error) {
	j, err := newJob(opts)
	if err != nil {
		return FilePreview{}, err
	}
	return untilCancelled(ctx, func() (p FilePreview) {
		targets := j.list(ctx, []string{location})
		j.look = func(c *content, head []byte, reading *detect.Reading) error {
			p.Outcome = c.describe(weight.FileCount{Outcome: weight.Outcome{Format: reading.Format, Findings: reading.Findings}}).Outcome
			p.Rows = firstRows(head, reading)
			return errSeen
		}
		counts, err := j.unpackTarget(ctx, &targets[0], &j.Progress.start(targets)[0])
		switch {
		case errors.Is(err, errSeen):
			err = nil
		case err == nil:
			p.Outcome = counts[0].Outcome // no member could be read
		}
		p.Outcome, p.Files = targets[0].outcome(p.Outcome, err), len(targets)
		return p
	})
}

func firstRows(head []byte, reading *detect.Reading) (rows []PreviewRow) {
	if length := reading.Format.RecordLength; length > 0 {
		for ; int64(len(head)) >= length && len(rows) < previewRows; head = head[length:] {
			rows = append(rows, PreviewRow{Class: "record", Fields: []string{shown(head[:length])}})
		}
		if reading.Format.Header && len(rows) > 0 {
			rows[0].Class = "header"
		}
		return rows
	}

	body := head[reading.BodyStart:]
	above := bytes.TrimPrefix(head[:reading.BodyStart], []byte(byteOrderMark))
	syntax := reading.Syntax.WithoutHeadings()
	syntax.EveryRow = false
	rows = rowsOf(above, syntax, 1, "preamble", len(above))
	for i, left := len(rows)-1, reading.Head.Header; i >= 0 && left > 0; i-- {
		if rows[i].Class == "preamble" {
			rows[i].Class, left = "header", left-1
		}
	}
	class := "record"
	if reading.Format.Kind == dialect.JSON {
		class = "text"
	}
	return append(rows[max(0, len(rows)-previewRows):], rowsOf(body, reading.Syntax, reading.Head.Sum()+1, class, previewRows)...)
}

func rowsOf(data []byte, syntax scan.Syntax, line int64, class string, most int) (rows []PreviewRow) {
	splitter := scan.New(syntax)
	for row := range scan.New(syntax).Rows(data) {
		if len(rows) == most {
			break
		}
		shownRow := PreviewRow{Line: line, Class: [...]string{scan.Record: class, scan.Empty: "empty", scan.Comment: "comment", scan.Heading: "header"}[row.Class]}
		line += int64(row.Lines)
		if row.Class == scan.Blank {
			continue
		}
		fields := splitter.AppendFields(nil, syntax, data[row.Start:row.TextEnd])
		for _, field := range fields[:min(len(fields), previewColumns)] {
			shownRow.Fields = append(shownRow.Fields, shown(syntax.Value(field)))
		}
		rows = append(rows, shownRow)
	}
	return rows
}

func shown(value []byte) string {
	if len(value) > previewBytes {
		return strings.ToValidUTF8(string(value[:previewBytes]), "") + "…"
	}
	return strings.ToValidUTF8(string(value), "\uFFFD")
}
