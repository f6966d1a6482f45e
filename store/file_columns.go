package store

import "github.com/weighbridge/weighbridge/measure/weight"

// maxStoredColumns is how many columns are kept over all the files of a set. Their sizes differ from file to
// file, and would make the results of a large folder many times larger.
const maxStoredColumns = 2000

// dropLaterColumns leaves the columns of only the first files. It changes copies, and not the caller's results.
func dropLaterColumns(rows []fileRow) {
	stored := 0
	for i, row := range rows {
		if len(row.outcome.Columns) == 0 {
			continue
		}
		if stored < maxStoredColumns {
			stored += len(row.outcome.Columns)
			continue
		}
		switch result := row.result.(type) {
		case *weight.FileCount:
			file := *result
			file.Columns, rows[i].result = nil, &file
		case *weight.FileEstimate:
			file := *result
			file.Columns, rows[i].result = nil, &file
		}
	}
}
