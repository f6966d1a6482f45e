package mysql

import (
	"math"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/target/keys"
)

// counterLeaves gives the leaves of an index on a counter in text, such as INV-9, INV-10, and 0 for any other. Each power
// of ten sweeps through the keys before it and splits every page, which a sample does not show. So it inserts a shorter
// counter, whose digits have the same order.
func (t *table) counterLeaves(i index, records []record, total sums, rule keys.Rule) float64 {
	// The limit on a page's records gives a short counter enough pages for its ends not to matter.
	const maxRows, maxPerPage = 150_000, 200
	first, ok := t.counterStart(i.Keys[0].Column)
	if !ok {
		return 0
	}
	all := float64(t.Records)
	scale := math.Pow(10, max(0, math.Ceil(math.Log10(all/maxRows))))
	rows := make([]target.Row, int(all/scale))
	record := new(format.Record)
	for row := range rows {
		rows[row] = target.Row{Weight: 1, Number: int64(row), Record: record}
	}
	counter := target.Table{Records: int64(len(rows)), Whole: true, Rows: rows}
	key := describeNumbers(counter, func(row int) int64 { return textOrder(int64(first/scale) + int64(row)) })

	growth := max(1, pageSpace/maxPerPage/(total.bytes/all))
	var inserted float64
	leaves := key.Insert(func(row int) int {
		bytes := int(growth * float64(records[row*len(records)/len(rows)].bytes))
		inserted += float64(bytes)
		return halfBytes(bytes)
	}, rule)
	return leaves.Pages * total.bytes / inserted
}

// counterStart gives the first number of a column whose values are one text and a number that rises by 1.
func (t *table) counterStart(column int) (first float64, ok bool) {
	if column < 0 {
		return 0, false
	}
	prefix := strings.TrimRight(t.Rows[0].Values[column].Text, "0123456789")
	var before uint64
	for i, row := range t.Rows {
		text, hasPrefix := strings.CutPrefix(row.Values[column].Text, prefix)
		number, err := strconv.ParseUint(text, 10, 39)
		if !hasPrefix || err != nil || i > 0 && (number <= before || number > before+1 && !row.Record.StartsRun) {
			return 0, false
		}
		if i == 0 {
			first = max(0, float64(number)-float64(row.Number))
		}
		before = number
	}
	return first, true
}

// textOrder maps numbers of up to 12 digits to ones that sort as their digits do.
func textOrder(number int64) int64 {
	const maxDigits = 12
	digits := len(strconv.FormatInt(number, 10))
	return number*int64(math.Pow10(maxDigits-digits))*maxDigits + int64(digits)
}

// describeNumbers describes a unique key that has a number for each of the table's rows. It overwrites their values.
func describeNumbers(t target.Table, number func(row int) int64) *keys.Key {
	t.Table = ddl.Table{Columns: []ddl.Column{{Type: ddl.Type{Kind: ddl.BigInt}}}}
	values := make([]format.Value, len(t.Rows))
	for i := range t.Rows {
		values[i].Text = strconv.FormatInt(number(i), 10)
		t.Rows[i].Values = values[i : i+1]
	}
	return keys.Describe(&t, []ddl.Key{{Column: 0}}, keys.Options{Unique: true})
}
