package measure

import (
	"math"
	"slices"

	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// outlook is what the sample expects of some bytes.
type outlook struct {
	figures
	// chance is the square of the half-width, which adds up as a variance does.
	chance float64
}

func (o *outlook) add(other outlook, times float64) {
	o.figures.add(other.figures, times)
	o.chance += other.chance * times
}

// curve adds up a part's outlook from its start: upTo[i] covers the fraction at[i] of its bytes.
type curve struct {
	at   []float64
	upTo []outlook
}

// evenChance is the share of the variance that is spread evenly, because the few windows in any one
// place say little about the spread there.
const evenChance = 0.3

func (p *part) curve(sum *partSum) *curve {
	c := &curve{at: make([]float64, 1, len(sum.strata)+1), upTo: make([]outlook, 1, len(sum.strata)+1)}
	variance, halfWidth := sum.spread.Variance(), sum.spread.HalfWidth()
	even := variance
	for _, v := range sum.variances {
		even -= (1 - evenChance) * v
	}
	for i, stratum := range sum.strata {
		next := c.upTo[i]
		next.figures.add(sum.densities[i], stratum.Width*p.bytes())
		next.chance += ((1-evenChance)*sum.variances[i] + even*stratum.Width) / variance * halfWidth * halfWidth
		c.at, c.upTo = append(c.at, c.at[i]+stratum.Width), append(c.upTo, next)
	}
	return c
}

func (c *curve) between(from, to float64) (o outlook) {
	first, _ := slices.BinarySearch(c.at, from)
	for i := max(first, 1); i < len(c.at) && c.at[i-1] < to; i++ {
		share := (min(to, c.at[i]) - max(from, c.at[i-1])) / (c.at[i] - c.at[i-1])
		stratum := c.upTo[i]
		stratum.add(c.upTo[i-1], -1)
		o.add(stratum, share)
	}
	return o
}

// forecast is what the sample expects of the rest of one file.
type forecast struct {
	identity storage.Identity
	// steps[i] is the outlook from i/len(steps) of the way through to the end.
	steps []outlook
	// counted says that steps[0] is the file's count.
	counted, unbounded bool
}

const maxForecastSteps = 1024

// forecast covers a file that lies between two fractions of the part and is taken to hold records.
func (c *curve) forecast(f *sampledFile, from, to, records float64) *forecast {
	steps := make([]outlook, min(max(len(f.windows), 1), maxForecastSteps))
	step := (to - from) / float64(len(steps))
	var rest outlook
	for i := range slices.Backward(steps) {
		rest.add(c.between(from+float64(i)*step, from+float64(i+1)*step), 1)
		steps[i] = rest
	}
	for i := range steps {
		steps[i].records = scaled(steps[i].records, rest.records, records, 1-float64(i)/float64(len(steps)))
	}
	return &forecast{identity: f.Identity, steps: steps}
}

// rest is the outlook for what a count has yet to scan.
func (f *forecast) rest(at filePosition) (o outlook) {
	if f.counted {
		o.records = max(0, f.steps[0].records-float64(at.records))
		return o
	}
	step, into := math.Modf(float64(at.offset) / float64(f.identity.SizeBytes) * float64(len(f.steps)))
	if i := int(step); i < len(f.steps) {
		o.add(f.steps[i], 1-into)
		if i+1 < len(f.steps) {
			o.add(f.steps[i+1], into)
		}
	}
	return o
}

// Tighten returns the total while a [Count] of the same locations runs with p. The part scanned is
// exact and only the rest is estimated, so the interval closes on the count. It is cheap, and safe to
// call from any goroutine.
//
// A file that is new, has changed or had failed is taken to be as dense as the others, and until it
// is counted the total has no interval.
func (e Estimates) Tighten(p *Progress) weight.EstimateTotal {
	each := p.each.Load()
	if each == nil {
		return e.Total
	}
	total := weight.EstimateTotal{Files: len(*each)}
	a := weight.Approximation{Exact: true}
	var rest outlook
	var scanned, unforeseen int64
	bounded := true
	for i := range *each {
		t, at := (*each)[i].target, (*each)[i].position()
		f := e.forecasts[t.Path]
		if f != nil && (f.identity != t.Identity || t.stdin) {
			f = nil
		}
		if t.Err != nil || at.failed {
			total.Failed++
			continue
		}
		a.Bytes += max(t.Identity.SizeBytes, at.offset)
		a.Records += at.records
		scanned += at.offset
		switch a.Exact = a.Exact && at.done; {
		case at.done:
		case f == nil:
			unforeseen += max(0, t.Identity.SizeBytes-at.offset)
			bounded = false
		default:
			rest.add(f.rest(at), 1)
			bounded = bounded && !f.unbounded
		}
	}
	if total.Failed == total.Files || !a.Exact && e.Total.Approximation == nil {
		return total
	}

	seen := a.Records
	a.BytesRead = scanned
	if first := e.Total.Approximation; first != nil {
		a.Records += nearest(rest.records + float64(unforeseen)*float64(first.Records)/float64(max(first.Bytes, 1)))
		a.BytesRead += first.BytesRead
	}
	if bounded {
		chance := math.Sqrt(max(rest.chance, 0))
		a.Interval = weight.Margin{ChanceBelow: chance, ChanceAbove: chance, DoubtBelow: rest.doubtBelow, DoubtAbove: rest.doubtAbove}.Around(a.Records, seen)
	}
	total.Approximation = &a
	return total
}
