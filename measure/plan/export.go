package plan

import (
	"encoding/csv"
	"io"
	"strconv"

	"github.com/weighbridge/weighbridge/measure/wording"
)

// WriteCSV writes a row for each task, in the order in which they start.
func (s *Schedule) WriteCSV(w io.Writer) error {
	rows := [][]string{{
		"worker", "start_" + string(s.Unit), "end_" + string(s.Unit), "table", "path", "block", "blocks", "records", "bytes",
	}}
	figure := func(n int64) string { return strconv.FormatInt(n, 10) }
	for _, t := range s.Tasks {
		rows = append(rows, []string{
			strconv.Itoa(t.Worker), figure(t.Start), figure(t.End), wording.EscapeFormula(t.Table), wording.EscapeFormula(t.Path),
			strconv.Itoa(t.Block), strconv.Itoa(t.Blocks), figure(t.Records), figure(t.UnpackedBytes),
		})
	}
	return csv.NewWriter(w).WriteAll(rows)
}
