package format

import "github.com/weighbridge/weighbridge/measure/weight"

// RowSample is runs of neighbouring records from all over one table, in the table's order.
type RowSample struct {
	// Outcome has the cause if the table could not be sampled.
	weight.Outcome
	// Names are those of the fields, if the table gives any.
	Names   []string
	Records []Record
	// Whole is set if Records are all of the table's.
	Whole bool
}

// Record is one whole record of a sample.
type Record struct {
	Values []Value
	// Bytes is the record's length in the unpacked file, with its line ending and whatever lies between it and the next.
	Bytes int64
	// Weight is how many of the table's records this one stands for. A mean must use it, since a sample may favour long records.
	Weight float64
	// StartsRun is set unless the record before it in the sample is also the one before it in the table.
	StartsRun bool
	// Offset is where the record starts in its table's text. Line is 0 unless the sample came by it for free;
	// measure.Lines gives it in any case.
	Offset, Line int64
}

// Value is a field in UTF-8, without its quotes and escapes.
type Value struct {
	Text string
	// Null is set for the format's own NULL: an empty field with no quotes, \N, NULL or null.
	Null bool
}
