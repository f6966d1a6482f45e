package pool

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// diskSpeed is where a file's bytes seem to come from. The time that reads take is the only sign of
// that which every system gives. docs/performance.md has the figures that justify the guess.
type diskSpeed int32

const (
	pageCache diskSpeed = iota
	// A fast disk needs many reads in flight, so a worker frees its CPU slot while it reads.
	fastDisk
	// A slow disk also needs each chunk fetched whole, or it spends its time seeking between chunks.
	slowDisk
)

const (
	// A read from the page cache takes a tenth of minDiskRead.
	minDiskRead = 200 * time.Microsecond
	// A disk is slow if a chunk's reads together take slowDiskLag more than slowDiskRead each.
	slowDiskRead, slowDiskLag = time.Millisecond, 20 * time.Millisecond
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
	// speed is the diskSpeed that the latest chunk measured.
	speed atomic.Int32
}

// NewChunks makes the limits for one job.
func (p *Pool) NewChunks() *Chunks {
	inFlight := p.Threads()
	if p.Threads() > 1 && !p.isSlow {
		inFlight = max(inFlight, min(inFlight*diskReadsPerThread, maxDiskReads))
	}
	return &Chunks{pool: p, inFlight: semaphore.NewWeighted(int64(inFlight)), onCPU: semaphore.NewWeighted(int64(p.Threads()))}
}

// Chunk is a worker that reads one chunk of a file in order, in the way that suits the disk.
type Chunk struct {
	*Worker
	chunks *Chunks
	// These say which of the job's limits the chunk counts towards.
	isInFlight, isOnCPU bool

	advised, measured diskSpeed
	longReads         int
	lag               time.Duration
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

// Read calls read, which returns true at the end of the chunk, and times it. Whenever the disk proves
// slower than was thought, advise is called first, with fetch set if the rest of the chunk should be
// requested at once.
func (c *Chunk) Read(ctx context.Context, advise func(fetch bool), read func() (isLast bool)) error {
	speed := &c.chunks.speed
	var isLast bool
	timedRead := func() {
		known := diskSpeed(speed.Load())
		if known > c.advised {
			c.advised = known
			advise(known == slowDisk)
		}
		start := time.Now()
		isLast = read()
		c.measure(time.Since(start))
	}
	if diskSpeed(speed.Load()) == pageCache || c.pool.Threads() == 1 {
		timedRead()
	} else {
		c.leaveCPU()
		if err := c.YieldDuring(ctx, timedRead); err != nil {
			return err
		}
	}
	if isLast || c.measured > diskSpeed(speed.Load()) {
		speed.Store(int32(c.measured))
	}
	return nil
}

func (c *Chunk) measure(took time.Duration) {
	if took >= minDiskRead {
		c.longReads++
	}
	c.lag += took - slowDiskRead
	if c.lag > slowDiskLag {
		c.measured = slowDisk
	} else if c.longReads >= minLongReads {
		c.measured = max(c.measured, fastDisk)
	}
}
