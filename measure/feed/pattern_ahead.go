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

// TooFarAhead completes a sentence that starts with the name of a file which has such a date.
func (d Date) TooFarAhead() string { return "has " + string(d) + ", which is too far in the future" }

// FarAhead returns the last of some sorted dates if they are slips, such as 2072 for 2027, which would stay the latest
// for years. A feed that is steadily dated ahead, as forecasts are, has none.
func FarAhead(dates []Date, now time.Time) []Date {
	start := func(i int) time.Time { return dates[i].Start(time.UTC) }
	firstAhead := len(dates)
	for firstAhead > 0 && start(firstAhead-1).Sub(now) > minLeap {
		firstAhead--
	}
	for i := firstAhead; i < len(dates); i++ {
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
		if start(i).Sub(from) > limit {
			return dates[i:]
		}
	}
	return nil
}

// LeaveOutFarAhead makes misfits of the names whose dates are [FarAhead].
func (r *Reading) LeaveOutFarAhead(now time.Time) {
	dates := make([]Date, len(r.Dates))
	for i, d := range r.Dates {
		dates[i] = d.Date
	}
	kept := len(dates) - len(FarAhead(dates, now))
	for _, d := range r.Dates[kept:] {
		for _, name := range d.Names {
			r.Misfits = append(r.Misfits, Misfit{Name: name, Reason: d.Date.TooFarAhead()})
		}
	}
	r.Dates = r.Dates[:kept]
}
