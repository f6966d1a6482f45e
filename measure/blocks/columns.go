package blocks

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// ColumnError means that a column that was asked for is not in the table.
type ColumnError struct{ error }

// ColumnLabel is what people call the column at index i: its name, with its number if the name is
// missing or is another column's too.
func ColumnLabel(names []string, i int) string {
	switch {
	case i >= len(names) || names[i] == "":
		return fmt.Sprintf("Column %d", i+1)
	case isRepeated(names, i):
		return fmt.Sprintf("%s (column %d)", names[i], i+1)
	default:
		return names[i]
	}
}

// ColumnArgument is the text that selects the column at index i, and no other. It is the name if that
// will do, since the files of a source may order their columns differently.
func ColumnArgument(names []string, i int) string {
	// A stored count may have a name that was never decoded, which reads otherwise in the file.
	if i < len(names) && names[i] != "" && !isRepeated(names, i) && !strings.Contains(names[i], "\uFFFD") {
		return names[i]
	}
	// A name goes before a number, so zeros keep the number apart from a header such as ",0,1,2".
	number := strconv.Itoa(i + 1)
	for slices.Contains(names, number) {
		number = "0" + number
	}
	return number
}

func isRepeated(names []string, i int) bool {
	return slices.Contains(names[:i], names[i]) || slices.Contains(names[i+1:], names[i])
}

// keyReader gives the values that make up the key of each record of a table.
type keyReader interface {
	// read takes a record and its number. The values last until the next call.
	read(record int64, raw []byte, fields [][]byte) ([][]byte, error)
	// labels has what people call each value.
	labels() []string
	// finish is called after the last record, and fails if a name has turned out to select nothing.
	finish() error
}

// newKeyReader takes the names of columns, or of members in JSON Lines. missing is as [Batcher.MissingMember].
func newKeyReader(rows *format.Rows, wanted []string, missing func(record int64, name string)) (keyReader, error) {
	kind := rows.Format.Kind
	switch {
	case kind == dialect.JSON:
		return nil, storage.Errorf(storage.StatusUnsupported,
			"%s was read as a JSON document, which has no columns; give it as JSON Lines, with one object on each line", rows.Path)
	case kind == dialect.Workbook:
		return nil, storage.Errorf(storage.StatusUnsupported,
			"%s is a sheet, whose rows are counted but whose values are not read; save it as CSV", rows.Path)
	// The tables of a dump have no columns in common, so their keys must not be mixed.
	case rows.Format.Dump != "" && (rows.RecordReader == nil || !rows.IsOnlyTable):
		return nil, storage.Errorf(storage.StatusUnsupported,
			"%s is a table of a dump, whose rows are counted but not read by key; export it as CSV", rows.Path)
	case kind == dialect.Parquet, kind == dialect.Avro:
		return nil, storage.Errorf(storage.StatusUnsupported,
			"%s is in %s, whose records are counted but not read by key; export it as CSV", rows.Path, wording.Sentence(string(kind)))
	case rows.RecordReader == nil, kind == dialect.Text, kind == dialect.FixedWidth:
		return nil, storage.Errorf(storage.StatusUnsupported,
			"%s was read as %s, which has no columns; set delimiter if it has", rows.Path, kind)
	case kind == dialect.JSONLines:
		return &memberReader{path: rows.Path, wanted: wanted, missing: missing}, nil
	}
	columns, err := findColumns(rows, wanted)
	return &columnReader{rows, columns, make([][]byte, len(columns))}, err
}

type columnReader struct {
	rows    *format.Rows
	columns []int
	values  [][]byte
}

// read gives an empty value for a row that is too short to have the column.
func (r *columnReader) read(_ int64, _ []byte, fields [][]byte) ([][]byte, error) {
	for i, column := range r.columns {
		r.values[i] = r.values[i][:0]
		if column < len(fields) {
			r.values[i] = append(r.values[i], r.rows.Value(fields[column])...)
		}
	}
	return r.values, nil
}

func (r *columnReader) labels() (labels []string) {
	for _, column := range r.columns {
		labels = append(labels, ColumnLabel(r.rows.Names, column))
	}
	return labels
}

func (r *columnReader) finish() error { return nil }

// findColumns takes a name before a number from 1, and the exact name before one in another case.
func findColumns(rows *format.Rows, wanted []string) (columns []int, err error) {
	for _, name := range wanted {
		i := slices.Index(rows.Names, name)
		if i < 0 {
			i = slices.IndexFunc(rows.Names, func(other string) bool { return strings.EqualFold(other, strings.TrimSpace(name)) })
		}
		if n, err := strconv.Atoi(name); i < 0 && err == nil && 1 <= n && n <= rows.Format.Columns {
			i = n - 1
		}
		if i >= 0 {
			columns = append(columns, i)
			continue
		}
		if !strings.Contains(name, ",") {
			return nil, noColumn(rows, name)
		}
		several, err := findColumns(rows, strings.Split(name, ","))
		if err != nil {
			return nil, err
		}
		columns = append(columns, several...)
	}
	return columns, nil
}

func noColumn(rows *format.Rows, name string) error {
	if len(rows.Names) == 0 {
		return ColumnError{fmt.Errorf("%s has no header, so %q names no column; give a number from 1 to %d, or set header to yes",
			rows.Path, name, rows.Format.Columns)}
	}
	return ColumnError{fmt.Errorf("%s has no column %q, only %s", rows.Path, name, listNames(rows.Names))}
}

func listNames(names []string) string { return strings.Join(names[:min(len(names), 30)], ", ") }
