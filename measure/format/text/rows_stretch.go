package text

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/internal/runs"
)

// An estimate can afford to guess whether a window starts inside quotes, but a sample of rows cannot: a line from
// within a field would pass for a record. So this file reads back from a cell until the start of a row is proved.

const (
	// nearBytes is how far back a window looks at first for a telling quote. If all that lies there are rows
	// of the table, it may presume that they are no field's content.
	nearBytes = 32 << 10
	// growth is the factor by which a side of a window grows.
	growth = 4
	// leadBytes before a cell are enough to hold the end of most rows.
	leadBytes = 2 << 10
)

// stretch is a drawn cell or a part of one. It stands for weight others.
type stretch struct {
	from, to int64
	weight   float64
}

// stretchRows is the records that have an anchor in some stretches.
type stretchRows struct {
	rows []runs.Row
	// open are the parts whose records are long, or start too far back to be seen.
	open       []stretch
	isPresumed bool
	evidence   quoteEvidence
}

// stretchReader reads one stretch, and up to reach bytes on each side of it.
type stretchReader struct {
	*rowWindows
	stretch
	worker    *pool.Worker
	reach     int64
	keepsLong bool
}

// fetch gives an excerpt that lasts until the next call.
func (r *stretchReader) fetch(ctx context.Context, from, to int64) (excerpt, error) {
	from, to = max(from, r.start), min(to, r.end)
	// A pass in order would by now have been cheaper.
	if r.bytesRead.Add(to-from) > max(2*r.size, 64*r.request.SampleBytes) {
		return excerpt{}, errInDoubt
	}
	buffer := r.worker.Buffer
	if to-from > int64(len(buffer)) {
		buffer = make([]byte, to-from)
	}
	data, err := r.read(buffer, from, to)
	e := excerpt{data: data, offset: from, from: int(r.from - from), to: int(r.to - from), atStart: from == r.start, atEnd: to == r.end}
	return e, cmp.Or(err, ctx.Err())
}

func (r *stretchReader) readRows(ctx context.Context) (found stretchRows, err error) {
	margin := r.window.Margin + minGrowthBytes
	var e excerpt
	var rowStart int
	for back := min(2*margin, nearBytes); ; back = min(max(growth*back, nearBytes), r.reach) {
		e, err = r.fetch(ctx, r.from-back, r.to+margin)
		if err != nil {
			return found, err
		}
		rowStart, found.isPresumed = r.findRowStart(&e, r.mayPresume && back >= nearBytes)
		if rowStart >= 0 && rowStart <= e.from || back == r.reach {
			break
		}
	}
	if rowStart < 0 || rowStart >= e.to {
		return stretchRows{open: []stretch{r.stretch}}, nil
	}
	if rowStart > e.from {
		found.open = append(found.open, stretch{r.from, e.offset + int64(rowStart), r.weight})
	}
	e.startAt(r.skipRows(&e, rowStart))
	for ahead := margin; ; {
		unfinished, err := r.takeRows(&e, &found)
		if err != nil || unfinished < 0 {
			return found, err
		}
		if ahead >= r.reach {
			found.open = append(found.open, stretch{max(r.from, unfinished), r.to, r.weight})
			return found, nil
		}
		ahead = min(max(growth*ahead, leadBytes), r.reach)
		e, err = r.fetch(ctx, unfinished, r.to+ahead)
		if err != nil {
			return found, err
		}
	}
}

// startAt drops the bytes before a row that is known to start at n.
func (e *excerpt) startAt(n int) {
	e.data, e.offset, e.from, e.to, e.atStart = e.data[n:], e.offset+int64(n), e.from-n, e.to-n, true
}

// findRowStart returns the first place in an excerpt at which a row surely starts, or -1.
func (r *stretchReader) findRowStart(e *excerpt, mayPresume bool) (start int, isPresumed bool) {
	if e.atStart {
		return 0, false
	}
	syntax, scanner := &r.syntax, scannerOf(r.worker)
	e.trim(syntax)
	// The rest of a row end could be taken for the start of another.
	skipped := len(e.data) - len(bytes.TrimLeftFunc(e.data, func(c rune) bool { return strings.ContainsRune(syntax.RowEnd, c) }))
	line := syntax.NextUnescapedLine(e.data[skipped:])
	if line < 0 || skipped+line == len(e.data) {
		return -1, false
	}
	line += skipped
	if r.request.Counted && r.request.OtherLines.Continuation == 0 && syntax.RowEnd == "" {
		return line, false
	}
	start, mayBeField := scanner.ProveRowStart(*syntax, e.data[line:])
	if start < 0 && !mayBeField {
		return r.chooseByFaults(e), false
	}
	if start >= 0 && line+start <= e.from || !mayPresume {
		return offsetIfFound(line, start), false
	}
	// A field that opens before the excerpt would close just before the proved start, with a quote that is otherwise out of place.
	scanner.Reset(*syntax)
	scanner.Feed(e.data[line:])
	t := scanner.Tally()
	hasShape := t.Records > 0 && (!r.isRegular || 10*t.Ragged.Total <= t.Records)
	if hasShape && t.Strays.Total+t.AfterQuote.Total == 0 {
		return line, true
	}
	return offsetIfFound(line, start), false
}

// chooseByFaults is for readings that never meet, as when every quoted field ends in a line break. It takes
// one that is flawless, if the other has a misplaced quote and several flaws in all. Otherwise it returns -1.
func (r *stretchReader) chooseByFaults(e *excerpt) int {
	const clearFlaws = 4
	best, other := r.parse(scannerOf(r.worker), e, false), r.parse(scannerOf(r.worker), e, true)
	if preferInside(&best, &other) > 0 {
		best, other = other, best
	}
	if best.complete == 0 || best.faults()+best.ragged > 0 || other.faults() == 0 || other.faults()+other.ragged < clearFlaws {
		return -1
	}
	return best.firstEnd
}

func offsetIfFound(base, n int) int {
	if n < 0 {
		return -1
	}
	return base + n
}

// skipRows goes on from the start of a row to the last that starts before the cell, if that is far.
func (r *stretchReader) skipRows(e *excerpt, start int) int {
	lead := e.from - leadBytes
	if lead <= start {
		return start
	}
	scanner := scannerOf(r.worker)
	scanner.Reset(r.syntax)
	scanner.Feed(e.data[start:lead])
	scanner.Feed(e.data[lead : e.from-1])
	mark, found := scanner.LastRowEnd()
	if !found {
		return start
	}
	return r.syntax.AfterEnding(e.data, start+int(mark))
}

// takeRows takes an excerpt that starts with a row. It returns the offset of a row in the stretch that runs past the excerpt, or -1.
func (r *stretchReader) takeRows(e *excerpt, found *stretchRows) (unfinished int64, err error) {
	e.atStart = true
	if err := r.study(e, found); err != nil {
		return -1, err
	}
	scanner := scannerOf(r.worker)
	scanner.Reset(r.syntax)
	for row := range scanner.Rows(e.data) {
		start, end := e.offset+int64(row.Start), e.offset+int64(row.End)
		isWhole := row.End < len(e.data) || e.atEnd
		switch {
		case !isWhole && start < r.to:
			return start, nil
		case isWhole && row.Unclosed, isEndMarker(&r.syntax, e.data, &row), row.Class == scan.RepeatedHeader && r.hasLossyHeader:
			return -1, errInDoubt
		case row.Class != scan.Record:
			found.extendLast(r.storedOffset(start), r.storedOffset(end))
		case start >= r.to:
			return -1, nil
		default:
			if err := r.takeRecord(start, e.data[row.Start:row.End], found); err != nil {
				return -1, err
			}
		}
	}
	return -1, nil
}

// study notes what the rows show of the file's quoting, as an estimate does.
func (r *stretchReader) study(e *excerpt, found *stretchRows) error {
	scanner := scannerOf(r.worker)
	p := r.parse(scanner, e, false)
	found.evidence.add(p.evidence)
	found.rows = slices.Grow(found.rows, int(p.recordEnds)+1)
	if r.request.Counted || r.reading.IsKnown {
		return nil
	}
	_, isEscaped := r.parseAsEscaped(scanner, *e, &p)
	if isEscaped || p.doubtful > 0 || p.evidence.quotesAreText {
		return errOtherReading
	}
	return nil
}

func (r *stretchReader) takeRecord(start int64, text []byte, found *stretchRows) (err error) {
	end := start + int64(len(text))
	share := r.cell.Share(start, end-start, r.from, r.to)
	switch {
	case share == 0:
		return nil
	case r.cell.IsLong(end-start) && !r.keepsLong:
		found.open = append(found.open, stretch{max(r.from, start), min(r.to, end), r.weight})
		return nil
	case r.units != nil:
		text, err = r.units.decode(start, end)
	default:
		text = bytes.Clone(text)
	}
	offset := r.storedOffset(start)
	found.rows = append(found.rows, runs.Row{
		Offset: offset, Bytes: r.storedOffset(end) - offset, Weight: share * r.weight, Text: text, Decode: r.table.decode,
	})
	return err
}

// extendLast gives a row that is no record to the record just before it.
func (s *stretchRows) extendLast(from, to int64) {
	n := len(s.rows)
	if n > 0 && s.rows[n-1].Offset+s.rows[n-1].Bytes == from {
		s.rows[n-1].Bytes += to - from
	}
}
