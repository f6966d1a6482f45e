package pgarchive

import (
	"bytes"
	"context"
	"io"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	// framedKind is the kind of a piece that is a whole block of COPY text with no compression.
	framedKind dialect.Kind = "pg_dump block"

	usualIntBytes = 4
	// lengthBytes is the size of a chunk's length, and blockHeaderBytes that of a block's type and id.
	lengthBytes      = 1 + usualIntBytes
	blockHeaderBytes = 1 + lengthBytes

	// A window holds about windowRows of the first rows.
	windowRows = 16
)

// framedBlock is a block in which each row is a chunk, so that it can be entered anywhere.
type framedBlock struct{ in *format.Input }

func (b framedBlock) Walk(ctx context.Context, v *format.Visitor) ([]format.Result, error) {
	rows, err := b.in.Decode(func(stored io.Reader) (io.Reader, func() int64, error) {
		r := newReader(stored, 0, b.in.File.Size, usualIntBytes)
		r.skip(blockHeaderBytes)
		return &chunks{reader: r}, r.offset, r.err
	})
	if err != nil {
		return nil, err
	}
	results, err := openRows(rows, dialect.CopyText).Walk(ctx, v)
	setExpandedBytes(results)
	return results, err
}

// NewSample returns nil unless the first chunks are one row each.
func (b framedBlock) NewSample(ctx context.Context, limits format.SampleLimits) (format.Sample, error) {
	head, err := b.in.Head(ctx)
	if err != nil {
		return nil, err
	}
	s := &framedSample{file: b.in.File, seen: map[int64]int64{}}
	r := newReader(bytes.NewReader(head), 0, readBytes, usualIntBytes)
	r.skip(blockHeaderBytes)
	for {
		row, _ := r.text(readBytes)
		if r.err != nil || row == "" || strings.HasPrefix(row, "\\.\n") {
			break
		}
		if strings.IndexByte(row, '\n') != len(row)-1 {
			return nil, nil
		}
		s.headRows, s.headBytes, s.columns = s.headRows+1, r.offset(), strings.Count(row, "\t")+1
	}
	if s.headRows < windowRows/4 {
		return nil, nil
	}
	s.cellBytes = max(windowRows*s.headBytes/s.headRows, limits.WindowSize(0, 0).Cell)
	return s, nil
}

// framedSample counts the rows that end in each window.
type framedSample struct {
	file                *format.File
	cellBytes           int64
	headRows, headBytes int64
	columns             int
	densities           []format.Figures
	// seen has the rows of each cell after the head that was read, by its offset.
	seen map[int64]int64
}

func (s *framedSample) Read(_ context.Context, fraction float64) (add func(), err error) {
	from := min(int64(fraction*float64(s.file.Size)), s.file.Size-1) / s.cellBytes * s.cellBytes
	cell := min(s.cellBytes, s.file.Size-from)
	end := min(from+cell+lengthBytes, s.file.Size)
	data, err := format.ReadRange(s.file, s.file.Size, make([]byte, end-from), from, end)
	rows := rowEnds(data)
	return func() {
		density := float64(rows) / float64(cell)
		s.densities = append(s.densities, format.Figures{Records: density, Lines: density, ExpandedBytes: 1 - lengthBytes*density})
		if from >= s.headBytes {
			s.seen[from] = rows
		}
	}, err
}

// rowEnds counts the line feeds that the length of another chunk follows. A byte of a length may be a line
// feed too, but COPY text has no NUL, so what follows that is never a sign of 0 and a length below 16 MiB.
func rowEnds(data []byte) (rows int64) {
	for {
		at := bytes.Index(data, []byte("\n\x00"))
		if at < 0 || at+lengthBytes >= len(data) {
			return rows
		}
		length := data[at+2 : at+1+lengthBytes]
		if length[3] == 0 && length[0]|length[1]|length[2] != 0 {
			rows++
		}
		data = data[at+1:]
	}
}

func (s *framedSample) FollowUps() []format.FollowUp { return nil }

func (s *framedSample) DenseEnds(format.Figures, int64) []func(context.Context) error { return nil }

func (s *framedSample) Densities() []format.Figures { return s.densities }

func (s *framedSample) Facts() format.SampleFacts {
	return format.SampleFacts{
		Window:      format.WindowSize{Cell: s.cellBytes, Margin: lengthBytes, Reach: s.cellBytes},
		HeadDensity: float64(s.headRows) / float64(s.headBytes), MinRecords: s.headRows,
	}
}

func (s *framedSample) SeenRecords() int64 {
	rows := s.headRows
	for _, n := range s.seen {
		rows += n
	}
	return rows
}

func (s *framedSample) Describe(format.Figures) (dialect.Format, []weight.Finding) {
	return dialect.Format{Kind: dialect.CopyText, Delimiter: "\t", Columns: s.columns, Dump: dumpName}, nil
}
