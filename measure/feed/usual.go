package feed

import (
	"math"
	"slices"
)

// settleAfter is how many deliveries at a new level make it the usual one.
const settleAfter = 5

// usual is what the earlier deliveries suggest for the records of a new one.
type usual struct {
	records float64
	// when names the slot that records is for, or is "".
	when string
	// least and most differ from records while the history supports more than one figure.
	least, most float64
	// low and high are the limits outside which a delivery is a fault.
	low, high float64
	// isGuess is set if no earlier delivery is comparable, as on the first weekend.
	isGuess bool
}

// Sizes are compared as logarithms, since rhythm, growth and noise are all in proportion to the size.
func logSize(records int64) float64 { return math.Log1p(float64(records)) }

// around is the usual whose limits are some way below and above a [logSize].
func around(size, below, above float64) usual {
	records := max(0, math.Expm1(size))
	return usual{records: records, least: records, most: records, low: math.Expm1(size - below), high: math.Expm1(size + above)}
}

// allow widens u to take in another figure that the history supports.
func (u *usual) allow(other usual) {
	u.least, u.most = min(u.least, other.least), max(u.most, other.most)
	u.low, u.high = min(u.low, other.low), max(u.high, other.high)
}

// usualRecords fits the history once it has the delivery's slots twice, and until then goes by rough limits.
func usualRecords(d Delivery, earlier []Delivery, r slotting) (u usual, isKnown bool) {
	const fewestToFit = 10
	if len(earlier) == 0 {
		return u, false
	}
	own := r.slotsOf(d)
	var inSlot int
	daysOfWeekday := map[int]bool{}
	for _, e := range earlier {
		s := r.slotsOf(e)
		if s[0] == own[0] {
			inSlot++
		}
		if day := r.timeOf(e).YearDay(); s[1] == own[1] && day != r.timeOf(d).YearDay() {
			daysOfWeekday[day] = true
		}
	}
	if len(earlier) < fewestToFit || inSlot < 2 || r.period != 0 && len(daysOfWeekday) < 2 {
		return roughUsual(d, earlier, r), true
	}
	u = fitHistory(earlier, r).predict(d, own)
	u.when = r.when(d)
	return u, true
}

// roughFactors are how many times smaller than its peers a delivery may be, by their number.
var roughFactors = []float64{1: 4, 2: 3, 3: 2, 4: 1.8, 5: 1.33}

// roughUsual compares a delivery with its peers, which are the last working days or the last days of a weekend, and with
// the last delivery in its own slots.
func roughUsual(d Delivery, earlier []Delivery, r slotting) usual {
	var sound, peers, faultyPeers, weeklyChanges []float64
	lastIn := map[slots]float64{}
	for _, e := range withoutOldLevel(earlier, r) {
		size, isPeer := logSize(e.Records), r.arePeers(d, e)
		if e.has(Smaller) || e.has(Larger) {
			if isPeer {
				faultyPeers = append(faultyPeers, size)
			}
			continue
		}
		sound = append(sound, size)
		if isPeer {
			peers = append(peers, size)
		}
		if before, isSeen := lastIn[r.slotsOf(e)]; isSeen {
			weeklyChanges = append(weeklyChanges, size-before)
		}
		lastIn[r.slotsOf(e)] = size
	}
	if len(peers) == 0 {
		return guessUsual(sound, faultyPeers)
	}
	peers = lastOf(peers, 10)
	middle := medianOf(peers)
	below := max(math.Log(roughFactors[min(len(peers), len(roughFactors)-1)]), 3.5*spreadAround(middle, peers), countingMargin(middle))
	above := max(below, math.Log(1.8))
	own, hasOwn := lastIn[r.slotsOf(d)]
	switch {
	case r.period == 0:
		return around(middle, below, above)
	case !hasOwn: // A first Monday may bring the weekend's records too.
		return around(middle, below, max(above, math.Log(4)))
	}
	u := around(own, below, above)
	u.when = r.when(d)
	u.allow(around(middle, below, above))
	// Weekdays that differ from one another make those limits wide, though each may be much like itself.
	ownBelow := math.Log(2.2)
	if len(weeklyChanges) >= 3 {
		ownBelow = max(math.Log(1.5), 4*spreadAround(0, weeklyChanges))
	}
	u.low = max(u.low, around(own, max(ownBelow, countingMargin(own)), 0).low)
	return u
}

// countingMargin allows for a small count, which varies by its square root.
func countingMargin(size float64) float64 { return min(3/math.Sqrt(math.Exp(size)), math.Log(4)) }

// guessUsual is for a delivery with no sound peer. It allows an eighth of the smallest so far, or what a peer had.
func guessUsual(sound, faultyPeers []float64) usual {
	u := around(0, 0, math.Inf(1))
	if len(sound) > 0 {
		u = around(slices.Min(sound), math.Log(8), math.Inf(1))
		u.records = math.Expm1(medianOf(sound))
	}
	for _, size := range faultyPeers {
		u.allow(around(size, math.Log(4), 0))
	}
	u.isGuess = true
	return u
}

// withoutOldLevel leaves out what came before a lasting change: a run of deliveries that were all smaller, or all larger.
func withoutOldLevel(earlier []Delivery, r slotting) []Delivery {
	_, settle := r.cycle()
	for start := len(earlier) - settle; start >= 0; start-- {
		for _, kind := range []Kind{Smaller, Larger} {
			breaksRun := func(e Delivery) bool { return !e.has(kind) || e.Records == 0 }
			if slices.ContainsFunc(earlier[start:start+settle], breaksRun) {
				continue
			}
			since := slices.Clone(earlier[start:])
			for i := range settle {
				since[i].Faults = nil
			}
			return since
		}
	}
	return earlier
}

// spreadAround estimates a standard deviation from the median distance, which outliers hardly move.
func spreadAround(middle float64, values []float64) float64 {
	distances := make([]float64, len(values))
	for i, v := range values {
		distances[i] = math.Abs(v - middle)
	}
	return 1.4826 * medianOf(distances)
}
