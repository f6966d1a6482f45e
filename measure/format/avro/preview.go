package avro

import (
	"bytes"
	"cmp"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"

	"github.com/klauspost/compress/flate"
	"github.com/mikelolasagasti/xz"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/internal/typed"
)

// maxPreviewBlocks ends the search for records in a file that starts with empty blocks.
const maxPreviewBlocks = 1000

// Preview decodes the first blocks. If their values cannot be decoded, a finding says why.
func (t table) Preview(ctx context.Context) (format.Preview, error) {
	memory := t.in.Resources(ctx).Memory
	defer memory.Scope()()
	s, h, err := t.openStream(ctx)
	if err == nil {
		err = memory.Reserve(2 * typed.MaxBlockBytes)
	}
	if err != nil {
		return format.Preview{}, err
	}
	p := typed.NewPreview(h.describe(t.in))
	if len(h.schema.fields) == 0 {
		return p, nil
	}
	s.Drop(int(h.size))
	d := decoder{stepsLeft: maxSteps}
	for range maxPreviewBlocks {
		b, stored, err := nextBlock(s, h)
		if err := cmp.Or(ctx.Err(), err); err != nil && !errors.Is(err, typed.ErrTooLarge) {
			return format.Preview{}, err
		}
		wanted := min(b.records, int64(1+format.PreviewRows-len(p.Rows)))
		if err == nil && wanted > 0 {
			p.Rows, err = d.appendRecords(p.Rows, h, stored, wanted)
		}
		if err != nil {
			p.Findings = append(p.Findings, typed.NotShown("The first records", err))
		}
		if err != nil || stored == nil || len(p.Rows) > format.PreviewRows {
			break
		}
		s.Drop(int(b.end() - s.Offset))
	}
	return p, nil
}

// nextBlock buffers the block at the start of the stream. Its data is nil at the end of the file.
func nextBlock(s *format.Stream, h *header) (b block, stored []byte, err error) {
	if err := s.Fill(maxBlockHeaderBytes); err != nil || len(s.Buffered) == 0 {
		return b, nil, err
	}
	b, err = parseBlock(s.Buffered, s.Offset)
	size := b.end() - s.Offset
	switch {
	case errors.Is(err, errShort):
		return b, nil, errCutOff
	case err != nil:
		return b, nil, err
	case size > typed.MaxBlockBytes:
		return b, nil, typed.ErrTooLarge
	}
	err = s.Fill(int(size))
	switch {
	case err != nil:
		return b, nil, err
	case int64(len(s.Buffered)) < size:
		return b, nil, errCutOff
	case [syncBytes]byte(s.Buffered[size-syncBytes:]) != h.sync:
		return b, nil, errNoSync(b.syncStart)
	}
	return b, s.Buffered[b.dataStart-s.Offset : size-syncBytes], nil
}

// appendRecords decodes the first n records of a block.
func (d *decoder) appendRecords(rows []format.PreviewRow, h *header, stored []byte, n int64) ([]format.PreviewRow, error) {
	data, err := decompress(h.codec, stored)
	if err != nil {
		return rows, err
	}
	d.input = input{rest: data}
	for range n {
		row := format.PreviewRow{Class: "record"}
		for i, f := range h.schema.fields {
			d.cell = typed.Cell{}
			d.value(f.dataType, 0)
			if i < typed.PreviewColumns {
				row.Fields = append(row.Fields, d.cell.String())
			}
		}
		switch {
		case d.err == nil:
			rows = append(rows, row)
		case errors.Is(d.err, typed.ErrTooLong):
			return rows, d.err
		case errors.Is(d.err, errShort) && len(data) == typed.MaxBlockBytes:
			return rows, typed.ErrTooLarge
		default:
			return rows, typed.ErrDamaged
		}
	}
	return rows, nil
}

// decompress gives a block's records, or as much of their start as a preview may hold.
func decompress(codec string, stored []byte) ([]byte, error) {
	const checksumBytes = 4
	switch codec {
	case "", "null":
		return stored, nil
	case "deflate":
		return typed.ReadUpTo(flate.NewReader(bytes.NewReader(stored)), typed.MaxBlockBytes)
	case "snappy":
		return typed.Snappy(stored[:max(len(stored)-checksumBytes, 0)], typed.MaxBlockBytes)
	case "zstandard":
		return typed.Zstd(stored, typed.MaxBlockBytes)
	case "bzip2":
		return typed.ReadUpTo(bzip2.NewReader(bytes.NewReader(stored)), typed.MaxBlockBytes)
	case "xz":
		r, err := xz.NewReader(bytes.NewReader(stored), typed.MaxBlockBytes)
		if err != nil {
			return nil, typed.ErrDamaged
		}
		return typed.ReadUpTo(r, typed.MaxBlockBytes)
	default:
		return nil, fmt.Errorf("the compression %q is not one that a preview reads", codec)
	}
}
