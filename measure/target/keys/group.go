package keys

import (
	"math"
	"slices"
)

// group is the sampled rows that are equal in some leading columns.
type group struct {
	// from and to bound its rows in sample.sorted.
	from, to int32
	// first and last are the rows that arrive first and last.
	first, last int32
	// runs is in how many runs it was seen.
	runs int32
	// isSpread is set if those runs are far apart.
	isSpread bool
	// weight is how many records its rows stand for: its own, and those of groups like it that the sample missed.
	weight float64
	// records is its size if the distance to its neighbours tells that, and otherwise 0.
	records float64
}

func (g *group) rows() float64 { return float64(g.to - g.from) }

// grouping is the sample's groups in the order of their keys.
type grouping struct {
	*sample
	columns int
	groups  []group
	// isUnique is set if only NULLs repeat.
	isUnique bool
	// trend is nil unless the groups, but for the spread ones, arrive about in order.
	trend   *trend
	repeats repeats
}

func (s *sample) group(columns int, isUnique bool) *grouping {
	g := &grouping{sample: s, columns: columns, isUnique: isUnique}
	var groups int
	for _, shared := range s.shared {
		if int(shared) < columns {
			groups++
		}
	}
	g.groups = make([]group, 0, groups)
	seenIn := slices.Repeat([]int{-1}, s.runs())
	for i, row := range s.sorted {
		if int(s.shared[i]) < columns {
			g.groups = append(g.groups, group{from: int32(i), first: row, last: row})
		}
		place := len(g.groups) - 1
		current := &g.groups[place]
		current.to = int32(i + 1)
		current.first, current.last = min(current.first, row), max(current.last, row)
		current.weight += s.table.Rows[row].Weight
		if seenIn[s.run[row]] != place {
			seenIn[s.run[row]] = place
			current.runs++
		}
		span := s.run[current.last] - s.run[current.first] + 1
		current.isSpread = span > 2*current.runs || current.runs > 1 && int(span) > s.runs()/2
		if s.table.Whole {
			current.isSpread = float64(current.last-current.first) > max(1.1*current.rows(), s.records()/8)
		}
	}
	g.trend = g.findTrend()
	if g.trend != nil && columns == 1 && !s.table.Whole {
		g.sizeBySteps()
	}
	g.repeats = g.fitRepeats()
	return g
}

// recurs reports whether many records belong to groups that come back throughout the load.
func (g *grouping) recurs() bool {
	var everywhere, passing, unseen float64
	// The chance that a group which was seen once has other records somewhere.
	comesBack := -math.Expm1(-g.repeats.rate(1) * g.unseenPerSeen())
	for i := range g.groups {
		switch group := &g.groups[i]; {
		case g.isEverywhere(group):
			everywhere += group.weight
		case group.isSpread:
			passing += group.weight
		case group.runs == 1:
			unseen += group.weight * comesBack
		}
	}
	// If groups come back only for a while, as those of a day do, the streams are in fewer columns.
	return everywhere >= passing && everywhere+passing+unseen > 0.3*g.records()
}

func (g *grouping) isEverywhere(group *group) bool {
	return group.isSpread && g.number(group.last)-g.number(group.first) > g.records()/8
}

// inSequence reports whether most neighbours in the order of the keys are also neighbours in the load.
func (g *grouping) inSequence() bool {
	var near int
	for i := 1; i < len(g.groups); i++ {
		if g.follows(i) {
			near++
		}
	}
	return 2*near > len(g.groups)
}

// follows reports whether a group arrives at about the same time as the one before it.
func (g *grouping) follows(place int) bool {
	a, b := g.groups[place-1].first, g.groups[place].first
	return g.run[a] == g.run[b] && (!g.table.Whole || max(a-b, b-a) < 200)
}

// comeInTurn reports whether the groups take turns, as the sensors of a table of readings do. Then each is followed by the
// same one every time.
func (g *grouping) comeInTurn() bool {
	groupOf := make([]int32, len(g.sorted))
	for place, group := range g.groups {
		for _, row := range g.sorted[group.from:group.to] {
			groupOf[row] = int32(place)
		}
	}
	successors := slices.Repeat([]int32{-1}, len(g.groups))
	var again, alike int
	for row := 1; row < len(groupOf); row++ {
		before, group := groupOf[row-1], groupOf[row]
		if g.run[row] != g.run[row-1] {
			continue
		}
		if successors[before] >= 0 {
			again++
		}
		if successors[before] == group && group != before {
			alike++
		}
		successors[before] = group
	}
	return alike >= 20 && float64(alike) > 0.6*float64(again)
}

// innerOrder is how the rest of the key arrives within a group.
func (g *grouping) innerOrder() Order {
	// Pairs from different runs show the drift whatever the jitter, so they count if there are enough.
	var rises, pairs [2]float64
	for i := 1; i < len(g.sorted); i++ {
		if shared := int(g.shared[i]); shared < g.columns || shared == len(g.parts) {
			continue
		}
		a, b := g.sorted[i-1], g.sorted[i]
		apart := 0
		if g.run[a] != g.run[b] {
			apart = 1
		}
		pairs[apart]++
		if a < b {
			rises[apart]++
		}
	}
	share := (rises[0] + rises[1]) / (pairs[0] + pairs[1])
	if pairs[1] >= 20 {
		share = rises[1] / pairs[1]
	}
	switch {
	case share < 0.25:
		return Descending
	case share < 0.75:
		return Random
	}
	return Ascending
}
