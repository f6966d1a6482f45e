package mysql

import (
	"cmp"
	"math"
	"slices"

	"github.com/weighbridge/weighbridge/measure/ddl"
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
	keys.Ascending: 0.02, keys.Descending: 0.02, keys.NearlySorted: 0.12, keys.Streams: 0.15, keys.Random: 0.08,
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
	if len(parts) == 0 {
		numbered := *t.Table
		numbered.Rows = slices.Clone(t.Rows)
		return describeNumbers(numbered, func(row int) int64 { return t.Rows[row].Number })
	}
	return keys.Describe(t.Table, parts, keys.Options{Unique: isUnique, NullsFirst: true, FoldCase: true})
}

func (t *table) sizeTree(i index, how load) tree {
	if len(t.Rows) == 0 {
		return tree{order: keys.Ascending, low: 1, likely: 1, high: 1}
	}
	records := t.records(i.fields, mySQL)
	total := t.sum(records)
	if slices.ContainsFunc(records, func(r record) bool { return r.bytes > maxRecordBytes }) && how.isClustered {
		t.note("Some rows are too long for InnoDB, which will refuse them; they are sized as half a page each.")
	}
	key := t.describe(slices.Concat(i.Keys, how.ties), i.Unique || how.ties != nil)
	rule := splitRule(how.isClustered, t.Whole)
	leaves, margin := fill(key, records, how, rule)
	if key.Order == keys.Streams && !how.isBuilt && !t.Whole {
		leaves = cmp.Or(t.counterLeaves(i, records, total, rule), leaves)
	}
	margin += total.margin

	// The pages above the leaves are about as full as they are.
	fanOut := total.bytes / leaves / t.pointerBytes(i, how, total)
	pages := func(leaves, offPages float64, s spare) float64 {
		leaves = max(1, leaves)
		return reserved(leaves+offPages, s) + reserved(innerPages(leaves, fanOut), s)
	}
	least, likely, most := t.spares(i, how, key.Order, total)
	size := tree{order: key.Order, likely: pages(math.Round(leaves), total.offPages, likely)}
	size.redoBytes = t.redo(i, how, key, total, leaves)
	size.low, size.high = size.likely, size.likely
	variants := []sums{total}
	if slices.ContainsFunc(i.fields, func(f field) bool { return f.isJSON || f.isBig && total.offPages > 0 }) {
		variants = append(variants, t.sum(t.records(i.fields, mariaDB)))
	}
	low := max(0, 1-margin-i.fields.timestamps()*float64(t.Records)/total.bytes) * i.doubt.low
	high := (1 + margin) * i.doubt.high
	for _, v := range variants {
		scaled := leaves * v.bytes / total.bytes
		if leaves <= 1 {
			scaled = v.bytes / (pageSpace - updateSpace)
		}
		size.low = min(size.low, pages(math.Floor(scaled*low), v.offPages*low, least))
		size.high = max(size.high, pages(math.Ceil(scaled*high), v.offPages*high, most))
	}
	return size
}

// fill gives the leaves of an index, and by what share they may be off.
func fill(key *keys.Key, records []record, how load, rule keys.Rule) (pages, margin float64) {
	bytes := func(row int) int { return halfBytes(records[row].bytes) }
	var leaves keys.Leaves
	if how.isBuilt {
		leaves, margin = key.Build(bytes, rule, packer(rule.Capacity)), fillError[keys.Ascending]
	} else {
		leaves, margin = key.Insert(bytes, rule), fillError[key.Order]
	}
	return leaves.Pages, margin + leaves.Margin/leaves.Pages
}

// pointerBytes is the mean size of a record above the leaves, which has a whole key and a page's number.
func (t *table) pointerBytes(i index, how load, total sums) float64 {
	const pageNumberBytes = 4
	if how.isClustered {
		total = t.sum(t.records(i.key, mySQL))
	}
	return total.bytes/float64(t.Records) + pageNumberBytes
}

// spares gives the least, the likeliest and the most free pages of an index's segments.
func (t *table) spares(i index, how load, order keys.Order, total sums) (least, likely, most spare) {
	half := spare{fullSpare.share / 2, fullSpare.most}
	switch {
	case how.isBuilt:
		return spare{}, fullSpare, fullSpare
	case order == keys.Random:
		// MariaDB falls behind in a large segment.
		return half, fullSpare, fullSpare
	case order == keys.Streams:
		// Each stream fills an extent of its own.
		streams := t.describe(i.Keys[:1], false).Distinct
		pages := (streams - 1) * extentPages / 2
		return spare{half.share, max(0, pages/2-extentPages)}, spare{fullSpare.share, pages}, fullSpare
	case order == keys.NearlySorted:
		return spare{}, half, fullSpare
	case total.offPages > 0:
		// MariaDB puts long values where the next leaf would go.
		return spare{}, spare{}, fullSpare
	}
	return spare{}, spare{}, spare{}
}

// redo is what filling an index writes to the log. A sorted build writes its pages instead.
func (t *table) redo(i index, how load, key *keys.Key, total sums, leaves float64) float64 {
	if how.isBuilt && !how.isClustered {
		return 0
	}
	// An insert's entry describes the index, with two bytes for each field. A row also gets an undo record.
	const insertBytes, fieldBytes, undoBytes = 12, 2, 25
	perRow := float64(insertBytes + fieldBytes*len(i.fields))
	bytes := total.bytes + total.offBytes
	if how.isClustered {
		perRow += undoBytes
	} else {
		// What a record shares with the one before it is left out.
		bytes -= t.valueBytes(i.key) * max(0, 1-key.Distinct/float64(t.Records))
	}
	// A split logs the records that it moves: half a page, unless it is at the end of a sequence.
	switch {
	case how.isBuilt:
	case key.Order == keys.Random, key.Order == keys.NearlySorted:
		bytes += leaves * pageSpace / 2
	case key.Order == keys.Streams:
		bytes += leaves * pageSpace / 8
	}
	return bytes + perRow*float64(t.Records)
}
