package storage

import "context"

// Local is the whole local filesystem, as far as the user's permissions reach.
type Local struct{}

// List implements [FS].
func (l Local) List(ctx context.Context, location string) []Entry {
	return list(ctx, l, location, false)
}

// ListAll implements [FS].
func (l Local) ListAll(ctx context.Context, location string) []Entry {
	return list(ctx, l, location, true)
}

// Open implements [FS].
func (l Local) Open(ctx context.Context, path string) (File, error) {
	return openFile(ctx, l, path)
}

func (Local) stat(path string) (metadata, error) { return stat(path) }
func (Local) open(path string) (*handle, error)  { return open(path) }
func (Local) hides(metadata) bool                { return false }
