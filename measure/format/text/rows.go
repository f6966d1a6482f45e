package text

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// Rows reads as the count did, if there was one, and otherwise as the start of the text suggests.
func (t Table) Rows(ctx context.Context, counted *format.Result) (*format.Rows, error) {
	s, err := t.openStream(ctx, true)
	if err != nil {
		return nil, err
	}
	reading := &s.reading
	if counted != nil && counted.Format.Kind == dialect.CopyText && reading.Format.Kind != dialect.CopyText {
		reading = new(reading.AsCopyText())
	}
	r := newRecordReader(scratchOf(s.Worker), s.Buffered, s.Reader, reading)
	r.isPipe = t.Input.IsPiped()
	rows := r.rows
	layout := layoutOf(counted)
	if counted != nil {
		rows.Format = counted.Format
	}
	if layout != nil {
		rows.Records, rows.Findings = counted.Records, counted.Findings
		rows.Text = r.end.Reader // The count has found any footer.
		r.syntax = layout.syntax
		if counted.Format.Encoding != "" {
			// The count saw these as they are stored, and the rows are decoded.
			decoded := &reading.Syntax
			r.syntax.Delimiter, r.syntax.HeaderRows, r.syntax.ByteOrderMark = decoded.Delimiter, decoded.HeaderRows, decoded.ByteOrderMark
		}
	}
	if rows.Format.Kind == dialect.JSON {
		rows.RecordReader = nil
	}
	return rows, nil
}

// recordReader finds the complete records in the text of its rows, one read at a time.
type recordReader struct {
	rows    *format.Rows
	syntax  scan.Syntax
	scanner *scan.Scanner
	end     *endKeeper
	isPipe  bool
	// data starts with what is left of the last read.
	data []byte
	// scanned is how much of a long record the scanner has been fed.
	scanned int
	// ragged counts the records with another number of fields than the table.
	records, ragged int64
}

const recordReadBytes = 128 << 10

// newRecordReader takes the text as its head, which holds at least the header, and the rest.
func newRecordReader(memory *scratch, head []byte, rest io.Reader, reading *detect.Reading) *recordReader {
	above := head[:reading.BodyStart]
	headerStart, fields := findHeader(memory.scanner, above, reading.Syntax, reading.Head.Header)
	// A new buffer would cost more than a small file takes to read.
	memory.records = slices.Grow(memory.records, recordReadBytes)
	r := &recordReader{
		syntax: reading.Syntax, scanner: memory.scanner, data: memory.records,
		end: &endKeeper{Reader: io.MultiReader(bytes.NewReader(head[reading.BodyStart:]), rest), reading: reading},
	}
	r.rows = &format.Rows{
		Outcome: weight.Outcome{Format: reading.Format, Findings: reading.Findings},
		Header:  bytes.Clone(above[headerStart:]), Names: decodeNames(fields, nil), Records: -1, Text: r.end, RecordReader: r,
	}
	return r
}

func (r *recordReader) Value(field []byte) []byte { return r.syntax.Value(field) }

func (r *recordReader) Next(visit func(raw []byte, fields [][]byte) error) error {
	held := len(r.data)
	r.data = slices.Grow(r.data, max(recordReadBytes, min(held, format.MaxRecordBytes-held)))
	n, readErr := r.rows.Text.Read(r.data[held:cap(r.data)])
	r.data = r.data[:held+n]
	hasEnded := errors.Is(readErr, io.EOF)
	if hasEnded && r.rows.Records < 0 {
		// With no count, only the last bytes can show that the transfer never finished.
		if _, err := r.tail(); err != nil {
			return err
		}
		r.data = bytes.TrimRight(r.data, "\x1a")
		held = min(held, len(r.data))
	}

	// A row end may have started in the bytes that were held.
	fresh := r.data[max(held-max(len(r.syntax.RowEnd), 1), 0):]
	if hasEnded || r.syntax.NextLine(fresh) >= 0 && (held <= recordReadBytes || r.longRecordEnds()) {
		used, err := r.visitRecords(hasEnded, visit)
		if err != nil {
			return err
		}
		if used > 0 {
			r.data = r.data[:copy(r.data, r.data[used:])]
		}
	}
	if len(r.data) > format.MaxRecordBytes+len("\r") {
		return errTooLong(r.records + 1)
	}
	return readErr
}

// visitRecords returns how many bytes of the data the complete rows take, or io.EOF after the last record.
func (r *recordReader) visitRecords(hasEnded bool, visit func(raw []byte, fields [][]byte) error) (used int, err error) {
	r.scanned = 0
	r.scanner.Reset(r.syntax)
	for row, fields := range r.scanner.SplitRows(r.data) {
		mayGoOn := row.End == len(r.data) && (row.End == row.TextEnd || r.data[row.End-1] == '\r')
		switch {
		case r.records == r.rows.Records, isEndMarker(&r.syntax, r.data, &row):
			return used, io.EOF
		case row.Unclosed && hasEnded && r.syntax.Escaped:
			return used, storage.Errorf(storage.StatusCutOff,
				"record %d ends in an escaped line break; set escape to none if backslashes are just text", r.records+1)
		case row.Unclosed && hasEnded:
			return used, storage.Errorf(storage.StatusCutOff,
				"a quote after record %d is never closed; set quote to none if quotes are just text", r.records)
		case row.TextEnd-row.Start > format.MaxRecordBytes:
			return used, errTooLong(r.records + 1)
		case mayGoOn && !hasEnded:
			continue
		case row.Class == scan.Record:
			r.records++
			if row.Fields != r.syntax.Columns && r.syntax.Delimiter != "" {
				r.ragged++
			}
			if err := visit(r.data[row.Start:row.End], fields); err != nil {
				return used, err
			}
		}
		used = row.End
	}
	if r.rows.Records < 0 && r.scanner.Tally().HoleLine != 0 {
		return used, storage.Errorf(storage.StatusCutOff,
			"has thousands of NUL bytes near record %d; check whether the transfer finished", r.records)
	}
	return used, nil
}

// longRecordEnds scans only what is new, so that a record of many lines is not split again at each read.
func (r *recordReader) longRecordEnds() bool {
	if r.scanned == 0 {
		r.scanner.Reset(r.syntax)
	}
	r.scanner.Feed(r.data[r.scanned:])
	r.scanned = len(r.data)
	return r.scanner.Tally().Records > 0
}

func errTooLong(record int64) error {
	return storage.Errorf(storage.StatusTooLarge, "record %d is longer than %d MiB", record, format.MaxRecordBytes>>20)
}

// tail judges the last bytes that have been read as the end of the text.
func (r *recordReader) tail() (detect.Tail, error) {
	return r.end.reading.ReadTail(r.scanner, detect.InMemory(r.end.last, !r.end.hasDropped))
}

func (r *recordReader) FindingsAtEnd() (findings []weight.Finding) {
	if r.rows.Records >= 0 {
		return nil
	}
	what, remedy := "file", "count it first"
	if r.isPipe {
		what, remedy = "pipe", "give the table as a file"
	}
	if r.ragged > 0 {
		findings = append(findings, weight.Finding{Code: raggedRows, Total: r.ragged, Message: fmt.Sprintf(
			"Some rows do not have the table's %s, and the %s was read as its first rows suggest. "+
				"To have all its rows decide that, %s.", wording.Plural(r.syntax.Columns, "field"), what, remedy)})
	}
	tail, err := r.tail()
	if err != nil || tail.Lines.Footer == 0 || tail.EndMarker && r.syntax.HasEndMarker() {
		return findings
	}
	return append(findings, weight.Finding{Code: weight.Ambiguous, Total: tail.Lines.Footer, Message: fmt.Sprintf(
		"The %s ended in what looks like totals or notes, and %d of the last records would not be in a count. "+
			"To leave them out, %s.", what, tail.Lines.Footer, remedy)})
}

// endKeeper keeps the last bytes that were read through it, so that a footer can be recognized afterwards.
type endKeeper struct {
	io.Reader
	reading    *detect.Reading
	last       []byte
	hasDropped bool
}

func (e *endKeeper) Read(p []byte) (int, error) {
	n, err := e.Reader.Read(p)
	e.last = append(e.last, p[:n]...)
	// Old bytes are dropped only now and then, which spares each read a second copy.
	if len(e.last) > 8*detect.MaxTailBytes {
		e.last = e.last[:copy(e.last, e.last[len(e.last)-detect.MaxTailBytes:])]
		e.hasDropped = true
	}
	return n, err
}
