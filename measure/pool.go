package measure

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

const (
	// bufferBytes is the size of a read: small enough to stay in a core's own cache, and large
	// enough to hide the system call.
	bufferBytes = 256 << 10
	// maxDefaultThreads keeps the workers' memory bounded on very large machines, where memory
	// bandwidth runs out long before the cores do.
	maxDefaultThreads = 64
	// A turn takes milliseconds. One that has lasted stalledTurn is waiting for a read, not working.
	stalledTurn = time.Second
)

// Pool bounds the threads of all the work that shares it, and so the memory of each job. Work takes turns
// a chunk at a time, so a small job does not wait for a large one to end, nor any for a mount that hangs.
type Pool struct {
	turns      chan struct{}
	mu         sync.Mutex
	idle, busy []*worker
	// remote is the wider pool for objects, which isRemote.
	remote   *Pool
	isRemote bool
	// windows bounds the memory of decompressors, which does not follow from the number of threads.
	windows *archive.Budget
}

// worker is the memory that one thread works in.
type worker struct {
	pool    *Pool
	buffer  []byte
	scanner *scan.Scanner
	// since is when its turn began.
	since time.Time
}

// NewPool makes a pool of that many threads; 0 means one a core.
func NewPool(threads int) *Pool {
	if threads <= 0 {
		threads = min(runtime.GOMAXPROCS(0), maxDefaultThreads)
	}
	return &Pool{turns: make(chan struct{}, threads), windows: new(archive.Budget)}
}

func (p *Pool) threads() int { return cap(p.turns) }

func (p *Pool) acquire(ctx context.Context) (*worker, error) {
	if err := p.awaitTurn(ctx); err != nil {
		return nil, err
	}
	var w *worker
	p.mu.Lock()
	if n := len(p.idle); n > 0 {
		w, p.idle = p.idle[n-1], p.idle[:n-1]
	}
	p.mu.Unlock()
	if w == nil {
		w = &worker{pool: p, buffer: make([]byte, bufferBytes), scanner: scan.New(scan.Syntax{})}
	}
	p.beginTurn(w)
	return w, nil
}

func (p *Pool) release(w *worker) {
	p.endTurn(w)
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) < p.threads() {
		p.idle = append(p.idle, w)
	}
}

func (p *Pool) awaitTurn(ctx context.Context) error {
	if err := ctx.Err(); err != nil || p.takeFreeTurn() {
		return err
	}
	ticker := time.NewTicker(stalledTurn / 4)
	defer ticker.Stop()
	for {
		select {
		case p.turns <- struct{}{}:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
			if p.takeStalledTurn() {
				return nil
			}
		}
	}
}

func (p *Pool) takeFreeTurn() bool {
	select {
	case p.turns <- struct{}{}:
		return true
	default:
		return false
	}
}

func (p *Pool) takeStalledTurn() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.busy) == 0 || time.Since(p.busy[0].since) < stalledTurn {
		return false
	}
	p.busy = slices.Delete(p.busy, 0, 1)
	return true
}

func (p *Pool) beginTurn(w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.since, p.busy = time.Now(), append(p.busy, w)
}

func (p *Pool) endTurn(w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.Index(p.busy, w); i >= 0 {
		p.busy = slices.Delete(p.busy, i, i+1)
		<-p.turns
	}
}

// pause lets waiting work have a turn, while the caller keeps its worker.
func (p *Pool) pause(ctx context.Context, w *worker) error { return p.away(ctx, w, func() {}) }

// away is a pause that lasts at least until wait returns.
func (p *Pool) away(ctx context.Context, w *worker, wait func()) error {
	p.endTurn(w)
	wait()
	if err := p.awaitTurn(ctx); err != nil {
		return err
	}
	p.beginTurn(w)
	return nil
}

// spare starts work if a thread is idle.
func (p *Pool) spare(work func()) bool {
	if !p.takeFreeTurn() {
		return false
	}
	go func() {
		work()
		<-p.turns
	}()
	return true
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

// Each calls work for each number below n, on the pool's threads, until ctx is done. The buffer is
// work's own until it returns.
func (p *Pool) Each(ctx context.Context, n int, work func(i int, buffer []byte)) error {
	inParallel(ctx, n, p.threads(), func(i int) {
		_ = p.do(ctx, func(w *worker) error { // it fails only with ctx
			work(i, w.buffer)
			return nil
		})
	})
	return ctx.Err()
}
