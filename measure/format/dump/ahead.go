package dump

import (
	"bytes"
	"cmp"
	"io"

	"github.com/weighbridge/weighbridge/measure/format/dump/internal/rowscan"
)

// minAheadBytes of a table's INSERT statements are read by the parser alone, since a short table is not worth more threads.
const minAheadBytes = 512 << 10

// readAhead has other threads scan the file beyond the parser, on the guess that it goes on as it is. The parser
// takes over a chunk's count only where it has reached that chunk's stop by itself, and so has proved the guess.
// Its methods do nothing if it is nil.
type readAhead struct {
	reading *reading
	queue   *chunkQueue
	// pattern is what the queue takes rows to be like, and is nil for COPY text. run is the start of their insertRun.
	pattern *rowscan.Pattern
	run     int64
	// startedAt is the offset at which the queue was last started.
	startedAt int64
}

func (a *readAhead) stop() {
	if a != nil && a.queue != nil {
		a.wait(a.queue.stop)
		a.queue = nil
	}
}

// wait frees the parser's CPU slot meanwhile, since the chunks need it.
func (a *readAhead) wait(until func()) {
	r := a.reading
	if err := r.worker.YieldDuring(r.ctx, until); err != nil {
		r.Fail(err)
	}
}

func (a *readAhead) start(origin int64, pattern *rowscan.Pattern) {
	a.stop()
	r := a.reading
	a.startedAt, a.pattern, a.run = r.Offset(), pattern, origin
	a.queue = startChunks(r.ctx, r.in, origin, a.startedAt, pattern)
}

// next waits for the first chunk, and returns nil if there is none or it has failed.
func (a *readAhead) next() *chunk {
	c := a.queue.peek()
	if c == nil {
		return nil
	}
	<-c.done
	if c.err != nil {
		return nil // The parser meets the same failure when it gets there.
	}
	return c
}

// jump moves the parser on to a stop, past the given number of lines.
func (a *readAhead) jump(to stop, lines int64) {
	r := a.reading
	end := to.offset + int64(len(to.text))
	r.text = io.MultiReader(bytes.NewReader(to.text), io.NewSectionReader(r.in.ReaderAt(), end, r.in.File.Size-end))
	r.reportProgress(int64(len(to.text)) - int64(len(r.Rest())))
	r.Jump(to.offset, r.Line()+lines, r)
}

// isFor reports whether the queue scans the parser's present run of INSERT statements as the parser would.
func (a *readAhead) isFor(run *insertRun) bool {
	return a != nil && a.queue != nil && a.pattern != nil && a.run == run.start && *a.pattern == run.pattern
}

// bytesToCut is how far the parser should scan by itself before it calls skipInserts, and at most n.
func (a *readAhead) bytesToCut(p *parser, n int) int {
	if !a.isFor(&p.inserts) || a.queue.first == nil {
		return n
	}
	return int(min(a.queue.first.from-p.Offset(), int64(n)))
}

// skipInserts starts and ends just past the "(" of a row. It reports whether it has moved the parser.
func (a *readAhead) skipInserts(p *parser, isStuck bool) bool {
	if a == nil || isStuck {
		return false
	}
	run, r := &p.inserts, a.reading
	if !a.isFor(run) {
		if p.Offset()-max(run.start, a.startedAt) < cmp.Or(r.in.ChunkBytes, minAheadBytes) {
			return false
		}
		pattern := run.pattern
		a.start(run.start, &pattern)
	}
	if a.queue.first != nil && a.queue.first.from > p.Offset() {
		return false
	}
	at := stop{offset: p.Offset()}
	a.wait(func() {
		for c := a.queue.peek(); c != nil && c.from <= at.offset; c = a.queue.peek() {
			if a.next() != nil && len(c.stops) > 0 {
				first, last := c.stops[0], c.stops[1]
				if first.offset > at.offset {
					return
				}
				if first.offset == at.offset {
					p.count(run.table, last.rows)
					r.reportProgress(last.offset - at.offset)
					at.offset, at.tally.Lines = last.offset, at.tally.Lines+last.tally.Lines
				}
			}
			a.queue.drop()
		}
	})
	if at.offset == p.Offset() {
		return false
	}
	a.jump(at, at.tally.Lines)
	return true
}

// skipCopy moves the parser on among the rows of a COPY, to their end if it can. The queue runs on from one table into
// the next, since whatever lies between them, the first line `\.` after a table's start is its end.
func (a *readAhead) skipCopy(p *parser, t *table) (tally rowscan.CopyTally, isEnd bool) {
	if a == nil || p.Ended() {
		return tally, false
	}
	if a.queue == nil || a.pattern != nil {
		a.start(p.Offset(), nil)
	}
	at := stop{offset: p.Offset()}
	isLost := false
	follow := func() {
		for c := a.next(); c != nil; c = a.next() {
			from, to, ok := c.copyStretch(p, at.offset)
			if ok {
				more := rowscan.CopyTally{Lines: to.tally.Lines - from.Lines, Tabs: to.tally.Tabs - from.Tabs}
				tally.Add(more)
				p.count(t, more.Lines)
				a.reading.reportProgress(to.offset - at.offset)
				at = to
			}
			isLost = at.offset < c.to && at.offset >= c.stops[len(c.stops)-1].offset
			if at.text != nil || at.offset < c.to {
				return
			}
			a.queue.drop()
		}
	}
	if a.isReady(p.Offset()) {
		follow()
	} else {
		a.wait(follow)
	}
	if at.offset > p.Offset() {
		a.jump(at, tally.Lines)
	}
	if isLost {
		a.stop()
	}
	return tally, at.text != nil
}

// isReady reports whether the end of the table that an offset is in can be had without waiting.
func (a *readAhead) isReady(offset int64) bool {
	c := a.queue.first
	if c == nil {
		return false
	}
	select {
	case <-c.done:
		return c.err == nil && len(c.stops) > 2 && c.stops[len(c.stops)-2].offset > offset
	default:
		return false
	}
}

// copyStretch finds the chunk's tally up to an offset, and the next stop after it. That takes a stop that is at the
// offset, or so shortly before it that the parser still has the bytes between them.
func (c *chunk) copyStretch(p *parser, offset int64) (from rowscan.CopyTally, to stop, ok bool) {
	for len(c.stops) > 1 && c.stops[1].offset <= offset {
		c.stops = c.stops[1:]
	}
	if len(c.stops) < 2 {
		return from, to, false
	}
	from = c.stops[0].tally
	if c.stops[0].offset != offset {
		between := p.Since(c.stops[0].offset)
		if between == nil || offset != p.Offset() {
			return from, to, false
		}
		from.Add(rowscan.CopyTally{Lines: int64(bytes.Count(between, []byte("\n"))), Tabs: int64(bytes.Count(between, []byte("\t")))})
	}
	return from, c.stops[1], true
}
