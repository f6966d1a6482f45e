package feed

import (
	"slices"
	"time"
)

// maxDatesBack bounds the dates that are looked for, since a stray name can be centuries from the rest.
const maxDatesBack = 30_000

// Missing returns the dates that are due between the first and last of the given ones, which are sorted, and are not among them.
// With no Due it goes by their rhythm, and returns none if they have none. Of a daily feed whose names have the time
// of their export, it returns days.
func (e Expect) Missing(dates []Date) []Date {
	// Dates of another precision are from an earlier path.
	dates = slices.Compact(slices.DeleteFunc(slices.Clone(dates), func(d Date) bool {
		return precisionOf(d) == 0 || len(d) != len(dates[len(dates)-1])
	}))
	if len(dates) < 2 {
		return nil
	}
	c := e.calendar()
	recent := lastOf(dates, HistoryLength)
	usual := rankedAt(gapsBetween(startsOf(recent)), 0.5)
	if precisionOf(dates[0]) < day && usual >= day*3/4 && (c.spec == nil || c.gap() >= day) {
		for i, date := range dates {
			dates[i] = anyDay.At(date.Start(time.UTC))
		}
		return e.Missing(dates)
	}
	next := c.rhythmOf(dates)
	if next == nil {
		return nil
	}
	missing, _ := c.missingBy(next, dates)
	return missing
}

func startsOf(dates []Date) []time.Time {
	starts := make([]time.Time, len(dates))
	for i, date := range dates {
		starts[i] = date.Start(time.UTC)
	}
	return starts
}

// rhythmOf returns the rule that gives the dates that are due, or nil.
func (c calendar) rhythmOf(dates []Date) (best rhythm) {
	recent := lastOf(dates, HistoryLength)
	last := recent[len(recent)-1]
	precision := precisionOf(last)
	if c.spec == nil {
		starts := startsOf(lastOf(dates, 10*HistoryLength))
		// Within one day, an hour that is left out cannot be a habit.
		if len(starts) >= minToLearn && starts[len(starts)-1].Sub(starts[0]) < day {
			return every(rankedAt(gapsBetween(starts), 0.5))
		}
		next, _ := c.learnRhythm(starts)
		if next == nil && len(dates) < minToLearn+2 && precision >= day {
			next = c.everyDate(dates)
		}
		return next
	}
	// The dates do not say when they came, so the lag is the one that fits them best.
	start := last.Start(time.UTC)
	step := func(wall time.Time, n int) time.Time {
		if precision == month {
			return wall.AddDate(0, n, 0)
		}
		return wall.Add(time.Duration(n) * precision)
	}
	dueFrom := func(wall time.Time) time.Time { return last.At(c.nextWall(wall.Add(-time.Second))).Start(time.UTC) }
	lags := []int{0, 1, 2, 3, int(dueFrom(start).Sub(start) / precision)}
	if c.daysBehind != nil && precision == day {
		lags = []int{*c.daysBehind, 0}
	}
	fewest := 0
	for _, behind := range lags {
		next := func(wall time.Time) time.Time { return step(dueFrom(step(wall, behind+1)), -behind) }
		missing, hits := c.missingBy(next, recent)
		// Names that mostly fall between the due times cannot be foreseen.
		isForeseen := hits*2 >= len(recent)-1 || c.gap() <= precision
		if misfits := len(missing) + len(recent) - hits; isForeseen && (best == nil || misfits < fewest) {
			best, fewest = next, misfits
		}
	}
	return best
}

// everyDate is the rhythm of a few dates of which two are neighbours: every month, or every weekday. Otherwise it is nil.
func (c calendar) everyDate(dates []Date) rhythm {
	starts, precision := startsOf(dates), precisionOf(dates[0])
	switch {
	case slices.Min(gapsBetween(starts)) > precision:
		return nil
	case precision == month:
		return monthly(1, starts[0])
	default:
		return c.withoutSkipped(func(wall time.Time) time.Time {
			wall = wall.Add(day)
			for !weekdays.has(wall.Weekday()) {
				wall = wall.Add(day)
			}
			return wall
		})
	}
}

// missingBy also counts the dates that the rhythm foresaw. It works back from the last, so the limit drops the oldest.
func (c calendar) missingBy(next rhythm, dates []Date) (missing []Date, hits int) {
	starts := startsOf(dates)
	isHourly := precisionOf(dates[0]) < day
	for i := len(dates) - 1; i > 0 && len(missing) < maxDatesBack; i-- {
		var between []Date
		wall := next(starts[i-1])
		for ; wall.After(starts[i-1]) && wall.Before(starts[i]) && len(missing)+len(between) < maxDatesBack; wall = next(wall) {
			if !isHourly || wallTime(momentOf(wall, c.zone), c.zone).Equal(wall) {
				between = append(between, dates[i].At(wall))
			}
		}
		if wall.Equal(starts[i]) {
			hits++
		}
		missing = append(missing, between...)
	}
	slices.Sort(missing)
	return missing, hits
}
