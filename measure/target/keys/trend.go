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
}

// findTrend leaves out the groups that are all over the load, such as NULL.
func (g *grouping) findTrend() *trend {
	var sorted []int32
	places := slices.Repeat([]int32{-1}, len(g.sorted))
	for _, group := range g.groups {
		isEverywhere := group.isSpread && float64(group.last-group.first) > float64(len(g.sorted))/8
		if !isEverywhere {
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
		reach := min(4, (len(rows)-1)/2)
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
		}
	}
	t.jitters = delayed > len(sorted)/100
}
