package feed

import (
	"slices"
	"time"
)

// learnDue goes by the rhythm of the dates or, with none, of the days of arrival. TestLearntDueTimesAreSeldomFalse
// chose the margins.
func (c calendar) learnDue(arrivals []arrival, dated bool, since time.Time) Due {
	if len(arrivals) < minToLearn {
		return Due{}
	}
	if dated {
		if due, ok := c.learnFromDates(arrivals, since); ok {
			return due
		}
	}
	// From here only the times count, and deliveries that came together are one.
	var timed []arrival
	for _, group := range groupsOf(arrivals) {
		timed = append(timed, group[len(group)-1])
	}
	slices.SortFunc(timed, func(a, b arrival) int { return a.at.Compare(b.at) })
	if len(timed) < minToLearn {
		return Due{}
	}
	c.daysBehind = nil
	if due, ok := c.learnFromDates(c.datedByArrival(timed), since); ok {
		return Due{At: due.At, Learnt: true}
	}
	return Due{At: c.learnFromGaps(timed, since), Learnt: true}
}

// datedByArrival dates each delivery by its day, or returns nil if they come more often than daily. A day starts
// twelve hours before the usual time, so that a feed that comes about midnight has one delivery in each.
func (c calendar) datedByArrival(arrivals []arrival) []arrival {
	walls := c.wallTimes(arrivals)
	if rankedAt(gapsBetween(walls), 0.5) < day*3/4 {
		return nil
	}
	usual, _ := usualOffset(walls, day)
	dated := slices.Clone(arrivals)
	for i, wall := range walls {
		dated[i].date = anyDay.At(wall.Add(day/2 - usual))
	}
	return slices.CompactFunc(dated, func(a, b arrival) bool { return a.date == b.date })
}

func (c calendar) wallTimes(arrivals []arrival) []time.Time {
	walls := make([]time.Time, len(arrivals))
	for i, a := range arrivals {
		walls[i] = wallTime(a.at, c.zone)
	}
	return walls
}

// delay is how long after the start of its date a delivery came.
func (c calendar) delay(a arrival) time.Duration { return wallTime(a.at, c.zone).Sub(a.wall()) }

// learnFromDates fails if the dates have no rhythm, or leave it too often for a gap to be a fault.
func (c calendar) learnFromDates(arrivals []arrival, since time.Time) (due Due, ok bool) {
	// A date that is far ahead, perhaps by a slip, must not put off the next due time.
	for len(arrivals) >= minToLearn {
		last, before := arrivals[len(arrivals)-1], arrivals[len(arrivals)-2]
		if c.delay(last) > min(0, c.delay(before))-2*max(day, precisionOf(last.date)) {
			break
		}
		arrivals = arrivals[:len(arrivals)-1]
	}
	dates := make([]time.Time, len(arrivals))
	for i, a := range arrivals {
		dates[i] = a.wall()
	}
	dates = slices.Compact(dates)
	next, gaps := c.learnRhythm(dates)
	if next == nil || gaps > 1+len(dates)/10 {
		return Due{}, false
	}
	last := arrivals[len(arrivals)-1]
	allowed := c.allowedDelay(arrivals, next, rankedAt(gapsBetween(dates), 0.5))
	for date := next(last.wall()); ; date = next(date) {
		wall := date.Add(allowed(date))
		if wall.Before(wallTime(since, c.zone)) || c.isSkipped(wall) {
			continue
		}
		if precisionOf(last.date) < day && !wallTime(momentOf(date, c.zone), c.zone).Equal(date) {
			continue // The clocks skip this hour.
		}
		return Due{At: momentOf(wall.Truncate(time.Minute), c.zone), Date: last.date.At(date), Learnt: true}, true
	}
}

// allowedDelay returns how long after the start of a date its delivery is late. period is the usual time between dates.
func (c calendar) allowedDelay(arrivals []arrival, next rhythm, period time.Duration) func(date time.Time) time.Duration {
	var delays []time.Duration
	var byWeekday [7][]time.Duration
	known := slices.DeleteFunc(slices.Clone(arrivals), func(a arrival) bool { return a.isCopied })
	for _, a := range known {
		delays = append(delays, c.delay(a))
		byWeekday[a.wall().Weekday()] = append(byWeekday[a.wall().Weekday()], c.delay(a))
	}
	usual, margin := c.guessDelay(arrivals[len(arrivals)-1], next, period), time.Duration(0)
	if len(known) > 0 {
		usual = rankedAt(delays, 0.5)
		excess := make([]time.Duration, len(known))
		for i, a := range known {
			excess[i] = delays[i] - usual
			// A weekday may have a time of its own.
			if own := byWeekday[a.wall().Weekday()]; period >= day && rankedAt(own, 0.5) > usual+day/2 {
				excess[i] = delays[i] - rankedAt(own, 0.5)
			}
		}
		margin = marginFor(excess, period)
	}
	return func(date time.Time) time.Duration {
		own := byWeekday[date.Weekday()]
		switch {
		case period < day || period > 7*day:
			return usual + margin
		case len(own) > 0:
			return max(usual, rankedAt(own, 0.5)) + margin
		case usual >= day && period == day:
			// Until it is seen, Friday's delivery of a feed that is dated yesterday may come on Monday.
			return usual + margin + next(date).Sub(date) - day
		default:
			return usual + margin
		}
	}
}

// guessDelay is for a history that was copied in. It allows until the end of the day, or of the period, and as
// much more as the last date was behind when it was copied.
func (c calendar) guessDelay(last arrival, next rhythm, period time.Duration) time.Duration {
	unit := min(period, day)
	if c.daysBehind != nil {
		return time.Duration(*c.daysBehind)*day + unit - time.Minute
	}
	if period > day {
		return max(0, c.delay(last)).Truncate(day) + 2*day - time.Minute
	}
	behind := c.delay(last).Truncate(unit)
	if behind > unit {
		// A weekend since the last date is no sign that the feed runs behind.
		behind = max(unit, behind-next(last.wall()).Sub(last.wall())+unit)
	}
	return behind + unit - time.Minute
}

// marginFor is how much later than usual a delivery may be, given how much later the earlier ones were.
func marginFor(excess []time.Duration, period time.Duration) time.Duration {
	sizes := make([]time.Duration, len(excess))
	for i, e := range excess {
		sizes[i] = e.Abs()
	}
	n := time.Duration(len(excess))
	// The least margin covers a sender whose clocks change when ours do not. Few deliveries say little of the spread.
	least := max(min(period/2, 3*time.Hour), period/12, min(period/2, period*2/(n+1)))
	typical := rankedAt(sizes, 0.5)
	spread := max(5*typical+30*typical/n, rankedAt(excess, 0.95)*3)
	return max(least, min(spread, period*2/3))
}

// learnFromGaps is for deliveries with no rhythm in days. It allows the longest gap that followed this time of
// day, such as a night, or else a gap well above the usual ones.
func (c calendar) learnFromGaps(arrivals []arrival, since time.Time) time.Time {
	walls := c.wallTimes(arrivals)
	gaps := gapsBetween(walls)
	last := walls[len(walls)-1]
	usual, long := rankedAt(gaps, 0.5), rankedAt(gaps, 0.85)
	margin := max(min(usual/2, 5*day), 3*(long-usual))
	for i, gap := range gaps {
		apart := last.Sub(walls[i]) % day
		if min(apart, day-apart) <= usual/2 || len(gaps) < recentArrivals {
			long = max(long, gap)
		}
	}
	due := last.Add(long + margin)
	if last.Sub(walls[0]) < day && len(walls) < HistoryLength {
		due = later(due, walls[0].Add(day+margin)) // Until a whole day is seen, a silence may be its night.
	}
	if start := wallTime(since, c.zone); due.Before(start) {
		due = start.Add(long + margin)
	}
	days := everyDay
	if usual < day {
		days = c.usualWeekdays(walls, usual) | 1<<last.Weekday()
	}
	for c.isSkipped(due) || !days.has(due.Weekday()) {
		due = due.Add(day)
	}
	return momentOf(due, c.zone)
}
