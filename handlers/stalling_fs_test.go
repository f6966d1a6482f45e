package handlers

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// stallingFS holds a count's reads, as a hung mount would, when they reach a stretch of the file.
type stallingFS struct {
	*storage.Served
	service *app.Service

	mu     sync.Mutex
	from   int64
	opened chan struct{}
	held   chan context.Context

	// opens counts the calls of Open, which wait while a test has locked openGate.
	opens    atomic.Int64
	openGate sync.RWMutex
}

// holdNextOpen makes the next Open wait for the end of its context, which it hands over.
func (f *stallingFS) holdNextOpen() <-chan context.Context {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.held = make(chan context.Context, 1)
	return f.held
}

func (f *stallingFS) holdAt(offset int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.from, f.opened = offset, make(chan struct{})
}

func (f *stallingFS) open() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.opened != nil {
		close(f.opened)
		f.opened = nil
	}
}

// pass lets through the end of a large file, which detection reads before the scan.
func (f *stallingFS) pass(offset int64) {
	f.mu.Lock()
	opened, from := f.opened, f.from
	f.mu.Unlock()
	if opened != nil && from <= offset && offset < from+largeBytes/4 && f.counting() {
		<-opened
	}
}

func (f *stallingFS) counting() bool {
	for _, live := range f.service.Snapshot().Active {
		if live.Phase == app.PhaseCounting {
			return true
		}
	}
	return false
}

func (f *stallingFS) Open(ctx context.Context, path string) (storage.File, error) {
	f.mu.Lock()
	held := f.held
	f.held = nil
	f.mu.Unlock()
	if held != nil {
		held <- ctx
		<-ctx.Done()
	}
	f.opens.Add(1)
	f.openGate.RLock()
	defer f.openGate.RUnlock()
	file, err := f.Served.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	return stallingFile{file, f}, nil
}

type stallingFile struct {
	storage.File
	fs *stallingFS
}

func (f stallingFile) ReadAt(p []byte, offset int64) (int, error) {
	f.fs.pass(offset)
	return f.File.ReadAt(p, offset)
}
