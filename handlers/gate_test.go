package handlers

import (
	"context"
	"path/filepath"
	"sync"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// gate holds a count's reads, as a hung mount would, when they reach a stretch of the file.
type gate struct {
	*storage.Served
	runs *app.Service

	mu     sync.Mutex
	from   int64
	opened chan struct{}
	// files are the names of those that were opened.
	files []string
	held  chan context.Context
}

// holdNextOpen makes the next Open wait for the end of its context, which it hands over.
func (g *gate) holdNextOpen() <-chan context.Context {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.held = make(chan context.Context, 1)
	return g.held
}

func (g *gate) takeOpened() (files []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	files, g.files = g.files, nil
	return files
}

func (g *gate) holdAt(offset int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.from, g.opened = offset, make(chan struct{})
}

func (g *gate) open() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.opened != nil {
		close(g.opened)
		g.opened = nil
	}
}

// pass lets through the end of a large file, which detection reads before the scan.
func (g *gate) pass(offset int64) {
	g.mu.Lock()
	opened, from := g.opened, g.from
	g.mu.Unlock()
	if opened != nil && from <= offset && offset < from+largeBytes/4 && g.counting() {
		<-opened
	}
}

func (g *gate) counting() bool {
	for _, live := range g.runs.Snapshot().Active {
		if live.Phase == app.PhaseCounting {
			return true
		}
	}
	return false
}

// ListAll hangs, until the gate opens, on a location called hung.
func (g *gate) ListAll(ctx context.Context, location string) []storage.Entry {
	g.mu.Lock()
	opened := g.opened
	g.mu.Unlock()
	if opened != nil && location == "hung" {
		<-opened
	}
	return g.Served.ListAll(ctx, location)
}

func (g *gate) Open(ctx context.Context, path string) (storage.File, error) {
	g.mu.Lock()
	held := g.held
	g.held = nil
	g.mu.Unlock()
	if held != nil {
		held <- ctx
		<-ctx.Done()
	}
	file, err := g.Served.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.files = append(g.files, filepath.Base(path))
	return gatedFile{file, g}, nil
}

type gatedFile struct {
	storage.File
	gate *gate
}

func (f gatedFile) ReadAt(p []byte, offset int64) (int, error) {
	f.gate.pass(offset)
	return f.File.ReadAt(p, offset)
}
