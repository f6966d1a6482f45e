package growth

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

var monday = time.Date(2026, 1, 5, 6, 0, 0, 0, time.UTC)

// feed gives the records that a table gains on a day, or 0 for a day with no delivery.
type feed struct {
	name  string
	mode  Mode
	added func(day int, size float64) float64
}

var feeds = []feed{
	{"daily batches", Appends, func(int, float64) float64 { return 1e4 }},
	{"weekday batches", Appends, func(day int, _ float64) float64 { return []float64{13e3, 1e4, 1e4, 9e3, 8e3, 0, 0}[day%7] }},
	{"batches that grow by 30% a year", Appends, func(day int, _ float64) float64 { return 1e4 * (1 + 0.3*float64(day)/365) }},
	{"a full export", Replaces, func(int, float64) float64 { return 2e3 }},
	{"a full export that compounds", Replaces, func(_ int, size float64) float64 { return size * 0.002 }},
	{"a folder", Accumulates, func(int, float64) float64 { return 1e4 }},
}

// simulate returns the deliveries of some days, and the records of the year after the last of them.
func (f feed) simulate(days int, random *rand.Rand) (deliveries []Delivery, nextYear float64) {
	size, last := 1e6, 0
	for day := 0; day < days || day <= last+365; day++ {
		added := f.added(day, size) * math.Exp(0.15*random.NormFloat64())
		size += added
		if day >= days {
			nextYear += added
		} else if added > 0 {
			d := Delivery{Time: monday.AddDate(0, 0, day).Add(time.Duration(random.IntN(3600)) * time.Second), Files: 1, Records: int64(size)}
			switch f.mode {
			case Appends:
				d.Records = int64(added)
			case Accumulates:
				d.Files = day + 1
			}
			deliveries, last = append(deliveries, d), day
		}
	}
	return deliveries, nextYear
}

func TestTheRangeHoldsTheNextYear(t *testing.T) {
	const runs = 200
	for _, f := range feeds {
		for _, days := range []int{14, 60, 180} {
			random := rand.New(rand.NewPCG(uint64(days), 1))
			var held, recognized int
			var widths []float64
			for range runs {
				deliveries, truth := f.simulate(days, random)
				h := Recent(deliveries)
				forecast := h.Forecast(f.mode)
				if forecast.Low <= truth && truth <= forecast.High {
					held++
				}
				if h.LikelyMode() == f.mode {
					recognized++
				}
				widths = append(widths, (forecast.High-forecast.Low)/2/truth)
			}
			slices.Sort(widths)
			t.Logf("%s, %d days: held %d of %d, ±%.0f%%, mode %d", f.name, days, held, runs, 100*widths[runs/2], recognized)
			if held < 0.9*runs || recognized < 0.98*runs || widths[runs/2] > 0.6 {
				t.Errorf("%s, %d days: too seldom right, or too wide", f.name, days)
			}
		}
	}
}

func daily(records ...int64) (deliveries []Delivery) {
	for day, n := range records {
		deliveries = append(deliveries, Delivery{Time: monday.AddDate(0, 0, day), Files: 1, Records: n})
	}
	return deliveries
}

func TestEditsWithinOneDayAreNoHistory(t *testing.T) {
	var edits []Delivery
	for i := range 20 {
		edits = append(edits, Delivery{Time: monday.Add(time.Duration(i) * time.Hour), Records: int64(i)})
	}
	if Recent(edits) != nil || Recent(daily(1, 2, 3)) != nil || Recent(nil) != nil {
		t.Error("a short history gave a forecast")
	}
}

func TestAMendedDeliveryCountsOnce(t *testing.T) {
	deliveries := append(daily(100, 100, 7, 100), Delivery{Time: monday.AddDate(0, 0, 2).Add(time.Minute), Records: 100})
	if got := Recent(deliveries).Forecast(Appends).PerDay; got != 100 {
		t.Errorf("%v records a day, want 100", got)
	}
}

func TestATableShrinksNoFurtherThanEmpty(t *testing.T) {
	if got := Recent(daily(1000, 900, 800, 700)).Forecast(Replaces); got.Low != -700 || got.InAYear != -700 || got.PerDay != -100 {
		t.Errorf("%+v", got)
	}
}

func TestDeliveriesInBurstsHaveARange(t *testing.T) {
	deliveries := append(daily(1000, 1010, 1020), Delivery{Time: monday.AddDate(0, 0, 60), Files: 1, Records: 1600})
	got := Recent(deliveries).Forecast(Replaces)
	if got.PerDay != 10 || !(got.Low > 0 && got.Low < got.InAYear && got.InAYear < got.High) {
		t.Errorf("%+v", got)
	}
}

func TestAnEmptyFirstDeliveryIsNoGrowth(t *testing.T) {
	if got := Recent(daily(0, 1000, 1000, 1000, 1000)).Forecast(Replaces); got != (Forecast{}) {
		t.Errorf("%+v", got)
	}
}
