package blocks

import (
	"bufio"
	"cmp"
	"context"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/storage"
)

func stageParts(ctx context.Context, t *measure.IndexedFile, parts []Block, gzipped bool, folder *Folder, pool *measure.Pool) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	_ = pool.Each(ctx, len(parts), func(i int, buffer []byte) { // the cause below is the error
		write := func(w io.Writer) error {
			_, err := w.Write(t.Header)
			if err := cmp.Or(err, copyBlock(ctx, w, t, parts[i], buffer)); err != nil {
				return err
			}
			_, err = w.Write(t.Footer)
			return err
		}
		err := folder.Stage(parts[i].Path, func(w io.Writer) error {
			if !gzipped {
				return write(w)
			}
			buffered := bufio.NewWriterSize(w, 64<<10)
			packed := gzip.NewWriter(buffered)
			return cmp.Or(write(packed), packed.Close(), buffered.Flush())
		})
		if err != nil {
			stop(err)
		}
	})
	return context.Cause(ctx)
}

// copyBlock leaves out any copies of the header.
func copyBlock(ctx context.Context, w io.Writer, t *measure.IndexedFile, block Block, buffer []byte) error {
	for run, err := range t.WithoutHeaders(block.segment()) {
		if err != nil {
			return err
		}
		if err := copyRange(ctx, w, t, run.Offset, run.Bytes, buffer); err != nil {
			return err
		}
	}
	return nil
}

func copyRange(ctx context.Context, w io.Writer, t *measure.IndexedFile, offset, bytes int64, buffer []byte) error {
	file, done := storage.InOrder(ctx, t.File, offset, offset+bytes)
	defer done()
	for end := offset + bytes; offset < end; {
		piece := buffer[:min(int64(len(buffer)), end-offset)]
		n, err := file.ReadAt(piece, offset)
		if n < len(piece) {
			return cmp.Or(t.File.Verify(), err)
		}
		if _, err := w.Write(piece); cmp.Or(err, ctx.Err()) != nil {
			return cmp.Or(err, ctx.Err())
		}
		offset += int64(len(piece))
	}
	return nil
}

// WriteSeparated copies the whole file, with a line of text before each block and the header only once.
func WriteSeparated(ctx context.Context, w io.Writer, t *measure.IndexedFile, rule Rule, text string) error {
	separator, err := t.EncodeLine(text)
	if err != nil {
		return err
	}
	buffer := make([]byte, 256<<10)
	out := bufio.NewWriterSize(w, 64<<10)
	if err := copyRange(ctx, out, t, 0, t.Start, buffer); err != nil {
		return err
	}
	at := t.Start
	for block, err := range Cut(t, rule) {
		if err == nil {
			_, _ = out.Write(separator) // the next write repeats the error
			err = copyBlock(ctx, out, t, block, buffer)
		}
		at += block.Bytes
		if err != nil {
			return err
		}
	}
	return cmp.Or(copyRange(ctx, out, t, at, t.File.Identity().SizeBytes-at, buffer), t.File.Verify(), out.Flush())
}
