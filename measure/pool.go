package measure

import (
	"context"
	"runtime"
	"sync"

	"github.com/weighbridge/weighbridge/measure/scan"
)

const (
	// bufferBytes is the size of a read: small enough to stay in a core's own cache, and large
	// enough to hide the system call.
	bufferBytes = 256 << 10
	// maxDefaultThreads keeps the workers' memory bounded on very large machines, where memory
	// bandwidth runs out long before the cores do.
	maxDefaultThreads = 64
)

// Pool bounds the threads, and so the memory, of all the work that shares it. Work takes turns a
// chunk at a time, so a small job does not wait for a large one to end.
type Pool struct {
	turns chan struct{}
	mu    sync.Mutex
	idle  []*worker
}

// worker is the memory that one thread works in.
type worker struct {
	buffer  []byte
	scanner *scan.Scanner
}

// NewPool makes a pool of that many threads; 0 means one a core.
func NewPool(threads int) *Pool {
	if threads <= 0 {
		threads = min(runtime.GOMAXPROCS(0), maxDefaultThreads)
	}
	return &Pool{turns: make(chan struct{}, threads)}
}

func (p *Pool) threads() int { return cap(p.turns) }

func (p *Pool) acquire(ctx context.Context) (*worker, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	select {
	case p.turns <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if n := len(p.idle); n > 0 {
		w := p.idle[n-1]
		p.idle = p.idle[:n-1]
		return w, nil
	}
	return &worker{buffer: make([]byte, bufferBytes), scanner: scan.New(scan.Syntax{})}, nil
}

func (p *Pool) release(w *worker) {
	p.mu.Lock()
	p.idle = append(p.idle, w)
	p.mu.Unlock()
	<-p.turns
}

// pause lets waiting work have a turn. The caller keeps its worker's memory.
func (p *Pool) pause() {
	<-p.turns
	p.turns <- struct{}{}
}

// spare starts work if a thread is idle.
func (p *Pool) spare(work func()) bool {
	select {
	case p.turns <- struct{}{}:
		go func() {
			work()
			<-p.turns
		}()
		return true
	default:
		return false
	}
}

// do runs work when a thread is free. work must not wait for the pool itself.
func (p *Pool) do(ctx context.Context, work func(*worker) error) error {
	w, err := p.acquire(ctx)
	if err != nil {
		return err
	}
	defer p.release(w)
	return work(w)
}
