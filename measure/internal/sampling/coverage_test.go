package sampling_test

import (
	"cmp"
	"flag"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/internal/sampling"
	"github.com/weighbridge/weighbridge/measure/internal/virtual"
)

var (
	coverageSeeds = flag.Int("coverage-seeds", 0, "estimate every shape this many times, in place of the quick check")
	coverageMB    = flag.Int64("coverage-mb", 200, "the size of each shape")
	coverageData  = flag.Uint64("coverage-data", 1, "the seed of the shapes")
)

// trial is what came of many estimates of one shape.
type trial struct {
	runs, held, counted int
	halfWidths          []float64
	bias, lineBias      float64
	mostRead            int64
	worstErrorInWidths  float64
}

func runTrial(t *testing.T, opts measure.Options, location string, records, lines int64, runs int) trial {
	t.Helper()
	r := trial{runs: runs}
	for seed := range runs {
		opts.Seed = *coverageData<<32 + uint64(seed)
		total := mustEstimate(t, opts, location).Total
		if total.Failed > 0 || total.Interval == nil {
			t.Fatalf("seed %d: %d failed, and the interval is %v", seed, total.Failed, total.Interval)
		}
		if total.Exact {
			r.counted++
		}
		if total.Low <= records && records <= total.High {
			r.held++
		}
		halfWidth := float64(total.High-total.Low) / 2
		r.halfWidths = append(r.halfWidths, halfWidth/float64(records))
		r.bias += (float64(total.Records)/float64(records) - 1) / float64(runs)
		r.lineBias += (float64(total.Lines)/float64(lines) - 1) / float64(runs)
		r.mostRead = max(r.mostRead, total.BytesRead)
		r.worstErrorInWidths = max(r.worstErrorInWidths, math.Abs(float64(total.Records-records))/max(halfWidth, 1))
	}
	slices.Sort(r.halfWidths)
	return r
}

func TestEstimateCoverage(t *testing.T) {
	var runs, held int
	for _, shape := range virtual.Shapes {
		t.Run(shape.Name, func(t *testing.T) {
			quick := 16
			if shape.Slow {
				quick = 1
			}
			fs := shape.Make(virtual.Maker{Rand: rand.New(rand.NewPCG(*coverageData, 0)), Size: *coverageMB * 1e6})
			records, lines := fs.Truth()
			r := runTrial(t, measure.Options{FS: fs}, ".", records, lines, cmp.Or(*coverageSeeds, quick))
			runs, held = runs+r.runs, held+r.held
			r.check(t, shape.Name, shape.HalfWidth)
			if math.Abs(r.lineBias) > 2*shape.HalfWidth {
				t.Error("the lines are off")
			}
			if r.mostRead > sampling.MaxBytes || shape.Steady && r.mostRead > 4<<20 {
				t.Error("it read too much")
			}
		})
	}
	checkRate(t, held, runs)
}

func TestPackedCoverage(t *testing.T) {
	size, slack := *coverageMB*1e6, 1.0
	if *coverageSeeds == 0 {
		size, slack = 12e6, 8 // Blocks cannot shrink so far, and so are fewer.
	}
	w := newWorkshop(t, size, *coverageData)
	var runs, held int
	for _, shape := range packedShapes {
		if *coverageSeeds == 0 && shape.plain == "many" && shape.name != "400 tables, tar" {
			continue // So small, the files would be counted.
		}
		t.Run(shape.name, func(t *testing.T) {
			path, records := w.pack(t, shape.plain, shape.command, shape.gigabytes)
			lines := counttest.MustCount(t, measure.Options{}, filepath.Join(w.dir, shape.plain)).Total.Lines
			r := runTrial(t, measure.Options{}, path, records, lines, cmp.Or(*coverageSeeds, 2))
			runs, held = runs+r.runs, held+r.held
			r.check(t, shape.name, slack*shape.halfWidth)
			if r.counted > 0 || math.Abs(r.lineBias) > 2*slack*shape.halfWidth {
				t.Errorf("%d runs were counts, or the lines are off", r.counted)
			}
		})
	}
	checkRate(t, held, runs)
}

func (r trial) check(t *testing.T, name string, maxHalfWidth float64) {
	t.Helper()
	median := r.halfWidths[r.runs/2]
	t.Logf("%s: holds %d of %d, ±%.2f%%, bias %+.2f%% (lines %+.2f%%), most read %.1f MiB",
		name, r.held, r.runs, 100*median, 100*r.bias, 100*r.lineBias, float64(r.mostRead)/(1<<20))

	// Too few runs to show a rate can still show a gross miss.
	if r.runs >= 100 && float64(r.held) < 0.88*float64(r.runs) || r.runs < 100 && r.worstErrorInWidths > 2.5 {
		t.Errorf("the interval holds too seldom; the worst error is %.1f half-widths", r.worstErrorInWidths)
	}
	if median > 1.02*maxHalfWidth {
		t.Errorf("the median half-width is above %g", maxHalfWidth)
	}
}

func checkRate(t *testing.T, held, runs int) {
	t.Helper()
	t.Logf("holds %d of %d in all", held, runs)
	if runs >= 100 && float64(held) < 0.93*float64(runs) {
		t.Error("that is under 93%")
	}
}

func mustEstimate(t testing.TB, opts measure.Options, locations ...string) measure.Estimates {
	t.Helper()
	e, err := measure.Estimate(t.Context(), locations, opts)
	if err != nil {
		t.Fatal(err)
	}
	return e
}
