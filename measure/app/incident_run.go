package app

import (
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// incidentsAfterRun opens and resolves a source's incidents in the transaction that ends its run, once its
// new and changed deliveries are stored. It never finds a source late: the clock does that, after a fresh listing.
func incidentsAfterRun(tx Tx, run Run, files Files, deliveries []Delivery) ([]Event, error) {
	// An estimate can miss what a count finds, and a run that was stopped shows nothing.
	counted := run.State == Done && run.Count != nil
	if !counted && run.State != Failed && len(deliveries) == 0 {
		return nil, nil
	}
	source, err := tx.Source(run.SourceID)
	if err != nil {
		return nil, err
	}
	c := changeIncidents(tx, ActorServer, source)
	next := c.nextDelivery()
	// A count that did not wait may be of half a file, unless it made a delivery.
	if outage := c.outage(); outage.Kind == feed.Failed && counted && (!run.SkippedLanding || len(deliveries) > 0) {
		c.resolve(outage, "The files were counted whole.")
	}
	c.delivered(deliveries, "", next)
	if run.State == Failed {
		c.runFailed(run, files, next)
	}
	c.schedule(next)
	return c.done()
}

// incidentsAfterDeliveries is incidentsAfterRun for deliveries that a run stores before it ends. latest is the
// latest date that has files, or "".
func incidentsAfterDeliveries(tx Tx, sourceID int64, deliveries []Delivery, latest feed.Date) ([]Event, error) {
	source, err := tx.Source(sourceID)
	if err != nil || len(deliveries) == 0 {
		return nil, err
	}
	c := changeIncidents(tx, ActorServer, source)
	next := c.nextDelivery()
	c.delivered(deliveries, latest, next)
	c.schedule(next)
	return c.done()
}

// delivered takes in new and changed deliveries. A failure of the latest date is the source's own, and so ends
// with the next good delivery. That of an earlier date stays with the date.
func (c *incidentChanges) delivered(deliveries []Delivery, latest feed.Date, next nextDelivery) {
	outage := c.outage()
	if outage.Kind == feed.Late && !next.isLate() && len(next.history) > 0 {
		c.resolve(outage, hasLanded(next.last()))
	}
	for _, d := range deliveries {
		switch {
		case d.AlreadyThere:
			// Only the latest is still to be loaded, unless one has been judged before and is now counted again.
			isLatest := d.Date >= latest && d.Date == next.last().Date && d.ModifiedAt.Equal(next.last().ModifiedAt)
			if c.err == nil && d.Failure == "" && (isLatest || c.hasIncident(d.ID)) {
				c.err = judgeAgain(c.tx, c.source, &d)
				c.setFaults(d, d.Feed().Faults)
			}
		case d.Failure == "":
			c.resolveCorrected(d, next.history)
			c.setFaults(d, d.Feed().Faults)
		case !c.source.IsMonitored():
		case d.Date >= latest && d.Date > next.last().Date:
			c.setFaults(d, nil)
			c.fail(failureMessage(d.Cause), d.Failure, d.RunID, d.Date)
		case d.Date == outage.Date && d.ModifiedAt.Before(outage.OpenedAt):
			// These are the files that the source was late or failed with.
		default:
			c.setFaults(d, []feed.Fault{failureOf(d)})
		}
	}
}

func hasLanded(d feed.Delivery) string {
	return theDelivery(d.Date) + " has landed, with " + wording.Plural(d.Records, "record") + "."
}

// theDelivery starts a sentence.
func theDelivery(date feed.Date) string {
	if date == "" {
		return "The delivery"
	}
	return "The delivery for " + string(date)
}
