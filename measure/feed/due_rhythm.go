package feed

import (
	"math"
	"slices"
	"time"
)

// minToLearn is the fewest deliveries that show a rhythm.
const minToLearn = 4

// rhythm gives the wall time of the date that follows another.
type rhythm func(wall time.Time) time.Time

// learnRhythm finds the rule that sorted, distinct dates follow, or returns nil. gaps counts the places where they left some out.
func (c calendar) learnRhythm(dates []time.Time) (best rhythm, gaps int) {
	if len(dates) < minToLearn {
		return nil, 0
	}
	usual := rankedAt(gapsBetween(dates), 0.5)
	candidates := []rhythm{every(usual)}
	if usual >= 28*day {
		candidates = append(candidates, monthly(int(math.Round(float64(usual)/float64(month))), dates[len(dates)-1]))
	} else if weekly := c.weekly(dates, usual); weekly != nil {
		candidates = append(candidates, weekly)
	}
	mostHits := len(dates) / 2
	for _, candidate := range candidates {
		next := c.withoutSkipped(candidate)
		var hits, misses int
		for i, date := range dates[1:] {
			switch next(dates[i]).Compare(date) {
			case 0:
				hits++
			case -1:
				misses++
			}
		}
		if hits >= mostHits {
			best, gaps, mostHits = next, misses, hits
		}
	}
	return best, gaps
}

func gapsBetween(times []time.Time) []time.Duration {
	gaps := make([]time.Duration, len(times)-1)
	for i := range gaps {
		gaps[i] = times[i+1].Sub(times[i])
	}
	return gaps
}

// withoutSkipped also passes over the dates that would be delivered on a skipped day.
func (c calendar) withoutSkipped(next rhythm) rhythm {
	return func(wall time.Time) time.Time {
		wall = next(wall)
		for c.isSkipped(wall) || c.daysBehind != nil && c.isSkipped(wall.AddDate(0, 0, *c.daysBehind)) {
			wall = next(wall)
		}
		return wall
	}
}

func every(period time.Duration) rhythm {
	return func(wall time.Time) time.Time { return wall.Add(period) }
}

// monthly keeps to the day of the month that like has, or to the month's end.
func monthly(months int, like time.Time) rhythm {
	return func(wall time.Time) time.Time {
		end := time.Date(wall.Year(), wall.Month()+time.Month(months)+1, 0, 0, 0, 0, 0, time.UTC)
		if like.Add(day).Day() == 1 {
			return end
		}
		return end.AddDate(0, 0, min(0, like.Day()-end.Day()))
	}
}

// weekly keeps to the weekdays, and the times of day, that most weeks and days have. It is nil if there are none.
func (c calendar) weekly(dates []time.Time, usual time.Duration) rhythm {
	days, clocks := c.usualWeekdays(dates, usual), usualClocks(dates)
	if days == 0 || len(clocks) == 0 {
		return nil
	}
	return func(wall time.Time) time.Time {
		for start := startOfDay(wall); ; start = start.Add(day) {
			i, _ := slices.BinarySearch(clocks, wall.Sub(start)+1)
			if days.has(start.Weekday()) && i < len(clocks) {
				return start.Add(clocks[i])
			}
		}
	}
}

// usualWeekdays gives a daily feed the benefit of the doubt from Monday to Friday, but not at the weekend.
func (c calendar) usualWeekdays(walls []time.Time, usual time.Duration) (set weekdaySet) {
	delivered := map[time.Time]bool{}
	for _, wall := range walls {
		delivered[startOfDay(wall)] = true
	}
	var had, missed [7]int
	last := walls[len(walls)-1]
	for d := startOfDay(later(walls[0], last.Add(-HistoryLength*day))); !d.After(last); d = d.Add(day) {
		if delivered[d] {
			had[d.Weekday()]++
		} else if !c.isSkipped(d) {
			missed[d.Weekday()]++
		}
	}
	for d := range time.Weekday(7) {
		isUsual := had[d] > 0 && had[d] >= 3*missed[d] || had[d] >= 2 && missed[d] == 1
		if isUsual || usual <= day && weekdays.has(d) && had[d] >= missed[d] {
			set |= 1 << d
		}
	}
	return set
}

// usualClocks returns, in order, the times of day that were had on at least half of the days that could have had them.
func usualClocks(walls []time.Time) (clocks []time.Duration) {
	had := map[time.Duration]int{}
	days := map[time.Time]bool{}
	for _, wall := range walls {
		had[wall.Sub(startOfDay(wall))]++
		days[startOfDay(wall)] = true
	}
	first, last := walls[0], walls[len(walls)-1]
	for clock, n := range had {
		chances := len(days)
		if startOfDay(first).Add(clock).Before(first) {
			chances--
		}
		if startOfDay(last).Add(clock).After(last) {
			chances--
		}
		if n*2 >= chances {
			clocks = append(clocks, clock)
		}
	}
	slices.Sort(clocks)
	return clocks
}
