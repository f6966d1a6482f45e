package format

import (
	"context"
	"math/rand/v2"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// RowSampler is a [Table] whose records can be sampled with their values.
type RowSampler interface {
	SampleRows(ctx context.Context, request RowRequest) (RowSample, error)
}

// LineFinder is a [RowSampler] that may leave [Record.Line] at 0.
type LineFinder interface {
	// FindLines takes the Offsets of some records in rising order, and the outcome of their sample.
	FindLines(ctx context.Context, sampled weight.Outcome, offsets []int64) ([]int64, error)
}

// RowRequest asks for a sample of one table.
type RowRequest struct {
	// Table is the outcome of the table's count or estimate, and the sample reads the table as that did. With
	// only a Path it stands for the one table of a file or of standard input, which need not have been weighed.
	Table weight.Outcome
	// Records and UnpackedBytes are the table's weight, or 0. They size the runs, and no weight depends on them.
	Records, UnpackedBytes int64
	// Counted is set if Table comes from a count. OtherLines then tell whether any record spans lines.
	Counted    bool
	OtherLines weight.OtherLines
	// SampleBytes is about how much to draw. Records that are far longer than the rest come on top.
	SampleBytes int64
	// Seed is filled in by measure.SampleRows.
	Seed uint64
}

// Random gives the same numbers for the same Seed.
func (r *RowRequest) Random() *rand.Rand {
	// Seeds that people choose are small and close together, and PCG does not mix them.
	mixer := rand.NewPCG(r.Seed, 0)
	return rand.New(rand.NewPCG(mixer.Uint64(), mixer.Uint64()))
}

// RowSample is runs of neighbouring records from all over one table, in the table's order.
type RowSample struct {
	// Outcome has the cause if the table could not be sampled.
	weight.Outcome
	// Names are those of the fields, if the table gives any.
	Names   []string
	Records []Record
	// Whole is set if Records are all of the table's.
	Whole bool
	// TotalRecords and TotalBytes are exact sums over all the table's records if it was read from end to end, and otherwise 0.
	TotalRecords, TotalBytes int64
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
	// Marked is set for a NULL of delimited text that is spelled out, and is not an empty field.
	Marked bool
	// Recoded is set for a field of delimited text that is not UTF-8 and has no known encoding. It was read as Windows-1252.
	Recoded bool
}

// ScaleBytes makes the lengths of the records those in another form of the table, which has totalBytes.
func (s *RowSample) ScaleBytes(totalBytes int64) {
	factor := float64(totalBytes) / float64(max(s.TotalBytes, 1))
	var owed float64
	for i := range s.Records {
		r := &s.Records[i]
		owed += float64(r.Bytes) * factor
		r.Bytes = max(1, Round(owed))
		owed -= float64(r.Bytes)
	}
	s.TotalBytes = totalBytes
}
