package feed

import (
	"slices"
	"time"
)

// Due is a time by which a delivery must have landed.
type Due struct {
	At time.Time
	// Date is the date that the delivery should have. It is "" if the source has no dates, or if they cannot be
	// foreseen, as when a name has the minute of its export.
	Date Date
	// Learnt is set if it comes from the earlier deliveries, and not from [Expect.Due].
	Learnt bool
}

// NextDue is the first due time that the deliveries, given oldest first, have not met; it may be in the past.
// A time before since, when the source or its schedule was set, does not count. At is zero if nothing is known to be due.
//
// A later delivery ends the wait for a missed one, so that the next miss is seen too. [Expect.Missing] still lists it.
func (e Expect) NextDue(history []Delivery, dated bool, since time.Time) Due {
	c := e.calendar()
	arrivals := arrivalsOf(history, dated)
	switch {
	case c.spec == nil:
		return c.learnDue(arrivals, dated, since)
	case dated:
		return c.nextDated(arrivals, since)
	default:
		return c.nextUndated(arrivals, since)
	}
}

// MissedBefore is the first due time that the deliveries had not met by since, or the zero value. It is not sure if
// it was only learnt, or if names that run a day behind would explain it.
func (e Expect) MissedBefore(history []Delivery, dated bool, since time.Time) (missed Due, isSure bool) {
	c, arrivals := e.calendar(), arrivalsOf(history, dated)
	if len(arrivals) == 0 {
		return Due{}, false
	}
	last := arrivals[len(arrivals)-1]
	from := last.at
	if start := momentOf(last.wall(), c.zone); dated && start.Before(from) {
		from = start
	}
	if from.After(since) {
		return Due{}, false
	}
	// A daily history that was copied in shows no lag, and one of more than a day is less likely than a feed that has stopped.
	if n := len(arrivals); dated && c.spec == nil && e.DaysBehind == nil && last.isCopied && n >= minToLearn &&
		last.wall().Sub(arrivals[n-minToLearn].wall()) < 7*day {
		e.DaysBehind = new(1)
	}
	missed = e.NextDue(history, dated, from)
	switch {
	case missed.At.IsZero() || missed.At.After(since):
		return Due{}, false
	case missed.Learnt || !e.LagIsUnknown(history, dated, since):
		return missed, !missed.Learnt
	default:
		dayAfter := c.nextWall(wallTime(missed.At, c.zone).Add(day - time.Second))
		return missed, !dayAfter.IsZero() && !dayAfter.After(wallTime(since, c.zone))
	}
}

// LagIsUnknown reports whether nothing shows yet if a feed's dates run behind its due times, as after a history was copied in.
func (e Expect) LagIsUnknown(history []Delivery, dated bool, since time.Time) bool {
	c := e.calendar()
	return dated && c.spec != nil && c.daysBehind == nil && len(c.lagSamples(arrivalsOf(history, dated), since)) == 0
}

// DueTimes returns the next n times of Due after a moment, in its zone and without the skipped days.
func (e Expect) DueTimes(after time.Time, n int) (times []time.Time) {
	c := e.calendar()
	for c.spec != nil && len(times) < n {
		after = c.dueAfter(after)
		if after.IsZero() {
			break
		}
		times = append(times, after)
	}
	return times
}

// calendar is the part of an [Expect] that says when. Its spec is nil if there is no Due.
type calendar struct {
	Schedule
	skip       []string
	daysBehind *int
}

// calendar takes e as normalized. It passes over a field that is not.
func (e Expect) calendar() calendar {
	c := calendar{Schedule: Schedule{zone: time.UTC}, skip: e.Skip, daysBehind: e.DaysBehind}
	if zone, err := ParseZone(e.Zone); err == nil {
		c.zone = zone
	}
	if e.Due != "" {
		c.spec, _ = parseCron(e.Due)
	}
	return c
}

func (c calendar) isSkipped(wall time.Time) bool {
	return len(c.skip) > 0 && slices.Contains(c.skip, wall.Format(time.DateOnly))
}

// nextWall is the first wall time after another at which something is due, or zero.
func (c calendar) nextWall(wall time.Time) time.Time {
	wall = c.spec.Next(wall)
	for !wall.IsZero() && c.isSkipped(wall) {
		wall = c.spec.Next(endOfDay(wall))
	}
	return wall
}

func (c calendar) dueAfter(moment time.Time) time.Time { return c.momentAfter(moment, c.nextWall) }

// previousWall is the last wall time up to another at which something was due, or zero.
func (c calendar) previousWall(wall time.Time) (previous time.Time) {
	for back := time.Minute; previous.IsZero() && back < 10*365*day; back *= 2 {
		for due := c.nextWall(wall.Add(-back)); !due.IsZero() && !due.After(wall); due = c.nextWall(due) {
			previous = due
		}
	}
	return previous
}

func endOfDay(wall time.Time) time.Time { return startOfDay(wall).Add(day - time.Second) }

// nextUndated goes by when the last delivery came. It was for the due time after it, unless it was late for the one before.
func (c calendar) nextUndated(arrivals []arrival, since time.Time) Due {
	if len(arrivals) == 0 {
		return Due{At: c.dueAfter(since)}
	}
	met := arrivals[len(arrivals)-1].at
	if !c.wasLate(arrivals) {
		met = c.dueAfter(met)
	}
	return Due{At: c.dueAfter(later(met, since))}
}

// wasLate reports whether the last delivery belongs to the due time before it, as a late one or a correction.
func (c calendar) wasLate(arrivals []arrival) bool {
	last := arrivals[len(arrivals)-1]
	wall := wallTime(last.at, c.zone)
	previous, next := c.previousWall(wall), c.nextWall(wall)
	if !c.followsDueTime(wall) {
		return false
	}
	// The files of a source that is not watched are first seen just after the time that they met.
	if wall.Sub(previous) < togetherWithin && !wallTime(last.modifiedAt, c.zone).After(previous) {
		return true
	}
	if startOfDay(wall).Equal(startOfDay(previous)) && next.After(endOfDay(wall)) && wall.Sub(previous) < day/2 {
		return true
	}
	// A feed that is due by 23:00 and comes at 05:00 is early, and only its habit shows that.
	earlier := lastOf(arrivals[:len(arrivals)-1], recentArrivals)
	following := countFunc(earlier, func(a arrival) bool { return c.followsDueTime(wallTime(a.at, c.zone)) })
	return following*2 < len(earlier)
}

// followsDueTime reports whether a wall time is nearer to the due time before it than to the one after.
func (c calendar) followsDueTime(wall time.Time) bool {
	return wall.Sub(c.previousWall(wall)) < c.nextWall(wall).Sub(wall)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func lastOf[T any](values []T, n int) []T { return values[max(0, len(values)-n):] }

func countFunc[T any](values []T, matches func(T) bool) (n int) {
	for _, value := range values {
		if matches(value) {
			n++
		}
	}
	return n
}

// rankedAt is the value that a share of the values do not exceed. Between two, it is the lower.
func rankedAt[N ~int | ~int64](values []N, share float64) N {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[int(share*float64(len(sorted)-1))]
}
