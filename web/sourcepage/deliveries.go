package sourcepage

import (
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

// Of the missing dates, the last missingShown are in view, and up to missingListed in all behind a click.
const (
	missingShown  = 6
	missingListed = 200
)

// Deliveries is a source's delivery history: those in the charts, and one page for the table, both newest first.
type Deliveries struct {
	app.DeliveryHealth
	app.DeliveryOverview
	Charted, Listed []app.Delivery
	Pager           web.Pager
}

// isShown is false for one delivery that the headline figures describe already.
func (d Deliveries) isShown() bool {
	return d.Pager.Total > 1 || slices.ContainsFunc(d.Listed, func(d app.Delivery) bool { return d.Date != "" || d.EarlierPath })
}

// sumNote says what the sum covers.
func sumNote(sum app.DeliverySum) string {
	text := "in " + wording.Plural(sum.Counted, "delivery")
	if sum.Failed > 0 {
		text += ", leaving out " + wording.Number(sum.Failed) + " with no count"
	}
	return text + ". The source's weight is its latest delivery."
}

func failureLabel(d app.Delivery) string {
	if d.Cause == weight.StatusNotLanded {
		return "Not landed"
	}
	return "Failed"
}

func deliveryNote(d app.Delivery) string {
	notes := []string{wording.Plural(d.Files, "file")}
	if d.Files < d.TotalFiles {
		notes[0] += " of " + wording.Number(d.TotalFiles)
	}
	if d.AlreadyThere {
		notes = append(notes, "already there")
	}
	if d.EarlierPath {
		notes = append(notes, "earlier path")
	}
	return strings.Join(notes, " · ")
}

// changeText describes the change from the previous delivery to the value now, such as "+500 (+2.0%)".
func changeText(now, change int64, format func(int64) string) string {
	text := "+" + format(change)
	switch {
	case change == 0:
		return "no change"
	case change < 0:
		text = "−" + format(-change)
	}
	before := now - change
	if before > 0 {
		text += " (" + wording.SignedPercent(wording.Ratio(change, before)) + ")"
	}
	return text
}
