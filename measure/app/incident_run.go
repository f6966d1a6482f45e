package app

import (
	"fmt"
	"slices"

	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// judgedDelivery is a stored delivery with the faults that were just found in it, if any.
type judgedDelivery struct {
	ID int64
	feed.Delivery
}

// incidentsAfterRun opens and resolves a source's incidents in the transaction that ends its run, once the
// deliveries are stored. It never finds a source late: the clock does that, after a fresh listing.
func incidentsAfterRun(tx Tx, run Run, files Files, judged []Delivery) ([]Event, error) {
	// An estimate can miss what a count finds, and a run that was stopped shows nothing.
	counted := run.State == Done && run.Count != nil
	if !counted && run.State != Failed && len(judged) == 0 {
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
	case counted && outage.Kind == feed.Failed:
		c.resolve(outage, "The files were counted whole.")
	case outage.Kind == feed.Late && !next.isLate():
		c.resolve(outage, landedResolution(next.last))
	}
	if run.State == Failed {
		c.runFailed(run, files, next)
	}
	for _, delivery := range judged {
		if delivery.AlreadyThere || delivery.Failure != "" {
			continue
		}
		c.setFaults(judgedDelivery{delivery.ID, delivery.Feed()}, "The delivery was replaced or counted again, and now has "+wording.Plural(delivery.Records, "record")+".")
	}
	c.schedule(next)
	return c.done()
}

// incidentsAfterDeliveries is incidentsAfterRun for deliveries that a run stores before it ends.
func incidentsAfterDeliveries(tx Tx, sourceID int64, judged []Delivery) ([]Event, error) {
	return incidentsAfterRun(tx, Run{SourceID: sourceID}, Files{}, judged)
}

func landedResolution(d feed.Delivery) string {
	return theDelivery(d.Date) + " has landed, with " + wording.Plural(d.Records, "record") + "."
}

// theDelivery starts a sentence.
func theDelivery(date feed.Date) string {
	if date == "" {
		return "The delivery"
	}
	return "The delivery for " + string(date)
}

// setFaults makes a delivery's incidents match its faults. Other deliveries keep theirs.
func (c *incidentChanges) setFaults(d judgedDelivery, resolution string) {
	content := fmt.Sprint(d.Records, " ", d.Bytes)
	c.resolveAll(func(i Incident) bool {
		remains := slices.ContainsFunc(d.Faults, func(fault feed.Fault) bool { return fault.Kind == i.Kind })
		// An acknowledgement is of what someone saw, and not of whatever is sent in its place.
		outdated := i.State == IncidentIsAcknowledged && i.DeliveryContent != content
		return i.DeliveryID == d.ID && (!remains || outdated)
	}, resolution)
	for _, fault := range d.Faults {
		incident := incidentOf(fault, d.Date)
		incident.DeliveryID, incident.DeliveryContent = d.ID, content
		c.raise(incident)
	}
}
