package app

import (
	"context"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

// recordingFS remembers its last listing, so that a run need not list its files again at each step.
type recordingFS struct {
	storage.FS
	// last is atomic because a listing that timed out may still return.
	last atomic.Pointer[replayFS]
}

func (f *recordingFS) ListAll(ctx context.Context, location string) []storage.Entry {
	entries := f.FS.ListAll(ctx, location)
	f.last.Store(&replayFS{f.FS, location, slices.Clone(entries)})
	return entries
}

// replay returns an FS that lists the location as the last listing found it.
func (f *recordingFS) replay() storage.FS { return f.last.Load() }

// replayFS answers List for one location from recorded entries.
type replayFS struct {
	storage.FS
	location string
	entries  []storage.Entry
}

func (f *replayFS) List(ctx context.Context, location string) []storage.Entry {
	if location != f.location {
		return f.FS.List(ctx, location)
	}
	return slices.DeleteFunc(slices.Clone(f.entries), func(e storage.Entry) bool {
		return e.Role != storage.Data && !filename.ListsParts(filepath.Base(e.Path))
	})
}
