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
		d.Warnings = warningsOf(d.judge(source.Expect, earlier))
	}
	d.ID, err = tx.SaveDelivery(source.ID, *d)
	return err
}

// judgeAgain judges a stored delivery by the source's present expectations, and stores its warnings. One that was
// there before the source is held only to the limits that were set, and to none that are learnt.
func judgeAgain(tx DeliveryWriter, source Source, d *Delivery) (err error) {
	if d.AlreadyThere {
		expect := source.Expect
		if d.Date == "" && d.Files > 1 { // It may be many deliveries in one.
			expect = feed.Expect{MinRecords: expect.MinRecords}
		}
		d.Warnings = warningsOf(d.judge(expect, nil))
		_, err = tx.SaveDelivery(source.ID, *d)
	} else {
		err = saveDelivery(tx, source, d)
	}
	if err != nil {
		return err
	}
	return tx.ShowLatestWarnings(source.ID)
}

func warningsOf(faults []feed.Fault) (warnings []Warning) {
	for _, fault := range faults {
		warnings = append(warnings, Warning{string(fault.Kind), fault.Message, fault.Detail})
	}
	return warnings
}
