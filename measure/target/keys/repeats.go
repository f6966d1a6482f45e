package keys

import (
	"math"
	"math/rand/v2"
)

// repeats says how large a group is, given in how many runs it was seen. A visit is the group's records in a stretch
// of the table as long as a run. Groups are visited at rates that follow a gamma distribution, which covers
// equal rates at one end and a power law at the other.
type repeats struct {
	// A group that was seen k times would be seen once+skew*(k-1) times in another sample, as Good and Turing reckon.
	once, skew float64
	// leastShape ends a power law, which real keys follow only as far as there are values.
	leastShape float64
	// onceError and skewError are standard errors, the first relative.
	onceError, skewError float64
	// fitted is the most runs for which that holds. A group that was seen in more has the size that its weight says.
	fitted int32
	// stretch is by how much a visit is longer than the part of it that a run shows.
	stretch float64
	// least is the size that keeps the number of groups within what the columns can hold.
	least float64
	// shuffled is the mean size of a group, if keys that must repeat are shuffled further than a run can show.
	shuffled float64
}

func (r repeats) rate(runs int32) float64 { return r.once + r.skew*float64(runs-1) }

func (g *grouping) unseenPerSeen() float64 { return max(0, g.records()/float64(len(g.sorted))-1) }

func (g *grouping) fitRepeats() repeats {
	r := repeats{stretch: 1, fitted: 1, leastShape: 1}
	if g.table.Whole || g.isUnique {
		return r
	}
	perValue := g.records() / g.domain(g.columns)
	if g.trend != nil && perValue >= 2 && g.trend.window > max(8*perValue, float64(len(g.sorted)/g.runs())) {
		r.shuffled = perValue
		return r
	}
	r.stretch = g.stretch()
	// seen[k] is how many groups were seen in k runs.
	var seen [34]float64
	var visits float64
	for _, group := range g.groups {
		if int(group.runs) < len(seen) && (group.runs == 1 || group.isSpread) {
			seen[group.runs]++
			visits += float64(group.runs)
		}
	}
	if g.trend == nil && seen[1] > 0 {
		r.fit(seen[:], g.runs())
		// A few chance meetings say less than the number of values that there are to choose from.
		even := visits / g.domain(g.columns)
		expected := even * seen[1] / 2
		if r.skew == 0 && math.Abs(seen[2]-expected) <= 2*math.Sqrt(expected) {
			r.once = even
		}
	}
	return g.bounded(r)
}

// fit draws a line through the rates that the counts of neighbouring k give.
func (r *repeats) fit(seen []float64, runs int) {
	r.once = 2 * seen[2] / seen[1]
	r.onceError = 1 / math.Sqrt(seen[2]+1)
	r.skewError = math.Inf(1)
	r.fitted = 2
	var weights, sumK, sumRate, sumKK, sumKRate float64
	for k := 1; k+1 < len(seen) && k <= runs/4 && seen[k] > 0 && (k <= 2 || seen[k+1] >= 4); k++ {
		x := float64(k - 1)
		rate := float64(k+1) * seen[k+1] / seen[k]
		unit := float64(k+1) / seen[k]
		weight := 1 / (unit * unit * (seen[k+1] + 1) * (1 + seen[k+1]/seen[k]))
		weights += weight
		sumK += weight * x
		sumRate += weight * rate
		sumKK += weight * x * x
		sumKRate += weight * x * rate
		r.fitted = max(r.fitted, int32(k))
	}
	spread := sumKK - sumK*sumK/weights
	if !(spread > 0) {
		return
	}
	r.skewError = 1 / math.Sqrt(spread)
	skew := (sumKRate - sumK*sumRate/weights) / spread
	if skew > 1.5*r.skewError {
		r.skew = min(1, skew)
	}
	if seen[2] < 100 {
		r.once = max(r.once/2, (sumRate-r.skew*sumK)/weights)
	}
}

// stretch compares how often a new group begins in the second half of a run with how often one does in all of it.
func (g *grouping) stretch() float64 {
	isLate := func(row int32) bool { return 2*row >= g.runStarts[g.run[row]]+g.runStarts[g.run[row]+1] }
	var groups, rows, lateGroups, lateRows float64
	for _, group := range g.groups {
		if group.runs > 1 {
			continue
		}
		groups++
		rows += group.rows()
		if isLate(group.first) {
			lateGroups++
		}
		for _, row := range g.sorted[group.from:group.to] {
			if isLate(row) {
				lateRows++
			}
		}
	}
	if lateRows == 0 {
		return 1
	}
	return max(1, groups/rows*(lateRows+1)/(lateGroups+1))
}

// bounded raises the smallest groups until there are no more groups than values.
func (g *grouping) bounded(r repeats) repeats {
	most := g.domain(g.columns)
	if most >= g.records() || most < float64(len(g.groups)) || g.distinct(r) <= most*1.03 {
		return r
	}
	low, high := 1.0, 2*g.records()/most
	for range 10 {
		r.least = math.Sqrt(low * high)
		if g.distinct(r) > most {
			low = r.least
		} else {
			high = r.least
		}
	}
	return r
}

// size draws the records of a group like this one, and those of each of its visits.
func (g *grouping) size(group *group, r repeats, random *rand.Rand) (records, visit float64) {
	visit = group.rows() / float64(group.runs)
	switch {
	case g.table.Whole || g.isUnique && group.rows() == 1:
		return group.rows(), visit
	case group.records > 0:
		return group.records, group.records
	case r.shuffled > 0 && !g.isEverywhere(group):
		return group.rows() + poisson(r.shuffled*(1-float64(len(g.sorted))/g.records()), random), visit
	case group.runs > 1 && (!group.isSpread || group.runs > r.fitted || g.trend != nil):
		return max(group.weight, group.rows()), visit
	}
	if group.runs == 1 {
		visit = min(visit*r.stretch, max(visit, group.weight))
	}
	rate := r.rate(group.runs)
	if r.skew > 0 && rate > 0 {
		shape := max(rate/r.skew, r.leastShape)
		rate *= gamma(shape, random) / shape
	}
	visits := float64(group.runs) + poisson(rate*g.unseenPerSeen()*group.rows()/float64(group.runs)/visit, random)
	return min(max(visit*visits, r.least), g.records()), visit
}

// distinct is the number of groups in the table. Each sampled record counts for its share of its group.
func (g *grouping) distinct(r repeats) float64 {
	if g.table.Whole {
		return float64(len(g.groups))
	}
	random := rand.New(rand.NewPCG(3, 4))
	const draws = 4000
	step := max(1, float64(len(g.groups))/draws)
	var sum, drawn, weight float64
	for i := range g.groups {
		if g.groups[i].runs > r.fitted && g.groups[i].records == 0 {
			sum++
		} else {
			weight += g.groups[i].weight
		}
	}
	var shares float64
	for at := 0.0; int(at) < len(g.groups); at += step {
		group := &g.groups[int(at)]
		if group.runs <= r.fitted || group.records > 0 {
			records, _ := g.size(group, r, random)
			shares += group.weight / records
			drawn += group.weight
		}
	}
	if drawn > 0 {
		sum += shares / drawn * weight
	}
	return max(sum, float64(len(g.groups)))
}

func (g *grouping) distinctRange() (likely, low, high float64) {
	likely = g.distinct(g.repeats)
	if g.repeats.onceError == 0 {
		return likely, likely, likely
	}
	few, many := g.repeats, g.repeats
	doubt := 1 + 2*few.onceError
	few.once = max(few.once*doubt, 4/float64(len(g.groups)))
	few.skew = max(0, few.skew/4-2*few.skewError)
	many.once /= doubt
	many.skew = min(1, many.skew+2*many.skewError, max(1.5*many.skew, 2*many.once))
	many.least, many.leastShape = 0, 0.2
	return likely, min(likely, g.distinct(few)), max(likely, g.distinct(g.bounded(many)))
}

// gamma draws from the distribution of that shape and of scale 1, by Marsaglia and Tsang's method.
func gamma(shape float64, random *rand.Rand) float64 {
	if shape < 1 {
		return gamma(shape+1, random) * math.Pow(random.Float64(), 1/shape)
	}
	d := shape - 1.0/3
	for {
		x := random.NormFloat64()
		v := 1 + x/math.Sqrt(9*d)
		v = v * v * v
		if v > 0 && math.Log(random.Float64()) < x*x/2+d-d*v+d*math.Log(v) {
			return d * v
		}
	}
}

func poisson(mean float64, random *rand.Rand) float64 {
	if mean > 16 {
		return max(0, math.Round(mean+math.Sqrt(mean)*random.NormFloat64()))
	}
	var n float64
	for mean > 0 {
		mean -= random.ExpFloat64()
		if mean > 0 {
			n++
		}
	}
	return n
}
