package keys

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// Entry is a key in a miniature of an index, which has fewer keys than the index but the same structure.
type Entry struct {
	// Place is the entry's place in the order of the keys. Equal keys are in the order of the load.
	Place int32
	// Key is equal for equal keys, and Group for keys whose leading columns are equal.
	Key, Group int32
	// Bytes is the space that it takes in a leaf.
	Bytes int32
	// Rows is 1 until a rule merges entries.
	Rows int32
	// Weight is how many of the table's records it stands for.
	Weight float32
	// Gap is about how many records are loaded between the entry and the one before it in the order of the keys.
	Gap float32
}

// miniature keeps the sizes of the groups and has fewer of them. Only a group of many pages is made smaller.
type miniature struct {
	*Key
	bytes []int32
	// scale is about how many entries it has for each record, and leastGroup the size below which no group is shrunk.
	scale, leastGroup float64
	random            *rand.Rand

	entries []Entry
	// times has when each entry arrives, as a number of records.
	times []float64
	// sorted is how many of the entries follow the trend.
	sorted float64
}

// fewGroups are all kept, since each has its own fill by where it lies among the others.
const fewGroups = 6

// sizeClass is groups of about one size, which are chosen at even steps so that each size has its share.
type sizeClass struct {
	due, records, weight float64
}

func classOf(records float64) int { return math.Ilogb(records) / 2 }

// copySample makes the miniature of a table that was read whole, which is the index itself.
func (m *miniature) copySample() {
	s := m.sample
	var key, group int32
	for i, row := range s.sorted {
		entry := Entry{Place: int32(i), Bytes: m.bytes[row], Rows: 1, Weight: 1}
		if int(s.shared[i]) < len(s.parts) {
			key++
		}
		if int(s.shared[i]) < m.outer.columns {
			group++
		}
		entry.Key, entry.Group = key, group
		entry.Gap = float32(math.Abs(float64(row - s.sorted[max(0, i-1)])))
		m.entries = append(m.entries, entry)
		m.times = append(m.times, float64(row))
	}
}

func (m *miniature) generate() {
	g := m.outer
	var classes [33]sizeClass
	expected := int(1.1 * g.records() * m.scale)
	m.entries, m.times = make([]Entry, 0, expected), make([]float64, 0, expected)
	classOfEntry := make([]uint8, 0, expected)
	for i := range g.groups {
		// A group that stands for many is drawn several times, so that they differ in size as the real ones do.
		draws := math.Ceil(g.groups[i].weight * m.scale / g.groups[i].rows() / 2)
		if g.groups[i].runs > g.repeats.fitted {
			draws = 1
		}
		var copies int
		for range int(draws) {
			records, visit := g.size(&g.groups[i], g.repeats, m.random)
			if m.turns > 0 {
				records = g.records() / m.turns
			}
			class := &classes[classOf(records)]
			if class.records == 0 {
				class.due = 0.999
			}
			class.records += g.groups[i].weight / draws
			size := records * m.scale
			for size < m.leastGroup {
				size *= 2
			}
			size = min(size, records)
			wanted := g.groups[i].weight / draws * m.scale / size
			if len(g.groups) <= fewGroups && draws == 1 {
				wanted = max(wanted, 1)
			}
			for class.due += wanted; class.due >= 1; class.due-- {
				rounding := m.random.Float64()
				if m.turns > 0 {
					rounding = 0.5
				}
				m.addGroup(i, copies, records, visit, max(1, int(size+rounding)))
				copies++
				for _, entry := range m.entries[len(classOfEntry):] {
					class.weight += float64(entry.Weight)
					classOfEntry = append(classOfEntry, uint8(classOf(records)))
				}
			}
		}
	}
	for i, class := range classOfEntry {
		m.entries[i].Weight *= float32(classes[class].records / classes[class].weight)
	}
}

// addGroup adds size entries for a group of that many records, which is like the sampled group at the place.
func (m *miniature) addGroup(place, copies int, records, visit float64, size int) {
	g, like := m.outer, &m.outer.groups[place]
	start := len(m.entries)
	gap := m.addTimes(place, copies, records, visit, size)
	times := m.times[start:]
	switch {
	case size == 1:
	case m.inner == Random:
		gap *= records
		m.random.Shuffle(size, func(a, b int) { times[a], times[b] = times[b], times[a] })
	case m.inner == Descending:
		slices.Sort(times)
		slices.Reverse(times)
	default:
		slices.Sort(times)
	}
	key := int32(start)
	repeats := m.keyRepeats(like)
	var nextKey float64
	for i := range size {
		if float64(i) >= nextKey-0.5 {
			key = int32(start + i)
			nextKey += 1 + (repeats-1)*(0.6+0.8*m.random.Float64())
		}
		entry := Entry{Place: int32(start + i), Key: key, Group: int32(start), Rows: 1, Weight: 1}
		entry.Gap = float32(cmp.Or(m.turns, gap*m.random.ExpFloat64()))
		if key == entry.Place {
			entry.Bytes = m.bytes[g.sorted[like.from+m.random.Int32N(like.to-like.from)]]
		} else {
			entry.Bytes = m.entries[key].Bytes
		}
		// The pages at a group's ends are shared or part empty, so those in the middle stand for the ones left out.
		if third := size / 3; i >= third && i < 2*third && records > float64(size+1) {
			entry.Weight += float32((records - float64(size)) / float64(third))
		}
		m.entries = append(m.entries, entry)
	}
}

// keyRepeats is how many records of a group have the same whole key.
func (m *miniature) keyRepeats(like *group) float64 {
	if m.outer.columns == len(m.sample.parts) {
		return m.sample.records() * 2
	}
	var keys float64
	for _, shared := range m.sample.shared[like.from:like.to] {
		if int(shared) < len(m.sample.parts) {
			keys++
		}
	}
	return max(1, like.rows()/keys*m.sample.records()/m.Distinct/m.rowsPerKey)
}

// addTimes says when a group's entries arrive, in no order, and returns the mean distance between two of them.
func (m *miniature) addTimes(place, copies int, records, visit float64, size int) (gap float64) {
	g, like := m.outer, &m.outer.groups[place]
	switch {
	case m.turns > 0:
		m.addTurns(place, size)
		return m.turns
	case g.trend != nil && !g.isEverywhere(like):
		m.addAlongTrend(like, size)
		return max(1, g.trend.window/records)
	case like.runs == 1 && (records <= visit || records <= g.repeats.least && g.inSequenceAt(place)):
		m.addVisit(place, copies, size)
	default:
		return m.addSpread(like, records, visit, size)
	}
	return 1
}

// instant is the time between records that are neighbours, too short for any other to come between.
const instant = 1e-6

func (m *miniature) addTurns(place, size int) {
	g := m.outer
	turn := math.Mod(g.number(g.groups[place].first), m.turns) / m.turns
	if g.inSequenceAt(place) {
		turn = float64(place) / float64(len(g.groups))
	}
	for i := range size {
		m.times = append(m.times, (float64(i)+turn)/float64(size)*g.records())
	}
}

// leastWindows is how many windows of shuffled keys fit in a miniature.
const leastWindows = 12

func (m *miniature) addAlongTrend(like *group, size int) {
	g := m.outer
	// A wide window leaves pages as full as one of several pages does, but it must have room to move along the miniature.
	shrink := min(1, max(m.scale, g.records()*m.scale/leastWindows/g.trend.window))
	for range size {
		at := m.sorted / m.scale
		if g.trend.falls {
			at = g.records() - at
		}
		delay := g.trend.delays[g.sorted[like.from+m.random.Int32N(like.to-like.from)]]
		if g.repeats.shuffled > 0 { // The sample has only a row or two of the group, and the others come at any time.
			delay = g.trend.delays[m.random.IntN(len(g.trend.delays))]
		}
		m.times = append(m.times, at+float64(delay)*shrink/m.scale)
		m.sorted++
	}
}

// addVisit is for a group that arrives all at once. A copy goes on with a sequence, or else comes at any time.
func (m *miniature) addVisit(place, copies, size int) {
	g, like := m.outer, &m.outer.groups[place]
	at := g.number(like.first)
	if copies > 0 && !g.inSequenceAt(place) {
		at = m.random.Float64() * g.records()
	}
	direction := instant
	if place > 0 && g.follows(place) && g.groups[place-1].first > like.first {
		direction = -instant
	}
	for i := range size {
		m.times = append(m.times, at+direction*float64(copies*size)+instant*float64(i))
	}
}

// addSpread is for a group whose visits come at random, in the part of the load where the sample saw it.
func (m *miniature) addSpread(like *group, records, visit float64, size int) (gap float64) {
	g := m.outer
	from, to := g.number(like.first), g.number(like.last)
	if like.runs == 1 || like.isSpread && like.runs < 4 {
		from, to = 0, g.records()
	} else if like.isSpread {
		beyond := (to - from) / float64(like.runs-1)
		from, to = max(0, from-beyond), min(g.records(), to+beyond)
	}
	burst := 1
	if like.runs <= g.repeats.fitted {
		burst = max(1, int(math.Round(visit)))
	}
	var at float64
	for i := range size {
		if i%burst == 0 {
			at = from + m.random.Float64()*(to-from)
		}
		m.times = append(m.times, at+instant*float64(i%burst))
	}
	if burst > 1 {
		return 1
	}
	// A shrunken group has fewer splits, so it gets as many close neighbours in them as the real one has in all of its own.
	return (to - from) / records * float64(size) / records
}

func (g *grouping) inSequenceAt(place int) bool {
	return place > 0 && g.follows(place) || place+1 < len(g.groups) && g.follows(place+1)
}
