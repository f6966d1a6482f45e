// Package growth forecasts from a source's deliveries how many records it will add in a year.
package growth

import (
	"math"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/internal/student"
)

// A forecast needs MinDeliveries over at least MinDays.
const (
	MinDeliveries = 4
	MinDays       = 3
)

const (
	yearDays = 365.25
	// minTolerance is the least by which the rate may differ from the past one. A few weeks cannot show a slow trend.
	minTolerance = 0.25
)

// Delivery is the weight of a source at one time.
type Delivery struct {
	Time    time.Time
	Files   int
	Records int64
}

// Mode is what a delivery does to the table that it is loaded into.
type Mode string

// The modes, as they appear in JSON.
const (
	// Replaces is a full export: the table has the records of the last delivery.
	Replaces Mode = "replaces"
	// Appends is a batch of new records: the table has those of all deliveries.
	Appends Mode = "appends"
	// Accumulates is a folder that keeps its files, so that each delivery includes the earlier ones.
	Accumulates Mode = "accumulates"
)

// Forecast is the records that a table will gain. Any figure is below 0 if it shrinks.
type Forecast struct {
	PerDay float64
	// InAYear lies from Low to High.
	InAYear, Low, High float64
}

// History is the deliveries of one source, oldest first.
type History []Delivery

// Days is the time from the first delivery to the last.
func (h History) Days() float64 { return h.day(len(h) - 1) }

func (h History) day(i int) float64 { return h[i].Time.Sub(h[0].Time).Hours() / 24 }

// Recent sorts the deliveries of the last year, and keeps the last of any that are under five minutes
// apart, as when someone mends a file. It is nil if they are too few for a forecast.
func Recent(deliveries []Delivery) (h History) {
	deliveries = slices.Clone(deliveries)
	slices.SortStableFunc(deliveries, func(a, b Delivery) int { return a.Time.Compare(b.Time) })
	for i, d := range deliveries {
		isMended := i+1 < len(deliveries) && deliveries[i+1].Time.Sub(d.Time) < 5*time.Minute
		if !isMended && d.Time.After(deliveries[len(deliveries)-1].Time.AddDate(-1, 0, 0)) {
			h = append(h, d)
		}
	}
	// An empty file before the first export is no start from which the table grew.
	for len(h) > 0 && h[0].Records == 0 {
		h = h[1:]
	}
	if len(h) < MinDeliveries || math.Round(h.Days()) < MinDays {
		return nil
	}
	return h
}

// LikelyMode goes by the steps between deliveries: those of a full export are small and seldom down,
// while batches go up and down. Only [Accumulates] is certain.
func (h History) LikelyMode() Mode {
	var falls, moreFiles int
	var changes []float64
	for i := 1; i < len(h); i++ {
		step := h[i].Records - h[i-1].Records
		changes = append(changes, math.Abs(float64(step))/float64(max(1, h[i].Records)))
		if step < 0 {
			falls++
		}
		if h[i].Files > h[i-1].Files && step >= 0 {
			moreFiles++
		}
	}
	slices.Sort(changes)
	const smallChange = 0.01
	switch steps := len(changes); {
	case moreFiles*10 >= steps*9:
		return Accumulates
	case falls*10 <= steps, changes[steps/2] < smallChange:
		return Replaces
	}
	return Appends
}

// step is the records that a table gained in some days.
type step struct{ days, records float64 }

// steps joins the deliveries of each week if there are enough, so that a weekly rhythm is not taken for noise.
func (h History) steps(mode Mode) []step {
	const minWeeks, almostAWeek = 6, 6.5
	weeks := h.joinedSteps(mode, almostAWeek)
	// Deliveries that came in bursts make few weeks however long the history is, and a line needs three steps to show its noise.
	if h.Days() >= minWeeks*7 && len(weeks) >= MinDeliveries-1 {
		return weeks
	}
	return h.joinedSteps(mode, 0)
}

// joinedSteps makes steps that are longer than minDays. The last one takes what is left over.
func (h History) joinedSteps(mode Mode, minDays float64) (steps []step) {
	var open step
	for i := 1; i < len(h); i++ {
		open.days += h.day(i) - h.day(i-1)
		open.records += float64(h[i].Records)
		if mode != Appends {
			open.records -= float64(h[i-1].Records)
		}
		if open.days > minDays {
			steps = append(steps, open)
			open = step{}
		}
	}
	if len(steps) > 0 {
		steps[len(steps)-1].days += open.days
		steps[len(steps)-1].records += open.records
	}
	return steps
}

// Forecast carries the past rate on for a year. The range allows for its noise, and reaches the path
// on which the rate keeps changing as it has, or on which a growing export keeps its percentage.
func (h History) Forecast(mode Mode) Forecast {
	steps := h.steps(mode)
	days := h.Days()
	var gained float64
	for _, s := range steps {
		gained += s.records
	}
	rate := gained / days
	slope, noise, slopeError := fitRate(steps, rate, days)
	t := student.Point95(max(2, len(steps)-2))
	steady := rate * yearDays
	margin := t * noise * math.Sqrt(yearDays*(1+yearDays/days))

	// The rate is that of the middle of the history, and the year's that of half a year after its end.
	lever := (days + yearDays) / 2 * yearDays
	paths := []float64{steady}
	if math.Abs(slope) > t*slopeError {
		paths = append(paths, steady+(slope-t*slopeError)*lever, steady+(slope+t*slopeError)*lever)
	}
	first, last := float64(h[0].Records), float64(h[len(h)-1].Records)
	if mode == Replaces && first > 0 {
		const maxFactor = 10 // A new table doubles in its first days, and does not go on so.
		paths = append(paths, last*(min(maxFactor, math.Pow(last/first, yearDays/days))-1))
	}
	margin = max(margin, minTolerance*math.Abs(steady))
	least := 0.0
	if mode != Appends {
		least = -last
	}
	return Forecast{
		PerDay: rate, InAYear: max(least, steady),
		Low: max(least, slices.Min(paths)-margin), High: max(least, slices.Max(paths)+margin),
	}
}

// fitRate fits a line to the daily rate over time. noise is the standard deviation of one day's gain about it.
func fitRate(steps []step, rate, days float64) (slope, noise, slopeError float64) {
	offsets := make([]float64, len(steps))
	var start, spread, covariance, squares float64
	for i, s := range steps {
		offsets[i] = start + s.days/2 - days/2
		start += s.days
		spread += s.days * offsets[i] * offsets[i]
		covariance += offsets[i] * (s.records - rate*s.days)
	}
	slope = covariance / spread
	for i, s := range steps {
		residual := s.records - (rate+slope*offsets[i])*s.days
		squares += residual * residual / s.days
	}
	noise = math.Sqrt(squares / float64(max(1, len(steps)-2)))
	return slope, noise, noise / math.Sqrt(spread)
}
