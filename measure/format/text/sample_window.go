package text

import (
	"context"
	"sync"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// minGrowthBytes is the first step by which a window grows; later ones are larger.
const minGrowthBytes = 256

// window is one cell of the body, from one offset to another, and what reading around it showed.
type window struct {
	from, to int64
	observation
}

// cells is the number of nearly equal cells that the body is divided into.
func (s *sample) cells() int64 { return (s.end - s.start + s.window.Cell - 1) / s.window.Cell }

// windowAt picks the cell at a fraction of the body. Each cell has the same chance, so a file's ends
// are neither missed nor favoured.
func (s *sample) windowAt(fraction float64) *window {
	cells := s.cells()
	size, longer := (s.end-s.start)/cells, (s.end-s.start)%cells
	edge := func(n int64) int64 { return s.start + n*size + min(n, longer) }
	n := min(int64(fraction*float64(cells)), cells-1)
	return &window{from: edge(n), to: edge(n + 1)}
}

func (s *sample) Read(ctx context.Context, fraction float64) (add func(), err error) {
	w := s.windowAt(fraction)
	return func() {
		s.windows = append(s.windows, w)
		s.evidence.add(w.evidence)
	}, s.readWindow(ctx, w)
}

// windowBuffers spare a window the far larger buffer of a worker.
var windowBuffers sync.Pool

// readWindow reads a cell with its margins, and then further on whichever side needs it.
func (s *sample) readWindow(ctx context.Context, w *window) error {
	maxSide := s.window.Reach + s.window.Margin
	first, last := max(s.start, w.from-maxSide), min(s.end, w.to+maxSide)
	buffer, _ := windowBuffers.Get().(*[]byte)
	if buffer == nil || int64(len(*buffer)) < last-first {
		buffer = new(make([]byte, s.window.MaxBytes()))
	}
	defer windowBuffers.Put(buffer)

	from, to := max(first, w.from-s.window.Margin), min(last, w.to+s.window.Margin)
	for fetchFrom, fetchTo := from, to; fetchFrom < fetchTo; {
		if _, err := s.read((*buffer)[fetchFrom-first:], fetchFrom, fetchTo); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		e := excerpt{
			data: (*buffer)[from-first : to-first], offset: from, from: int(w.from - from), to: int(w.to - from),
			atStart: from == s.start, atEnd: to == s.end, canGrowBefore: from > first, canGrowAfter: to < last,
		}
		var needed side
		withScanner(func(scanner *scan.Scanner) { w.observation, needed = s.observe(scanner, &e) })
		switch needed {
		case before:
			fetchTo = from
			from = max(first, from-max(2*(w.from-from), minGrowthBytes))
			fetchFrom = from
		case after:
			fetchFrom = to
			to = min(last, to+max(2*(to-w.to), minGrowthBytes))
			fetchTo = to
		case neither:
			return nil
		}
	}
	return nil
}

var windowScanners = sync.Pool{New: func() any { return scan.New(scan.Syntax{}) }}

// withScanner is for work of a few microseconds. Waiting for a worker would hold each window up behind
// a chunk of some other count.
func withScanner(work func(*scan.Scanner)) {
	scanner, _ := windowScanners.Get().(*scan.Scanner)
	defer windowScanners.Put(scanner)
	work(scanner)
}
