package pgarchive

import (
	"bytes"
	"cmp"
	"context"
	"io"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// An estimate weighs the tables of a custom archive as it does the members of a zip: it counts those that it can afford
// to, and samples whole tables if there are many. One that is compressed is a single stream, and cannot be entered.

// Packing is that of the tables. With no compression the archive costs as much to read as a tar.
func (a customArchive) Packing(ctx context.Context) (archive.Packing, error) {
	head, err := a.in.Head(ctx)
	if err != nil {
		return archive.None, err
	}
	var t toc
	t.readHeader(newReader(bytes.NewReader(head), 0, 0, 0)) // A walk reports any fault.
	return cmp.Or(t.compression, archive.Tar), nil
}

// NewBlockSample returns nil, since only the table of contents shows where a table starts.
func (customArchive) NewBlockSample(context.Context, format.SampleLimits) (format.BlockSample, error) {
	return nil, nil
}

// Members returns nil for an archive with no offsets.
func (a customArchive) Members(ctx context.Context) ([]format.Member, error) {
	if a.in.File == nil {
		return nil, nil
	}
	t, r, err := a.open(ctx)
	if err != nil || !t.hasOffsets() {
		return nil, err
	}
	sizes, err := t.blockSizes(r.offset(), a.in.File.Size)
	if err != nil {
		return nil, err
	}
	var members []format.Member
	var results []format.Result
	for i, b := range t.blocks {
		if b.table == "" {
			continue
		}
		outcome := weight.Outcome{Member: a.in.MemberPath(b.table), Format: dialect.Format{Packing: string(t.compression)}}
		b.piece().Describe(&outcome.Format)
		guess := sizes[i]
		if t.compression != archive.None {
			guess *= usualExpansion
		}
		results = append(results, format.NewResult(outcome, &weight.Weight{Bytes: sizes[i] + 1, ExpandedBytes: guess}))
		members = append(members, format.Member{
			Compression: t.compression, StoredBytes: sizes[i],
			Open: func(ctx context.Context, in *format.Input) (*format.Input, error) {
				return t.openMember(ctx, in, b, sizes[i])
			},
		})
	}
	results[0].Findings = t.findings()
	for i, result := range format.ShareBytes(results, a.in.File.Size) {
		members[i].Result = result
	}
	return members, nil
}

// usualExpansion stands in for the unpacked size of a table, which an archive does not state.
const usualExpansion = 4

// openMember gives the table's rows as a piece, so that they are not taken for another format.
func (t *toc) openMember(ctx context.Context, in *format.Input, b block, sizeBytes int64) (rows *format.Input, err error) {
	if t.compression == archive.None && b.kind == dialect.CopyText && t.intBytes == usualIntBytes {
		rows, b.kind = in.OpenSection(b.table, b.offset, b.offset+sizeBytes), framedKind
	} else if _, err = in.Worker(ctx); err == nil {
		r := newReader(io.NewSectionReader(in.ReaderAt(), b.offset, sizeBytes), b.offset, sizeBytes, t.intBytes)
		rows, _, err = t.openBlock(ctx, in, r, b, sizeBytes)
	}
	if err != nil {
		return nil, err
	}
	rows.Name, rows.Piece = "", b.piece()
	return rows, nil
}
