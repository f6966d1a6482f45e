package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text"
	"github.com/weighbridge/weighbridge/measure/internal/listing"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// indexUnpacked copies the one table of a pipe or a packed file to the disk, and indexes the copy. Only the
// whole of a table shows where its footer starts and how its rows are to be read, so a stream cannot be cut as it passes.
func (j *job) indexUnpacked(ctx context.Context, f *listing.File, scratch string, progress format.Progress) (*IndexedFile, error) {
	file, err := newScratchFile(scratch)
	if err != nil {
		return nil, err
	}
	u := unpacker{to: file}
	j.formats.InOrder = true
	source, err := u.walk(ctx, j, f, progress)
	if err == nil && source.Member != "" {
		u.member = &source
		_, err = u.walk(ctx, j, f, progress)
	}
	j.formats.InOrder = false
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	indexed, err := j.index(ctx, f, filepath.Base(u.name), file, nil)
	if err != nil {
		return nil, err
	}
	if u.member != nil && indexed.Records != source.Records {
		_ = file.Close()
		return nil, format.ErrCannotSplit
	}
	indexed.Path, indexed.Member, indexed.Identity = source.Path, source.Member, source.Identity
	indexed.Format.Packing, indexed.Bytes, indexed.ExpandedBytes = source.Format.Packing, source.Bytes, source.ExpandedBytes
	return indexed, nil
}

// unpacker copies a table. An archive is walked twice, since only its count tells data from companions.
type unpacker struct {
	to *scratchFile
	// member is the table that the first walk found in an archive.
	member *format.Result
	// name is that of the table that was copied.
	name string
}

// walk returns the labelled result of the file's only table.
func (u *unpacker) walk(ctx context.Context, j *job, f *listing.File, progress format.Progress) (format.Result, error) {
	var results []format.Result
	err := j.withInput(ctx, f, progress, func(in *format.Input) (err error) {
		results, _, err = countInput(ctx, in, func(ctx context.Context, in *format.Input) ([]format.Result, error) {
			return format.Walk(ctx, in, &format.Visitor{Table: u.visit})
		})
		return err
	})
	if err := cmp.Or(u.to.err, err, firstFailure(results, func(r *format.Result) string { return r.Member })); err != nil {
		return format.Result{}, err
	}
	table := label(f, results, nil)[0]
	switch {
	case table.Format.Dump != "", table.Format.Kind == dialect.Workbook:
		return table, format.ErrCannotSplit
	case len(results) > 1:
		return table, storage.Errorf(storage.StatusUnsupported, "cannot be cut, since it holds %d tables, such as %s and %s; extract one",
			len(results), results[0].Member, results[1].Member)
	case table.Member != "" && f.IsPipe:
		return table, storage.Errorf(storage.StatusUnsupported, "is an archive, which cannot be cut from a pipe; name its file")
	case u.member != nil && table.Identity != u.member.Identity:
		return table, storage.Errorf(storage.StatusChanged, "changed while it was being read")
	}
	return table, nil
}

func (u *unpacker) visit(ctx context.Context, in *format.Input, t format.Table) (format.Result, error) {
	if in.Member != "" && (u.member == nil || in.Member != u.member.Member || in.Position != u.member.Position) {
		return t.Count(ctx)
	}
	// The bytes of any other table are not those of its input.
	switch t.(type) {
	case text.Table, format.Splitter:
	default:
		return format.Result{}, format.ErrCannotSplit
	}
	u.name = in.Name
	w, err := in.Worker(ctx)
	if err != nil {
		return format.Result{}, err
	}
	// The plain Reader hides WriteTo, which would copy through a tiny buffer.
	bytes, err := io.CopyBuffer(u.to, struct{ io.Reader }{in.Reader()}, w.Buffer)
	return format.NewResult(weight.Outcome{}, &weight.Weight{Bytes: bytes}), err
}

// scratchFile is a [storage.File] that this process alone writes and reads.
type scratchFile struct {
	file *os.File
	size int64
	// err is the failure of a write, which is no fault of the input.
	err error
}

func newScratchFile(folder string) (*scratchFile, error) {
	file, err := os.CreateTemp(folder, ".weighbridge-*.part")
	if err != nil {
		return nil, unpackError(folder, err)
	}
	// With no name, not even a kill leaves it behind. Windows removes it only after Close.
	_ = os.Remove(file.Name())
	return &scratchFile{file: file}, nil
}

func unpackError(folder string, err error) error {
	if failed, ok := errors.AsType[*os.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("its unpacked copy was not written to %s: %w", folder, err)
}

func (s *scratchFile) Write(p []byte) (int, error) {
	n, err := s.file.Write(p)
	s.size += int64(n)
	if err != nil {
		s.err = unpackError(filepath.Dir(s.file.Name()), err)
	}
	return n, s.err
}

func (s *scratchFile) ReadAt(p []byte, offset int64) (int, error) { return s.file.ReadAt(p, offset) }
func (s *scratchFile) Identity() storage.Identity                 { return storage.Identity{SizeBytes: s.size} }
func (s *scratchFile) Verify() error                              { return nil }

func (s *scratchFile) Close() error {
	err := s.file.Close()
	_ = os.Remove(s.file.Name())
	return err
}
