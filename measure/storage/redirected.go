package storage

import (
	"context"
	"io"
	"os"

	"github.com/weighbridge/weighbridge/measure/storage/internal/osfile"
)

// RedirectedFile is the file that a stream reads, as after `< orders.csv`. It is nil for a pipe, and for a
// file that has been partly read.
func RedirectedFile(stream io.Reader) *os.File {
	f, ok := stream.(*os.File)
	if !ok {
		return nil
	}
	// Files in /proc give their size as 0.
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil
	}
	if at, err := f.Seek(0, io.SeekCurrent); err != nil || at != 0 {
		return nil
	}
	return f
}

// WithFile adds an open file to an FS, under a name.
func WithFile(others FS, name string, f *os.File) FS { return redirected{others, name, f} }

type redirected struct {
	FS
	name string
	file *os.File
}

func (r redirected) List(ctx context.Context, location string) []Entry {
	if location != r.name {
		return r.FS.List(ctx, location)
	}
	meta, err := r.stat(location)
	if err != nil {
		return []Entry{{Path: location, Err: classify(err)}}
	}
	return []Entry{{Path: location, Identity: Identity(meta.Identity)}}
}

func (r redirected) Open(ctx context.Context, path string) (File, error) {
	if path != r.name {
		return r.FS.Open(ctx, path)
	}
	return openFile(ctx, r, path)
}

func (r redirected) stat(string) (osfile.Metadata, error) { return osfile.Borrow(r.file).Stat() }
func (r redirected) open(string) (*osfile.Handle, error)  { return osfile.Borrow(r.file), nil }
func (redirected) hides(osfile.Metadata) bool             { return false }
