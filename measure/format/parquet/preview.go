package parquet

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/internal/typed"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	// maxWork bounds the time of a preview, in bytes of pages. A step through a dictionary, an entry and a page each count as some bytes.
	maxWork    = 1 << 30
	searchWork = 16
	entryWork  = 64
	pageWork   = 64 << 10
	// maxPreviewLeaves bounds the chunks that are read at once, for one column.
	maxPreviewLeaves = 256
	// notShown stands for a value that could not be decoded.
	notShown = "…"
)

var (
	errLongStream      = fmt.Errorf("the schema comes last, and this is more than %d MiB that can be read only from its start", maxHeldBytes>>20)
	errEncryptedColumn = errors.New("the column is encrypted")
)

// budget bounds the memory and the time of one preview.
type budget struct {
	heldBytes, workLeft int64
	// isSkipping is set while values are read only to get past them.
	isSkipping bool
}

func (b *budget) spend(work int64) error {
	b.workLeft -= work
	if b.workLeft < 0 {
		return typed.ErrTooLong
	}
	return nil
}

func (b *budget) hold(bytes int64) error {
	if bytes > typed.MaxBlockBytes-b.heldBytes {
		return typed.ErrTooLarge
	}
	b.heldBytes += bytes
	return b.spend(bytes + pageWork)
}

func (b *budget) release(bytes int64) { b.heldBytes -= bytes }

// Preview decodes one column at a time. A column that cannot be decoded has a finding, and the others are still shown.
func (t *table) Preview(ctx context.Context) (format.Preview, error) {
	memory := t.in.Resources(ctx).Memory
	defer memory.Scope()()
	if err := t.readEnding(ctx, true); err != nil {
		return format.Preview{}, err
	}
	if t.ending == nil {
		findings := []weight.Finding{typed.NotShown("The first rows", errLongStream)}
		return format.Preview{Outcome: weight.Outcome{Format: dialect.Format{Kind: dialect.Parquet}, Findings: findings}}, nil
	}
	f, outcome, err := t.describe(ctx, true)
	if err == nil {
		err = memory.Reserve(2 * typed.MaxBlockBytes)
	}
	if err != nil {
		return format.Preview{}, err
	}
	r := previewReader{footer: f, file: bytes.NewReader(t.ending.data), budget: budget{workLeft: maxWork}}
	if t.ending.offset() > 0 {
		r.file = t.in.File.ReaderAt
	}
	p := typed.NewPreview(outcome)
	rows := make([]format.PreviewRow, min(f.records, format.PreviewRows))
	for i, column := range f.root.children[:min(len(f.root.children), typed.PreviewColumns)] {
		cells, err := r.column(ctx, column, len(rows))
		if _, isStorage := errors.AsType[*storage.Error](err); isStorage || ctx.Err() != nil {
			return format.Preview{}, cmp.Or(ctx.Err(), err)
		}
		if err != nil {
			p.Findings = append(p.Findings, typed.NotShown(fmt.Sprintf("The column %q", p.Rows[0].Fields[i]), err))
		}
		for len(cells) < len(rows) {
			cells = append(cells, notShown)
		}
		for n := range rows {
			rows[n] = format.PreviewRow{Class: "record", Fields: append(rows[n].Fields, cells[n])}
		}
	}
	if len(f.columns) > 0 {
		p.Rows = append(p.Rows, rows...)
	}
	return p, nil
}

type previewReader struct {
	footer *footer
	file   io.ReaderAt
	budget budget
}

// column gives the first n values of a top-level field, or those before an error.
func (r *previewReader) column(ctx context.Context, column *field, n int) (cells []string, err error) {
	if column.endLeaf-column.firstLeaf > maxPreviewLeaves {
		return nil, typed.ErrTooLong
	}
	for _, group := range r.footer.groups {
		more, err := r.columnInGroup(ctx, column, group, min(int64(n-len(cells)), group.records))
		cells = append(cells, more...)
		if err != nil {
			return cells, err
		}
	}
	return cells, nil
}

func (r *previewReader) columnInGroup(ctx context.Context, column *field, group rowGroup, n int64) (cells []string, err error) {
	r.budget.heldBytes = 0
	a := assembler{firstLeaf: column.firstLeaf, budget: &r.budget}
	for i := column.firstLeaf; i < column.endLeaf; i++ {
		c := group.chunks[i]
		if c.isEncrypted {
			return nil, errEncryptedColumn
		}
		view, done := storage.InOrder(ctx, r.file, c.offset, c.offset+c.bytes)
		defer done()
		input := bufio.NewReaderSize(io.NewSectionReader(view, c.offset, c.bytes), int(min(c.bytes, maxPageHeaderBytes)))
		leaf := &leafReader{leaf: r.footer.leaves[i], codec: c.codec, input: input, budget: &r.budget}
		if err := cmp.Or(ctx.Err(), leaf.advance()); err != nil {
			return nil, err
		}
		a.leaves = append(a.leaves, leaf)
	}
	for row := range n {
		a.cell, a.isLastRow = typed.Cell{}, row == n-1
		a.field(column)
		if err := cmp.Or(a.err, ctx.Err()); err != nil {
			return cells, err
		}
		cells = append(cells, a.cell.String())
	}
	return cells, nil
}
