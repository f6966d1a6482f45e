package measure

import (
	"slices"
	"sort"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// RecordEnd is the offset just past the nth record, from 1, and its line ending; that of none is Start.
// It is quickest when asked in order.
func (t *IndexedFile) RecordEnd(n int64) (int64, error) {
	if t.body == nil || n == 0 {
		return t.Start + n*t.Format.RecordLength, nil
	}
	if end, known := t.foundEnds[n]; known {
		return t.text.stored(end), nil
	}
	end, err := t.cursor.endOf(n)
	return t.text.stored(end), err
}

// FindEnds does the work of RecordEnd on all threads, for so many records that are step apart and
// come after the given one. It forgets those that it found before.
func (t *IndexedFile) FindEnds(after, step int64, records int) {
	const perTurn = 32
	t.foundEnds = nil
	// Where ends are closer than marks, one cursor that reads straight on finds them as quickly.
	if t.body == nil || t.pool.threads() == 1 || step <= t.Records/int64(len(t.body.marks)+1) {
		return
	}
	ends := make([]int64, min(int64(records), (t.Records-after)/step))
	inParallel(t.ctx, (len(ends)+perTurn-1)/perTurn, t.pool.threads(), func(turn int) {
		// RecordEnd meets any error again, and reports it.
		_ = t.pool.do(t.ctx, func(w *worker) (err error) {
			c := recordCursor{IndexedFile: t, scanner: w.scanner, buffer: w.buffer[:len(t.cursor.buffer)]}
			for i := turn * perTurn; i < min((turn+1)*perTurn, len(ends)) && err == nil; i++ {
				ends[i], err = c.endOf(after + int64(i+1)*step)
			}
			return err
		})
	})
	t.foundEnds = make(map[int64]int64, len(ends))
	for i, end := range ends {
		if end != 0 {
			t.foundEnds[after+int64(i+1)*step] = end
		}
	}
}

// RecordsWithin is how many records end at or before an offset.
func (t *IndexedFile) RecordsWithin(offset int64) (int64, error) {
	switch {
	case offset >= t.End:
		return t.Records, nil
	case offset <= t.Start:
		return 0, nil
	case t.body == nil:
		return (offset - t.Start) / t.Format.RecordLength, nil
	}
	c := &t.cursor
	limit := t.text.unstored(offset)
	// A mark's line ending may take two bytes.
	i := sort.Search(len(t.body.marks), func(i int) bool { return t.body.marks[i].Offset+2 > limit })
	c.seek(i, c.passedEnd > limit)
	for c.at < t.body.end && (len(c.ends) == 0 || c.ends[len(c.ends)-1] <= limit) {
		if err := c.advance(c.buffer); err != nil {
			return 0, err
		}
	}
	within, _ := slices.BinarySearch(c.ends, limit+1)
	return min(c.passed+int64(within), t.Records), nil
}

// recordCursor scans on from a mark, a few pages at a time. Its offsets are those of the text.
type recordCursor struct {
	*IndexedFile
	scanner *scan.Scanner
	buffer  []byte
	ready   bool
	// atEnding is set while at is still that of a mark's line ending.
	atEnding bool
	// The scan began at origin, and has come to at.
	origin, at int64
	// ends are those of the records after the first passed, which all end by passedEnd.
	ends              []int64
	passed, passedEnd int64
}

func (c *recordCursor) endOf(n int64) (int64, error) {
	marks := c.body.marks
	c.seek(sort.Search(len(marks), func(i int) bool { return marks[i].Records >= n }), c.passed >= n)
	for c.passed+int64(len(c.ends)) < n {
		if c.at == c.body.end {
			return 0, storage.Errorf(storage.StatusChanged, "has lost records since it was counted")
		}
		buffer := c.buffer
		if c.atEnding {
			// After a jump, what lies past the record is likely to be jumped over too.
			const spareBytes = 1 << 10
			buffer = buffer[:min(int64(len(buffer)), (n-c.passed)*(c.body.end/c.Records)+spareBytes)]
		}
		if err := c.advance(buffer); err != nil {
			return 0, err
		}
	}
	return c.ends[n-c.passed-1], nil
}

// seek starts again from the last of the first so many marks, if that is ahead or the cursor is too far.
func (c *recordCursor) seek(marks int, tooFar bool) {
	from := Mark{Offset: c.body.start}
	if marks > 0 {
		from = c.body.marks[marks-1]
	}
	if c.ready && !tooFar && c.at >= from.Offset {
		return
	}
	c.scanner.Reset(c.body.syntax)
	c.ready, c.atEnding, c.origin, c.at = true, marks > 0, from.Offset, from.Offset
	c.ends, c.passed, c.passedEnd = c.ends[:0], from.Records, from.Offset
}

func (c *recordCursor) advance(buffer []byte) error {
	if n := len(c.ends); n > 0 {
		c.passed, c.passedEnd = c.passed+int64(n), c.ends[n-1]
	}
	p, err := c.text.read(buffer, c.at, c.body.end)
	if err != nil {
		return err
	}
	if c.atEnding {
		ending := c.body.syntax.AfterEnding(p, 0)
		p, c.at = p[ending:], c.at+int64(ending)
		c.atEnding, c.origin, c.passedEnd = false, c.at, c.at
	}
	// The last byte is kept back to see whether it is the LF of a CRLF.
	start, fed := c.at, p
	if c.at+int64(len(p)) < c.body.end {
		fed = p[:len(p)-1]
	}
	c.at += int64(len(fed))
	c.ends = c.scanner.AppendRecordEnds(c.ends[:0], fed)
	for i, end := range c.ends {
		c.ends[i] = start + int64(c.body.syntax.AfterEnding(p, int(c.origin+end-start)))
	}
	if c.at == c.body.end && c.scanner.Tally().Records < c.scanner.Finish().Records {
		c.ends = append(c.ends, c.at)
	}
	return nil
}
