package app_test

import (
	"context"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// stallingFS records what is listed and opened. After a call of stall it blocks, as a hung mount would,
// a count's reads in the middle of a large file, and any listing of "hung".
type stallingFS struct {
	*storage.Served
	counting func() bool
	listings atomic.Int64

	mu       sync.Mutex
	released chan struct{}
	opened   []string
}

func (f *stallingFS) stall() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.released = make(chan struct{})
}

func (f *stallingFS) release() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.released != nil {
		close(f.released)
		f.released = nil
	}
}

func (f *stallingFS) waitIfStalled() {
	f.mu.Lock()
	released := f.released
	f.mu.Unlock()
	if released != nil {
		<-released
	}
}

// takeOpened returns the names of the files that were opened since its last call.
func (f *stallingFS) takeOpened() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	names := f.opened
	f.opened = nil
	return names
}

func (f *stallingFS) List(ctx context.Context, location string) []storage.Entry {
	f.listings.Add(1)
	return f.Served.List(ctx, location)
}

func (f *stallingFS) ListAll(ctx context.Context, location string) []storage.Entry {
	if location == "hung" {
		f.waitIfStalled()
	}
	return f.Served.ListAll(ctx, location)
}

func (f *stallingFS) Open(ctx context.Context, path string) (storage.File, error) {
	file, err := f.Served.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.opened = append(f.opened, filepath.Base(path))
	return stallingFile{file, f}, nil
}

type stallingFile struct {
	storage.File
	fs *stallingFS
}

// ReadAt lets through the end of a large file, which detection reads before the scan.
func (f stallingFile) ReadAt(p []byte, offset int64) (int, error) {
	if largeBytes/2 <= offset && offset < largeBytes*3/4 && f.fs.counting() {
		f.fs.waitIfStalled()
	}
	return f.File.ReadAt(p, offset)
}
