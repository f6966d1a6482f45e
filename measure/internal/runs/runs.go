// Package runs chooses the records of a sample of rows, and gives them their weights. It does no I/O.
//
// A table's bytes are divided into cells, and some cells are drawn. A record has an anchor at its first byte and
// another after each cell's length, and shares a weight of 1 among them. It is in the sample if a drawn cell holds
// one of its anchors. So short records all have the same chance, a long one is met in proportion to its bytes, and
// every weighted sum is unbiased.
package runs

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

const (
	// A sample has about usualRuns runs, or slowRuns if each costs a request, and fewer if its records are long.
	usualRuns, slowRuns, fewestRuns = 512, 64, 16
	minCellBytes                    = 2 << 10
	minCellRecords                  = 4

	// MinLongRecords of the long records that are met are kept whatever the budget, unless they pass MaxLongBytes.
	MinLongRecords = 16
	// MaxLongBytes is room for the longest record.
	MaxLongBytes = format.MaxRecordBytes

	// maxFields is as many as PostgreSQL allows a table. Records with many different names get fewer, but at
	// least minFields, so that a sample has about maxValues.
	maxFields, minFields = 1600, 100
	maxValues            = 4 << 20
)

// ErrTooLong is the failure of a table with a record that a sample cannot hold.
var ErrTooLong = storage.Errorf(storage.StatusTooLarge,
	"has a record of more than %d MiB, or a quote that is never closed", format.MaxRecordBytes>>20)

// Cell is the length of the cells of one table.
type Cell int64

// NewCell suits the cells to the budget and to the length of the records.
func NewCell(request *format.RowRequest, isSlow bool) Cell {
	runs := int64(usualRuns)
	if isSlow {
		runs = slowRuns
	}
	var mean int64
	if request.Records > 0 {
		mean = request.UnpackedBytes / request.Records
	}
	return Cell(max(minCellBytes, request.SampleBytes/runs, min(minCellRecords*mean, request.SampleBytes/fewestRuns)))
}

// IsLong reports a record so long that keeping every one that is met would break the budget.
func (c Cell) IsLong(bytes int64) bool { return bytes > 2*int64(c) }

// Share is the part of a record's anchors that lie from one offset to another.
func (c Cell) Share(start, bytes, from, to int64) float64 {
	before := func(offset int64) int64 { return (min(max(offset-start, 0), bytes) + int64(c) - 1) / int64(c) }
	return float64(before(to)-before(from)) / float64(max(before(start+bytes), 1))
}

// Decoder gives the values of a record as it is written. It gives names if the record's fields have their own.
type Decoder func(text []byte) (names []string, values []format.Value)

// Row is a record whose values have not been decoded, since it may yet be dropped.
type Row struct {
	// Bytes reaches to the next record, and Text only to this one's end.
	Offset, Bytes, Line int64
	Weight              float64
	Text                []byte
	Decode              Decoder
}

// NewSample puts the rows in order and decodes them. A row that was drawn twice gets the sum of its weights.
func NewSample(rows []Row) format.RowSample {
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(a.Offset, b.Offset) })
	sample := format.RowSample{Records: make([]format.Record, 0, len(rows))}
	fields := fieldSet{places: map[string]int{}, limit: min(max(maxValues/max(len(rows), 1), minFields), maxFields)}
	var named []int
	for i, row := range rows {
		if i > 0 && row.Offset == rows[i-1].Offset {
			sample.Records[len(sample.Records)-1].Weight += row.Weight
			continue
		}
		names, values := row.Decode(row.Text)
		if names != nil {
			values = fields.arrange(names, values)
			named = append(named, len(sample.Records))
		}
		sample.Records = append(sample.Records, format.Record{
			Values: values, Bytes: row.Bytes, Weight: row.Weight, Offset: row.Offset, Line: row.Line,
			StartsRun: i == 0 || rows[i-1].Offset+rows[i-1].Bytes != row.Offset,
		})
	}
	for _, i := range named {
		sample.Records[i].Values = fields.pad(sample.Records[i].Values)
	}
	sample.Names = fields.names
	if fields.leftOut > 0 {
		sample.Findings = []weight.Finding{{Code: "fields_left_out", Total: fields.leftOut, Message: fmt.Sprintf(
			"The records have more than %s between them, and the sample leaves out the rest.", wording.Plural(fields.limit, "different field"))}}
	}
	return sample
}

// fieldSet is the names of the records' fields, in the order in which they were first seen.
type fieldSet struct {
	names  []string
	places map[string]int
	limit  int
	// leftOut counts the values whose names came past the limit.
	leftOut int64
}

func (f *fieldSet) arrange(names []string, values []format.Value) []format.Value {
	if slices.Equal(names, f.names) {
		return values
	}
	arranged := f.pad(nil)
	for i, name := range names {
		place, isKnown := f.places[name]
		switch {
		case isKnown:
			arranged[place] = values[i]
		case len(f.names) < f.limit:
			f.places[name] = len(f.names)
			f.names = append(f.names, name)
			arranged = append(arranged, values[i])
		default:
			f.leftOut++
		}
	}
	return arranged
}

func (f *fieldSet) pad(values []format.Value) []format.Value {
	values = slices.Grow(values, len(f.names)-len(values))
	for len(values) < len(f.names) {
		values = append(values, format.Value{Null: true})
	}
	return values
}
