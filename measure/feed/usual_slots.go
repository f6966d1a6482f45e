package feed

import (
	"math"
	"time"
)

// slotting sorts a feed's deliveries into slots, such as Mondays, whose sizes are alike.
type slotting struct {
	// period is a day or an hour, or 0 for a feed that has no slots, such as a monthly one.
	period time.Duration
	// shift moves the usual time of arrival to the middle of its period, so that a file which comes at about
	// midnight always has the same weekday.
	shift time.Duration
	zone  *time.Location
}

func slottingOf(d Delivery, earlier []Delivery, zone *time.Location) slotting {
	r := slotting{zone: zone}
	var gaps []float64
	next := d
	for i := len(earlier) - 1; i >= 0 && len(gaps) < HistoryLength; i-- {
		gaps = append(gaps, float64(r.timeOf(next).Sub(r.timeOf(earlier[i]))))
		next = earlier[i]
	}
	if len(gaps) == 0 {
		return r
	}
	switch gap := time.Duration(min(medianOf(gaps), float64(365*day))); {
	case gap < time.Minute || gap > 5*day:
		return r
	case gap < 18*time.Hour:
		r.period = time.Hour
	default:
		r.period = day
	}
	if d.Date == "" {
		walls := make([]time.Time, len(earlier))
		for i, e := range earlier {
			walls[i] = r.timeOf(e)
		}
		if usual, isClear := usualOffset(walls, r.period); isClear {
			r.shift = r.period/2 - usual
		}
	}
	return r
}

// usualOffset is the mean time into a period, taken round the clock. Times that are spread over the whole period have no clear one.
func usualOffset(walls []time.Time, period time.Duration) (usual time.Duration, isClear bool) {
	var x, y float64
	for _, wall := range walls {
		sin, cos := math.Sincos(2 * math.Pi * float64(wall.Sub(wall.Truncate(period))) / float64(period))
		x, y = x+cos, y+sin
	}
	usual = (time.Duration(math.Atan2(y, x)/(2*math.Pi)*float64(period)) + period) % period
	return usual, math.Hypot(x, y) > float64(len(walls))/2
}

// timeOf is the wall time that a delivery is for: its date, or else the time of its files.
func (r slotting) timeOf(d Delivery) time.Time {
	if d.Date != "" {
		return d.Date.Start(time.UTC)
	}
	return wallTime(d.ModifiedAt, r.zone).Add(r.shift)
}

func (r slotting) isWeekend(d Delivery) bool {
	weekday := r.timeOf(d).Weekday()
	return r.period != 0 && (weekday == time.Saturday || weekday == time.Sunday)
}

// slots are the two groups that a delivery is in. Each group has its own effect on the size.
type slots [2]int

// slotsOf gives the weekday of a daily delivery. An hourly one has its hour, with those of the weekend apart, and its weekday.
func (r slotting) slotsOf(d Delivery) slots {
	at := r.timeOf(d)
	switch {
	case r.period == 0:
		return slots{}
	case r.period == day:
		return slots{int(at.Weekday())}
	case r.isWeekend(d):
		return slots{24 + at.Hour(), int(at.Weekday())}
	default:
		return slots{at.Hour(), int(at.Weekday())}
	}
}

// arePeers reports whether two deliveries should be roughly alike, before their own slots are known.
func (r slotting) arePeers(a, b Delivery) bool {
	return r.isWeekend(a) == r.isWeekend(b) && (r.period != time.Hour || r.timeOf(a).Hour() == r.timeOf(b).Hour())
}

// when names a delivery's slot, to follow a figure.
func (r slotting) when(d Delivery) string {
	switch r.period {
	case day:
		return " on a " + r.timeOf(d).Weekday().String()
	case time.Hour:
		return " at this hour"
	default:
		return ""
	}
}

func (r slotting) historyLength() int {
	if r.period == time.Hour {
		return JudgeHistory
	}
	return HistoryLength
}

// cycle is the number of deliveries in which the slots come round, and settle the number after which a change is taken to last.
func (r slotting) cycle() (cycle, settle int) {
	if r.period == time.Hour {
		return 24, 24
	}
	return 7, settleAfter
}
