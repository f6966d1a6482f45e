package feed

import (
	"math"
	"slices"
)

// track is the level of a feed, followed from one delivery to the next by exponential smoothing.
type track struct {
	// level is that of the next delivery.
	level float64
	// former is the level before the last jump. For the next remembers deliveries, a return to it is no fault.
	former    float64
	remembers int
	// errors are how far each delivery was from its prediction, and deviation is their size without the outliers.
	errors    []float64
	deviation float64
}

// bestTrack follows the level slowly, which averages out most noise, unless a quicker pace predicts clearly better.
func (f *fit) bestTrack() track {
	levels := f.levels()
	slope := f.slope(levels)
	best := f.follow(levels, slope, 0.12)
	for _, smoothing := range []float64{0.3, 0.7} {
		if t := f.follow(levels, slope, smoothing); t.deviation < 0.93*best.deviation {
			best = t
		}
	}
	return best
}

// slope is the growth from one delivery to the next, reduced by as much as noise could account for.
func (f *fit) slope(levels []float64) float64 {
	lag := max(1, min(f.cycle, len(levels)/4))
	var changes []float64
	for i := lag; i < len(levels); i++ {
		changes = append(changes, levels[i]-levels[i-lag])
	}
	slope := meanNear(medianOf(changes), math.Sqrt2*f.outlier, changes) / float64(lag)
	noise := f.outlier / 3 * math.Sqrt(2/float64(lag)) / float64(len(changes))
	return slope * slope * slope / (slope*slope + noise*noise)
}

func (f *fit) follow(levels []float64, slope, smoothing float64) track {
	start := slices.Clone(levels[:min(len(levels), f.cycle)])
	for i := range start {
		start[i] -= slope * float64(i)
	}
	t := track{level: medianOf(start), errors: make([]float64, len(levels))}
	// run has the errors of the latest deliveries that were all well to one side.
	var run []float64
	for i, level := range levels {
		e := level - t.level
		t.errors[i] = e
		switch {
		// A feed that has run dry has not found a new level.
		case math.Abs(e) < f.outlier/3 || f.points[i].size == 0:
			run = nil
		case len(run) > 0 && run[0]*e < 0:
			run = []float64{e}
		default:
			run = append(run, e)
		}
		t.remembers--
		switch {
		case len(run) == f.settle:
			jump := medianOf(lastOf(levels[:i+1], f.settle)) + slope*float64(f.settle-1)/2 - t.level
			if math.Abs(jump) > f.outlier {
				t.former, t.remembers = t.level, 2*f.settle
				for j := range f.settle {
					t.errors[i-j] -= jump
				}
			}
			t.level += jump
			run = nil
		case math.Abs(e) <= f.outlier:
			t.level += smoothing * e
		case t.remembers >= 0 && math.Abs(level-t.former) < f.outlier:
			t.errors[i] = level - t.former
			t.level, t.former, run = t.former, t.level, nil
		}
		t.level += slope
		t.former += slope
	}
	t.deviation = deviationOf(t.errors, f.outlier)
	return t
}

// deviationOf is the root mean square of the errors that are not outliers.
func deviationOf(errors []float64, outlier float64) float64 {
	deviation := spreadAround(0, errors)
	for range 2 {
		limit := max(3*deviation, 0.8*outlier)
		var squares, n float64
		for _, e := range errors {
			if math.Abs(e) <= limit {
				squares, n = squares+e*e, n+1
			}
		}
		deviation = math.Sqrt(squares / n)
	}
	return deviation
}
