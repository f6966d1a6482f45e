// Package strata draws a stratified sample of the unit interval that can grow a point at a time,
// and says how far off a mean taken from it may be. It does no I/O.
package strata

import (
	"cmp"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// Points is an endless sequence whose every prefix has one point, placed at random, in each of as
// many strata. Each new point halves one of the widest strata and lands in the half that was empty.
type Points struct {
	random *rand.PCG
	at     []uint64
}

// NewPoints gives the same sequence for the same arguments.
func NewPoints(seed, stream uint64) *Points {
	// Seeds that people choose are small and close together, and PCG does not mix them.
	mixer := rand.NewPCG(seed, stream)
	return &Points{random: rand.NewPCG(mixer.Uint64(), mixer.Uint64())}
}

// At returns point i, which lies in [0, 1).
func (p *Points) At(i int) float64 {
	for n := len(p.at); n <= i; n++ {
		point := p.random.Uint64()
		depth := bits.Len(uint(n))
		if depth > 0 {
			sibling, half := p.at[n-1<<(depth-1)], uint64(1)<<(64-depth)
			point = (sibling^half)&^(half-1) | point&(half-1)
		}
		p.at = append(p.at, point)
	}
	return float64(p.at[i]>>11) / (1 << 53)
}

// Stratum is the part of the unit interval that one point stands for.
type Stratum struct {
	Point int
	Width float64
}

// Strata returns the strata of the first n points, from left to right.
func (p *Points) Strata(n int) []Stratum {
	if n == 0 {
		return nil
	}
	p.At(n - 1)
	whole := 1 << (bits.Len(uint(n)) - 1)
	strata := make([]Stratum, n)
	for i := range strata {
		strata[i] = Stratum{Point: i, Width: 1 / float64(whole)}
		if i < n-whole || i >= whole {
			strata[i].Width /= 2
		}
	}
	slices.SortFunc(strata, func(a, b Stratum) int { return cmp.Compare(p.at[a.Point], p.at[b.Point]) })
	return strata
}
