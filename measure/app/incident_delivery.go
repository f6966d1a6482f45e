package app

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// defaultCorrectionTime is [correctionTime] for a feed with too few deliveries to show its gap.
const defaultCorrectionTime = 12 * time.Hour

// setFaults makes a delivery's incidents match its faults. Other deliveries keep theirs.
func (c *incidentChanges) setFaults(d Delivery, faults []feed.Fault) {
	resolution := "The delivery was replaced or counted again, and now has " + wording.Plural(d.Records, "record") + "."
	if d.Failure != "" {
		resolution = "The delivery was replaced by files that could not be counted."
	}
	c.resolveAll(func(i Incident) bool {
		// An acknowledgement is of what someone saw, and not of whatever is sent in its place.
		outdated := i.State == IncidentIsAcknowledged && i.DeliveryContent != d.incidentContent()
		return i.DeliveryID == d.ID && (!hasKind(faults, i.Kind) || outdated)
	}, resolution)
	c.raiseFaults(d, faults)
}

// incidentContent is [Incident.DeliveryContent].
func (d Delivery) incidentContent() string { return fmt.Sprint(d.Records, " ", d.Bytes, " ", d.Digest) }

func (c *incidentChanges) raiseFaults(d Delivery, faults []feed.Fault) {
	for _, fault := range faults {
		incident := incidentOf(fault, d.Date)
		incident.DeliveryID, incident.DeliveryContent = d.ID, d.incidentContent()
		c.raise(incident)
	}
}

func hasKind(faults []feed.Fault, kind feed.Kind) bool {
	return slices.ContainsFunc(faults, func(fault feed.Fault) bool { return fault.Kind == kind })
}

// failureOf is the fault of an earlier date that could not be counted.
func failureOf(d Delivery) feed.Fault {
	message := theDelivery(d.Date) + " could not be counted. " + failureMessage(d.Cause)
	return feed.Fault{Kind: feed.Failed, Message: message, Detail: d.Failure}
}

// resolveCorrected resolves the incidents of the undated deliveries that d overwrote, if d is a correction.
// A file that is overwritten every day has no date to show that, so it goes by how soon d came.
func (c *incidentChanges) resolveCorrected(d Delivery, history []feed.Delivery) {
	for _, id := range d.Replaces {
		if c.err != nil || !c.hasIncident(id) {
			continue
		}
		var replaced Delivery
		replaced, c.err = c.tx.Delivery(id)
		if d.ModifiedAt.Sub(replaced.ModifiedAt).Abs() >= correctionTime(history, replaced) {
			continue
		}
		c.resolveAll(func(i Incident) bool {
			return i.DeliveryID == id && !d.Feed().KeepsChangeOf(replaced.Feed(), i.Kind)
		}, "The delivery was replaced by one with "+wording.Plural(d.Records, "record")+".")
	}
}

// correctionTime is half the median gap between the deliveries up to d.
func correctionTime(history []feed.Delivery, d Delivery) time.Duration {
	var gaps []time.Duration
	for i := 1; i < len(history) && !history[i].SeenAt.After(d.SeenAt); i++ {
		gaps = append(gaps, history[i].ModifiedAt.Sub(history[i-1].ModifiedAt).Abs())
	}
	if len(gaps) == 0 {
		return defaultCorrectionTime
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2] / 2
}

// resolveAllowed resolves the open incidents of deliveries that meet the source's new expectations.
func (c *incidentChanges) resolveAllowed() {
	for _, incident := range slices.Clone(c.unresolved) {
		if c.err != nil || incident.State != IncidentIsOpen || incident.DeliveryID == 0 || incident.Kind == feed.Failed {
			continue
		}
		d, err := c.tx.Delivery(incident.DeliveryID)
		if errors.Is(err, ErrNotFound) || d.EarlierPath {
			continue
		}
		if c.err = err; err == nil {
			c.err = judgeAgain(c.tx, c.source, &d)
		}
		if !hasKind(d.Feed().Faults, incident.Kind) {
			c.resolve(incident, "The expectations were changed, and the delivery meets them.")
		}
	}
}

// judgeLatest opens incidents for the faults that new expectations find in the latest delivery.
func (c *incidentChanges) judgeLatest() {
	d, err := c.tx.LatestDelivery(c.source.ID)
	if c.err != nil || errors.Is(err, ErrNotFound) || d.Failure != "" {
		return
	}
	known := d.Feed().Faults
	if c.err = err; err == nil {
		c.err = judgeAgain(c.tx, c.source, &d)
	}
	c.raiseFaults(d, slices.DeleteFunc(d.Feed().Faults, func(fault feed.Fault) bool { return hasKind(known, fault.Kind) }))
}
