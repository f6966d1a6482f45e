package feed

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Today is the day of a moment in the feed's zone.
func (e Expect) Today(now time.Time) Date { return anyDay.At(now.In(e.calendar().zone)) }

// ReadDate is [ParseDate] that also takes "today" and "yesterday", in the feed's zone.
func (e Expect) ReadDate(text string, now time.Time) (Date, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "today":
		return e.Today(now), nil
	case "yesterday":
		return e.daysAgo(1, now), nil
	default:
		return ParseDate(text)
	}
}

func (e Expect) daysAgo(n int, now time.Time) Date {
	return anyDay.At(wallTime(now, e.calendar().zone).AddDate(0, 0, -n))
}

// CurrentDate is the date of today's delivery: today, less DaysBehind. A lag that was only learnt is not used, since
// a feed that had been a day late for a week would then pass as on time.
func (e Expect) CurrentDate(now time.Time) Date {
	if e.DaysBehind == nil {
		return e.Today(now)
	}
	return e.daysAgo(*e.DaysBehind, now)
}

// ErrSeveralDates says that a feed has several deliveries within the date that was asked for.
var ErrSeveralDates = errors.New("this source has several deliveries")

// Choose returns the one of a feed's sorted dates that a user means, or want at the feed's precision if it has not come.
// A day names its month, and also the one delivery of that day whose name has the time of its export.
func Choose(want Date, dates []Date) (chosen Date, hasCome bool, err error) {
	if len(dates) == 0 {
		return want, false, nil
	}
	last := dates[len(dates)-1]
	if len(want) >= len(last) {
		want = want[:len(last)]
		return want, slices.Contains(dates, want), nil
	}
	recent := lastOf(dates, recentArrivals)
	shared := 0
	for i := 1; i < len(recent); i++ {
		if strings.HasPrefix(string(recent[i]), string(want.At(recent[i-1].Start(time.UTC)))) {
			shared++
		}
	}
	if shared*3 >= len(recent) || precisionOf(want) == month {
		return want, false, fmt.Errorf("%w in %s; give a date such as %s", ErrSeveralDates, want, last)
	}
	for _, date := range slices.Backward(dates) {
		if strings.HasPrefix(string(date), string(want)) {
			return date, true, nil
		}
	}
	return want, false, nil
}

// WhyNotCurrent says why the last of some deliveries, oldest first, cannot pass as the present one, or returns "".
// It must be from today, or have come early for today's due time, or be younger than a maxAge that is not 0.
// Nothing may have fallen due since.
func (e Expect) WhyNotCurrent(history []Delivery, maxAge time.Duration, now time.Time) string {
	c, last := e.calendar(), history[len(history)-1]
	show := func(t time.Time) string { return t.In(c.zone).Format("15:04 MST on Mon 2 Jan 2006") }
	latest, isToday := "the latest is from "+show(last.ModifiedAt), e.Today(last.ModifiedAt) == e.Today(now)
	if last.Date != "" {
		latest, isToday = "the latest is for "+string(last.Date), last.Date >= e.CurrentDate(now)
	}
	// From the last delivery on, every due time counts, even one from before the source was added.
	next := e.NextDue(history, last.Date != "", last.ModifiedAt)
	firstDue := c.firstDueToday(now)
	switch {
	case !next.At.IsZero() && !next.At.After(now):
		return fmt.Sprintf("a delivery was due by %s, and %s", show(next.At), latest)
	case maxAge > 0 && now.Sub(last.ModifiedAt) > maxAge:
		return latest + ", which is older than the source's max-age"
	case isToday, maxAge > 0 && firstDue.IsZero(), !firstDue.IsZero() && wallTime(next.At, c.zone).After(firstDue):
		return ""
	default:
		return "nothing has come today; " + latest
	}
}

// firstDueToday is the first wall time of today at which something is due, or zero.
func (c calendar) firstDueToday(now time.Time) time.Time {
	if c.spec == nil {
		return time.Time{}
	}
	today := startOfDay(wallTime(now, c.zone))
	if due := c.nextWall(today.Add(-time.Second)); startOfDay(due).Equal(today) {
		return due
	}
	return time.Time{}
}
