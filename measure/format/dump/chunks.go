package dump

import (
	"bytes"
	"context"
	"io"
	"sync"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"
	"github.com/weighbridge/weighbridge/measure/format/dump/internal/rowscan"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	maxChunkBytes = 8 << 20
	// minSlowChunkBytes takes about as long to arrive from slow storage as a request takes to be answered.
	minSlowChunkBytes = 2 << 20
	// chunksAhead is how far, for each thread, scanning may run ahead of the parser.
	chunksAhead = 4
	// keptBytes of the text after a table's rows are kept for the parser, which is enough to reach the next table's.
	keptBytes = 2 << 10
	// maxCopyEnds bounds the memory of a chunk that has many tiny tables.
	maxCopyEnds = 1 << 10
)

// scanners is the memory for counting rows on one thread.
type scanners struct {
	values rowscan.Values
	copy   rowscan.Copy
}

var idleScanners = sync.Pool{New: func() any { return new(scanners) }}

func getScanners() *scanners {
	s, _ := idleScanners.Get().(*scanners)
	return s
}

func (s *scanners) release() { idleScanners.Put(s) }

// chunk is the scan of the bytes between two cuts, on a guess of what they are.
type chunk struct {
	from, to int64
	// stops are the places that the parser can go from and to, in order.
	stops []stop
	err   error
	done  chan struct{}
}

// stop is an offset, with what lies between the chunk's first stop and it.
type stop struct {
	offset int64
	tally  rowscan.CopyTally
	rows   int64
	// text, unless nil, says that the line `\.` is here, and starts with it.
	text []byte
}

// chunkQueue scans a file from an offset on, on all threads, and hands out the chunks in order.
type chunkQueue struct {
	chunks  chan *chunk
	first   *chunk
	cancel  func()
	running sync.WaitGroup
}

// startChunks scans COPY text if pattern is nil. The chunks grow with the distance from origin, so that little work is
// lost when the rows end.
func startChunks(ctx context.Context, in *format.Input, origin, from int64, pattern *rowscan.Pattern) *chunkQueue {
	threads := int64(in.Pool.Threads())
	q := &chunkQueue{chunks: make(chan *chunk, chunksAhead*threads)}
	ctx, q.cancel = context.WithCancel(ctx)
	q.running.Go(func() {
		defer close(q.chunks)
		for at := from; at < in.File.Size; {
			size := min(max((at-origin)/(4*chunksAhead*threads), pool.BufferBytes), maxChunkBytes, max(in.File.Size/64, pool.BufferBytes))
			if in.IsSlow() {
				size = max(size, minSlowChunkBytes)
			}
			to := (at + size) / pool.BufferBytes * pool.BufferBytes
			if in.ChunkBytes > 0 {
				to = at + in.ChunkBytes
			}
			c := &chunk{from: at, to: min(to, in.File.Size), done: make(chan struct{})}
			select {
			case q.chunks <- c:
			case <-ctx.Done():
				return
			}
			w, err := in.Chunks.Start(ctx)
			if err != nil {
				c.err = err
				close(c.done)
				return
			}
			q.running.Go(func() {
				defer close(c.done)
				defer w.Done()
				c.err = c.scan(ctx, in.File, w, pattern, c.from == from)
			})
			at = c.to
		}
	})
	return q
}

// peek returns the first chunk, which may not be done yet, or nil if there are no more.
func (q *chunkQueue) peek() *chunk {
	if q.first == nil {
		q.first = <-q.chunks
	}
	return q.first
}

func (q *chunkQueue) drop() { q.first = nil }

func (q *chunkQueue) stop() {
	q.cancel()
	q.running.Wait()
}

// chunkReader reads the bytes of one chunk in order.
type chunkReader struct {
	ctx    context.Context
	file   *format.File
	view   io.ReaderAt
	worker *pool.Chunk
	// data starts at offset.
	data       []byte
	offset, to int64
	nuls       int
}

// advance drops n bytes and reads more. It reports whether there were any, and room for them.
func (r *chunkReader) advance(n int) (ok bool, err error) {
	buffer := r.worker.Buffer
	kept := copy(buffer, r.data[n:])
	r.offset += int64(n)
	at := r.offset + int64(kept)
	// A row that crosses the cut most likely ends soon after it.
	end := min(max(r.to, at)+int64(max(keptBytes, kept)), r.file.Size)
	var more []byte
	read := func() (isLast bool) {
		more, err = format.ReadRange(r.view, r.file.Size, buffer[kept:], at, end)
		return at+int64(len(more)) >= r.to
	}
	if disk, takesAdvice := r.file.ReaderAt.(storage.ReadAheadFile); !takesAdvice {
		read()
	} else if err := r.worker.Read(r.ctx, disk.AdviseSequential, read); err != nil {
		return false, err
	}
	r.data = buffer[:kept+len(more)]
	r.nuls = lex.TrailingNULs(r.nuls, more)
	switch {
	case err != nil:
		return false, err
	case r.nuls >= scan.HoleBytes:
		return false, lex.ErrHole
	default:
		return len(more) > 0, r.ctx.Err()
	}
}

func (c *chunk) scan(ctx context.Context, file *format.File, w *pool.Chunk, pattern *rowscan.Pattern, startsRow bool) error {
	view, endRequest := storage.InOrder(ctx, file.ReaderAt, c.from, min(c.to+16*keptBytes, file.Size))
	defer endRequest()
	s := getScanners()
	defer s.release()
	r := &chunkReader{ctx: ctx, file: file, view: view, worker: w, offset: c.from, to: c.to}
	if pattern == nil {
		return c.scanCopy(r, &s.copy)
	}
	return c.scanInserts(r, &s.values, pattern, startsRow)
}

// scanCopy takes all of the bytes for COPY text. It stops at both cuts, and at each line `\.`.
func (c *chunk) scanCopy(r *chunkReader, scanner *rowscan.Copy) error {
	last := stop{offset: c.from}
	c.stops = append(c.stops, last)
	for last.offset < c.to && len(c.stops) < maxCopyEnds {
		if _, err := r.advance(int(last.offset - r.offset)); err != nil {
			return err
		}
		end := r.offset + int64(len(r.data))
		if end < r.file.Size {
			end -= keptBytes
		}
		for end = min(end, c.to); last.offset < end && len(c.stops) < maxCopyEnds; {
			rest := r.data[last.offset-r.offset:]
			tally, n, isEnd := scanner.Skip(rest, int(end-last.offset))
			last.offset += int64(n)
			last.tally.Add(tally)
			if isEnd {
				c.stops = append(c.stops, stop{offset: last.offset, tally: last.tally, text: bytes.Clone(rest[n:min(n+keptBytes, len(rest))])})
			}
		}
	}
	c.stops = append(c.stops, last)
	return nil
}

// scanInserts stops at the first row that seems to start in the chunk, and after the last that fits the pattern.
func (c *chunk) scanInserts(r *chunkReader, scanner *rowscan.Values, pattern *rowscan.Pattern, startsRow bool) error {
	ok, err := r.advance(0)
	n := 0
	if ok && !startsRow {
		n = pattern.GuessRowStart(r.data)
	}
	if !ok || n < 0 || r.offset+int64(n) > c.to {
		return err
	}
	first := stop{offset: r.offset + int64(n)}
	last := first
	for ok {
		rest := r.data[n:]
		skipped := scanner.Skip(pattern, rest, int(c.to-last.offset))
		last.offset += int64(skipped.Bytes)
		last.rows += skipped.Rows
		last.tally.Lines += int64(bytes.Count(rest[:skipped.Bytes], []byte("\n")))
		if skipped.IsStuck || skipped.IsAtLimit {
			break
		}
		ok, err = r.advance(n + skipped.Bytes)
		n = 0
	}
	c.stops = []stop{first, last}
	return err
}
