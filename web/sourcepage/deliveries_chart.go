package sourcepage

import (
	"slices"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

// minBarSlots is the least number of bars that a chart leaves room for, so a short history has no very wide bars.
const minBarSlots = 12

// ChartedDeliveries is the most slots that a chart has.
const ChartedDeliveries = 60

// chartSlot is a delivery, or a date that has none.
type chartSlot struct {
	app.Delivery
	isMissing bool
}

// slots are oldest first.
func (d Deliveries) slots() (slots []chartSlot) {
	for _, delivery := range slices.Backward(d.Charted) {
		if !delivery.EarlierPath {
			slots = append(slots, chartSlot{Delivery: delivery})
		}
	}
	if len(slots) == 0 {
		return nil
	}
	first := slots[0].Date
	for _, date := range lastOf(d.Missing, ChartedDeliveries) {
		if date > first {
			slots = append(slots, chartSlot{app.Delivery{Date: date}, true})
		}
	}
	slices.SortStableFunc(slots, func(a, b chartSlot) int { return strings.Compare(string(a.Date), string(b.Date)) })
	return lastOf(slots, ChartedDeliveries)
}

func lastOf[T any](all []T, n int) []T { return all[max(0, len(all)-n):] }

// when is a slot's date, which is in no zone, or else its time, which the page's script makes local.
func (s chartSlot) when() timeLabel {
	if s.Date != "" {
		return timeLabel{text: dateText(s.Date), short: string(s.Date)}
	}
	at := s.ModifiedAt.UTC()
	return timeLabel{at.Format(wording.TimeLayout), at.Format("2 Jan UTC"), web.Timestamp(at)}
}

type timeLabel struct{ text, short, timestamp string }

// dateText adds the weekday to a date that has one, since feeds keep to the week.
func dateText(date feed.Date) string {
	text := strings.Replace(string(date), "T", " ", 1)
	switch {
	case len(date) < len(time.DateOnly):
		return text
	case len(date) == len("2006-01-02T15"):
		text += ":00"
	}
	return date.Start(time.UTC).Format("Mon ") + text
}

type deliveryBar struct {
	web.Bar
	timestamp string
	// class is bar for figures. A date with none has an outline of the chart's full height, so that it never looks like a zero.
	class string
	// sign is drawn at signX above the bar, so that a fault does not show by colour alone.
	sign, signX string
}

type deliveryPlot struct {
	title string
	bars  []deliveryBar
	// levels are the labels at the bottom, middle and top of the vertical axis.
	levels [3]string
	// ends are the labels below the oldest and the newest bar.
	ends []endLabel
}

type endLabel struct {
	timeLabel
	x, anchor string
}

// hasRoomForTwoLabels allows for dates being longer than the day and month of a time.
func hasRoomForTwoLabels(slots []chartSlot) bool {
	return len(slots) > minBarSlots/2 || slots[0].Date == "" && len(slots) >= minBarSlots/3
}

func plotDeliveries(slots []chartSlot, title string, figure func(app.Delivery) int64, format func(int64) string) deliveryPlot {
	most := int64(2)
	for _, s := range slots {
		most = max(most, figure(s.Delivery))
	}
	top := 2 * web.RoundUp(float64((most+1)/2))
	width := 1 / float64(max(len(slots), minBarSlots))
	plot := deliveryPlot{title: title, levels: [3]string{"0", format(int64(top / 2)), format(int64(top))}}
	for i, s := range slots {
		when := s.when()
		if i == 0 {
			plot.ends = append(plot.ends, endLabel{when, "0", "start"})
		} else if i == len(slots)-1 && hasRoomForTwoLabels(slots) {
			plot.ends = append(plot.ends, endLabel{when, web.SVGPercent(width * float64(i+1)), "end"})
		}
		bar := deliveryBar{timestamp: when.timestamp, class: "bar", signX: web.SVGPercent(width * (float64(i) + 0.5))}
		height := max(float64(figure(s.Delivery))/top, 0.015) // Even an empty delivery gets a visible bar.
		what := wording.Plural(s.Records, "record") + ", " + wording.Size(s.Bytes)
		switch {
		case s.isMissing:
			bar.class, height, what = "no-bar", 1, "missing"
		case s.Failure != "":
			bar.class, bar.sign, height, what = "no-bar failed", "×", 1, strings.ToLower(failureLabel(s.Delivery))
		case len(s.Warnings) > 0:
			bar.class, bar.sign = "bar unusual", "!"
			what += ". " + s.Warnings[0].Message
		}
		bar.Bar = web.Bar{
			X: web.SVGPercent(width * (float64(i) + 0.1)), Width: web.SVGPercent(width * 0.8),
			Y: web.SVGPercent(1 - height), Height: web.SVGPercent(height), Label: when.text + ": " + what,
		}
		plot.bars = append(plot.bars, bar)
	}
	return plot
}
