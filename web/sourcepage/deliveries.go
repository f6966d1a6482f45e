package sourcepage

import (
	"fmt"
	"slices"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

// Deliveries is the history of a source's files. Both lists are newest first.
type Deliveries struct {
	app.DeliveryHealth
	Charted, Listed []app.Delivery
	Pager           web.Pager
}

// fewestSlots keeps the bars of a short history from growing into slabs.
const fewestSlots = 12

type deliveryBar struct {
	web.Bar
	warned bool
}

type deliveryPlot struct {
	title string
	bars  []deliveryBar
	// levels label the foot, the middle and the top.
	levels [3]string
	// first and last are the days at the ends, the last of them drawn at end.
	first, last, end string
}

func (d Deliveries) plot(title string, figure func(app.Delivery) int64, show func(int64) string) deliveryPlot {
	oldestFirst := slices.Clone(d.Charted)
	slices.Reverse(oldestFirst)
	most := int64(2)
	for _, delivery := range oldestFirst {
		most = max(most, figure(delivery))
	}
	top := 2 * web.RoundUp(float64((most+1)/2))
	slot := 1 / float64(max(len(oldestFirst), fewestSlots))
	plot := deliveryPlot{title: title, levels: [3]string{"0", show(int64(top / 2)), show(int64(top))}, end: web.SVGPercent(slot * float64(len(oldestFirst)))}
	for i, delivery := range oldestFirst {
		// An empty delivery must be seen to be there.
		height := max(float64(figure(delivery))/top, 0.015)
		if plot.last = delivery.ModifiedAt.UTC().Format("2 Jan"); i == 0 {
			plot.first = plot.last
		}
		plot.bars = append(plot.bars, deliveryBar{warned: len(delivery.Warnings) > 0, Bar: web.Bar{
			X: web.SVGPercent(slot * (float64(i) + 0.1)), Width: web.SVGPercent(slot * 0.8), Y: web.SVGPercent(1 - height), Height: web.SVGPercent(height),
			Label: fmt.Sprintf("%s: %s, %s", delivery.ModifiedAt.UTC().Format(wording.TimeLayout), wording.Plural(delivery.Records, "record"), wording.Size(delivery.Bytes)),
		}})
	}
	if len(oldestFirst) < fewestSlots/3 { // The two labels would collide.
		plot.last = ""
	}
	return plot
}

// changeText is a difference from the delivery before, which had now − change.
func changeText(now, change int64, show func(int64) string) string {
	text := "+" + show(change)
	switch {
	case change == 0:
		return "no change"
	case change < 0:
		text = "−" + show(-change)
	}
	if before := now - change; before > 0 {
		text += " (" + wording.SignedPercent(wording.Ratio(change, before)) + ")"
	}
	return text
}
