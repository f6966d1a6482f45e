package text

import (
	"slices"
	"sort"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/storage"
)

func (x *index) RecordEnd(n int64) (int64, error) {
	if n == 0 {
		return x.start, nil
	}
	if end, ok := x.prefetched[n]; ok {
		return x.file.storedOffset(end), nil
	}
	end, err := x.cursor.endOf(n)
	return x.file.storedOffset(end), err
}

func (x *index) PrefetchEnds(after, step int64, n int) {
	const perWorker = 32
	x.prefetched = nil
	// Where ends are closer than checkpoints, one cursor that reads straight on finds them as quickly.
	if x.pool.Threads() == 1 || step <= x.records/int64(len(x.layout.checkpoints)+1) {
		return
	}
	ends := make([]int64, min(int64(n), (x.records-after)/step))
	pool.Parallel(x.ctx, (len(ends)+perWorker-1)/perWorker, x.pool.Threads(), func(group int) {
		// RecordEnd meets any error again, and reports it.
		_ = x.pool.Do(x.ctx, func(w *pool.Worker) (err error) {
			c := cursor{index: x, scanner: scannerOf(w), buffer: w.Buffer[:len(x.cursor.buffer)]}
			for i := group * perWorker; i < min((group+1)*perWorker, len(ends)) && err == nil; i++ {
				ends[i], err = c.endOf(after + int64(i+1)*step)
			}
			return err
		})
	})
	x.prefetched = make(map[int64]int64, len(ends))
	for i, end := range ends {
		if end != 0 {
			x.prefetched[after+int64(i+1)*step] = end
		}
	}
}

func (x *index) RecordsWithin(offset int64) (int64, error) {
	switch {
	case offset >= x.end:
		return x.records, nil
	case offset <= x.start:
		return 0, nil
	}
	c, points := &x.cursor, x.layout.checkpoints
	limit := x.file.textOffset(offset)
	// A checkpoint's line ending may take two bytes.
	c.seek(sort.Search(len(points), func(i int) bool { return points[i].Offset+2 > limit }), c.passedEnd > limit)
	for c.at < x.layout.end && (len(c.ends) == 0 || c.ends[len(c.ends)-1] <= limit) {
		if err := c.advance(c.buffer); err != nil {
			return 0, err
		}
	}
	within, _ := slices.BinarySearch(c.ends, limit+1)
	return min(c.passed+int64(within), x.records), nil
}

// cursor scans on from a checkpoint, a few pages at a time. Its offsets are those of the text.
type cursor struct {
	*index
	scanner    *scan.Scanner
	buffer     []byte
	hasStarted bool
	// isAtEnding is set while at is still the offset of a checkpoint's line ending.
	isAtEnding bool
	// The scan began at origin, and has come to at.
	origin, at int64
	// passed records end at or before passedEnd. ends has the ends of the next ones, from the last read.
	passed, passedEnd int64
	ends              []int64
}

func (c *cursor) endOf(n int64) (int64, error) {
	points := c.layout.checkpoints
	c.seek(sort.Search(len(points), func(i int) bool { return points[i].Records >= n }), c.passed >= n)
	for c.passed+int64(len(c.ends)) < n {
		if c.at == c.layout.end {
			return 0, storage.Errorf(storage.StatusChanged, "has lost records since it was counted")
		}
		buffer := c.buffer
		if c.isAtEnding {
			// After a jump, the bytes past the record are likely to be jumped over too, so few are read.
			const spareBytes = 1 << 10
			buffer = buffer[:min(int64(len(buffer)), (n-c.passed)*(c.layout.end/c.records)+spareBytes)]
		}
		if err := c.advance(buffer); err != nil {
			return 0, err
		}
	}
	return c.ends[n-c.passed-1], nil
}

// seek moves to the checkpoint before the one at index next, unless the cursor can simply read on from where it is.
func (c *cursor) seek(next int, isTooFar bool) {
	from := format.Checkpoint{Offset: c.layout.start}
	if next > 0 {
		from = c.layout.checkpoints[next-1]
	}
	if c.hasStarted && !isTooFar && c.at >= from.Offset {
		return
	}
	c.scanner.Reset(c.layout.syntax)
	c.hasStarted, c.isAtEnding = true, next > 0
	c.origin, c.at = from.Offset, from.Offset
	c.passed, c.passedEnd = from.Records, from.Offset
	c.ends = c.ends[:0]
}

func (c *cursor) advance(buffer []byte) error {
	if len(c.ends) > 0 {
		c.passed += int64(len(c.ends))
		c.passedEnd = c.ends[len(c.ends)-1]
	}
	syntax, bodyEnd := &c.layout.syntax, c.layout.end
	p, err := c.file.read(buffer, c.at, bodyEnd)
	if err != nil {
		return err
	}
	if c.isAtEnding {
		ending := syntax.AfterEnding(p, 0)
		p = p[ending:]
		c.at += int64(ending)
		c.origin, c.passedEnd = c.at, c.at
		c.isAtEnding = false
	}
	// The last byte is kept back to see whether it is the LF of a CRLF.
	start, fed := c.at, p
	if c.at+int64(len(p)) < bodyEnd {
		fed = p[:len(p)-1]
	}
	c.at += int64(len(fed))
	c.ends = c.scanner.AppendRecordEnds(c.ends[:0], fed)
	for i, end := range c.ends {
		c.ends[i] = start + int64(syntax.AfterEnding(p, int(c.origin+end-start)))
	}
	if c.at == bodyEnd && c.scanner.Tally().Records < c.scanner.Finish().Records {
		c.ends = append(c.ends, c.at)
	}
	return nil
}
