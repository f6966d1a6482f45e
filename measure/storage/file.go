package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
)

// volume is how paths are reached: freely by Local, under its rules by Served.
type volume interface {
	// stat and open follow symbolic links.
	stat(path string) (metadata, error)
	open(path string) (*handle, error)
	// hides reports whether listings leave this folder out.
	hides(folder metadata) bool
}

// allNames asks a folder for every name that it has.
const allNames = -1

// metadata is what one stat call tells.
type metadata struct {
	kind      fs.FileMode // type bits only
	identity  Identity
	changedNS int64
}

func (m metadata) isLink() bool { return m.kind&fs.ModeSymlink != 0 }

type file struct {
	*handle
	volume   volume
	path     string
	identity Identity
	local    bool
}

func openFile(ctx context.Context, v volume, path string) (File, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	h, err := v.open(path)
	if err != nil {
		// Sockets and some devices refuse to open, with errors that differ by system.
		if meta, statErr := v.stat(path); statErr == nil && !meta.kind.IsRegular() {
			return nil, notRegular(meta.kind)
		}
		return nil, cause(err)
	}
	f := &file{handle: h, volume: v, path: path}
	if err := f.identify(); err != nil {
		_ = h.close()
		return nil, err
	}
	return f, nil
}

func (f *file) identify() error {
	meta, err := f.stat()
	if err != nil {
		return cause(err)
	}
	if !meta.kind.IsRegular() {
		return notRegular(meta.kind)
	}
	f.identity, f.local = meta.identity, f.onLocalDisk()
	if f.identity.SizeBytes == 0 {
		return f.confirmEmpty()
	}
	return nil
}

// confirmEmpty keeps a file of /proc, or of a FUSE mount that knows no sizes, from weighing zero.
func (f *file) confirmEmpty() error {
	n, err := f.ReadAt(make([]byte, 1), 0)
	if n == 0 && errors.Is(err, io.EOF) {
		return nil
	}
	if n == 0 {
		return err
	}
	if err := f.Verify(); err != nil {
		return err
	}
	return Errorf(StatusNotRegular, "has content although its filesystem gives its size as 0; pipe it in and name - as the path")
}

func (f *file) Identity() Identity { return f.identity }

func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.readAt(p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, Errorf(StatusUnreadable, "could not be read at byte %d: %v", offset+int64(n), systemError(err))
	}
	return n, err
}

// ReadAheadFile is a File whose system reads ahead, and does so better when told.
type ReadAheadFile interface {
	// Advise says that a range will be read in order. With fetch, all of it is asked for at once,
	// which takes more CPU time.
	Advise(from, to int64, fetch bool)
}

func (f *file) Advise(from, to int64, fetch bool) { f.advise(from, to, fetch) }

// Verify looks at the path and not the descriptor, since that shows a replacement as well as a write.
func (f *file) Verify() error {
	const advice = "while it was being read; weigh it again once it is complete"
	// The same file, by whatever way the path now leads there, needs no check of bounds.
	if now, err := stat(f.path); err == nil && now.identity == f.identity {
		return nil
	}
	now, err := f.volume.stat(f.path)
	switch {
	case isMissing(err):
		return Errorf(StatusChanged, "was removed or renamed while it was being read")
	case err != nil:
		return Errorf(StatusChanged, "went out of reach while it was being read: %v", cause(err))
	case now.identity == f.identity:
		return nil
	case now.identity.Node != f.identity.Node:
		return Errorf(StatusChanged, "was replaced %s", advice)
	case now.identity.SizeBytes != f.identity.SizeBytes:
		return Errorf(StatusChanged, "went from %d to %d bytes %s", f.identity.SizeBytes, now.identity.SizeBytes, advice)
	default:
		return Errorf(StatusChanged, "was modified %s", advice)
	}
}

func (f *file) Close() error {
	if err := f.close(); err != nil {
		return cause(err)
	}
	return nil
}
