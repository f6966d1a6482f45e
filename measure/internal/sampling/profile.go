package sampling

import (
	"iter"
	"math"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/listing"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// expected is the weight that the sample expects of a range of bytes.
type expected struct {
	format.Figures
	// halfWidthSquared adds up over ranges as a variance does.
	halfWidthSquared float64
}

func (e *expected) add(other expected, factor float64) {
	e.Add(other.Figures, factor)
	e.halfWidthSquared += other.halfWidthSquared * factor
}

// curve is the cumulative weight along a frame: upTo[i] covers the first fractions[i] of its bytes.
type curve struct {
	fractions []float64
	upTo      []expected
}

// evenVariance is the share of the variance that is spread evenly along a frame, because the few
// windows in any one place say little about the variance there.
const evenVariance = 0.3

func (fr *frame) newCurve(sum *frameSum) *curve {
	c := &curve{fractions: make([]float64, 1, len(sum.strata)+1), upTo: make([]expected, 1, len(sum.strata)+1)}
	variance, halfWidth := sum.spread.Variance(), sum.spread.HalfWidth()
	even := variance
	for _, v := range sum.variances {
		even -= (1 - evenVariance) * v
	}
	for i, stratum := range sum.strata {
		next := c.upTo[i]
		next.Add(sum.densities[i], stratum.Width*fr.bytes())
		next.halfWidthSquared += ((1-evenVariance)*sum.variances[i] + even*stratum.Width) / variance * halfWidth * halfWidth
		c.fractions = append(c.fractions, c.fractions[i]+stratum.Width)
		c.upTo = append(c.upTo, next)
	}
	return c
}

func (c *curve) between(from, to float64) (sum expected) {
	first, _ := slices.BinarySearch(c.fractions, from)
	for i := max(first, 1); i < len(c.fractions) && c.fractions[i-1] < to; i++ {
		start, end := c.fractions[i-1], c.fractions[i]
		stratum := c.upTo[i]
		stratum.add(c.upTo[i-1], -1)
		sum.add(stratum, (min(to, end)-max(from, start))/(end-start))
	}
	return sum
}

// Profiles says, by the path of each file, how the sample found its records to lie along it.
type Profiles map[string]*profile

type profile struct {
	identity storage.Identity
	// remaining[i] is expected from i/len(remaining) of the way through the file to its end.
	remaining []expected
	// isCounted says that remaining[0] is the file's count.
	isCounted, hasNoInterval bool
	// seen is how many of the file's records the estimate really read.
	seen int64
}

const maxProfileSteps = 1024

// newProfile is for a file that lies between two fractions of the frame, and is estimated to hold records.
func (c *curve) newProfile(f *file, from, to, records float64) *profile {
	remaining := make([]expected, min(max(f.windows, 1), maxProfileSteps))
	step := (to - from) / float64(len(remaining))
	var sum expected
	for i := range slices.Backward(remaining) {
		sum.add(c.between(from+float64(i)*step, from+float64(i+1)*step), 1)
		remaining[i] = sum
	}
	for i := range remaining {
		remaining[i].Records = rescale(remaining[i].Records, sum.Records, records, 1-float64(i)/float64(len(remaining)))
	}
	return &profile{identity: f.Identity, remaining: remaining, hasNoInterval: f.facts().IsContradicted}
}

// FilePosition is how far a count has come in one file.
type FilePosition struct {
	Offset, Records   int64
	IsDone, HasFailed bool
}

// after is what is expected of the bytes that a count has yet to scan.
func (p *profile) after(at FilePosition) (rest expected) {
	if p.isCounted {
		rest.Records = max(0, p.remaining[0].Records-float64(at.Records))
		return rest
	}
	step, into := math.Modf(float64(at.Offset) / float64(p.identity.SizeBytes) * float64(len(p.remaining)))
	i := int(step)
	if i < len(p.remaining) {
		rest.add(p.remaining[i], 1-into)
	}
	if i+1 < len(p.remaining) {
		rest.add(p.remaining[i+1], into)
	}
	return rest
}

// Tighten adds what a count has scanned so far to what the sample expects of the rest. first is the
// estimate that the profiles came with, and is nil if it had no figures.
func (p Profiles) Tighten(first *weight.Approximation, count iter.Seq2[*listing.File, FilePosition]) (total weight.EstimateTotal) {
	a := weight.Approximation{Exact: true}
	var rest expected
	// seenAhead is the records that the estimate has read, and the count not yet.
	var unsampledBytes, seenAhead int64
	hasInterval := true
	for f, at := range count {
		total.Files++
		if f.Err != nil || at.HasFailed {
			total.Failed++
			continue
		}
		a.Bytes += max(f.Identity.SizeBytes, at.Offset)
		a.Records += at.Records
		a.BytesRead += at.Offset
		a.Exact = a.Exact && at.IsDone
		sampled := p[f.Path]
		switch {
		case at.IsDone:
		case sampled == nil || sampled.identity != f.Identity || f.IsPipe:
			unsampledBytes += max(0, f.Identity.SizeBytes-at.Offset)
			hasInterval = false
		default:
			rest.add(sampled.after(at), 1)
			seenAhead += max(0, sampled.seen-at.Records)
			hasInterval = hasInterval && !sampled.hasNoInterval
		}
	}
	if total.Failed == total.Files || !a.Exact && first == nil {
		return total
	}

	seen := a.Records
	if first != nil {
		a.Records += format.Round(rest.Records + float64(unsampledBytes)*float64(first.Records)/float64(max(first.Bytes, 1)))
		a.BytesRead += first.BytesRead
	}
	if hasInterval {
		a.Interval = interval(a.Records, seen, math.Sqrt(max(rest.halfWidthSquared, 0)), rest.Figures)
	} else {
		a.AtLeast = seen + seenAhead
		a.Records = max(a.Records, a.AtLeast)
	}
	total.Approximation = &a
	return total
}
