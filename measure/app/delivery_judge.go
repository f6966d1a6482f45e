package app

import (
	"slices"

	"github.com/weighbridge/weighbridge/measure/feed"
)

// judge returns the faults of a delivery. earlier comes from DeliveriesBefore.
func (d Delivery) judge(expect feed.Expect, earlier []Delivery) []feed.Fault {
	if d.Files < d.TotalFiles {
		earlier = asAdditions(earlier, d.Files)
	}
	history := make([]feed.Delivery, len(earlier))
	for i, e := range earlier {
		history[i] = e.Feed()
	}
	return expect.Judge(d.Feed(), history)
}

// asAdditions makes earlier deliveries comparable with one that added some files to a folder. A running total
// becomes what it added to the one before, and is dropped if that is not known.
func asAdditions(earlier []Delivery, files int) (additions []Delivery) {
	for i, d := range earlier {
		switch {
		case !d.Cumulative:
			additions = append(additions, d)
		case i > 0 && earlier[i-1].Files == earlier[i-1].TotalFiles && earlier[i-1].Files < d.Files && earlier[i-1].Records <= d.Records:
			before := earlier[i-1]
			d.Files, d.Bytes, d.Records = d.Files-before.Files, d.Bytes-before.Bytes, d.Records-before.Records
			d.Warnings = nil // They were about the total.
			additions = append(additions, d)
		}
	}
	// With nothing better, the folder's average file shows what is usual.
	if len(additions) == 0 && len(earlier) > 0 {
		d := earlier[len(earlier)-1]
		share := float64(files) / float64(max(1, d.Files))
		d.Files, d.Bytes, d.Records = files, int64(float64(d.Bytes)*share), int64(float64(d.Records)*share)
		d.Warnings = nil
		return []Delivery{d}
	}
	return slices.Clip(additions)
}

// saveDelivery judges a delivery, unless it is history or has failed, and stores it. It sets its ID and Warnings.
func saveDelivery(tx DeliveryWriter, source Source, d *Delivery) (err error) {
	d.Warnings = nil
	if !d.AlreadyThere && d.Failure == "" {
		earlier, err := tx.DeliveriesBefore(source.ID, *d)
		if err != nil {
			return err
		}
		for _, fault := range d.judge(source.Expect, earlier) {
			d.Warnings = append(d.Warnings, Warning{string(fault.Kind), fault.Message, fault.Detail})
		}
	}
	d.ID, err = tx.SaveDelivery(source.ID, *d)
	return err
}

// judgeAgain judges a stored delivery by the source's present expectations, and stores its warnings.
func judgeAgain(tx DeliveryWriter, source Source, deliveryID int64) ([]feed.Fault, error) {
	d, err := tx.Delivery(deliveryID)
	if err != nil || d.EarlierPath {
		return d.Feed().Faults, err
	}
	if err := saveDelivery(tx, source, &d); err != nil {
		return nil, err
	}
	return d.Feed().Faults, tx.ShowLatestWarnings(source.ID)
}
