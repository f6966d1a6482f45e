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
	outage := c.outage()
	switch {
	case outage.Kind == feed.Failed && counted && !run.SkippedLanding:
		c.resolve(outage, "The files were counted whole.")
	case outage.Kind == feed.Failed && counted && len(deliveries) > 0,
		outage.Kind == feed.Late && !next.isLate() && len(next.history) > 0:
		c.resolve(outage, theDelivery(next.last().Date)+" has landed, with "+wording.Plural(next.last().Records, "record")+".")
	}
	failedDate := outage.Date
	if run.State == Failed {
		failedDate = latestFailedDate(deliveries)
		c.runFailed(run, files, next, failedDate)
	}
	for _, d := range deliveries {
		switch {
		case d.AlreadyThere:
		case d.Failure == "":
			c.resolveCorrected(d, next.history)
			c.setFaults(d, d.Feed().Faults)
		// The date that the source is late or failed for has its incident already.
		case d.Date != outage.Date && d.Date != failedDate && source.IsMonitored():
			c.setFaults(d, []feed.Fault{failureOf(d)})
		}
	}
	c.schedule(next)
	return c.done()
}

// incidentsAfterDeliveries is incidentsAfterRun for deliveries that a run stores before it ends.
func incidentsAfterDeliveries(tx Tx, sourceID int64, deliveries []Delivery) ([]Event, error) {
	return incidentsAfterRun(tx, Run{SourceID: sourceID}, Files{}, deliveries)
}

// latestFailedDate is "" unless the latest of the deliveries has a date and has failed.
func latestFailedDate(deliveries []Delivery) feed.Date {
	var latest Delivery
	for _, d := range deliveries {
		if d.Date > latest.Date {
			latest = d
		}
	}
	if latest.Failure == "" {
		return ""
	}
	return latest.Date
}

// theDelivery starts a sentence.
func theDelivery(date feed.Date) string {
	if date == "" {
		return "The delivery"
	}
	return "The delivery for " + string(date)
}
