package measure

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// This file has what differs when a file is not in the page cache. How long reads take is the one
// sign of that which every system gives. docs/performance.md has the figures behind the constants.

// pace is where the bytes of the last chunk seemed to come from.
type pace int32

const (
	fromMemory pace = iota
	// A fast disk gives its best only with many reads under way, so a thread that reads lends out its turn.
	fromDisk
	// A slow one also needs them long, or it spends its time moving between the chunks.
	fromSlowDisk
)

const (
	// A read from memory takes a tenth of diskRead.
	diskRead = 200 * time.Microsecond
	// A disk is slow if a chunk's reads fall more than slowDiskLag behind slowDiskRead each.
	slowDiskRead, slowDiskLag = time.Millisecond, 20 * time.Millisecond
	// One late read in a chunk may only have lost the CPU.
	fewestLateReads = 2

	diskReadsPerThread = 4
	maxDiskReads       = 16
)

// chunkSlots bound a job's chunks, even when their reads stall and they lose their turns.
type chunkSlots struct {
	// A chunk is keeping until it first lends out its turn. There is one such slot for each thread, so
	// that a job on a mount that hangs stalls each only once.
	underWay, keeping *semaphore.Weighted
}

func (p *Pool) newChunkSlots() chunkSlots {
	chunks := p.threads()
	if p.lendsTurns() && !p.isRemote {
		chunks = max(chunks, min(chunks*diskReadsPerThread, maxDiskReads))
	}
	return chunkSlots{semaphore.NewWeighted(int64(chunks)), semaphore.NewWeighted(int64(p.threads()))}
}

// lendsTurns is false for a pool of one thread, which means one thing at a time.
func (p *Pool) lendsTurns() bool { return p.threads() > 1 }

// pacedReader reads one chunk in order, at the pace that the chunk before it found.
type pacedReader struct {
	*text
	worker *worker
	end    int64
	// disk is nil if the file takes no advice.
	disk storage.ReadAheadFile
	// lending is called before each read for which the turn is lent out.
	lending func()
	// shared holds the job's pace. The reads so far would make it found.
	shared      *atomic.Int32
	pace, found pace
	lateReads   int
	lag         time.Duration
}

// next reads from at towards the end of the chunk.
func (r *pacedReader) next(ctx context.Context, at int64) (p []byte, err error) {
	if r.disk == nil {
		return r.read(r.worker.buffer, at, r.end)
	}
	timedRead := func() {
		if known := pace(r.shared.Load()); known > r.pace {
			r.pace = known
			r.disk.Advise(r.stored(at), r.stored(r.end), known == fromSlowDisk)
		}
		start := time.Now()
		p, err = r.read(r.worker.buffer, at, r.end)
		r.note(time.Since(start))
	}
	if pace(r.shared.Load()) == fromMemory || !r.worker.pool.lendsTurns() {
		timedRead()
	} else {
		r.lending()
		if stopped := r.worker.pool.away(ctx, r.worker, timedRead); stopped != nil {
			return nil, stopped
		}
	}
	if at+int64(len(p)) == r.end || r.found > pace(r.shared.Load()) {
		r.shared.Store(int32(r.found))
	}
	return p, err
}

func (r *pacedReader) note(took time.Duration) {
	if took >= diskRead {
		r.lateReads++
	}
	if r.lag += took - slowDiskRead; r.lag > slowDiskLag {
		r.found = fromSlowDisk
	} else if r.lateReads >= fewestLateReads {
		r.found = max(r.found, fromDisk)
	}
}

// disk is the file as stored, if it takes advice.
func (t *text) disk() storage.ReadAheadFile {
	file := t.file
	if t.units != nil {
		file = t.units.file
	}
	advised, _ := file.(storage.ReadAheadFile)
	return advised
}
