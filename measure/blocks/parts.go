package blocks

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
)

// MaxParts is more files than a folder is pleasant with.
const MaxParts = 100_000

// Manifest lists the parts of a file. It is written last, so its presence means that they are whole.
type Manifest struct {
	Source  string         `json:"source"`
	Format  dialect.Format `json:"format"`
	Records int64          `json:"records"`
	// HeaderBytes is what each part has before its block.
	HeaderBytes int     `json:"header_bytes"`
	Gzip        bool    `json:"gzip"`
	Blocks      []Block `json:"blocks"`
}

// WriteParts writes each block after the table's header, as orders-0001.csv and so on, and then
// _orders.csv.manifest.json. If it fails it leaves none of them.
func WriteParts(ctx context.Context, t *measure.Table, rule Rule, dir string, gzipped bool, pool *measure.Pool) (parts []Block, err error) {
	for block, err := range Cut(t, rule) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if parts = append(parts, block); len(parts) > MaxParts {
			return nil, errors.New("that would make more than 100,000 parts; make them larger")
		}
	}
	folder, err := NewFolder(dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, folder.Close()) }()

	source := filepath.Base(t.Path)
	names := append(partNames(source, len(parts), gzipped), "_"+source+".manifest.json")
	for _, name := range names {
		if err := folder.checkFree(name); err != nil {
			return nil, err
		}
	}
	for i := range parts {
		parts[i].Path = names[i]
	}
	manifest := Manifest{source, t.Format, t.Records, len(t.Header), gzipped, append([]Block{}, parts...)}
	if err := cmp.Or(
		stageParts(ctx, t, parts, gzipped, folder, pool),
		t.File.Verify(),
		folder.Stage(names[len(parts)], func(w io.Writer) error { return json.NewEncoder(w).Encode(manifest) }),
	); err != nil {
		return nil, err
	}
	for i, name := range names {
		if err := folder.Publish(name); err != nil {
			for _, published := range names[:i] {
				_ = os.Remove(folder.Path(published)) // the first error says enough
			}
			return nil, err
		}
	}
	for i := range parts {
		parts[i].Path = folder.Path(names[i])
	}
	return parts, nil
}

func partNames(source string, n int, gzipped bool) []string {
	suffix := filepath.Ext(source)
	stem := strings.TrimSuffix(source, suffix)
	if gzipped {
		suffix += ".gz"
	}
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("%s-%0*d%s", stem, max(4, len(strconv.Itoa(n))), i+1, suffix)
	}
	return names
}

func stageParts(ctx context.Context, t *measure.Table, parts []Block, gzipped bool, folder *Folder, pool *measure.Pool) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	_ = pool.Each(ctx, len(parts), func(i int, buffer []byte) { // the cause below is the error
		write := func(w io.Writer) error {
			_, err := w.Write(t.Header)
			return cmp.Or(err, copyRange(ctx, w, t, parts[i].Offset, parts[i].Bytes, buffer))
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

func copyRange(ctx context.Context, w io.Writer, t *measure.Table, offset, bytes int64, buffer []byte) error {
	file, done := measure.InOrder(ctx, t.File, offset, offset+bytes)
	defer done()
	for end := offset + bytes; offset < end; {
		piece := buffer[:min(int64(len(buffer)), end-offset)]
		if n, err := file.ReadAt(piece, offset); n < len(piece) {
			return cmp.Or(t.File.Verify(), err)
		}
		if _, err := w.Write(piece); cmp.Or(err, ctx.Err()) != nil {
			return cmp.Or(err, ctx.Err())
		}
		offset += int64(len(piece))
	}
	return nil
}

// WriteSeparated copies the whole file, with a line of text before each block.
func WriteSeparated(ctx context.Context, w io.Writer, t *measure.Table, rule Rule, text string) error {
	separator, err := t.Line(text)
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
			err = copyRange(ctx, out, t, block.Offset, block.Bytes, buffer)
		}
		if at += block.Bytes; err != nil {
			return err
		}
	}
	return cmp.Or(copyRange(ctx, out, t, at, t.Bytes-at, buffer), t.File.Verify(), out.Flush())
}
