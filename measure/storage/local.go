package storage

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/storage/internal/osfile"
)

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

func (Local) stat(path string) (osfile.Metadata, error) { return osfile.Stat(path) }
func (Local) open(path string) (*osfile.Handle, error)  { return osfile.Open(path) }
func (Local) hides(osfile.Metadata) bool                { return false }
