package dump

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
)

// A table of short rows between tables of long ones can hold most of a dump's rows in too few bytes for any window to
// hit. So a survey bisects wherever the rows change their shape, and weighs the dense ranges that it finds there.
// It has cells of its own: if it went by the sample's windows, it would replace just those that drew high.
const (
	gridCells = 128
	// The survey may read budgetFactor times what one end of a file may.
	budgetFactor = 12
	// On slow storage each cell is a request.
	slowGridCells, maxSlowCells = 32, 320
	parallelReads               = 16

	// Rows differ in shape if their lengths differ by unlikeFactor.
	unlikeFactor = 4
	// A range is dense at denseFactor times the mean. The sample sees one of more than 1/largeShare of the file well enough.
	denseFactor = 2
	largeShare  = 16
	// rangeCells are read of a dense range, and more of one that has much of the total.
	rangeCells = 12
)

// survey is the search for the dense ranges of one sample.
type survey struct {
	*sample
	cellSize format.WindowSize
	// cells are in the order of the file.
	cells                []window
	bytesLeft, readsLeft int64
	// isSorted is set if the rows' keys mostly rise, so that a lower one is a sign of another table.
	isSorted bool
}

func (s *sample) DenseEnds(total format.Figures, maxBytes int64) []func(context.Context) error {
	return []func(context.Context) error{func(ctx context.Context) error {
		v := &survey{sample: s, cellSize: s.size, bytesLeft: budgetFactor * min(maxBytes, s.limits.MaxRowBytes), readsLeft: 1 << 20}
		grid := int64(gridCells)
		v.cellSize.Cell = cellBytes
		if s.limits.IsSlow {
			grid, v.readsLeft = slowGridCells, maxSlowCells
		}
		s.usualDensity = total.Records / float64(s.units.size())
		if err := v.findBoundaries(ctx, min(grid, v.bytesLeft/s.size.MaxBytes()+2)); err != nil {
			return err
		}
		return v.weighDense(ctx, total.Records)
	}}
}

func (v *survey) read(ctx context.Context, offsets []int64) ([]window, error) {
	cells, errs, sizes := make([]window, len(offsets)), make([]error, len(offsets)), make([]int64, len(offsets))
	threads := 1
	if v.limits.IsSlow || v.limits.CPU.Threads() > 1 {
		threads = parallelReads
	}
	pool.Parallel(ctx, len(offsets), threads, func(i int) {
		cells[i], sizes[i], errs[i] = v.readCell(offsets[i]/cellBytes*cellBytes, v.cellSize)
	})
	for _, size := range sizes {
		v.bytesLeft -= size
		v.readsLeft--
	}
	return cells, cmp.Or(cmp.Or(errs...), ctx.Err())
}

// findBoundaries halves the gaps between unlike cells, while two thirds of the budget last.
func (v *survey) findBoundaries(ctx context.Context, grid int64) error {
	var offsets []int64
	for i := range grid {
		offsets = append(offsets, v.firstRows+(v.units.size()-1-v.firstRows)*i/(grid-1))
	}
	keptBytes, keptReads := v.bytesLeft/3, v.readsLeft/3
	for len(offsets) > 0 {
		cells, err := v.read(ctx, offsets)
		if err != nil {
			return err
		}
		v.cells = append(v.cells, cells...)
		slices.SortFunc(v.cells, func(a, b window) int { return cmp.Compare(a.from, b.from) })
		if len(v.cells) == len(cells) {
			v.isSorted = keysMostlyRise(v.cells)
		}
		offsets = v.nextCells()
		affordable := min((v.bytesLeft-keptBytes)/(v.size.Reach*v.units.bytes), v.readsLeft-keptReads)
		offsets = offsets[:max(min(int64(len(offsets)), affordable), 0)]
	}
	return nil
}

func keysMostlyRise(cells []window) bool {
	falls := 0
	for i := 1; i < len(cells); i++ {
		if cells[i].key < cells[i-1].key {
			falls++
		}
	}
	return falls <= len(cells)/4
}

// nextCells are the middles of the gaps between unlike cells, those first that may hide the most. Other fields or
// a lower key are a surer sign of another table than other lengths are, so the gaps with those come first.
func (v *survey) nextCells() (offsets []int64) {
	var otherFields, otherLengths []denseRange
	for i := 1; i < len(v.cells); i++ {
		a, b := v.cells[i-1], v.cells[i]
		higher, lower := max(a.density, b.density), max(min(a.density, b.density), 1/float64(v.size.Reach))
		gap := denseRange{span{a.to, b.from}, float64(b.from-a.to) * max(higher, v.usualDensity)}
		switch {
		case b.from-a.to < cellBytes:
		case a.fields > 0 && b.fields > 0 && (a.fields != b.fields || v.isSorted && b.key < a.key):
			otherFields = append(otherFields, gap)
		case higher > unlikeFactor*lower, (a.fields == 0) != (b.fields == 0):
			otherLengths = append(otherLengths, gap)
		}
	}
	gaps := otherFields
	if len(gaps) == 0 {
		gaps = otherLengths
	}
	slices.SortStableFunc(gaps, byMostRecords)
	for _, gap := range gaps[:min(len(gaps), gridCells)] {
		offsets = append(offsets, (gap.from+gap.to)/2)
	}
	return offsets
}

func byMostRecords(a, b denseRange) int { return cmp.Compare(b.records, a.records) }

// denseRange is a range with a guess of its records.
type denseRange struct {
	span
	records float64
}

// denseRanges gives the runs of dense cells, each widened to the cells on either side.
func (v *survey) denseRanges() (ranges []denseRange) {
	isDense := func(i int) bool { return v.cells[i].density > denseFactor*v.usualDensity }
	for i := 0; i < len(v.cells); i++ {
		if !isDense(i) {
			continue
		}
		r := denseRange{span: span{v.cells[i].from, v.units.size()}}
		if i > 0 {
			r.from = min(v.cells[i-1].to, r.from)
		}
		first, sum := i, 0.0
		for ; i < len(v.cells) && isDense(i); i++ {
			sum += v.cells[i].density
		}
		if i < len(v.cells) {
			r.to = v.cells[i].from
		}
		r.records = sum / float64(i-first) * float64(r.to-r.from)
		if r.to > r.from && r.to-r.from < v.units.size()/largeShare {
			ranges = append(ranges, r)
		}
	}
	slices.SortStableFunc(ranges, byMostRecords)
	return ranges
}

// weighDense gives each dense range a stratified sample of its own.
func (v *survey) weighDense(ctx context.Context, total float64) error {
	random := rand.New(rand.NewPCG(uint64(v.windows[0].from), uint64(v.windows[len(v.windows)-1].from)))
	for _, r := range v.denseRanges() {
		cells := (r.to - r.from + cellBytes - 1) / cellBytes
		n := min(max(rangeCells, int64(200*r.records/(total+r.records))), cells, v.readsLeft/2, v.bytesLeft/2/(2*cellBytes*v.units.bytes))
		if n < min(cells, 4) {
			break
		}
		offsets := make([]int64, n)
		for i := range offsets {
			first, next := cells*int64(i)/n, cells*int64(i+1)/n
			offsets[i] = r.from + (first+random.Int64N(next-first))*cellBytes
		}
		read, err := v.read(ctx, offsets)
		if err != nil {
			return err
		}
		v.addRange(r.span, cells, read)
	}
	return nil
}

// addRange takes one cell from each stratum of a range. The excess goes to the nearer end of the file.
func (v *survey) addRange(r span, cells int64, read []window) {
	v.dense = append(v.dense, r)
	excess := &v.excess[2*r.from/v.units.size()]
	excess.Records -= v.usualDensity * float64(r.to-r.from)
	n := int64(len(read))
	for i, cell := range read {
		inStratum := cells*int64(i+1)/n - cells*int64(i)/n
		length := float64(inStratum * (cell.to - cell.from))
		excess.Add(format.Figures{Records: cell.density, DoubtBelow: cell.doubt, DoubtAbove: cell.doubt}, length)
		if inStratum > 1 {
			neighbor := read[max(i-1, 1-i)]
			difference := (cell.density - neighbor.density) * length
			excess.Variances = append(excess.Variances, difference*difference/2)
		}
	}
}
