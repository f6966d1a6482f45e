package measure

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	// A chunk is long enough to make its seams cheap, and short enough to keep every thread busy
	// to the end.
	maxChunkBytes = 8 << 20
	minChunks     = 64
	// chunksAhead is how far, for each thread, scanning may run ahead of the merge.
	chunksAhead = 16
	// seamReadBytes is the first read past a cut; it doubles until the row ends.
	seamReadBytes = 4 << 10
)

// body is the part of a text that the scanner reads. A row begins at start.
type body struct {
	*text
	syntax     scan.Syntax
	start, end int64
	// of is the file that a Farm is to open.
	of *FileTask
	// marks, if set, is where to note a row end for about every markBytes.
	marks     *[]Mark
	markBytes int64
}

// chunk is the scan of the rows between two cuts: from the first row end at or after one cut to the
// first at or after the next.
type chunk struct {
	from, to int64
	summary  scan.Summary
	marks    []Mark
	// whole is unset if the scan found no start, or did not reach the end of its last row.
	whole bool
	err   error
	done  chan struct{}
}

// scanChunks scans a body on all threads and hands consecutive summaries to merge, until it returns
// false. Each chunk guesses where its first row starts; one whose guess was wrong is scanned again
// from where the one before it truly ended.
func (j *job) scanChunks(ctx context.Context, b *body, merge func(scan.Summary) bool) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	chunks := make(chan *chunk, chunksAhead*j.Pool.threads())
	running.Go(func() {
		defer close(chunks)
		if j.Executor != nil && b.of != nil {
			j.farmChunks(ctx, b, chunks, &running)
		} else {
			j.startChunks(ctx, b, b.cuts(j.chunkBytes), chunks, &running)
		}
	})

	at, records := b.start, int64(0)
	for c := range chunks {
		<-c.done
		if c.err != nil {
			return c.err
		}
		if at > c.to || at == b.end {
			continue // a long row covers this chunk
		}
		if !c.whole || c.summary.Start != at {
			c.from = at
			if err := j.Pool.do(ctx, func(w *worker) error { return j.scanChunk(ctx, w, b, c, false, func() {}) }); err != nil {
				return err
			}
		}
		for _, m := range c.marks {
			*b.marks = append(*b.marks, Mark{m.Offset, records + m.Records})
		}
		at, records = c.summary.End, records+c.summary.Records
		if !merge(c.summary) {
			return nil
		}
	}
	return ctx.Err()
}

// cuts yields the bounds of each chunk; size 0 means the usual one.
func (b *body) cuts(size int64) iter.Seq2[int64, int64] {
	if size == 0 {
		size = min(max(b.size/minChunks/bufferBytes, 1)*bufferBytes, maxChunkBytes)
		if storage.TraitsOf(b.name).Slow {
			size = max(size, minRemoteChunkBytes)
		}
	}
	return func(yield func(from, to int64) bool) {
		for from := b.start; from < b.end && yield(from, min((from/size+1)*size, b.end)); {
			from = (from/size + 1) * size
		}
	}
}

func (j *job) startChunks(ctx context.Context, b *body, cuts iter.Seq2[int64, int64], chunks chan<- *chunk, running *sync.WaitGroup) {
	for from, to := range cuts {
		c := &chunk{from: from, to: to, done: make(chan struct{})}
		select {
		case chunks <- c:
		case <-ctx.Done():
			return
		}
		w, err := j.startScanning(ctx)
		if err != nil {
			c.err = err
			close(c.done)
			return
		}
		running.Go(func() {
			stopKeeping := sync.OnceFunc(func() { j.scanning.keeping.Release(1) })
			c.err = j.scanChunk(ctx, w, b, c, c.from > b.start, stopKeeping)
			j.Pool.release(w)
			stopKeeping()
			j.scanning.underWay.Release(1)
			close(c.done)
		})
	}
}

func (j *job) startScanning(ctx context.Context) (*worker, error) {
	if err := j.scanning.underWay.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	if err := j.scanning.keeping.Acquire(ctx, 1); err != nil {
		j.scanning.underWay.Release(1)
		return nil, err
	}
	w, err := j.Pool.acquire(ctx)
	if err != nil {
		j.scanning.keeping.Release(1)
		j.scanning.underWay.Release(1)
	}
	return w, err
}

// scanChunk fills in a chunk, whose first row starts at c.from unless it is to be guessed.
func (j *job) scanChunk(ctx context.Context, w *worker, b *body, c *chunk, guess bool, lending func()) error {
	b, done := b.inOrder(ctx, c.from, c.to+overrunBytes)
	defer done()
	reads := pacedReader{text: b.text, worker: w, end: c.to, disk: b.disk(), lending: lending, shared: j.pace}
	c.summary.Start, c.marks = c.from, nil
	w.scanner.Reset(b.syntax)
	limit := b.end
	for at := c.from; at < c.to; {
		if err := ctx.Err(); err != nil {
			return err
		}
		p, err := reads.next(ctx, at)
		if err != nil {
			return err
		}
		at += int64(len(p))
		if guess {
			start := w.scanner.GuessRowStart(b.syntax, p)
			if start < 0 {
				continue
			}
			w.scanner.Reset(b.syntax)
			guess, p = false, p[start:]
			c.summary.Start = at - int64(len(p))
			// After a wrong guess, a row can seem to run on to the end of the file.
			limit = min(c.to+maxChunkBytes, b.end)
		}
		b.feed(w.scanner, c, p)
	}
	if guess {
		return nil
	}

	end, found, err := b.finishRow(ctx, w, c.to, limit)
	if c.whole = found || end == b.end; c.whole {
		c.summary.End, c.summary.Tally = end, w.scanner.Finish()
	}
	return err
}

func (b *body) feed(s *scan.Scanner, c *chunk, p []byte) {
	if b.marks == nil {
		s.Feed(p)
		return
	}
	for piece := range slices.Chunk(p, minMarkBytes) {
		s.Feed(piece)
		end, found := s.LastRowEnd()
		if end += c.summary.Start; found && (len(c.marks) == 0 || end/b.markBytes > c.marks[len(c.marks)-1].Offset/b.markBytes) {
			c.marks = append(c.marks, Mark{end, s.Tally().Records})
		}
	}
}

// finishRow feeds the scanner from a cut to the next row end, and returns where it stopped.
func (b *body) finishRow(ctx context.Context, w *worker, at, limit int64) (end int64, found bool, err error) {
	for size := seamReadBytes; at < limit; size = min(2*size, bufferBytes) {
		if err := ctx.Err(); err != nil {
			return 0, false, err
		}
		p, err := b.read(w.buffer[:size], at, b.end)
		if err != nil {
			return 0, false, err
		}
		// The last byte is kept back to see whether it is the LF of a CRLF.
		fed := p
		if at+int64(len(p)) < b.end {
			fed = p[:len(p)-1]
		}
		n, found := w.scanner.FinishRow(fed)
		if found {
			return at + int64(b.syntax.AfterEnding(p, n-1)), true, nil
		}
		at += int64(n)
	}
	return at, false, nil
}
