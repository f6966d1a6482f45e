// Package pool bounds the threads and the memory of all the files that are being weighed at once.
package pool

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weighbridge/weighbridge/measure/archive"
)

const (
	// BufferBytes is the size of a read: small enough to stay in a core's own cache, and large
	// enough to hide the system call.
	BufferBytes = 256 << 10
	// maxDefaultThreads bounds the workers' memory on very large machines, where memory
	// bandwidth runs out long before the cores do.
	maxDefaultThreads = 64
	// A worker normally holds its slot for milliseconds. After stalledAfter it must be stuck in a
	// read, and loses the slot to waiting work.
	stalledAfter = time.Second

	// Threads that wait for the network need not be as few as the cores.
	slowReadsPerThread = 8
	maxSlowReads       = 64
)

// Pool has one CPU slot for each thread. Work holds a slot for one chunk at a time, so a small job
// waits neither for a large one to end nor for a mount that hangs.
type Pool struct {
	// Memory bounds the windows of decompressors, whose size does not follow from the number of threads.
	Memory *archive.Budget

	slots      chan struct{}
	mu         sync.Mutex
	idle, busy []*Worker
	// slow is the result of ForSlowStorage, and has isSlow set.
	slow   *Pool
	isSlow bool
}

// Worker is the memory that one thread works in.
type Worker struct {
	Buffer []byte
	// Scratch is for a format to keep its own memory from one file to the next.
	Scratch any

	pool      *Pool
	slotSince time.Time
}

// New makes a pool of that many threads; 0 means one for each core.
func New(threads int) *Pool {
	if threads <= 0 {
		threads = min(runtime.GOMAXPROCS(0), maxDefaultThreads)
	}
	return &Pool{slots: make(chan struct{}, threads), Memory: new(archive.Budget)}
}

// Threads is the number of CPU slots.
func (p *Pool) Threads() int { return cap(p.slots) }

// ForSlowStorage gives a pool with more threads, for files whose reads are network requests.
// A pool of one thread stays as it is, since the user asked for one thing at a time.
func (p *Pool) ForSlowStorage() *Pool {
	if p.Threads() == 1 || p.isSlow {
		return p
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.slow == nil {
		p.slow = New(min(p.Threads()*slowReadsPerThread, maxSlowReads))
		p.slow.isSlow = true
		p.slow.Memory = p.Memory
	}
	return p.slow
}

// Acquire waits for a CPU slot. The caller must release the worker.
func (p *Pool) Acquire(ctx context.Context) (*Worker, error) {
	if err := p.awaitSlot(ctx); err != nil {
		return nil, err
	}
	var w *Worker
	p.mu.Lock()
	last := len(p.idle) - 1
	if last >= 0 {
		w, p.idle = p.idle[last], p.idle[:last]
	}
	p.mu.Unlock()
	if w == nil {
		w = &Worker{pool: p, Buffer: make([]byte, BufferBytes)}
	}
	w.markBusy()
	return w, nil
}

// Release returns the worker and its CPU slot to the pool.
func (w *Worker) Release() {
	w.freeSlot()
	p := w.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) < p.Threads() {
		p.idle = append(p.idle, w)
	}
}

// Yield lets waiting work have the CPU slot for a while. The caller keeps the worker's memory.
func (w *Worker) Yield(ctx context.Context) error { return w.YieldDuring(ctx, func() {}) }

// YieldDuring frees the CPU slot while wait runs, and then waits for a slot again.
func (w *Worker) YieldDuring(ctx context.Context, wait func()) error {
	w.freeSlot()
	wait()
	if err := w.pool.awaitSlot(ctx); err != nil {
		return err
	}
	w.markBusy()
	return nil
}

// Do runs work on a worker when a slot is free. work must not wait for the pool itself.
func (p *Pool) Do(ctx context.Context, work func(*Worker) error) error {
	w, err := p.Acquire(ctx)
	if err != nil {
		return err
	}
	defer w.Release()
	return work(w)
}

// TryGo starts work in a goroutine if a slot is free now, and reports whether it did.
func (p *Pool) TryGo(work func()) bool {
	if !p.takeFreeSlot() {
		return false
	}
	go func() {
		work()
		<-p.slots
	}()
	return true
}

func (p *Pool) awaitSlot(ctx context.Context) error {
	if err := ctx.Err(); err != nil || p.takeFreeSlot() {
		return err
	}
	ticker := time.NewTicker(stalledAfter / 4)
	defer ticker.Stop()
	for {
		select {
		case p.slots <- struct{}{}:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
			if p.takeStalledSlot() {
				return nil
			}
		}
	}
}

func (p *Pool) takeFreeSlot() bool {
	select {
	case p.slots <- struct{}{}:
		return true
	default:
		return false
	}
}

func (p *Pool) takeStalledSlot() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.busy) == 0 || time.Since(p.busy[0].slotSince) < stalledAfter {
		return false
	}
	p.busy = slices.Delete(p.busy, 0, 1)
	return true
}

func (w *Worker) markBusy() {
	p := w.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	w.slotSince = time.Now()
	p.busy = append(p.busy, w)
}

// freeSlot does nothing for a worker that stalled and has lost its slot already.
func (w *Worker) freeSlot() {
	p := w.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.Index(p.busy, w)
	if i >= 0 {
		p.busy = slices.Delete(p.busy, i, i+1)
		<-p.slots
	}
}

// Parallel calls work for each number below n, from at most limit goroutines, until ctx is done.
func Parallel(ctx context.Context, n, limit int, work func(i int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(n, limit) {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	group.Wait()
}
