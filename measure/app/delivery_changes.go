package app

import (
	"slices"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/feed"
)

// DeliveriesRecorded is the action for deliveries that a run stores before it ends. The subject is their source.
const DeliveriesRecorded Action = "deliveries.recorded"

// recordedValues is the [Event.After] of [DeliveriesRecorded].
type recordedValues struct {
	RunID      int64 `json:"run_id"`
	Deliveries int   `json:"deliveries"`
}

// deliveryChanges is what one transaction does to a source's history.
type deliveryChanges struct {
	// earlierPath sets the stored deliveries aside first.
	earlierPath bool
	// arrived are judged in this order. recounted keep the warnings that they have.
	arrived, recounted []Delivery
	// delivered is nil if it stays as it is. A DeliveryID in it may be one that add returned.
	delivered *Delivered
	// touched is the new [Source.Touched], or nil if that stays as it is.
	touched map[string]measure.Touch
}

func (c *deliveryChanges) isEmpty() bool {
	return !c.earlierPath && len(c.arrived) == 0 && len(c.recounted) == 0 && c.delivered == nil && c.touched == nil
}

// add returns a negative number that stands for the delivery's ID until it is stored.
func (c *deliveryChanges) add(d Delivery) (provisionalID int64) {
	c.arrived = append(c.arrived, d)
	return -int64(len(c.arrived))
}

// replace puts d in the place of a stored delivery, which is the zero value if there is none. Files that were
// only touched, moved or counted again make no new delivery.
func (c *deliveryChanges) replace(stored, d Delivery) {
	d.ID = stored.ID
	wasCounted, isCounted := stored.ID != 0 && stored.Failure == "", d.Failure == ""
	if wasCounted {
		d.SeenAt = stored.SeenAt
	}
	sameFiles := stored.ID != 0 && d.Version == stored.Version
	if wasCounted && isCounted && d.Content != "" && stored.Content != "" {
		sameFiles = d.Content == stored.Content
	}
	if sameFiles {
		d.ModifiedAt, d.AlreadyThere = stored.ModifiedAt, stored.AlreadyThere
	}
	switch {
	case sameFiles && wasCounted && isCounted:
		c.recount(stored, d)
	case sameFiles && d.Failure == stored.Failure: // It failed as it did before, which is no news.
		stored.RunID, stored.LandingDigest = d.RunID, d.LandingDigest
		c.recounted = append(c.recounted, stored)
	default:
		c.add(d)
	}
}

// recount updates a delivery from a new count of the same files. New figures, as after a change of setting, can
// clear its warnings, but are no reason for an alarm about a delivery that passed.
func (c *deliveryChanges) recount(stored, counted Delivery) {
	d := stored
	d.RunID, d.Version, d.InDoubt, d.Layouts = counted.RunID, counted.Version, counted.InDoubt, counted.Layouts
	d.TotalFiles += counted.Files - d.Files
	d.TotalRecords += counted.Records - d.Records
	d.Files, d.Parts, d.Bytes, d.Records = counted.Files, counted.Parts, counted.Bytes, counted.Records
	if len(d.Warnings) > 0 && (d.Records != stored.Records || !sameLayouts(d, stored)) {
		c.add(d)
	} else {
		c.recounted = append(c.recounted, d)
	}
}

func sameLayouts(a, b Delivery) bool {
	return slices.EqualFunc(a.Layouts, b.Layouts, func(a, b feed.Layout) bool { return a.Columns == b.Columns && slices.Equal(a.Names, b.Names) })
}

// save stores the changes, and returns the deliveries that are new or changed, with their IDs and warnings.
func (c *deliveryChanges) save(tx Tx, sourceID int64) ([]Delivery, error) {
	if c.isEmpty() {
		return nil, nil
	}
	source, err := tx.Source(sourceID) // Its expectations may have changed since the run began.
	if err == nil && c.earlierPath {
		err = tx.SetEarlierPath(sourceID)
	}
	for i := 0; err == nil && i < len(c.recounted); i++ {
		_, err = tx.SaveDelivery(sourceID, c.recounted[i])
	}
	arrived := slices.Clone(c.arrived)
	for i := 0; err == nil && i < len(arrived); i++ {
		err = saveDelivery(tx, source, &arrived[i])
	}
	if err == nil && c.delivered != nil {
		err = tx.SaveDelivered(sourceID, c.delivered.withIDs(arrived))
	}
	if err == nil && c.touched != nil {
		err = tx.SetTouched(sourceID, c.touched)
	}
	if err != nil {
		return nil, err
	}
	return arrived, tx.ShowLatestWarnings(sourceID)
}

// withIDs replaces each provisional ID by that of the stored delivery.
func (d Delivered) withIDs(arrived []Delivery) Delivered {
	d.Files = slices.Clone(d.Files)
	for i, file := range d.Files {
		if file.DeliveryID < 0 {
			d.Files[i].DeliveryID = arrived[-file.DeliveryID-1].ID
		}
	}
	return d
}
