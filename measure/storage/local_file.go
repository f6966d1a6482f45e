package storage

import (
	"context"
	"errors"
	"io"

	"github.com/dustin/go-humanize/english"

	"github.com/weighbridge/weighbridge/measure/storage/internal/osfile"
)

// volume reaches local paths: Local reaches any, and servedFolders only those that are served.
type volume interface {
	// stat and open follow symbolic links.
	stat(path string) (osfile.Metadata, error)
	open(path string) (*osfile.Handle, error)
	// hides reports whether listings leave a folder out.
	hides(folder osfile.Metadata) bool
}

// localFile is an open regular file of a volume.
type localFile struct {
	handle      *osfile.Handle
	volume      volume
	path        string
	identity    Identity
	onLocalDisk bool
}

func openFile(ctx context.Context, v volume, path string) (File, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	h, err := v.open(path)
	if err != nil {
		// Sockets and some devices refuse to open, with errors that differ by system.
		meta, statErr := v.stat(path)
		if statErr == nil && !meta.Kind.IsRegular() {
			return nil, notRegular(meta.Kind)
		}
		return nil, classify(err)
	}
	f := &localFile{handle: h, volume: v, path: path}
	if err := f.identify(); err != nil {
		_ = h.Close()
		return nil, err
	}
	return f, nil
}

func (f *localFile) identify() error {
	meta, err := f.handle.Stat()
	if err != nil {
		return classify(err)
	}
	if !meta.Kind.IsRegular() {
		return notRegular(meta.Kind)
	}
	f.identity = Identity(meta.Identity)
	f.onLocalDisk = f.handle.OnLocalDisk()
	if f.identity.SizeBytes == 0 {
		return f.confirmEmpty()
	}
	return nil
}

// confirmEmpty keeps a file of /proc, or of a FUSE mount that knows no sizes, from weighing zero.
func (f *localFile) confirmEmpty() error {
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

func (f *localFile) Identity() Identity { return f.identity }

func (f *localFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.handle.ReadAt(p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, Errorf(StatusUnreadable, "could not be read at byte %d: %v", offset+int64(n), withoutPath(err))
	}
	return n, err
}

func (f *localFile) AdviseSequential() { f.handle.AdviseSequential() }

// Verify checks the path and not the descriptor, which shows a replacement as well as a write.
func (f *localFile) Verify() error {
	const advice = "while it was being read; weigh it again once it is complete"
	// If the path still leads to the same file, there is no need to check that the route is served.
	if now, err := osfile.Stat(f.path); err == nil && Identity(now.Identity) == f.identity {
		return nil
	}
	now, err := f.volume.stat(f.path)
	switch {
	case isMissing(err):
		return Errorf(StatusChanged, "was removed or renamed while it was being read")
	case err != nil:
		return Errorf(StatusChanged, "went out of reach while it was being read: %v", classify(err))
	case Identity(now.Identity) == f.identity:
		return nil
	case now.Identity.Node != f.identity.Node:
		return Errorf(StatusChanged, "was replaced %s", advice)
	case now.Identity.SizeBytes != f.identity.SizeBytes:
		return Errorf(StatusChanged, "went from %d to %d %s %s",
			f.identity.SizeBytes, now.Identity.SizeBytes, english.PluralWord(int(now.Identity.SizeBytes), "byte", ""), advice)
	default:
		return Errorf(StatusChanged, "was modified %s", advice)
	}
}

func (f *localFile) Close() error {
	if err := f.handle.Close(); err != nil {
		return classify(err)
	}
	return nil
}
