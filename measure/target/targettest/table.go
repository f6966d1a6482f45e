// Package targettest makes sampled tables for the tests of models.
package targettest

import (
	"math/rand/v2"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/target"
)

// Null stands for NULL among a record's values.
const Null = `\N`

// Whole is a table that was read whole. record is called for each number in turn.
func Whole(definition ddl.Table, records int, record func(number int) []string) *target.Table {
	t := &target.Table{Name: "t", Table: definition, Records: int64(records), Whole: true, Rows: make([]target.Row, records)}
	for number := range records {
		r := &format.Record{Weight: 1, StartsRun: number == 0}
		for _, text := range record(number) {
			value := format.Value{Text: text}
			if text == Null {
				value = format.Value{Null: true}
			}
			r.Values = append(r.Values, value)
			r.Bytes += int64(len(value.Text) + 1)
		}
		t.TextBytes += r.Bytes
		t.Rows[number] = target.Row{Values: r.Values, Weight: 1, Number: int64(number), Record: r}
	}
	return t
}

// Sample draws one run of rows from each of that many equal parts of a whole table.
func Sample(whole *target.Table, runs, runRows int) *target.Table {
	t := *whole
	t.Whole, t.Rows = false, nil
	random := rand.New(rand.NewPCG(1, 1))
	part := len(whole.Rows) / runs
	for run := range runs {
		start := run*part + random.IntN(part-runRows)
		for i, row := range whole.Rows[start : start+runRows] {
			record := *row.Record
			record.StartsRun = i == 0
			row.Record, row.Weight = &record, float64(whole.Records)/float64(runs*runRows)
			t.Rows = append(t.Rows, row)
		}
	}
	return &t
}
