package sourcepage

import (
	"fmt"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

// Deliveries is a source's delivery history: those in the charts, and one page for the table, both newest first.
type Deliveries struct {
	app.DeliveryHealth
	Charted, Listed []app.Delivery
	Pager           web.Pager
}

// minBarSlots is the least number of bars that a chart leaves room for, so a short history has no very wide bars.
const minBarSlots = 12

type deliveryBar struct {
	web.Bar
	at     time.Time
	warned bool
}

type deliveryPlot struct {
	title string
	bars  []deliveryBar
	// levels are the labels at the bottom, middle and top of the vertical axis.
	levels [3]string
	// dates are the labels below the oldest and the newest bar.
	dates []dateLabel
}

type dateLabel struct {
	at        time.Time
	x, anchor string
}

func (d Deliveries) plot(title string, figure func(app.Delivery) int64, format func(int64) string) deliveryPlot {
	oldestFirst := slices.Clone(d.Charted)
	slices.Reverse(oldestFirst)
	most := int64(2)
	for _, delivery := range oldestFirst {
		most = max(most, figure(delivery))
	}
	top := 2 * web.RoundUp(float64((most+1)/2))
	slot := 1 / float64(max(len(oldestFirst), minBarSlots))
	plot := deliveryPlot{
		title:  title,
		levels: [3]string{"0", format(int64(top / 2)), format(int64(top))},
	}
	for i, delivery := range oldestFirst {
		// Even an empty delivery gets a visible bar.
		height := max(float64(figure(delivery))/top, 0.015)
		if i == 0 {
			plot.dates = append(plot.dates, dateLabel{delivery.ModifiedAt, "0", "start"})
		} else if i == len(oldestFirst)-1 && len(oldestFirst) >= minBarSlots/3 { // With fewer bars, the labels would collide.
			plot.dates = append(plot.dates, dateLabel{delivery.ModifiedAt, web.SVGPercent(slot * float64(i+1)), "end"})
		}
		plot.bars = append(plot.bars, deliveryBar{at: delivery.ModifiedAt, warned: len(delivery.Warnings) > 0, Bar: web.Bar{
			X:      web.SVGPercent(slot * (float64(i) + 0.1)),
			Width:  web.SVGPercent(slot * 0.8),
			Y:      web.SVGPercent(1 - height),
			Height: web.SVGPercent(height),
			Label: fmt.Sprintf("%s: %s, %s", delivery.ModifiedAt.UTC().Format(wording.TimeLayout),
				wording.Plural(delivery.Records, "record"), wording.Size(delivery.Bytes)),
		}})
	}
	return plot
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
