package text

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	// A chunk is long enough that its boundaries cost little, and short enough to keep every thread busy
	// to the end.
	maxChunkBytes = 8 << 20
	minChunks     = 64
	// minSlowChunkBytes takes about as long to arrive from slow storage as a request takes to be answered.
	minSlowChunkBytes = 2 << 20
	// chunksAhead is how far, for each thread, scanning may run ahead of the merge.
	chunksAhead = 16
	// rowEndReadBytes is the first read past a cut; it doubles until the row ends.
	rowEndReadBytes = 4 << 10
	// overrunBytes is requested with a chunk, since its last row most likely ends within them.
	overrunBytes = 4 * rowEndReadBytes
)

// body is the part of a file that the scanner reads, between any header and any footer. A row begins at start.
type body struct {
	*file
	syntax     scan.Syntax
	start, end int64
}

// chunkScan is one scan of a body, cut into chunks that are scanned in parallel and merged in order.
type chunkScan struct {
	job *format.Job
	body
	isSlow bool
	// run, if set, has other machines scan the chunks.
	run format.RunParts
	// checkpointBytes, unless 0, is about how far apart to note checkpoints.
	checkpointBytes int64
	checkpoints     []format.Checkpoint
}

// chunk is the scan of the rows between two cuts: from the first row end at or after one cut to the
// first at or after the next.
type chunk struct {
	from, to    int64
	summary     scan.Summary
	checkpoints []format.Checkpoint
	// isComplete is unset if the scan found no row's start, or did not reach the end of its last row.
	isComplete bool
	err        error
	done       chan struct{}
}

// scan hands the summaries of consecutive chunks to merge, until that returns false. Each chunk guesses
// where its first row starts; one whose guess was wrong is scanned again from where the one before it ended.
func (s *chunkScan) scan(ctx context.Context, merge func(scan.Summary) bool) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	chunks := make(chan *chunk, chunksAhead*s.job.Pool.Threads())
	running.Go(func() {
		defer close(chunks)
		if s.run != nil {
			s.startParts(ctx, chunks, &running)
		} else {
			s.startChunks(ctx, s.cuts(), chunks, &running)
		}
	})

	at, records := s.start, int64(0)
	for c := range chunks {
		<-c.done
		if c.err != nil {
			return c.err
		}
		if at > c.to || at == s.end {
			continue // A long row covers this chunk.
		}
		if !c.isComplete || c.summary.Start != at {
			if err := s.rescan(ctx, c, at); err != nil {
				return err
			}
		}
		for _, point := range c.checkpoints {
			s.checkpoints = append(s.checkpoints, format.Checkpoint{Offset: point.Offset, Records: records + point.Records})
		}
		at = c.summary.End
		records += c.summary.Records
		if !merge(c.summary) {
			return nil
		}
	}
	return ctx.Err()
}

// cuts yields the bounds of each chunk.
func (s *chunkScan) cuts() iter.Seq2[int64, int64] {
	size := s.job.ChunkBytes
	if size == 0 {
		size = min(max(s.size/minChunks/pool.BufferBytes, 1)*pool.BufferBytes, maxChunkBytes)
		if s.isSlow {
			size = max(size, minSlowChunkBytes)
		}
	}
	return func(yield func(from, to int64) bool) {
		for from := s.start; from < s.end && yield(from, min((from/size+1)*size, s.end)); {
			from = (from/size + 1) * size
		}
	}
}

func (s *chunkScan) startChunks(ctx context.Context, cuts iter.Seq2[int64, int64], chunks chan<- *chunk, running *sync.WaitGroup) {
	for from, to := range cuts {
		c := &chunk{from: from, to: to, done: make(chan struct{})}
		select {
		case chunks <- c:
		case <-ctx.Done():
			return
		}
		w, err := s.job.Chunks.Start(ctx)
		if err != nil {
			c.err = err
			close(c.done)
			return
		}
		running.Go(func() {
			defer close(c.done)
			defer w.Done()
			c.err = s.scanChunk(ctx, w, c, c.from > s.start)
		})
	}
}

func (s *chunkScan) rescan(ctx context.Context, c *chunk, rowStart int64) error {
	w, err := s.job.Chunks.Restart(ctx)
	if err != nil {
		return err
	}
	defer w.Done()
	c.from = rowStart
	return s.scanChunk(ctx, w, c, false)
}

// scanChunk fills in a chunk, whose first row starts at c.from unless that is to be guessed.
func (s *chunkScan) scanChunk(ctx context.Context, w *pool.Chunk, c *chunk, guess bool) error {
	b, endRequest := s.inOrder(ctx, c.from, c.to+overrunBytes)
	defer endRequest()
	scanner := scannerOf(w.Worker)
	scanner.Reset(b.syntax)
	c.summary.Start, c.checkpoints = c.from, nil
	limit := b.end
	for at := c.from; at < c.to; {
		if err := ctx.Err(); err != nil {
			return err
		}
		p, err := b.readChunk(ctx, w, at, c.to)
		if err != nil {
			return err
		}
		at += int64(len(p))
		if guess {
			start := scanner.GuessRowStart(b.syntax, p)
			if start < 0 {
				continue
			}
			scanner.Reset(b.syntax)
			guess = false
			p = p[start:]
			c.summary.Start = at - int64(len(p))
			// After a wrong guess, a row can seem to run on to the end of the file.
			limit = min(c.to+maxChunkBytes, b.end)
		}
		s.feed(scanner, c, p)
	}
	if guess {
		return nil
	}

	end, found, err := b.finishRow(ctx, w.Worker, c.to, limit)
	c.isComplete = found || end == b.end
	if c.isComplete {
		c.summary.End, c.summary.Tally = end, scanner.Finish()
	}
	return err
}

func (s *chunkScan) feed(scanner *scan.Scanner, c *chunk, p []byte) {
	if s.checkpointBytes == 0 {
		scanner.Feed(p)
		return
	}
	for piece := range slices.Chunk(p, format.MinCheckpointBytes) {
		scanner.Feed(piece)
		end, found := scanner.LastRowEnd()
		end += c.summary.Start
		n := len(c.checkpoints)
		if found && (n == 0 || end/s.checkpointBytes > c.checkpoints[n-1].Offset/s.checkpointBytes) {
			c.checkpoints = append(c.checkpoints, format.Checkpoint{Offset: end, Records: scanner.Tally().Records})
		}
	}
}

// inOrder gives a view of the body in which the reads from one offset to another share one request to slow storage.
func (b body) inOrder(ctx context.Context, from, to int64) (view *body, endRequest func()) {
	f := *b.file
	if f.units == nil {
		f.reader, endRequest = storage.InOrder(ctx, f.reader, from, to)
	} else {
		units := *f.units
		units.file, endRequest = storage.InOrder(ctx, units.file, f.storedOffset(from), f.storedOffset(to))
		f.reader = &units
	}
	b.file = &f
	return &b, endRequest
}

// readChunk reads on from at towards the end of the chunk.
func (f *file) readChunk(ctx context.Context, w *pool.Chunk, at, end int64) (p []byte, err error) {
	stored := f.reader
	if f.units != nil {
		stored = f.units.file
	}
	disk, takesAdvice := stored.(storage.ReadAheadFile)
	if !takesAdvice {
		return f.read(w.Buffer, at, end)
	}
	cancelled := w.Read(ctx, disk.AdviseSequential, func() (isLast bool) {
		p, err = f.read(w.Buffer, at, end)
		return at+int64(len(p)) == end
	})
	if cancelled != nil {
		return nil, cancelled
	}
	return p, err
}

// finishRow feeds the worker's scanner from an offset to the next row end, and returns where it stopped.
func (b *body) finishRow(ctx context.Context, w *pool.Worker, at, limit int64) (end int64, found bool, err error) {
	for size := rowEndReadBytes; at < limit; size = min(2*size, pool.BufferBytes) {
		if err := ctx.Err(); err != nil {
			return 0, false, err
		}
		p, err := b.read(w.Buffer[:size], at, b.end)
		if err != nil {
			return 0, false, err
		}
		// The last byte is kept back to see whether it is the LF of a CRLF.
		fed := p
		if at+int64(len(p)) < b.end {
			fed = p[:len(p)-1]
		}
		n, found := scannerOf(w).FinishRow(fed)
		if found {
			return at + int64(b.syntax.AfterEnding(p, n-1)), true, nil
		}
		at += int64(n)
	}
	return at, false, nil
}
