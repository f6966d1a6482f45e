package parquet

import (
	"math"
	"sort"

	"github.com/weighbridge/weighbridge/measure/target"
)

// growth gives the entries of a column's dictionary after that many neighbouring rows of the table.
type growth func(rows float64) float64

// growths are the likeliest growth of a column's dictionary, and after it a slow and a fast one if it is in doubt.
func growths(t *target.Table, c *column) []growth {
	if t.Whole {
		return []growth{func(rows float64) float64 { return float64(sort.SearchInts(c.firstRows, int(rows))) }}
	}
	s := countSightings(t, c)
	return []growth{s.growth(0), s.growth(-1), s.growth(1)}
}

// sightings count the runs of the sample in which each value is. Repeats within a run say nothing of the rest of the table.
type sightings struct {
	sampled, records, distinct float64
	// inRuns[n] is how many values are in exactly n runs. The last also has those in more.
	inRuns [32]float64
	// novelty is about 1 if new values keep coming all through a run, and 0 if a run has just the one that it starts with.
	novelty float64
	// spread is the share of the table over which a value recurs: 1 if it may be anywhere, and near 0 in a sorted column.
	spread float64
}

func countSightings(t *target.Table, c *column) *sightings {
	s := &sightings{sampled: float64(len(t.Rows)), records: c.records, distinct: float64(len(c.entries))}
	type value struct {
		runs, lastRow int
		isLate        bool
	}
	values := make([]value, len(c.entries))
	for start, end := range runs(t.Rows) {
		for i := start; i < end; i++ {
			if c.codes[i] == null {
				continue
			}
			v := &values[c.codes[i]]
			if v.runs == 0 || v.lastRow < start {
				v.runs++
				v.lastRow, v.isLate = i, i >= (start+end)/2
			}
		}
	}
	var late, spans float64
	for code, v := range values {
		s.inRuns[min(v.runs, len(s.inRuns)-1)]++
		if v.runs > 1 {
			// n points at random span (n-1)/(n+1) of their interval.
			seen := t.Rows[v.lastRow].Number - t.Rows[c.firstRows[code]].Number
			spans += float64(seen) * float64(v.runs+1) / float64(v.runs-1)
		} else if v.isLate {
			late++
		}
	}
	s.novelty = min(1, 2*late/max(1, s.inRuns[1]))
	s.spread = spans / max(1, s.distinct-s.inRuns[1]) / s.records
	return s
}

// growth takes the values' frequencies to follow a gamma distribution, which reaches from equally common values to
// Zipf's law, and fits it to those seen once, twice and three times. lean is -1 for the slow end, 0, or 1 for the fast end.
func (s *sightings) growth(lean float64) growth {
	const skewDoubt = 0.15
	once := s.inRuns[1]
	twice := max(0.01, s.inRuns[2]-2*lean*math.Sqrt(s.inRuns[2]+1))
	decay := 2 * twice / max(1, once)
	skew := 3*s.inRuns[3]/(s.inRuns[2]+1) - decay
	skew = min(1, max(1e-6, skew+lean*(skewDoubt*min(1, decay)+6*math.Sqrt(s.inRuns[3]+1)/(s.inRuns[2]+1))))
	// After x more samples of this size, new values come at (1+skew*x)^-(shape+1) times the present rate.
	shape := decay/skew - 1 + 1e-9
	return func(rows float64) float64 {
		// Neighbouring rows draw on only a part of the values, but more densely.
		part := min(1, s.spread+rows/s.records)
		samples := rows / part / s.sampled
		if samples < 1 {
			return part * s.thinned(samples)
		}
		unseen := once * s.novelty * -math.Expm1(-shape*math.Log1p(skew*(samples-1))) / (shape * skew)
		return part * (s.distinct + unseen)
	}
}

// thinned is how many values a share of the sample's runs would have.
func (s *sightings) thinned(share float64) (distinct float64) {
	for n, values := range s.inRuns {
		distinct += values * (1 - math.Pow(1-share, float64(n)))
	}
	return distinct
}
