package text

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/internal/strata"
)

// Thousands of short rows together hold many records, and yet may lie between two windows. They show only
// at the start or the end of a file, which are read anyway. This file then weighs them apart from the windows.

const (
	// An end is dense if it has denseFactor times the records per byte of the file as a whole.
	denseFactor = 2
	// A dense end that is too long to read whole is measured in this many pieces.
	densePieces = 32
)

// denseEnd is the short rows at one end of a body. A window among them is given the usual density, and
// their excess over that is added once, so it makes no difference whether any window falls there.
type denseEnd struct {
	from, to int64
	// usual is the weight per byte of the file as a whole.
	usual  format.Figures
	excess format.Excess
}

func (d *denseEnd) holds(w *window) bool { return d.from <= w.from && w.from < d.to }

func (s *sample) DenseEnds(total format.Figures, maxBytes int64) (reads []func(context.Context) error) {
	if maxBytes < densePieces*format.MinCellBytes {
		return nil
	}
	var usual format.Figures
	usual.Add(format.Figures{Records: total.Records, Lines: total.Lines}, 1/float64(s.end-s.start))
	// Short rows that span two strata are always hit by a window, and the last probe lies at least half this far in.
	maxCells := min(4*s.cells()/int64(len(s.windows)), s.cells()/2-1)
	for i, density := range [...]float64{s.headDensity, s.endDensity} {
		if density <= denseFactor*usual.Records {
			continue
		}
		search := edgeSearch{sample: s, fromEnd: i == 1, minDensity: math.Sqrt(density * usual.Records)}
		reads = append(reads, func(ctx context.Context) error {
			end, err := search.find(ctx, maxCells, maxBytes)
			end.usual = usual
			err = cmp.Or(err, s.measureExcess(ctx, &end, maxBytes))
			s.denseEnds[i] = end
			return err
		})
	}
	return reads
}

// edgeSearch looks for where the short rows stop. Its distances are in cells, from one end of the body.
type edgeSearch struct {
	*sample
	fromEnd bool
	// minDensity is the records per byte above which a cell is among the short rows.
	minDensity float64
}

func (s edgeSearch) cell(distance int64) *window {
	cells := s.cells()
	if s.fromEnd {
		distance = cells - 1 - distance
	}
	return s.windowAt((float64(distance) + 0.5) / float64(cells))
}

func (s edgeSearch) isDense(ctx context.Context, distance int64) (bool, error) {
	w := s.cell(distance)
	err := s.readWindow(ctx, w)
	return w.outside.records > s.minDensity*float64(w.to-w.from), err
}

// find probes at doubling distances. It returns an empty denseEnd if the furthest probe is still dense.
func (s edgeSearch) find(ctx context.Context, maxCells, maxBytes int64) (denseEnd, error) {
	probes := bits.Len64(uint64(max(maxCells, 0)))
	isDense, errs := make([]bool, probes), make([]error, probes)
	pool.Parallel(ctx, probes, s.threads, func(i int) { isDense[i], errs[i] = s.isDense(ctx, 1<<i) })
	firstSparse := probes
	for firstSparse > 0 && !isDense[firstSparse-1] {
		firstSparse--
	}
	if err := cmp.Or(errs...); err != nil || firstSparse == probes {
		return denseEnd{}, err
	}
	// An end that is measured in pieces needs its exact edge, so that the pieces are alike.
	outside := int64(1) << firstSparse
	for inside := outside / 2; outside*s.window.Cell > maxBytes && outside-inside > 1; {
		middle := (inside + outside) / 2
		isDense, err := s.isDense(ctx, middle)
		switch {
		case err != nil:
			return denseEnd{}, err
		case isDense:
			inside = middle
		default:
			outside = middle
		}
	}
	if s.fromEnd {
		return denseEnd{from: s.cell(outside).to, to: s.end}, nil
	}
	return denseEnd{from: s.start, to: s.cell(outside).from}, nil
}

func (s *sample) measureExcess(ctx context.Context, end *denseEnd, maxBytes int64) error {
	size, pieces := end.to-end.from, int64(1)
	if size == 0 {
		return nil
	} else if size > maxBytes {
		pieces = densePieces
	}
	pieceBytes := min(size, maxBytes) / pieces
	tallies, errs := make([]scan.Tally, pieces), make([]error, pieces)
	pool.Parallel(ctx, int(pieces), s.threads, func(i int) {
		from := end.from + (2*int64(i)+1)*size/(2*pieces) - pieceBytes/2
		tallies[i], errs[i] = s.tallyPiece(from, from+pieceBytes)
	})

	factor := float64(size) / float64(pieceBytes)
	records := make([]float64, pieces)
	for i, t := range tallies {
		records[i] = float64(t.Records) * factor
		end.excess.Add(format.Figures{Records: float64(t.Records), Lines: float64(t.Lines)}, factor/float64(pieces))
	}
	end.excess.Add(end.usual, -float64(size))
	end.excess.Variances = strata.Variances(slices.Repeat([]strata.Stratum{{Width: 1 / float64(pieces)}}, int(pieces)), records)
	return cmp.Or(errs...)
}

// tallyPiece takes a piece to start outside quotes, unless starting inside explains its quotes better.
func (s *sample) tallyPiece(from, to int64) (tally scan.Tally, err error) {
	data, err := s.read(make([]byte, to-from), from, to)
	if err != nil {
		return tally, err
	}
	withScanner(func(scanner *scan.Scanner) {
		read := func(startsInside bool) (t scan.Tally, faults int64) {
			resetScanner(scanner, &s.syntax, startsInside)
			scanner.Feed(data)
			t = scanner.Tally()
			faults = t.Strays.Total + t.AfterQuote.Total
			if to == s.end && scanner.Finish().UnclosedLine != 0 {
				faults++
			}
			return t, faults
		}
		outside, faults := read(false)
		tally = outside
		if faults == 0 || from == s.start || s.syntax.Quote == 0 {
			return
		}
		inside, faultsInside := read(true)
		if faultsInside < faults {
			tally = inside
		}
	})
	return tally, nil
}
