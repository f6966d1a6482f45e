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

// findColumns takes a name before a number from 1, and the exact name before one in another case.
func findColumns(rows *format.Rows, wanted []string) (columns []int, err error) {
	kind := rows.Format.Kind
	switch {
	case kind == dialect.Workbook:
		return nil, storage.Errorf(storage.StatusUnsupported,
			"%s is a sheet, whose rows are counted but whose values are not read; save it as CSV", rows.Path)
	case kind == dialect.Parquet, kind == dialect.Avro:
		return nil, storage.Errorf(storage.StatusUnsupported,
			"%s is in %s, whose records are counted but not read by key; export it as CSV", rows.Path, wording.Sentence(string(kind)))
	case rows.RecordReader == nil, kind == dialect.JSONLines, kind == dialect.Text, kind == dialect.FixedWidth:
		return nil, storage.Errorf(storage.StatusUnsupported,
			"%s was read as %s, which has no columns; set delimiter if it has", rows.Path, kind)
	}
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
	return ColumnError{fmt.Errorf("%s has no column %q, only %s", rows.Path, name, strings.Join(rows.Names[:min(len(rows.Names), 30)], ", "))}
}

// valueAt is empty for a row that is too short to have the column.
func valueAt(rows *format.Rows, fields [][]byte, column int) []byte {
	if column >= len(fields) {
		return nil
	}
	return rows.Value(fields[column])
}
