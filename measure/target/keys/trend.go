package keys

import (
	"math"
	"slices"
)

// trend describes keys that rise or fall throughout the load.
type trend struct {
	falls, jitters bool
	// delays has, for each row, by how many records it comes later than its key would in a sorted file.
	delays []float32
	// window is the number of records within which keys are shuffled, if their delays are even.
	window float64
}

// findTrend leaves out the groups that are all over the load, such as NULL.
func (g *grouping) findTrend() *trend {
	sorted := make([]int32, 0, len(g.sorted))
	places := slices.Repeat([]int32{-1}, len(g.sorted))
	for _, group := range g.groups {
		if !g.isEverywhere(&group) {
			sorted = append(sorted, g.sorted[group.from:group.to]...)
		}
	}
	if len(sorted) < max(2, len(g.sorted)/100) {
		return nil
	}
	for _, row := range sorted {
		places[row] = 0
	}
	var next int32
	for row := range places {
		if places[row] == 0 {
			places[row] = next
			next++
		}
	}
	var rising, falling int
	reach := max(1, len(sorted)/64)
	for i, row := range sorted {
		place := int(places[row])
		if max(place-i, i-place) <= reach {
			rising++
		}
		place = len(sorted) - 1 - place
		if max(place-i, i-place) <= reach {
			falling++
		}
	}
	if float64(max(rising, falling)) < 0.85*float64(len(sorted)) {
		return nil
	}
	t := &trend{falls: falling > rising, delays: make([]float32, len(g.sorted))}
	t.measureDelays(g, sorted, places)
	return t
}

// measureDelays compares each key with the median of those around it, which in a sorted file is the key itself. The
// distance between two values is turned into records, since a delay may be longer than a run.
func (t *trend) measureDelays(g *grouping, sorted, places []int32) {
	first := g.sample.columns[0]
	low, high := sorted[len(sorted)/4], sorted[len(sorted)*3/4]
	share := float64(len(sorted)) / float64(len(g.sorted))
	recordsPerCode := g.records() * share / 2 / max(1, float64(first.codes[high])-float64(first.codes[low]))
	var rows []int32
	var codes, around []int64
	var delayed int
	for run := range g.runs() {
		rows, codes = rows[:0], codes[:0]
		for row := g.runStarts[run]; row < g.runStarts[run+1]; row++ {
			if places[row] >= 0 && !isNull(first.codes[row]) {
				rows, codes = append(rows, row), append(codes, first.codes[row])
			}
		}
		if slices.IsSorted(codes) && !t.falls {
			continue
		}
		reach := min(10, (len(rows)-1)/3)
		for i, row := range rows {
			// A row at the run's end takes the delay of one that has neighbours on both sides.
			middle := i
			if i < reach || i >= len(rows)-reach {
				middle = reach + i%(len(rows)-2*reach)
			}
			around = append(around[:0], codes[middle-reach:middle+reach+1]...)
			slices.Sort(around)
			delay := float64(around[reach]) - float64(codes[middle])
			// Ranks within one run are a record apart, and those of different runs are as far apart as the sample is thin.
			if first.isLinear || math.Abs(delay) > float64(len(rows)) {
				delay *= recordsPerCode
			}
			if t.falls {
				delay = -delay
			}
			if delay != 0 {
				delayed++
			}
			t.delays[row] = float32(delay)
			t.window += 4 * math.Abs(delay) / float64(len(sorted))
		}
	}
	t.jitters = delayed > len(sorted)/100
}

// sizeBySteps is for sorted values that skip no step, such as the days of a busy table. A run sees only a part of
// each, but the records between two runs are shared by a known number of values.
func (g *grouping) sizeBySteps() {
	first := g.sample.columns[0]
	steps := func(a, b int) float64 {
		return (float64(first.codes[g.groups[b].first]) - float64(first.codes[g.groups[a].first])) / first.step
	}
	var changes, single int
	for place := 1; place < len(g.groups) && first.step > 0; place++ {
		if g.run[g.groups[place-1].last] == g.run[g.groups[place].first] || g.run[g.groups[place-1].first] == g.run[g.groups[place].last] {
			changes++
			if math.Round(steps(place-1, place)) == 1 {
				single++
			}
		}
	}
	if changes < 3 || float64(single) < 0.7*float64(changes) {
		return
	}
	// A group in more runs than this has a weight that tells its own size.
	const reach, manyRuns = 8, 4
	runRows := float64(len(g.sorted)) / float64(g.runs())
	for place := range g.groups {
		from, to := max(0, place-reach), min(len(g.groups)-1, place+reach)
		var weight float64
		for _, group := range g.groups[from:to] {
			weight += group.weight
		}
		records := weight / steps(from, to)
		if records > runRows/2 && g.groups[place].runs <= manyRuns {
			g.groups[place].records = records
		}
	}
}
