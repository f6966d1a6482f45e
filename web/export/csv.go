package export

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// writeCSV writes a row for each source. It omits the total, which would double the sum of a column.
func writeCSV(w io.Writer, r report.Report) error {
	s := sourcesSheet(r)
	records := make([][]string, 1+len(s.rows))
	for i, column := range s.columns {
		records[0] = append(records[0], column.key)
		for n, row := range s.rows {
			records[n+1] = append(records[n+1], csvField(row[i]))
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}

func csvField(cell any) string {
	switch value := cell.(type) {
	case nil:
		return ""
	case string:
		return wording.EscapeFormula(value)
	case fraction:
		return strconv.FormatFloat(float64(value), 'f', 6, 64)
	case time.Time:
		return value.Format(time.RFC3339)
	default:
		return fmt.Sprint(value)
	}
}
