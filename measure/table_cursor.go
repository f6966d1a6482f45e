package measure

import (
	"slices"
	"sort"

	"github.com/weighbridge/weighbridge/measure/input"
	"github.com/weighbridge/weighbridge/measure/scan"
)

// RecordEnd is the offset just past the nth record, from 1, and its line ending; that of none is Start.
// It is quickest when asked in order.
func (t *Table) RecordEnd(n int64) (int64, error) {
	if t.body == nil || n == 0 {
		return t.Start + n*t.Format.RecordLength, nil
	}
	end, err := t.cursor.endOf(n)
	return t.text.stored(end), err
}

// RecordsWithin is how many records end at or before an offset.
func (t *Table) RecordsWithin(offset int64) (int64, error) {
	switch {
	case offset >= t.End:
		return t.Records, nil
	case offset <= t.Start:
		return 0, nil
	case t.body == nil:
		return (offset - t.Start) / t.Format.RecordLength, nil
	}
	c := &t.cursor
	limit := (offset - t.text.stored(0)) / (t.text.stored(1) - t.text.stored(0))
	// A mark's line ending may take two bytes.
	i := sort.Search(len(t.body.marks), func(i int) bool { return t.body.marks[i].Offset+2 > limit })
	if err := c.seek(i, c.passedEnd > limit); err != nil {
		return 0, err
	}
	for c.at < t.body.end && (len(c.ends) == 0 || c.ends[len(c.ends)-1] <= limit) {
		if err := c.advance(); err != nil {
			return 0, err
		}
	}
	within, _ := slices.BinarySearch(c.ends, limit+1)
	return min(c.passed+int64(within), t.Records), nil
}

// recordCursor scans on from a mark, a few pages at a time. Its offsets are those of the text.
type recordCursor struct {
	*Table
	scanner *scan.Scanner
	buffer  []byte
	ready   bool
	// The scan began at origin, and has come to at.
	origin, at int64
	// ends are those of the records after the first passed, which all end by passedEnd.
	ends              []int64
	passed, passedEnd int64
}

func (c *recordCursor) endOf(n int64) (int64, error) {
	marks := c.body.marks
	if err := c.seek(sort.Search(len(marks), func(i int) bool { return marks[i].Records >= n }), c.passed >= n); err != nil {
		return 0, err
	}
	for c.passed+int64(len(c.ends)) < n {
		if c.at == c.body.end {
			return 0, input.Errorf(input.StatusChanged, "has lost records since it was counted")
		}
		if err := c.advance(); err != nil {
			return 0, err
		}
	}
	return c.ends[n-c.passed-1], nil
}

// seek starts again from the last of the first so many marks, if that is ahead or the cursor is too far.
func (c *recordCursor) seek(marks int, tooFar bool) error {
	from := Mark{Offset: c.body.start}
	if marks > 0 {
		from = c.body.marks[marks-1]
	}
	if c.ready && !tooFar && c.at >= from.Offset {
		return nil
	}
	if marks > 0 {
		ending, err := c.text.read(c.buffer[:2], from.Offset, c.body.end)
		if err != nil {
			return err
		}
		from.Offset += int64(scan.NextLine(ending))
	}
	c.scanner.Reset(c.body.syntax)
	c.ready, c.origin, c.at = true, from.Offset, from.Offset
	c.ends, c.passed, c.passedEnd = c.ends[:0], from.Records, from.Offset
	return nil
}

func (c *recordCursor) advance() error {
	if n := len(c.ends); n > 0 {
		c.passed, c.passedEnd = c.passed+int64(n), c.ends[n-1]
	}
	p, err := c.text.read(c.buffer, c.at, c.body.end)
	if err != nil {
		return err
	}
	// The last byte is kept back to see whether it is the LF of a CRLF.
	start, fed := c.at, p
	if c.at+int64(len(p)) < c.body.end {
		fed = p[:len(p)-1]
	}
	c.at += int64(len(fed))
	c.ends = c.scanner.AppendRecordEnds(c.ends[:0], fed)
	for i, end := range c.ends {
		end += c.origin
		if c.ends[i] = end + 1; p[end-start] == '\r' && end-start+1 < int64(len(p)) && p[end-start+1] == '\n' {
			c.ends[i]++
		}
	}
	if c.at == c.body.end && c.scanner.Tally().Records < c.scanner.Finish().Records {
		c.ends = append(c.ends, c.at)
	}
	return nil
}
