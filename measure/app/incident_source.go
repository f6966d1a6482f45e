package app

import (
	"cmp"
	"time"

	"github.com/weighbridge/weighbridge/measure/feed"
)

// incidentsAfterEdit sets the clock for sources that were just added or edited, and resolves the incidents
// that their new settings do away with. New limits apply to the latest delivery too. A new source is not among the old ones.
func incidentsAfterEdit(tx Tx, actor Actor, old map[int64]Source, sources []*Source) (events []Event, err error) {
	for _, source := range sources {
		before, isEdit := old[source.ID]
		if isEdit && sameMonitoring(before, *source) || !isEdit && !source.IsMonitored() {
			continue
		}
		c := changeIncidents(tx, actor, *source)
		if isEdit && !sameSchedule(before, *source) {
			c.reschedule(before)
		}
		if isEdit && before.Path == source.Path && !before.Expect.HasLimitsOf(source.Expect) {
			c.judgeLatest()
		}
		if !before.Expect.Equal(source.Expect) {
			c.resolveAllowed()
		}
		next := c.nextDelivery()
		outage := c.outage()
		switch {
		case !source.IsMonitored() || outage.Kind == feed.Late && !next.At.IsZero() && !c.canBeLate(next):
			c.resolve(outage, "The source is no longer watched.")
		case outage.Kind == feed.Late && !next.isLate():
			c.resolve(outage, "The source was edited, and no delivery is overdue under its new settings.")
		}
		c.schedule(next)
		if source.Watch && source.Landing.MaxAge > 0 && len(next.history) == 0 && c.err == nil {
			c.err = tx.SetDue(source.ID, next.overdueAt(), time.Now()) // Its files may be too old already.
		}
		if c.err != nil {
			return nil, c.err
		}
		events = append(events, c.events...)
	}
	return events, nil
}

func sameSchedule(a, b Source) bool {
	when := func(e feed.Expect) feed.Expect {
		return feed.Expect{Due: e.Due, Zone: e.Zone, DaysBehind: e.DaysBehind}
	}
	return a.Path == b.Path && a.IsMonitored() == b.IsMonitored() && when(a.Expect).Equal(when(b.Expect))
}

// reschedule starts the source's new schedule now, since with no deliveries nothing shows that an earlier
// time was missed. For a source that is late, it starts at the time that was missed, so that an edit alone is no recovery.
func (c *incidentChanges) reschedule(before Source) {
	since := time.Now()
	if c.outage().Kind == feed.Late {
		old := incidentChanges{tx: c.tx, source: before}
		if missed := old.nextDelivery(); missed.isLate() && !missed.Learnt {
			since = missed.At.Add(-time.Second)
		}
		c.err = cmp.Or(c.err, old.err)
	}
	if c.err == nil {
		c.err = c.tx.SetScheduledAt(c.source.ID, since)
	}
}

// sameMonitoring reports whether an edit has left alone all that incidents depend on.
func sameMonitoring(a, b Source) bool {
	return a.Path == b.Path && a.Newest == b.Newest && a.Format == b.Format && a.Watch == b.Watch &&
		a.Landing.MaxAge == b.Landing.MaxAge && a.Expect.Equal(b.Expect)
}

// incidentsBeforeDelete resolves the incidents of sources that are about to be deleted, so that no receiver
// is left with an alert that never ends.
func incidentsBeforeDelete(tx Tx, actor Actor, sources []Source) (events []Event, err error) {
	for _, source := range sources {
		c := changeIncidents(tx, actor, source)
		c.resolveAll(func(Incident) bool { return true }, "The source was deleted.")
		if c.err != nil {
			return nil, c.err
		}
		if err := tx.DetachIncidents(source); err != nil {
			return nil, err
		}
		events = append(events, c.events...)
	}
	return events, nil
}
