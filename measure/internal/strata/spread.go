package strata

import "math"

// Variances returns each stratum's part in the variance of the sum of Width times value.
//
// A stratum has one point, so its spread is taken from its neighbours on both sides. That never
// falls short on average, and it sees a sudden step wherever in a stratum the step lies, which
// fixed pairs of strata would miss half of the time.
func Variances(strata []Stratum, values []float64) []float64 {
	variances := make([]float64, len(strata))
	for i, s := range strata {
		var squares, neighbours float64
		for _, next := range [...]int{i - 1, i + 1} {
			if next >= 0 && next < len(strata) {
				step := values[i] - values[next]
				squares += step * step
				neighbours++
			}
		}
		if neighbours > 0 {
			variances[i] = s.Width * s.Width * squares / neighbours / 2
		}
	}
	return variances
}

// Spread adds up variances, and keeps track of how well their sum is known.
type Spread struct {
	variance, squares float64
}

// Observe adds a variance that was estimated from the sample.
func (s *Spread) Observe(variance float64) {
	s.variance += variance
	s.squares += variance * variance
}

// Allow adds a variance that was not estimated but chosen.
func (s *Spread) Allow(variance float64) { s.variance += variance }

// Add adds the spread of an independent sample.
func (s *Spread) Add(other Spread) {
	s.variance += other.variance
	s.squares += other.squares
}

// Variance is the sum so far.
func (s Spread) Variance() float64 { return s.variance }

// normalQuantile is above the usual 1.96 because sampling stops when the interval looks narrow,
// which favours the samples that understate their spread.
const normalQuantile = 2.05

// HalfWidth is half the width of a 95% interval. It uses Student's t with Satterthwaite's degrees of freedom,
// so a variance that rests on a few odd points gives a wider one.
func (s Spread) HalfWidth() float64 {
	if s.variance == 0 {
		return 0
	}
	// The first terms of t's expansion in the inverse of the degrees of freedom.
	const z, zz = normalQuantile, normalQuantile * normalQuantile
	inverse := s.squares / s.variance / s.variance
	t := z * (1 + inverse*((zz+1)/4+inverse*((5*zz*zz+16*zz+3)/96+inverse*(3*zz*zz*zz+19*zz*zz+17*zz-15)/384)))
	return t * math.Sqrt(s.variance)
}
