package pool

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// A file that is not in the page cache needs more reads in flight. The time that reads take is the only sign
// of that which every system gives. docs/performance.md has the cost of going without this guess.
const (
	// A read from the page cache takes a tenth of minDiskRead.
	minDiskRead = 200 * time.Microsecond
	// One long read in a chunk may only mean that its thread was descheduled.
	minLongReads = 2

	diskReadsPerThread = 4
	maxDiskReads       = 16
)

// Chunks limits how many chunks one job reads at once, even when reads stall and lose their CPU slots.
type Chunks struct {
	pool *Pool
	// inFlight counts all chunks. onCPU counts those that have not yet freed their CPU slot for a read,
	// and allows one for each thread, so that a mount that hangs stalls each slot only once.
	inFlight, onCPU *semaphore.Weighted
	// isFromDisk says that the latest chunk had long reads.
	isFromDisk atomic.Bool
}

// NewChunks makes the limits for one job.
func (p *Pool) NewChunks() *Chunks {
	inFlight := p.Threads()
	if p.Threads() > 1 && !p.isSlow {
		inFlight = max(inFlight, min(inFlight*diskReadsPerThread, maxDiskReads))
	}
	return &Chunks{pool: p, inFlight: semaphore.NewWeighted(int64(inFlight)), onCPU: semaphore.NewWeighted(int64(p.Threads()))}
}

// Chunk is a worker that reads one chunk of a file in order, and frees its CPU slot while it waits for a disk.
type Chunk struct {
	*Worker
	chunks *Chunks
	// These say which of the job's limits the chunk counts towards.
	isInFlight, isOnCPU bool

	hasAdvised bool
	longReads  int
}

// Start waits until the job may read one more chunk. The caller must call Done.
func (c *Chunks) Start(ctx context.Context) (*Chunk, error) {
	if err := c.inFlight.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	if err := c.onCPU.Acquire(ctx, 1); err != nil {
		c.inFlight.Release(1)
		return nil, err
	}
	w, err := c.pool.Acquire(ctx)
	if err != nil {
		c.onCPU.Release(1)
		c.inFlight.Release(1)
		return nil, err
	}
	return &Chunk{Worker: w, chunks: c, isInFlight: true, isOnCPU: true}, nil
}

// Restart is Start outside the job's limits, for a chunk that the merge needs read again.
func (c *Chunks) Restart(ctx context.Context) (*Chunk, error) {
	w, err := c.pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	return &Chunk{Worker: w, chunks: c}, nil
}

// Done releases the worker, and lets another chunk start.
func (c *Chunk) Done() {
	c.Release()
	c.leaveCPU()
	if c.isInFlight {
		c.chunks.inFlight.Release(1)
	}
}

func (c *Chunk) leaveCPU() {
	if c.isOnCPU {
		c.isOnCPU = false
		c.chunks.onCPU.Release(1)
	}
}

// Read calls read, which returns true at the end of the chunk, and times it. advise is called before
// the chunk's first read from a disk.
func (c *Chunk) Read(ctx context.Context, advise func(), read func() (isLast bool)) error {
	isFromDisk := c.chunks.isFromDisk.Load()
	var isLast bool
	timedRead := func() {
		if isFromDisk && !c.hasAdvised {
			c.hasAdvised = true
			advise()
		}
		start := time.Now()
		isLast = read()
		if time.Since(start) >= minDiskRead {
			c.longReads++
		}
	}
	if !isFromDisk || c.pool.Threads() == 1 {
		timedRead()
	} else {
		c.leaveCPU()
		if err := c.YieldDuring(ctx, timedRead); err != nil {
			return err
		}
	}
	wasSlow := c.longReads >= minLongReads
	if isLast || wasSlow {
		c.chunks.isFromDisk.Store(wasSlow)
	}
	return nil
}
