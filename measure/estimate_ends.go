package measure

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/strata"
)

// A run of short rows can hold many records and yet lie between two windows. At the start or the end
// of a file, which are read anyway, it shows. This file then weighs that run apart from the sample.

const (
	// An end is a run if it has denseTimes the records per byte of the file as a whole.
	denseTimes = 2
	// A run is read whole if it fits maxRunBytes, and otherwise in runPieces that add up to that.
	maxRunBytes = 1 << 20
	runPieces   = 32
)

// endRun is a stretch at one end of a body. A window in it is credited with the usual density, and
// the excess over that is added once, so it makes no difference whether any window falls there.
type endRun struct {
	from, to int64
	// usual is per byte.
	usual, excess figures
	spread        strata.Spread
}

func (r *endRun) holds(w *window) bool { return r.from <= w.from && w.from < r.to }

// weighEnds follows the first round, which tells what is usual.
func (s *survey) weighEnds(ctx context.Context) {
	budget := min(maxRunBytes, s.bytesLeft()/4/int64(max(len(s.parts), 1)))
	for _, p := range s.parts {
		f := p.files[0]
		if len(p.files) > 1 || !f.sampled() || len(p.windows) == 0 || budget < runPieces*minCellBytes {
			continue
		}
		var usual figures
		usual.add(p.sum().figures, 1/float64(f.body.end-f.body.start))
		usual.doubtBelow, usual.doubtAbove = 0, 0
		// A run longer than two strata is always hit, and the last probe lies at least half this far.
		furthest := min(4*f.cells()/int64(len(p.windows)), f.cells()/2-1)
		for end, density := range [...]float64{f.headDensity, f.endDensity} {
			if density <= denseTimes*usual.records {
				continue
			}
			s.open(ctx, f, p.allowed)
			if f.sampled() {
				search := runSearch{survey: s, file: f, atEnd: end == 1, dense: math.Sqrt(density * usual.records)}
				run, err := search.find(ctx, furthest, budget)
				f.fail(cmp.Or(err, s.countRun(ctx, f, &run, usual, budget)))
				f.runs[end] = run
			}
			f.close()
		}
	}
}

// runSearch looks for where a run stops. Its distances are in cells, from one end of the body.
type runSearch struct {
	*survey
	file  *sampledFile
	atEnd bool
	// dense is the records per byte above which a cell is in the run.
	dense float64
}

func (r runSearch) cell(distance int64) *window {
	cells := r.file.cells()
	if r.atEnd {
		distance = cells - 1 - distance
	}
	w := &window{file: r.file, fraction: (float64(distance) + 0.5) / float64(cells)}
	w.place()
	return w
}

func (r runSearch) isDense(ctx context.Context, distance int64) (bool, error) {
	w := r.cell(distance)
	err := r.readWindow(ctx, w)
	return w.outside.records > r.dense*float64(w.to-w.from), err
}

// find probes at doubling distances. It gives no run if the furthest probe is still dense.
func (r runSearch) find(ctx context.Context, furthest, budget int64) (run endRun, err error) {
	probes := bits.Len64(uint64(max(furthest, 0)))
	dense, errs := make([]bool, probes), make([]error, probes)
	inParallel(ctx, probes, r.readers.threads(), func(i int) { dense[i], errs[i] = r.isDense(ctx, 1<<i) })
	past := probes
	for past > 0 && !dense[past-1] {
		past--
	}
	err = cmp.Or(errs...)
	if err != nil || past == probes {
		return run, err
	}
	// A run that is too long to read whole needs its exact edge, so that its pieces are alike.
	outside := int64(1) << past
	for inside := outside / 2; outside*r.file.layout.cell > budget && outside-inside > 1; {
		middle := (inside + outside) / 2
		switch isDense, err := r.isDense(ctx, middle); {
		case err != nil:
			return run, err
		case isDense:
			inside = middle
		default:
			outside = middle
		}
	}
	if r.atEnd {
		return endRun{from: r.cell(outside).to, to: r.file.body.end}, nil
	}
	return endRun{from: r.file.body.start, to: r.cell(outside).from}, nil
}

func (s *survey) countRun(ctx context.Context, f *sampledFile, run *endRun, usual figures, budget int64) error {
	size, pieces := run.to-run.from, int64(1)
	if size == 0 {
		return nil
	} else if size > budget {
		pieces = runPieces
	}
	pieceBytes := min(size, budget) / pieces
	tallies, errs := make([]scan.Tally, pieces), make([]error, pieces)
	inParallel(ctx, int(pieces), s.readers.threads(), func(i int) {
		from := run.from + (2*int64(i)+1)*size/(2*pieces) - pieceBytes/2
		tallies[i], errs[i] = f.tallyPiece(from, from+pieceBytes)
	})

	times := float64(size) / float64(pieceBytes)
	records := make([]float64, pieces)
	for i, t := range tallies {
		records[i] = float64(t.Records) * times
		run.excess.add(figures{records: float64(t.Records), lines: float64(t.Lines)}, times/float64(pieces))
	}
	for _, variance := range strata.Variances(slices.Repeat([]strata.Stratum{{Width: 1 / float64(pieces)}}, int(pieces)), records) {
		run.spread.Observe(variance)
	}
	run.usual = usual
	run.excess.add(usual, -float64(size))
	return cmp.Or(errs...)
}

// tallyPiece takes a piece to start outside quotes, unless inside explains its quotes better.
func (f *sampledFile) tallyPiece(from, to int64) (tally scan.Tally, err error) {
	data, err := f.body.read(make([]byte, to-from), from, to)
	if err != nil {
		return tally, err
	}
	withScanner(func(scanner *scan.Scanner) {
		read := func() (t scan.Tally, faults int64) {
			scanner.Feed(data)
			t = scanner.Tally()
			faults = t.Strays.Total + t.AfterQuote.Total
			if to == f.body.end && scanner.Finish().UnclosedLine != 0 {
				faults++
			}
			return t, faults
		}
		scanner.Reset(f.reading.Syntax)
		outside, faults := read()
		tally = outside
		if faults == 0 || from == f.body.start || f.reading.Syntax.Quote == 0 {
			return
		}
		scanner.ResetInQuotes(f.reading.Syntax)
		inside, faultsInside := read()
		if faultsInside < faults {
			tally = inside
		}
	})
	return tally, nil
}
