package blocks

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// ColumnError means that a column that was asked for is not in the table.
type ColumnError struct{ error }

// findColumns takes a name before a number from 1, and the exact name before one in another case.
func findColumns(rows *format.Rows, wanted []string) (columns []int, err error) {
	kind := rows.Format.Kind
	switch {
	case kind == dialect.Workbook:
		return nil, storage.Errorf(storage.StatusUnsupported,
			"%s is a sheet, whose rows are counted but whose values are not read; save it as CSV", rows.Path)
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
