// Package format is the seam between bytes and tables. A [Format] recognizes an [Input] and opens it as
// [Tables]. Every [Table] can be counted, previewed and read row by row. What only some formats can
// do is in optional interfaces: [Sampler], [RowSampler], [QuickCounter], [Splitter], [EndChecker] and [Distributor].
//
// Compression and archives are formats too, which open what they hold as further inputs.
package format

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/weighbridge/weighbridge/measure/archive"
)

// Format is one kind of file. It needs a Name, and either Recognize and Open, or OpenZip.
type Format struct {
	Name string
	// Recognize reports whether an input is of this format. head has at least its first
	// [archive.SniffBytes] bytes, or all of a shorter input.
	Recognize func(in *Input, head []byte) bool
	// Open should leave the reading to the methods of its result, since the caller may want none of them.
	Open func(in *Input) Tables
	// OpenByName is for a format that is read from its end, and saves the read of the head. It is given each File
	// before anything has been read, and returns nil unless both the name and the bytes are of this format.
	OpenByName func(ctx context.Context, in *Input) (Tables, error)
	// OpenZip is for a format that is a zip with certain members. It returns nil for any other zip.
	OpenZip func(ctx context.Context, in *Input, members []archive.Member) (Tables, error)
}

// formats has the latest to be registered first.
var formats []Format

// Register adds a format, which is asked before all those that were registered earlier.
// Call it before anything is weighed.
func Register(f Format) { formats = slices.Insert(formats, 0, f) }

// Recognize finds the format of an input that starts with head. There always is one, since text takes anything.
func Recognize(in *Input, head []byte) Format {
	if f, ok := pieceFormat(in, head); ok {
		return f
	}
	return formats[slices.IndexFunc(formats, func(f Format) bool { return f.Recognize != nil && f.Recognize(in, head) })]
}

// Open reads the start of an input, and opens the input in the format that recognizes it.
func Open(ctx context.Context, in *Input) (Tables, error) {
	for _, f := range formats {
		if f.OpenByName == nil || in.File == nil {
			continue
		}
		if tables, err := f.OpenByName(ctx, in); tables != nil || err != nil {
			return tables, err
		}
	}
	head, err := in.Head(ctx)
	if err != nil {
		return nil, err
	}
	return Recognize(in, head).Open(in), nil
}

// OpenZip opens a zip in the format that recognizes its members. It returns nil for an ordinary archive.
func OpenZip(ctx context.Context, in *Input, members []archive.Member) (Tables, error) {
	for _, f := range formats {
		if f.OpenZip == nil {
			continue
		}
		if tables, err := f.OpenZip(ctx, in, members); tables != nil || err != nil {
			return tables, err
		}
	}
	return nil, nil
}

// Walk opens an input and visits each of its tables.
func Walk(ctx context.Context, in *Input, v *Visitor) ([]Result, error) {
	tables, err := Open(ctx, in)
	if err != nil {
		return nil, err
	}
	return tables.Walk(ctx, v)
}

// Tables is an input that has been opened in its format.
type Tables interface {
	// Walk hands each table to [Visitor.Visit] until the visitor stops, and returns at least one result.
	// A table that fails while others can still be read has a result that gives the cause.
	// [Input.Each] visits several tables in parallel.
	Walk(ctx context.Context, v *Visitor) ([]Result, error)
}

// Table is one set of records: a whole file, a member of an archive, or a sheet.
// Only one of its methods may be called, and only during the visit.
type Table interface {
	// Count reads all of the table, or only [Input.PrefixBytes] and then extrapolates.
	Count(ctx context.Context) (Result, error)
	// Preview reads only the start.
	Preview(ctx context.Context) (Preview, error)
	// Rows starts to read the rows. counted is an earlier result of Count, or nil if there is none.
	Rows(ctx context.Context, counted *Result) (*Rows, error)
}

// Visitor is what a caller does with each table of a file. It may be called from several goroutines
// unless [Job.InOrder] is set.
type Visitor struct {
	// Table returns the table's count, or a zero Result if it does something else.
	Table   func(ctx context.Context, in *Input, t Table) (Result, error)
	stopped atomic.Bool
}

// NewCounter returns the visitor that counts each table.
func NewCounter() *Visitor {
	return &Visitor{Table: func(ctx context.Context, _ *Input, t Table) (Result, error) { return t.Count(ctx) }}
}

// Visit hands over a table whose bytes are the input, and returns its one result.
func (v *Visitor) Visit(ctx context.Context, in *Input, t Table) ([]Result, error) {
	result, err := v.Table(ctx, in, t)
	if err != nil {
		return nil, err
	}
	in.Describe(&result.Outcome)
	result.Position = in.Position
	if result.Weight != nil && len(in.Packing) > 0 {
		result.ExpandedBytes = result.Bytes
	}
	return []Result{result}, nil
}

// Stop ends the walk early. Its results and its error then mean nothing.
func (v *Visitor) Stop() { v.stopped.Store(true) }

// Stopped reports whether Stop has been called.
func (v *Visitor) Stopped() bool { return v.stopped.Load() }

// EndChecker is [Tables] that can tell from the two ends of a file whether it is whole.
type EndChecker interface {
	CheckEnd(ctx context.Context) (Ending, error)
}

// Ending is what the two ends of a file tell of whether it is whole.
type Ending struct {
	// Err is why the file could not be read, or the cause for which a count would refuse it.
	Err error
	// ShortRow is set if the file ends, with no line ending, in a row that lacks some of the table's fields.
	ShortRow bool
	// StatesCount is set if a trailer gives the number of records.
	StatesCount bool
	// Sealed is set if only reading the whole file can tell, as with compressed files and JSON.
	Sealed bool
}

// Distributor is [Tables] whose count can be divided among the machines of a cluster.
type Distributor interface {
	// CountInParts returns no results if this file turns out not to be divisible.
	CountInParts(ctx context.Context, run RunParts) ([]Result, error)
}

// Part is a piece of the count of one file, for any machine that sees the file. A part and its result
// are plain values with no pointers, and their types must be registered with encoding/gob.
type Part interface {
	// Bytes is how much of the file the part covers, for showing progress.
	Bytes() int64
	Scan(ctx context.Context, in *Input) (result any, err error)
}

// MaxParts is the most parts in one call of [RunParts], which keeps its messages small.
const MaxParts = 32

// RunParts has other machines do the parts. It may be called from many goroutines. A part's result is nil
// if it was too large to send back, and the caller must then do that part itself.
type RunParts func(ctx context.Context, parts []Part) (results []any, err error)
