package strata

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestEveryPrefixHasOnePointInEachStratum(t *testing.T) {
	points := NewPoints(1, 2)
	for n := 1; n <= 300; n++ {
		edge := 0.0
		for _, s := range points.Strata(n) {
			if at := points.At(s.Point); at < edge || at >= edge+s.Width {
				t.Fatalf("of %d points, number %d at %g is not in [%g, %g)", n, s.Point, at, edge, edge+s.Width)
			}
			edge += s.Width
		}
		if edge != 1 {
			t.Fatalf("%d strata cover %g", n, edge)
		}
	}
}

func TestIntervalsHold(t *testing.T) {
	noise := rand.New(rand.NewPCG(1, 1))
	for name, c := range map[string]struct {
		value func(x float64) float64
		mean  float64
	}{
		"noise":                  {func(float64) float64 { return noise.ExpFloat64() }, 1},
		"a step":                 {func(x float64) float64 { return 40 * math.Floor(x+0.3217) }, 40 * 0.3217},
		"a wave of one stratum":  {func(x float64) float64 { return math.Sin(2 * math.Pi * 256 * x) }, 0},
		"a wave of two strata":   {func(x float64) float64 { return math.Sin(2 * math.Pi * 128 * x) }, 0},
		"a slope with its noise": {func(x float64) float64 { return x + noise.NormFloat64()/100 }, 0.5},
	} {
		const runs = 400
		held := 0
		for seed := range uint64(runs) {
			points := NewPoints(seed, 0)
			strata := points.Strata(300)
			var mean float64
			values := make([]float64, len(strata))
			for i, s := range strata {
				values[i] = c.value(points.At(s.Point))
				mean += s.Width * values[i]
			}
			var spread Spread
			for _, variance := range Variances(strata, values) {
				spread.Observe(variance)
			}
			if math.Abs(mean-c.mean) <= spread.HalfWidth() {
				held++
			}
		}
		if held < 0.93*runs {
			t.Errorf("%s: held in %d of %d", name, held, runs)
		}
	}
}
