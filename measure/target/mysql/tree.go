package mysql

import (
	"math"
	"slices"
	"strconv"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/target/keys"
)

// tree is the size of one index.
type tree struct {
	order keys.Order
	// low, likely and high are the pages that it reserves.
	low, likely, high float64
	redoBytes         float64
}

// load is how an index is filled.
type load struct {
	isClustered bool
	// isBuilt is set for an index that is made from sorted rows after the load.
	isBuilt bool
	// ties order the records whose keys are equal, if that is not the order of the load.
	ties []ddl.Key
}

// fillError is by what share the simulation may miss the leaves of an index, for each order of its keys.
var fillError = map[keys.Order]float64{
	keys.Ascending: 0.02, keys.Descending: 0.02, keys.NearlySorted: 0.12, keys.Streams: 0.12, keys.Random: 0.08,
}

// sums are those of an index's records over the whole table.
type sums struct {
	bytes, offPages, offBytes float64
	// margin is the sample's error, as a share of the space.
	margin float64
}

func (t *table) sum(records []record) sums {
	var s sums
	for i, r := range records {
		weight := t.Rows[i].Weight
		s.bytes += weight * float64(r.bytes)
		s.offPages += weight * r.offPages
		s.offBytes += weight * r.offBytes
	}
	space := t.Total(func(row int) float64 { return float64(records[row].bytes) + records[row].offPages*pageBytes })
	s.margin = space.Margin / space.Sum
	return s
}

func (t *table) records(l layout, s server) []record {
	records := make([]record, len(t.Rows))
	for i := range t.Rows {
		records[i] = l.record(t.Rows[i].Values, s)
	}
	return records
}

// describe takes no parts to mean the hidden row id, which counts the rows as they arrive.
func (t *table) describe(parts []ddl.Key, isUnique bool) *keys.Key {
	if len(parts) > 0 {
		return keys.Describe(t.Table, parts, keys.Options{Unique: isUnique, NullsFirst: true, FoldCase: true})
	}
	numbered := *t.Table
	numbered.Table = ddl.Table{Columns: []ddl.Column{{Type: ddl.Type{Kind: ddl.BigInt}}}}
	numbered.Rows = slices.Clone(t.Rows)
	for i, row := range numbered.Rows {
		numbered.Rows[i].Values = []format.Value{{Text: strconv.FormatInt(row.Number, 10)}}
	}
	return keys.Describe(&numbered, []ddl.Key{{Column: 0}}, keys.Options{Unique: true})
}

func (t *table) sizeTree(i index, how load) tree {
	if len(t.Rows) == 0 {
		return tree{order: keys.Ascending, low: 1, likely: 1, high: 1}
	}
	records := t.records(i.fields, mySQL)
	total := t.sum(records)
	key := t.describe(slices.Concat(i.Keys, how.ties), i.Unique || how.ties != nil)
	bytes, rule := func(row int) int { return halfBytes(records[row].bytes) }, splitRule(how.isClustered)
	var leaves keys.Leaves
	margin := total.margin
	if how.isBuilt {
		leaves = key.Build(bytes, rule, packer(rule.Capacity))
		margin += fillError[keys.Ascending]
	} else {
		leaves = key.Insert(bytes, rule)
		margin += fillError[key.Order]
	}
	margin += leaves.Margin / leaves.Pages

	// The pages above the leaves are about as full as they are.
	pointers := t.sum(t.records(t.pointerLayout(i, how), mySQL)).bytes / float64(t.Records)
	fanOut := total.bytes / leaves.Pages / pointers
	pages := func(leaves, offPages, mostSpare float64) float64 {
		leaves = max(1, math.Round(leaves))
		return reserved(leaves+offPages, mostSpare) + reserved(innerPages(leaves, fanOut), mostSpare)
	}
	least, likely, most := t.spare(i, how, key.Order, total)
	size := tree{order: key.Order, likely: pages(leaves.Pages, total.offPages, likely), redoBytes: t.redo(i, how, key.Order, total, leaves.Pages)}
	size.low, size.high = size.likely, size.likely
	variants := []sums{total}
	if total.offPages > 0 || slices.ContainsFunc(i.fields, func(f field) bool { return f.isJSON }) {
		variants = append(variants, t.sum(t.records(i.fields, mariaDB)))
	}
	for _, v := range variants {
		scaled := leaves.Pages * v.bytes / total.bytes
		low, high := max(0, 1-margin)*i.doubt.low, (1+margin)*i.doubt.high
		if scaled == 1 {
			high = max(1, high*v.bytes/pageSpace)
		}
		size.low = min(size.low, pages(math.Floor(scaled*low), v.offPages*low, least))
		size.high = max(size.high, pages(math.Ceil(scaled*high), v.offPages*high, most))
	}
	return size
}

// pointerLayout is that of the records above the leaves: a whole key and a page's number.
func (t *table) pointerLayout(i index, how load) layout {
	const pageNumberBytes = 4
	if how.isClustered {
		return i.key.with(hidden(pageNumberBytes))
	}
	return i.fields.with(hidden(pageNumberBytes))
}

// spare gives the least, the likeliest and the most for the mostSpare of [reserved].
func (t *table) spare(i index, how load, order keys.Order, total sums) (least, likely, most float64) {
	all := math.Inf(1)
	switch {
	case how.isBuilt:
		return 0, all, all
	case order == keys.Random:
		return all, all, all
	case order == keys.Streams:
		// Each stream fills an extent of its own.
		streams := t.describe(i.Keys[:1], false).Distinct
		return 0, (streams - 1) * extentPages / 2, all
	case order == keys.NearlySorted:
		return 0, all, all
	case total.offPages > 0:
		// Only MariaDB puts long values where the next leaf would go.
		return 0, 0, all
	}
	return 0, 0, 0
}

// redo is what filling an index writes to the log.
func (t *table) redo(i index, how load, order keys.Order, total sums, leaves float64) float64 {
	if how.isBuilt {
		return 0
	}
	// An insert's entry describes the index, with two bytes for each field.
	const insertBytes, fieldBytes, undoBytes = 12, 2, 25
	perRow := float64(insertBytes + fieldBytes*len(i.fields))
	if how.isClustered {
		perRow += undoBytes
	}
	bytes := total.bytes + total.offBytes + perRow*float64(t.Records)
	if order != keys.Ascending && order != keys.Descending {
		// A split logs the half that it moves.
		bytes += leaves * pageSpace / 2
	}
	return bytes
}
