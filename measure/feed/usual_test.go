package feed

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

var (
	simulatedFeeds = flag.Int("feeds", 0, "print the table of docs/feeds.md from this many simulated feeds for each figure")
	simulationSeed = flag.Uint64("feed-seed", 1, "the seed of those feeds")
)

// simulation describes feeds with a weekly rhythm, a trend and noise. Each draws its own size, rhythm and trend.
type simulation struct {
	// noise is the standard deviation of the logarithm of a delivery's records.
	noise float64
	// history is how many days come before the first delivery that is scored.
	history int
	// faults is the share of the earlier deliveries that are faulty.
	faults float64
	// These make feeds of other shapes.
	hourly, weekdaysOnly, heavyTails, wandering, seasonal, undated, small bool
}

// records draws a feed, and returns the sound size of the delivery at each time, to be called in order.
func (s simulation) records(random *rand.Rand) func(at time.Time, day float64) int64 {
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	base := math.Pow(10, between(3.5, 7))
	var weekdays [7]float64
	for day := range weekdays {
		weekdays[day] = between(0.8, 1.25)
	}
	weekend := between(0.2, 1)
	weekdays[time.Saturday] *= weekend
	weekdays[time.Sunday] *= weekend
	growth, phase, swing := between(-0.003, 0.007), between(0, 2*math.Pi), between(0.3, 1)
	var wander float64
	return func(at time.Time, day float64) int64 {
		noise := random.NormFloat64()
		if s.heavyTails { // Student's t with 4 degrees of freedom, scaled to a deviation of 1.
			noise /= math.Sqrt(random.ExpFloat64() + random.ExpFloat64())
		}
		size := growth*day + s.noise*noise
		if s.wandering {
			wander += 0.02 * random.NormFloat64()
			size += wander
		}
		if s.seasonal {
			size += 0.15 * math.Sin(phase+2*math.Pi*day/91)
		}
		if s.hourly {
			size += swing * math.Sin(phase+2*math.Pi*day)
		}
		records := base * weekdays[at.Weekday()] * math.Exp(size)
		if s.small { // About 300 a day, with the noise of counting as well.
			records *= 300 / base
			records += math.Sqrt(records) * random.NormFloat64()
		}
		return int64(math.Round(records))
	}
}

// run scores a week of deliveries of each feed, as they are and 30% short.
func (s simulation) run(seed uint64, feeds int) (caught, falseAlarms float64) {
	var scored float64
	for n := range feeds {
		random := rand.New(rand.NewPCG(seed, uint64(n)))
		records := s.records(random)
		start := time.Date(2027, 1, 4+random.IntN(7), 0, 0, 0, 0, time.UTC)
		step, spelling := day, Date("2027-01-04")
		if s.hourly {
			step, spelling = time.Hour, "2027-01-04T00"
		}
		var earlier []Delivery
		for at := start; at.Before(start.AddDate(0, 0, s.history+7)); at = at.Add(step) {
			day := at.Sub(start).Hours() / 24
			d := Delivery{Date: spelling.At(at), Records: records(at, day)}
			if s.weekdaysOnly && (at.Weekday() == time.Saturday || at.Weekday() == time.Sunday) {
				continue
			}
			if s.undated { // They come at about midnight, on one side of it or the other.
				d.Date, d.ModifiedAt = "", at.Add(time.Duration(random.NormFloat64()*float64(time.Hour)))
			}
			if int(day) >= s.history && (!s.hourly || random.IntN(24) == 0) {
				scored++
				short := d
				short.Records = d.Records * 7 / 10
				short.Faults, d.Faults = Expect{}.Judge(short, earlier), Expect{}.Judge(d, earlier)
				if short.has(Smaller) {
					caught++
				}
				falseAlarms += float64(len(d.Faults))
			}
			// Nothing marks these as faults, as in files that were there before their source was added.
			if random.Float64() < s.faults {
				d.Records = int64(float64(d.Records) * []float64{0, 0.1, 0.5, 0.7, 2}[random.IntN(5)])
			}
			earlier = append(earlier, d)
		}
	}
	return caught / scored, falseAlarms / scored
}

func TestShortDeliveriesAreCaughtWithFewFalseAlarms(t *testing.T) {
	for _, s := range []simulation{
		{noise: 0.05, history: 28, faults: 0.03},
		{noise: 0.07, history: 70},
		{noise: 0.05, history: 70, faults: 0.1},
		{noise: 0.05, history: 42, weekdaysOnly: true, undated: true},
	} {
		caught, falseAlarms := s.run(1, 100)
		if caught < 0.95 || falseAlarms >= 0.01 {
			t.Errorf("%+v: caught %.1f%%, with %.2f%% false alarms", s, 100*caught, 100*falseAlarms)
		}
	}
}

func TestSimulatedFeeds(t *testing.T) {
	if *simulatedFeeds == 0 {
		t.Skip("give -feeds 1000 to print the table")
	}
	cell := func(s simulation) string {
		feeds := *simulatedFeeds
		if s.hourly {
			feeds /= 4
		}
		caught, falseAlarms := s.run(*simulationSeed, feeds)
		return fmt.Sprintf(" %.1f / %.1f |", 100*caught, 100*falseAlarms)
	}
	for _, noise := range []float64{0.03, 0.05, 0.07, 0.08, 0.1, 0.2} {
		row := []any{fmt.Sprintf("| %.0f%% |", 100*noise)}
		for _, weeks := range []int{1, 2, 3, 4, 6, 10} {
			row = append(row, cell(simulation{noise: noise, history: 7 * weeks, faults: 0.03}))
		}
		t.Log(row...)
	}
	for _, other := range []struct {
		name string
		simulation
	}{
		{"a tenth faulty", simulation{faults: 0.1}},
		{"a fifth faulty", simulation{faults: 0.2}},
		{"weekdays only", simulation{faults: 0.03, weekdaysOnly: true}},
		{"undated", simulation{faults: 0.03, undated: true}},
		{"hourly", simulation{faults: 0.03, hourly: true}},
		{"heavy tails", simulation{faults: 0.03, heavyTails: true}},
		{"wandering", simulation{faults: 0.03, wandering: true}},
		{"seasonal", simulation{faults: 0.03, seasonal: true}},
		{"small", simulation{faults: 0.03, small: true}},
	} {
		other.noise, other.history = 0.05, 70
		if other.hourly {
			other.history = 21
		}
		t.Log("|", other.name, "|", cell(other.simulation))
	}
}

// This simulation shares nothing with the one above, and no constant was chosen on it. Its growth is linear, its noise
// is uniform and carries over from day to day, its quiet days are Friday and Saturday, and each verdict stays in the history.
func TestShortDeliveriesAreCaughtInFeedsOfAnotherMake(t *testing.T) {
	weekdays := [7]float64{1.4, 1.1, 1, 1, 0.95, 0.35, 0.15}
	var short, caught, sound, falseAlarms float64
	for n := range max(20, *simulatedFeeds/4) {
		random := rand.New(rand.NewPCG(uint64(n), *simulationSeed))
		base, growth := float64(5000+random.IntN(200_000)), 0.01*random.Float64()
		var earlier []Delivery
		var noise float64
		for i := range 120 {
			at := time.Date(2026, 9, 1+n%7+i, 0, 0, 0, 0, time.UTC)
			noise = 0.3*noise + 0.2*random.Float64() - 0.1
			records := base * (1 + growth*float64(i)) * weekdays[at.Weekday()] * (1 + noise)
			isShort := random.IntN(12) == 0
			if isShort {
				records *= 0.7
			}
			d := Delivery{Date: anyDay.At(at), Records: int64(records)}
			d.Faults = Expect{}.Judge(d, earlier)
			earlier = append(earlier, d)
			switch {
			case i < 28:
			case isShort && d.has(Smaller):
				short, caught = short+1, caught+1
			case isShort:
				short++
			default:
				sound, falseAlarms = sound+1, falseAlarms+float64(len(d.Faults))
			}
		}
	}
	t.Logf("caught %.1f%% of %v, with %.2f%% false alarms", 100*caught/short, short, 100*falseAlarms/sound)
	if caught/short < 0.95 || falseAlarms/sound >= 0.01 {
		t.Fail()
	}
}

func BenchmarkJudge(b *testing.B) {
	for spelling, step := range map[Date]time.Duration{"2027-01-04": day, "2027-01-04T00": time.Hour} {
		records := simulation{noise: 0.05}.records(rand.New(rand.NewPCG(1, 1)))
		deliveries := make([]Delivery, JudgeHistory+1)
		for i := range deliveries {
			at := firstMonday.Add(time.Duration(i) * step)
			deliveries[i] = Delivery{Date: spelling.At(at), Records: records(at, 0)}
		}
		b.Run(step.String(), func(b *testing.B) {
			for b.Loop() {
				Expect{}.Judge(deliveries[JudgeHistory], deliveries[:JudgeHistory])
			}
		})
	}
}
