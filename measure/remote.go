package measure

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// This file has what differs when each read is a slow request.

const (
	// Threads that wait for the network need not be as few as the cores.
	remoteReadsPerThread = 8
	maxRemoteReads       = 64
	// minRemoteChunkBytes takes about as long to arrive as a request takes to be answered.
	minRemoteChunkBytes = 2 << 20
	// overrunBytes is asked for with a chunk, since its last row most likely ends within them.
	overrunBytes = 4 * seamReadBytes

	// A sample has fewer and larger windows, with margins that seldom need a second request.
	remoteCellBytes    = 128 << 10
	remoteMarginBytes  = 16 << 10
	firstRemoteWindows = 96
	maxRemoteWindows   = 160
	// So many times as much is counted outright, since it takes fewer requests than its sample would.
	remoteCountedTimes = 6
)

// forRemote is the pool for work on objects. A pool of one thread means one thing at a time.
func (p *Pool) forRemote() *Pool {
	if p.threads() == 1 || p.isRemote {
		return p
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.remote == nil {
		p.remote = NewPool(min(p.threads()*remoteReadsPerThread, maxRemoteReads))
		p.remote.isRemote, p.remote.windows = true, p.windows
	}
	return p.remote
}

func anyRemote(targets []target) bool {
	return slices.ContainsFunc(targets, func(t target) bool { return t.Err == nil && storage.TraitsOf(t.Path).Slow })
}

// widenFor lets the job have more reads under way if any of its files is an object.
func (j *job) widenFor(targets []target) {
	if anyRemote(targets) {
		j.Pool = j.Pool.forRemote()
		j.scanning = j.Pool.newChunkSlots()
	}
}

// announce tells the caller what a count is about to download.
func (j *job) announce(targets []target) {
	var objects int
	var bytes int64
	for _, t := range targets {
		if t.Err == nil && storage.TraitsOf(t.Path).Slow {
			objects, bytes = objects+1, bytes+t.Identity.SizeBytes
		}
	}
	if objects > 0 && j.Downloading != nil {
		j.Downloading(objects, bytes)
	}
}

// InOrder gives a view of a file for reading from one offset to another, and what ends it. Other reads
// work too. It may be used from many goroutines, but is of use only to one.
func InOrder(ctx context.Context, file io.ReaderAt, from, to int64) (view io.ReaderAt, done func()) {
	ranged, ok := file.(storage.RangeFile)
	if !ok {
		return file, func() {}
	}
	o := &orderedView{file: ranged, ctx: ctx, reader: ranged.Range(ctx, from, to), next: from, end: to}
	return o, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.reader.Close()
	}
}

// orderedView moves its one request to wherever reads have begun to follow one another, as they do in
// each member of a zip.
type orderedView struct {
	file storage.RangeFile
	ctx  context.Context
	mu   sync.Mutex
	// next is where reader stands, and strayEnd where the last read from elsewhere ended.
	reader              storage.RangeReader
	next, end, strayEnd int64
}

func (o *orderedView) ReadAt(p []byte, offset int64) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	end := offset + int64(len(p))
	if offset != o.next && offset == o.strayEnd && end <= o.end {
		o.reader.Close()
		o.reader, o.next = o.file.Range(o.ctx, offset, o.end), offset
	}
	if offset == o.next {
		o.next = end
	} else {
		o.strayEnd = end
	}
	return o.reader.ReadAt(p, offset)
}

// inOrder is InOrder for a body.
func (b *body) inOrder(ctx context.Context, from, to int64) (*body, func()) {
	t := *b.text
	var done func()
	if t.units == nil {
		t.file, done = InOrder(ctx, t.file, from, to)
	} else {
		units := *t.units
		units.file, done = InOrder(ctx, units.file, t.stored(from), t.stored(to))
		t.file = &units
	}
	view := *b
	view.text = &t
	return &view, done
}
