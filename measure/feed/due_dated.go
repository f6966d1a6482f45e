package feed

import (
	"slices"
	"time"
)

// anyDay stands for the dates of a feed that has had no delivery.
const anyDay Date = "2000-01-01"

// lag is one way in which a delivery's date can follow from its due time.
type lag struct {
	unit lagUnit
	// behind is how many units earlier the date is.
	behind int
}

type lagUnit int

const (
	inDays lagUnit = iota
	// inDueDays is for a feed whose Monday delivery is dated Friday.
	inDueDays
	inMonths
	inMinutes
	// inUTCMinutes is for hours that are named in UTC, though they are due in another zone.
	inUTCMinutes
)

func lagUnitsFor(precision time.Duration) []lagUnit {
	switch precision {
	case month:
		return []lagUnit{inMonths}
	case day:
		return []lagUnit{inDays, inDueDays}
	default:
		return []lagUnit{inMinutes, inUTCMinutes}
	}
}

// maxDueDaysBehind bounds the search for a lag in due days.
const maxDueDaysBehind = 10

// back returns a wall time within the date of the delivery that is due at a wall time.
func (c calendar) back(due time.Time, l lag) time.Time {
	switch l.unit {
	case inDueDays:
		for range l.behind {
			due = c.previousWall(startOfDay(due).Add(-time.Second))
		}
		return due
	case inMonths:
		return time.Date(due.Year(), due.Month()-time.Month(l.behind), 1, 0, 0, 0, 0, time.UTC)
	case inUTCMinutes:
		return momentOf(due, c.zone).UTC().Add(-time.Duration(l.behind) * time.Minute)
	case inMinutes:
		return due.Add(-time.Duration(l.behind) * time.Minute)
	default:
		return due.AddDate(0, 0, -l.behind)
	}
}

// lagOf measures how far a date is behind a due time.
func (c calendar) lagOf(due, date time.Time, unit lagUnit) int {
	switch unit {
	case inDueDays:
		behind := 0
		for ; behind < maxDueDaysBehind && due.After(endOfDay(date)); behind++ {
			due = c.back(due, lag{inDueDays, 1})
		}
		return behind
	case inMonths:
		return (due.Year()-date.Year())*12 + int(due.Month()-date.Month())
	case inDays:
		return int(startOfDay(due).Sub(date) / day)
	default:
		return int(c.back(due, lag{unit: unit}).Sub(date) / time.Minute)
	}
}

// maxAhead is how far ahead of its arrival a date is taken for a habit, and not for a slip.
const maxAhead = 7 * day

// lagSample is a delivery's date, with the wall time at which it was due.
type lagSample struct {
	due  time.Time
	date Date
}

// lagSamples pairs the recent deliveries with their due times. It returns none if they are too little evidence,
// since one old file does not show that a feed is dated yesterday.
func (c calendar) lagSamples(arrivals []arrival, since time.Time) (samples []lagSample) {
	var last arrival
	for _, group := range lastOf(groupsOf(arrivals), recentArrivals) {
		a := group[len(group)-1]
		if delay := c.delay(a); a.isCopied || delay < -maxAhead-precisionOf(a.date) || delay > MaxDaysBehind*day {
			continue
		}
		last = a
		wall := wallTime(a.at, c.zone)
		due := c.nextWall(wall)
		// It is late if it comes soon after a due time, unless the next is on its day and that one was not.
		previous := c.previousWall(wall)
		isEarly := previous.Before(startOfDay(wall)) && !due.After(endOfDay(wall))
		if c.followsDueTime(wall) && !isEarly && !a.wall().After(previous) {
			due = previous
		}
		samples = append(samples, lagSample{due, a.date})
	}
	// The first to come on time after a history that was copied in is evidence enough.
	if len(samples) == 1 && (len(arrivals) < 3 || last.at.Before(since) || samples[0].due.Before(wallTime(last.at, c.zone))) {
		return nil
	}
	return samples
}

// bestLags returns the lags that explain the most samples, and how many that is.
func (c calendar) bestLags(samples []lagSample, precision time.Duration) (best []lag, explained int) {
	for _, l := range c.candidateLags(samples, precision) {
		n := countFunc(samples, func(s lagSample) bool { return s.date.At(c.back(s.due, l)) == s.date })
		if n > explained {
			best, explained = nil, n
		}
		if n == explained {
			best = append(best, l)
		}
	}
	return best, explained
}

func (c calendar) candidateLags(samples []lagSample, precision time.Duration) (lags []lag) {
	switch {
	case c.daysBehind != nil && precision == day && *c.daysBehind > 0 && *c.daysBehind <= maxDueDaysBehind && c.gap() <= day:
		return []lag{{inDays, *c.daysBehind}, {inDueDays, *c.daysBehind}}
	case c.daysBehind != nil:
		return []lag{{inDays, *c.daysBehind}}
	case len(samples) == 0:
		return []lag{{unit: inDays}}
	}
	for _, unit := range lagUnitsFor(precision) {
		var measured []int
		for _, s := range samples {
			measured = append(measured, c.lagOf(s.due, s.date.Start(time.UTC), unit))
		}
		lags = append(lags, lag{unit, rankedAt(measured, 0.5)})
	}
	return lags
}

// gap is the shortest of some times from one due time to the next.
func (c calendar) gap() time.Duration {
	gaps := make([]time.Duration, 7)
	due := c.spec.Next(anyDay.Start(time.UTC))
	for i := range gaps {
		next := c.spec.Next(due)
		gaps[i], due = next.Sub(due), next
	}
	return slices.Min(gaps)
}

// nextDated finds the first due time whose date has not come, and is after the latest that has.
func (c calendar) nextDated(arrivals []arrival, since time.Time) Due {
	like := anyDay
	if len(arrivals) > 0 {
		like = arrivals[0].date
	}
	precision := precisionOf(like)
	samples := c.lagSamples(arrivals, since)
	lags, explained := c.bestLags(samples, precision)
	// Names that are finer than the schedule may have the time of the export, which varies.
	if c.gap() > precision && (explained*5 < len(samples)*4 || precision < day && len(samples) < 3) {
		return c.nextUndated(arrivals, since)
	}
	// While several lags fit, the earliest of their dates will do.
	dateOf := func(due time.Time) Date {
		dates := make([]Date, len(lags))
		for i, l := range lags {
			dates[i] = like.At(c.back(due, l))
		}
		return slices.Min(dates)
	}
	// A date that is far ahead, perhaps by a slip, meets its own due time and no earlier one.
	var latest Date
	have := map[Date]bool{}
	for _, a := range arrivals {
		have[a.date] = true
	}
	for _, a := range slices.Backward(arrivals) {
		if a.date <= dateOf(c.nextWall(wallTime(later(a.at, since), c.zone))) {
			latest = a.date
			break
		}
	}
	from := wallTime(since, c.zone).Add(-3 * time.Hour)
	if start := latest.Start(time.UTC); latest != "" && dateOf(c.nextWall(start)) <= latest {
		from = later(from, start)
	}
	for due := c.nextWall(from); !due.IsZero(); due = c.nextWall(due) {
		date, at := dateOf(due), momentOf(due, c.zone)
		isMet := date <= latest || have[date]
		isSkippedHour := precision < day && !wallTime(at, c.zone).Equal(due)
		if isMet && precision >= day {
			due = endOfDay(due)
		} else if !isMet && !isSkippedHour && at.After(since) {
			return Due{At: at, Date: date}
		}
	}
	return Due{}
}
