package app

import (
	"cmp"
	"fmt"
	"time"

	"github.com/weighbridge/weighbridge/measure/feed"
)

// recheckEvery is how often the clock looks for a recovery that no watch would report.
const recheckEvery = time.Minute

// IsMonitored reports whether a source can be late or failed. One that is weighed only on request, and
// of which nothing is expected, cannot: whoever asked sees the result.
func (s Source) IsMonitored() bool {
	return s.Watch || s.Landing.MaxAge > 0 || !s.Expect.IsZero()
}

// nextDelivery is when a source's next delivery is due. At is zero if that is not known.
type nextDelivery struct {
	feed.Due
	// byMaxAge is set if the time is when the last delivery grows too old.
	byMaxAge bool
	// doubtful is a time that seems to have been missed before the source or its schedule was set, or zero. It is shown, and alerts nobody.
	doubtful time.Time
	// since is when they were set.
	since time.Time
	// history is the recent deliveries, oldest first.
	history []feed.Delivery
}

// last is the zero value before the first delivery.
func (n nextDelivery) last() feed.Delivery {
	if len(n.history) == 0 {
		return feed.Delivery{}
	}
	return n.history[len(n.history)-1]
}

// overdueAt is [DeliveryHealth.DueAt].
func (n nextDelivery) overdueAt() time.Time { return earlier(n.doubtful, n.At) }

func (n nextDelivery) isLate() bool { return !n.At.IsZero() && !time.Now().Before(n.At) }

func (c *incidentChanges) nextDelivery() (next nextDelivery) {
	history, historyErr := c.tx.RecentDeliveries(c.source.ID, feed.HistoryLength)
	since, sinceErr := c.tx.ScheduledAt(c.source.ID)
	c.err = cmp.Or(c.err, historyErr, sinceErr)
	// Seventy deliveries of an hourly feed do not show its weekends.
	if len(history) == feed.HistoryLength && c.source.Expect.Due == "" && c.err == nil && spansLessThanAMonth(history) {
		history, c.err = c.tx.RecentDeliveries(c.source.ID, feed.JudgeHistory)
	}
	next.history, next.since = history, since
	expect, dated := c.source.Expect, feed.IsDated(c.source.Path)
	missed, isSure := expect.MissedBefore(history, dated, since)
	next.Due = missed
	if !isSure {
		next.Due, next.doubtful = expect.NextDue(history, dated, since), missed.At
	}
	if next.Learnt && c.source.ManagedFile != "" {
		next.Due, next.doubtful = feed.Due{}, time.Time{} // The sample feed has a history, but no more of it will come.
	}
	if maxAge := c.source.Landing.MaxAge; maxAge > 0 {
		tooOld := cmp.Or(next.last().ModifiedAt, since).Add(maxAge)
		if next.At.IsZero() || next.Learnt || tooOld.Before(next.At) {
			next.Due, next.byMaxAge, next.doubtful = feed.Due{At: tooOld}, true, time.Time{}
		}
	}
	return next
}

func spansLessThanAMonth(history []feed.Delivery) bool {
	return history[len(history)-1].ModifiedAt.Before(history[0].ModifiedAt.AddDate(0, 1, 0))
}

// canBeLate is false for a time that was only learnt, if no watch would see the next delivery come.
func (c *incidentChanges) canBeLate(next nextDelivery) bool {
	return !next.At.IsZero() && (c.source.Watch || !next.Learnt)
}

// checkTime is when the clock is next to check the source, or zero for never.
func (c *incidentChanges) checkTime(next nextDelivery) time.Time {
	outage := c.outage()
	switch {
	case outage.ID == 0 && c.canBeLate(next):
		return next.At
	case outage.ID != 0 && (!c.source.Watch || outage.Kind == feed.Failed && outage.RunID == 0):
		return time.Now().Add(recheckEvery)
	case outage.ID != 0:
		return time.Now().Add(24 * time.Hour) // An acknowledgement may lapse.
	default:
		return time.Time{}
	}
}

// schedule stores the source's due time, and sets the clock.
func (c *incidentChanges) schedule(next nextDelivery) {
	if c.err == nil {
		c.err = c.tx.SetDue(c.source.ID, next.overdueAt(), c.checkTime(next))
	}
}

// lagHint is for a feed that may be on time, with names that run behind.
func lagHint(source Source, next nextDelivery) string {
	if next.Date == "" || len(next.history) == 0 || !source.Expect.LagIsUnknown(next.history, true, next.since) {
		return ""
	}
	return "the latest date is " + string(next.last().Date) + "; if this feed's names run behind its due times, set days_behind"
}

// lateMessage gives times in the zone of the source's schedule.
func lateMessage(source Source, next nextDelivery) string {
	zone, err := feed.ParseZone(source.Expect.Zone)
	if err != nil {
		zone = time.UTC
	}
	show := func(t time.Time) string { return t.In(zone).Format("15:04 MST on Mon 2 Jan 2006") }
	maxAge := LandingText(source.Landing)["max_age"]
	switch {
	case next.byMaxAge && len(next.history) == 0:
		return fmt.Sprintf("No delivery has landed within the max-age of %s.", maxAge)
	case next.byMaxAge:
		return fmt.Sprintf("The last delivery, from %s, is older than the max-age of %s.", show(next.last().ModifiedAt), maxAge)
	case next.Learnt:
		return fmt.Sprintf("%s has not landed. Going by earlier ones, it was due by %s.", theDelivery(next.Date), show(next.At))
	default:
		return fmt.Sprintf("%s has not landed. It was due by %s.", theDelivery(next.Date), show(next.At))
	}
}
