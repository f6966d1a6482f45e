package measure

import (
	"context"
	"sync"

	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// This file alone decides how large a window is and how its bytes are fetched.

const (
	// A cell holds about cellRows rows. Small cells buy more places for the same bytes, which finds
	// more of what is rare; large ones waste less on their margins.
	cellRows     = 16
	minCellBytes = 1 << 10
	maxCellBytes = 3 << 10

	minMarginBytes = 128
	maxMarginBytes = 8 << 10
	// minGrowthBytes is the first step by which a window grows; later ones are larger.
	minGrowthBytes = 256

	reachRows     = 16
	minReachBytes = 16 << 10
	maxReachBytes = 1 << 20

	// Among many files, each is detected from a shorter head.
	fewFiles       = 32
	shortHeadBytes = 8 << 10
)

// layout is the size of one file's windows. A window is a cell, whose rows are credited, and enough
// on each side to see where those rows start and end.
type layout struct {
	cell, margin int64
	// reach bounds the sides. A longer row has its credit spread over only its last reach bytes.
	reach int64
}

func newLayout(meanRow, longestRow int64, allowed allowance) layout {
	maxReach := allowed.reach
	if allowed.remote {
		return layout{remoteCellBytes, remoteMarginBytes, min(max(reachRows*meanRow, minReachBytes), maxReach)}
	}
	return layout{
		cell:   min(max(cellRows*meanRow, minCellBytes), maxCellBytes),
		margin: min(max(min(longestRow+longestRow/16, meanRow+meanRow/4), minMarginBytes), maxMarginBytes),
		reach:  min(max(reachRows*meanRow, minReachBytes), maxReach),
	}
}

func (l layout) side() int64 { return l.reach + l.margin }

// mostBytes is the most that one window can read.
func (l layout) mostBytes() int64 { return l.cell + 2*l.side() }

// allowance is what each of a number of files may take of the budget.
type allowance struct {
	headBytes, reach int64
	// windows is the fewest that it gets, however little it adds to the total.
	windows int
	remote  bool
}

func (s *survey) newAllowance(files int) allowance {
	a := allowance{
		headBytes: detect.HeadBytes,
		reach:     min(max(maxSampleBytes/32/int64(files), minReachBytes), maxReachBytes),
		windows:   min(max(2*thoroughWindows/files, minPartWindows), firstWindows),
	}
	if s.remote {
		a.remote, a.windows = true, max(firstRemoteWindows/files, minPartWindows)
	}
	if files > fewFiles {
		a.headBytes = shortHeadBytes
	}
	return a
}

// openingBytes is what reading both ends of a file usually takes.
func (a allowance) openingBytes() int64 { return a.headBytes + detect.TailBytes + maxCellBytes }

// worthCounting says that a file is hardly larger than its smallest sample.
func (a allowance) worthCounting(size int64) bool {
	if a.remote {
		return size <= int64(a.windows)*remoteCellBytes
	}
	return size <= 2*a.openingBytes()+int64(a.windows)*minCellBytes
}

// mostBytes is the most that a window can read in a file that is not open yet.
func (a allowance) mostBytes() int64 {
	if a.remote {
		return 2 * (a.openingBytes() + newLayout(a.reach, a.reach, a).mostBytes())
	}
	return 2 * (a.openingBytes() + layout{maxCellBytes, maxMarginBytes, a.reach}.mostBytes())
}

// window is one point of the sample.
type window struct {
	file *sampledFile
	// fraction is where in the file the point fell, and from and to are the cell there.
	fraction float64
	from, to int64
	sighting
	done bool
	err  error
}

// cells is the number of nearly equal cells in the body.
func (f *sampledFile) cells() int64 {
	return (f.body.end - f.body.start + f.layout.cell - 1) / f.layout.cell
}

// place finds the cell. Each has the same chance, so a file's ends are neither missed nor favoured.
func (w *window) place() {
	b, cells := w.file.body, w.file.cells()
	size, longer := (b.end-b.start)/cells, (b.end-b.start)%cells
	edge := func(n int64) int64 { return b.start + n*size + min(n, longer) }
	n := min(int64(w.fraction*float64(cells)), cells-1)
	w.from, w.to = edge(n), edge(n+1)
}

// readWindow reads a cell with its margins, and then further on whichever side needs it.
func (s *survey) readWindow(ctx context.Context, w *window) error {
	f, b := w.file, w.file.body
	first, last := max(b.start, w.from-f.layout.side()), min(b.end, w.to+f.layout.side())
	buffer, _ := s.buffers.Get().(*[]byte)
	if buffer == nil || int64(len(*buffer)) < last-first {
		buffer = new(make([]byte, f.layout.mostBytes()))
	}
	defer s.buffers.Put(buffer)

	from, to := max(first, w.from-f.layout.margin), min(last, w.to+f.layout.margin)
	for fetchFrom, fetchTo := from, to; fetchFrom < fetchTo; {
		if _, err := b.read((*buffer)[fetchFrom-first:], fetchFrom, fetchTo); err != nil {
			return err
		}
		text := stretch{
			data: (*buffer)[from-first : to-first], offset: from, from: int(w.from - from), to: int(w.to - from),
			atStart: from == b.start, atEnd: to == b.end, mayGrowBack: from > first, mayGrowOn: to < last,
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		var wants side
		withScanner(func(scanner *scan.Scanner) { w.sighting, wants = f.sight(scanner, &text) })
		switch wants {
		case before:
			fetchTo, from = from, max(first, from-max(2*(w.from-from), minGrowthBytes))
			fetchFrom = from
		case after:
			fetchFrom, to = to, min(last, to+max(2*(to-w.to), minGrowthBytes))
			fetchTo = to
		case neither:
			return nil
		}
	}
	return nil
}

// withScanner runs work, which takes microseconds. Waiting for a turn in the job's pool would hold
// each window up behind a chunk of someone's count.
func withScanner(work func(*scan.Scanner)) {
	scanner, _ := windowScanners.Get().(*scan.Scanner)
	defer windowScanners.Put(scanner)
	work(scanner)
}

var windowScanners = sync.Pool{New: func() any { return scan.New(scan.Syntax{}) }}
