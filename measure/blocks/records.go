package blocks

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// MaxRecordBytes bounds a record that has to be held whole.
const MaxRecordBytes = 64 << 20

// ColumnError means that a column that was asked for is not in the table.
type ColumnError struct{ error }

// findColumns takes a name before a number from 1, and the exact name before one in another case.
func findColumns(body *measure.Body, wanted []string) (columns []int, err error) {
	switch kind := body.Format.Kind; kind {
	case dialect.Delimited, dialect.CopyText:
	case dialect.Workbook:
		return nil, storage.Errorf(storage.StatusUnsupported, "%s is a sheet, whose rows are counted but whose values are not read; save it as CSV", body.Path)
	default:
		return nil, storage.Errorf(storage.StatusUnsupported, "%s was read as %s, which has no columns; set delimiter if it has", body.Path, kind)
	}
	for _, name := range wanted {
		i := slices.Index(body.Names, name)
		if i < 0 {
			i = slices.IndexFunc(body.Names, func(other string) bool { return strings.EqualFold(other, strings.TrimSpace(name)) })
		}
		if n, err := strconv.Atoi(name); i < 0 && err == nil && 1 <= n && n <= body.Format.Columns {
			i = n - 1
		}
		if parts := strings.Split(name, ","); i < 0 && len(parts) > 1 {
			several, err := findColumns(body, parts)
			if err != nil {
				return nil, err
			}
			columns = append(columns, several...)
			continue
		}
		if i < 0 {
			return nil, noColumn(body, name)
		}
		columns = append(columns, i)
	}
	return columns, nil
}

func noColumn(body *measure.Body, name string) error {
	if len(body.Names) == 0 {
		return ColumnError{fmt.Errorf("%s has no header, so %q names no column; give a number from 1 to %d, or set header to yes",
			body.Path, name, body.Format.Columns)}
	}
	return ColumnError{fmt.Errorf("%s has no column %q, only %s", body.Path, name, strings.Join(body.Names[:min(len(body.Names), 30)], ", "))}
}

// fieldAt is empty for a row that is too short.
func fieldAt(syntax *scan.Syntax, fields [][]byte, column int) []byte {
	if column >= len(fields) {
		return nil
	}
	return syntax.Value(fields[column])
}

// recordReader finds the whole records in a body, one read at a time.
type recordReader struct {
	body    *measure.Body
	scanner *scan.Scanner
	// data starts with what is left of the last read.
	data []byte
	// followed is how much of a long record the scanner has been fed.
	followed int
	records  int64
}

func newRecordReader(body *measure.Body) *recordReader {
	return &recordReader{body: body, scanner: scan.New(body.Syntax)}
}

// next reads once and gives each record that is now whole to visit, whose arguments last only for the
// call. It returns io.EOF after the last.
func (r *recordReader) next(visit func(raw []byte, fields [][]byte) error) error {
	const readBytes = 128 << 10
	room := max(readBytes, min(len(r.data), MaxRecordBytes-len(r.data)))
	r.data = slices.Grow(r.data, room)
	n, readErr := r.body.Read(r.data[len(r.data):cap(r.data)])
	fresh := r.data[max(len(r.data)-max(len(r.body.Syntax.RowEnd), 1), 0) : len(r.data)+n]
	r.data = r.data[:len(r.data)+n]
	ended, used := errors.Is(readErr, io.EOF), 0

	if ended || r.body.Syntax.NextLine(fresh) >= 0 && (len(r.data)-n <= readBytes || r.longRecordEnds()) {
		r.followed = 0
		r.scanner.Reset(r.body.Syntax)
		for row, fields := range r.scanner.SplitRows(r.data) {
			text := r.data[row.Start:row.TextEnd]
			switch mayGoOn := row.End == len(r.data) && (row.End == row.TextEnd || r.data[row.End-1] == '\r'); {
			case r.records == r.body.Records, r.body.Syntax.HasEndMarker() && bytes.Equal(text, []byte(`\.`)):
				return io.EOF
			case row.Unclosed && ended && r.body.Syntax.Escaped:
				return storage.Errorf(storage.StatusCutOff, "record %d ends in an escaped line break; set escape to none if backslashes are just text", r.records+1)
			case row.Unclosed && ended:
				return storage.Errorf(storage.StatusCutOff, "a quote after record %d is never closed; set quote to none if quotes are just text", r.records)
			case row.TextEnd-row.Start > MaxRecordBytes:
				return r.tooLong()
			case mayGoOn && !ended:
				continue
			case row.Class == scan.Record:
				r.records++
				if err := visit(r.data[row.Start:row.End], fields); err != nil {
					return err
				}
			}
			used = row.End
		}
	}
	if used > 0 {
		r.data = r.data[:copy(r.data, r.data[used:])]
	}
	if len(r.data) > MaxRecordBytes+len("\r") {
		return r.tooLong()
	}
	return readErr
}

// longRecordEnds scans only what is new, so that a record of many lines is not split again at each read.
func (r *recordReader) longRecordEnds() bool {
	if r.followed == 0 {
		r.scanner.Reset(r.body.Syntax)
	}
	r.scanner.Feed(r.data[r.followed:])
	r.followed = len(r.data)
	return r.scanner.Tally().Records > 0
}

func (r *recordReader) tooLong() error {
	return storage.Errorf(storage.StatusTooLarge, "record %d is longer than %d MiB", r.records+1, MaxRecordBytes>>20)
}
