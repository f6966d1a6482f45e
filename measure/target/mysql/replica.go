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

// Where InnoDB splits a page depends on the page's latest insert, so keys that arrive in a strictly regular way fill
// pages unlike the partly random ones of [keys.Key.Insert]. For those, a replica has the very same pattern on a smaller scale.

const maxReplicaRows = 50_000

// regularLeaves gives the leaves of an index whose streams of keys are of a regular kind, and 0 for any other.
func (t *table) regularLeaves(i index, records []record, total sums, rule keys.Rule) float64 {
	column := i.Keys[0].Column
	if t.Whole || column < 0 {
		return 0
	}
	all := float64(t.Records)
	perPage := float64(rule.Capacity) / (2*total.bytes/all + 1)
	// perRow gives the pages that a replica takes for each of its rows.
	perRow := func(rows int, key func(row int) int) float64 {
		var bytes float64
		leaves := replica(rows, key).Insert(func(row int) int {
			r := records[row%len(records)]
			bytes += float64(r.bytes)
			return halfBytes(r.bytes)
		}, rule)
		return leaves.Pages / bytes * total.bytes / all
	}
	if t.IsCycle(column) {
		// Once a stream has pages of its own, it fills them.
		const sharedPages = 5
		streams := t.describe(i.Keys[:1], false).Distinct
		length := int(math.Ceil(min(all/streams, sharedPages*perPage)))
		few := int(min(streams, float64(maxReplicaRows/length)))
		early := min(all, streams*float64(length))
		return early*perRow(few*length, func(row int) int { return row%few*length + row/few }) + (all-early)/perPage
	}
	if first, ok := t.counterInText(column); ok {
		// The order of the digits is the same at every power of ten.
		scale := math.Pow(10, max(0, math.Ceil(math.Log10(all/maxReplicaRows))))
		return all * perRow(int(all/scale), func(row int) int { return textOrder(int(first/scale) + row) })
	}
	return 0
}

// replica is the key of a whole table of that many rows.
func replica(rows int, key func(row int) int) *keys.Key {
	t := &target.Table{Records: int64(rows), Whole: true, Rows: make([]target.Row, rows)}
	record := new(format.Record)
	for i := range t.Rows {
		t.Rows[i] = target.Row{Weight: 1, Number: int64(i), Record: record}
	}
	return describeNumbers(t, key)
}

// describeNumbers makes a unique number the one value of each row.
func describeNumbers(t *target.Table, number func(row int) int) *keys.Key {
	t.Table = ddl.Table{Columns: []ddl.Column{{Type: ddl.Type{Kind: ddl.BigInt}}}}
	values := make([]format.Value, len(t.Rows))
	for i := range t.Rows {
		values[i].Text = strconv.Itoa(number(i))
		t.Rows[i].Values = values[i : i+1]
	}
	return keys.Describe(t, []ddl.Key{{Column: 0}}, keys.Options{Unique: true})
}

// counterInText gives the first number of a column such as INV-9, INV-10, in which text sorts the numbers out of order.
func (t *table) counterInText(column int) (first float64, ok bool) {
	const digits = "0123456789"
	prefix := strings.TrimRight(t.Rows[0].Values[column].Text, digits)
	var before uint64
	for i, row := range t.Rows {
		text, hasPrefix := strings.CutPrefix(row.Values[column].Text, prefix)
		number, err := strconv.ParseUint(text, 10, 32)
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
func textOrder(number int) int {
	const maxDigits = 12
	digits := len(strconv.Itoa(number))
	return number*int(math.Pow10(maxDigits-digits))*maxDigits + digits
}
