// Package fixed is the format of records that all have one length, with no line breaks between them.
package fixed

import (
	"bytes"
	"context"
	"io"
	"iter"
	"slices"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// Format applies only when the record-length setting is given, since nothing in the bytes shows it.
var Format = format.Format{
	Name:      "fixed length",
	Recognize: func(in *format.Input, _ []byte) bool { return in.Settings.RecordBytes() != 0 },
	Open: func(in *format.Input) format.Tables {
		return table{in, dialect.Format{Kind: dialect.FixedLength, RecordLength: in.Settings.RecordBytes(), Header: in.Settings.HasHeader()}}
	},
}

// tailBytes is how much of the end is checked for signs of an unfinished transfer.
const tailBytes = 8 << 10

// fileEndings are what editors and transfers add after the last record.
var fileEndings = []string{"", "\n", "\r\n", "\x1a", "\r\n\x1a"}

type table struct {
	in     *format.Input
	format dialect.Format
}

func (t table) Walk(ctx context.Context, v *format.Visitor) ([]format.Result, error) {
	return v.Visit(ctx, t.in, t)
}

// Count needs only the size and the end of a file.
func (t table) Count(ctx context.Context) (format.Result, error) {
	length := t.format.RecordLength
	s, err := t.in.NewStream(ctx)
	if err != nil {
		return format.Result{}, err
	}
	file := t.in.ReaderAt()
	if file != nil {
		s.Offset = max(0, file.Size()-tailBytes)
		s.Reader = io.NewSectionReader(file, s.Offset, tailBytes)
	}
	err = s.Feed(ctx, tailBytes, func(data []byte) (int64, error) { return (s.Offset + int64(len(data))) / length, nil })
	if err != nil {
		return format.Result{}, err
	}
	result := format.NewResult(weight.Outcome{Format: t.format}, &weight.Weight{Records: s.Offset / length})
	if !s.Ended {
		return s.Extrapolate(result), nil
	}

	tail := s.Buffered
	result.Bytes = s.Offset + int64(len(tail))
	result.Records = result.Bytes / length
	// A binary record may end in NULs, or be all NULs if it is short, but not for this long.
	nuls := int64(len(tail) - len(bytes.TrimRight(tail, "\x00")))
	if nuls >= min(max(length, 64), tailBytes) {
		return format.Result{}, archive.ErrPreallocated
	}
	leftOver := result.Bytes % length
	if leftOver > int64(len(tail)) || !slices.Contains(fileEndings, string(tail[int64(len(tail))-leftOver:])) {
		return format.Result{}, storage.Errorf(storage.StatusCutOff,
			"has %s left over after %s of %d; check record-length, and whether the transfer finished",
			wording.Plural(leftOver, "byte"), wording.Plural(result.Records, "record"), length)
	}
	if t.format.Header {
		result.Records = max(result.Records-1, 0)
	}
	return result, nil
}

func (t table) Preview(ctx context.Context) (format.Preview, error) {
	s, err := t.in.NewStream(ctx)
	if err == nil {
		err = s.Fill(pool.BufferBytes)
	}
	if err != nil {
		return format.Preview{}, err
	}
	p := format.Preview{Outcome: weight.Outcome{Format: t.format}}
	length := t.format.RecordLength
	for rest := s.Buffered; int64(len(rest)) >= length && len(p.Rows) < format.PreviewRows; rest = rest[length:] {
		p.Rows = append(p.Rows, format.PreviewRow{Class: "record", Fields: []string{format.PreviewValue(rest[:length])}})
	}
	if t.format.Header && len(p.Rows) > 0 {
		p.Rows[0].Class = "header"
	}
	return p, nil
}

// Rows gives only the text, since nothing says where a record's fields lie.
func (t table) Rows(context.Context, *format.Result) (*format.Rows, error) {
	return &format.Rows{Outcome: weight.Outcome{Format: t.format}, Records: -1, Text: t.in.Reader()}, nil
}

func (t table) Index(ctx context.Context) (format.Result, format.Index, error) {
	result, err := t.Count(ctx)
	if err != nil {
		return format.Result{}, format.Index{}, err
	}
	x := index{length: t.format.RecordLength, records: result.Records}
	if t.format.Header {
		x.start = min(x.length, result.Bytes)
	}
	header, err := io.ReadAll(io.NewSectionReader(t.in.ReaderAt(), 0, x.start))
	return result, format.Index{Start: x.start, End: x.end(), Header: header, RecordLocator: x}, err
}

// index locates records by arithmetic alone.
type index struct{ start, length, records int64 }

func (x index) end() int64 { return x.start + x.records*x.length }

func (x index) RecordEnd(n int64) (int64, error) { return x.start + n*x.length, nil }

func (x index) PrefetchEnds(_, _ int64, _ int) {}

func (x index) RecordsWithin(offset int64) (int64, error) {
	return min(max(offset-x.start, 0)/x.length, x.records), nil
}

func (x index) Checkpoints() []format.Checkpoint {
	return []format.Checkpoint{{Offset: x.start}, {Offset: x.end(), Records: x.records}}
}

func (x index) WithoutHeaders(whole weight.Segment) iter.Seq2[weight.Segment, error] {
	return func(yield func(weight.Segment, error) bool) { yield(whole, nil) }
}

func (x index) EncodeLine(line string) ([]byte, error) { return []byte(line), nil }
