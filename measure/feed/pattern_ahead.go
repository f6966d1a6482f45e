package feed

import (
	"slices"
	"time"
)

// A date is too far ahead if it leaps past both the clock and the date before it by leapGaps of the feed's usual gaps.
// minLeap allows for zones and holidays. maxLeap is under a year, which is the commonest slip.
const (
	leapGaps = 10
	minLeap  = 7 * 24 * time.Hour
	maxLeap  = 300 * 24 * time.Hour
)

// LeaveOutFarAhead makes misfits of dates such as 2072 for 2027, each of which would be the latest for years.
// A feed that is steadily dated ahead, as forecasts are, keeps its dates.
func (r *Reading) LeaveOutFarAhead(now time.Time) {
	start := func(i int) time.Time { return r.Dates[i].Date.Start(time.UTC) }
	firstAhead := len(r.Dates)
	for firstAhead > 0 && start(firstAhead-1).Sub(now) > minLeap {
		firstAhead--
	}
	for i := firstAhead; i < len(r.Dates); i++ {
		const gapsCompared = 9
		var gaps []time.Duration
		for j := max(1, i-gapsCompared); j < i; j++ {
			gaps = append(gaps, min(start(j).Sub(start(j-1)), maxLeap))
		}
		limit, from := maxLeap, now
		if len(gaps) > 0 {
			slices.Sort(gaps)
			limit = min(max(leapGaps*gaps[len(gaps)/2], minLeap), maxLeap)
		}
		if i > 0 && start(i-1).After(now) {
			from = start(i - 1)
		}
		if start(i).Sub(from) <= limit {
			continue
		}
		for _, d := range r.Dates[i:] {
			for _, name := range d.Names {
				r.Misfits = append(r.Misfits, Misfit{Name: name, Reason: "has " + string(d.Date) + ", which is too far in the future"})
			}
		}
		r.Dates = r.Dates[:i]
	}
}
