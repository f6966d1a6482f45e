package feed

import (
	"maps"
	"math"
	"slices"
)

// The figures in docs/feeds.md, which usual_test.go prints, depend on these. Distances are between [logSize] values.
const (
	// shortDeviations is how many standard deviations below the usual size a fault begins.
	shortDeviations = 2.65
	// largeFactor puts the upper limit further out, since a busy day is commoner than a fault that adds records.
	largeFactor = 1.7
	// However steady a feed is, it may be a sixth smaller or a half larger.
	leastBelow, leastAbove = 0.182, 0.405
	// leastOutlier keeps a feed with next to no noise from having every delivery taken for an outlier.
	leastOutlier = 0.1
)

// point is an earlier delivery.
type point struct {
	slots slots
	size  float64
}

// fit explains each size as a level, which drifts and may jump, plus the effects of its slots, plus noise.
// Medians do the work throughout, so that earlier faults have no say, whether or not they were found.
type fit struct {
	points        []point
	cycle, settle int
	effects       [len(slots{})]map[int]float64
	// residuals are what the effects and a centred level leave unexplained.
	residuals []float64
	// outlier is the distance beyond which a size is not noise.
	outlier float64
}

func fitHistory(earlier []Delivery, r slotting) *fit {
	f := &fit{}
	f.cycle, f.settle = r.cycle()
	for _, e := range earlier {
		f.points = append(f.points, point{r.slotsOf(e), logSize(e.Records)})
	}
	f.findEffects()
	if r.period != 0 && f.dropOldHabits() {
		f.findEffects()
	}
	return f
}

func (f *fit) effectOf(s slots) float64 { return f.effects[0][s[0]] + f.effects[1][s[1]] }

// levels are the sizes without the effects of their slots.
func (f *fit) levels() []float64 {
	levels := make([]float64, len(f.points))
	for i, p := range f.points {
		levels[i] = p.size - f.effectOf(p.slots)
	}
	return levels
}

// findEffects takes turns at finding the effects, given the level, and the level, given the effects.
func (f *fit) findEffects() {
	f.effects = [...]map[int]float64{{}, {}}
	f.outlier = leastOutlier
	f.residuals = f.levels()
	middle := medianOf(f.residuals)
	for i := range f.residuals {
		f.residuals[i] -= middle
	}
	for range 4 {
		for group := range f.effects {
			f.updateEffects(group)
		}
		levels := f.levels()
		for i, level := range levels {
			f.residuals[i] = level - medianOf(levels[max(0, i-f.cycle):min(len(levels), i+f.cycle+1)])
		}
		// A few points can be fitted so closely that they hide the noise.
		least := max(leastOutlier, 2/f.freedom())
		f.outlier = max(least, 3*spreadAround(0, f.residuals)/math.Sqrt(f.freedom()/float64(len(levels))))
	}
}

func (f *fit) updateEffects(group int) {
	effects := f.effects[group]
	bySlot := map[int][]float64{}
	for i, p := range f.points {
		f.residuals[i] += effects[p.slots[group]]
		bySlot[p.slots[group]] = append(bySlot[p.slots[group]], f.residuals[i])
	}
	for slot, values := range bySlot {
		// Of two middle values, the one nearer to an ordinary day is the less likely to be a fault.
		middle := medianOf(values)
		if len(values)%2 == 0 {
			middle = medianOf(append(slices.Clip(values), 0))
		}
		effects[slot] = meanNear(middle, f.outlier, values)
	}
	ordinary := medianOf(slices.Collect(maps.Values(effects)))
	for i, p := range f.points {
		f.residuals[i] -= effects[p.slots[group]]
	}
	for slot := range effects {
		effects[slot] -= ordinary
	}
}

// freedom is the number of points less the number of figures that were fitted to them.
func (f *fit) freedom() float64 {
	return max(2, float64(len(f.points)-len(f.effects[0])-len(f.effects[1])+1))
}

// dropOldHabits forgets a slot's earlier sizes once it has been out on the same side three times running, as when
// a shop stops opening on Sundays.
func (f *fit) dropOldHabits() (dropped bool) {
	const lasting = 3
	type run struct {
		length  int
		side    float64
		isEnded bool
	}
	runs := map[int]run{}
	var kept []point
	for i, p := range slices.Backward(f.points) {
		r := runs[p.slots[0]]
		if r.length == 0 {
			r.side = math.Copysign(1, f.residuals[i])
		}
		r.isEnded = r.isEnded || f.residuals[i]*r.side < max(f.outlier, leastBelow)
		if !r.isEnded {
			r.length++
		}
		runs[p.slots[0]] = r
		if !r.isEnded || r.length < lasting {
			kept = append(kept, p)
		}
	}
	slices.Reverse(kept)
	dropped = len(kept) < len(f.points)
	f.points = kept
	return dropped
}

// predict gives the usual size of the next delivery. Its limits come from how well the earlier ones would have been predicted.
func (f *fit) predict(d Delivery, own slots) usual {
	t := f.bestTrack()
	size := t.level + f.effectOf(own)
	var inSlot, counting float64
	var scaled []float64
	for i, p := range f.points {
		if p.slots[0] == own[0] {
			inSlot++
		}
		scaled = append(scaled, t.errors[i]*math.Sqrt(math.Exp(p.size-t.errors[i])))
	}
	// A small count, as on a quiet day, varies by its square root, unless the feed has shown itself steadier than that.
	counting = min(1, spreadAround(0, scaled)) / math.Sqrt(math.Exp(size))
	freedom := f.freedom()
	deviation := max(t.deviation*math.Sqrt(float64(len(f.points))/freedom), 1.2*counting) * math.Sqrt(1+1/inSlot)
	margin := studentT(shortDeviations, freedom) * deviation
	u := around(size, max(margin, leastBelow), max(largeFactor*margin, leastAbove))
	if former := t.former + f.effectOf(own); t.remembers > 0 && math.Abs(logSize(d.Records)-former) < f.outlier {
		u.allow(around(former, f.outlier, f.outlier))
	}
	return u
}

// studentT widens z standard deviations to allow for a deviation that was itself estimated.
func studentT(z, freedom float64) float64 {
	return z + (z*z*z+z)/(4*freedom) + (5*math.Pow(z, 5)+16*z*z*z+3*z)/(96*freedom*freedom)
}

// meanNear is the mean of the values within some distance of middle, or middle if there are none.
func meanNear(middle, distance float64, values []float64) float64 {
	var sum, n float64
	for _, v := range values {
		if math.Abs(v-middle) <= distance {
			sum, n = sum+v, n+1
		}
	}
	if n == 0 {
		return middle
	}
	return sum / n
}
