package feed

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

// arrivalModel is a kind of simulated feed. Its sender keeps London time, and the source has no zone.
type arrivalModel struct {
	name   string
	due    string
	like   Date
	behind int
	jitter func(*rand.Rand) time.Duration
	// within is how soon after its usual time a missed delivery must be late, seven times in ten. An hourly
	// feed takes longer at night, and on its first day and weekend.
	within time.Duration
}

func normalJitter(deviation time.Duration) func(*rand.Rand) time.Duration {
	return func(r *rand.Rand) time.Duration { return time.Duration(r.NormFloat64() * float64(deviation)) }
}

func skewedJitter(r *rand.Rand) time.Duration {
	return time.Duration(math.Exp(r.NormFloat64()*0.7) * float64(40*time.Minute))
}

var arrivalModels = []arrivalModel{
	{"weekdays, ±20 min", "0 5 * * 1-5", anyDay, 0, normalJitter(20 * time.Minute), 6 * time.Hour},
	{"weekdays, ±90 min", "0 7 * * 1-5", anyDay, 0, normalJitter(90 * time.Minute), 14 * time.Hour},
	{"weekdays, long tail", "0 5 * * 1-5", anyDay, 0, skewedJitter, 10 * time.Hour},
	{"daily about midnight", "50 23 * * *", anyDay, 0, normalJitter(30 * time.Minute), 6 * time.Hour},
	{"dated the last working day", "0 5 * * 1-5", anyDay, 1, normalJitter(30 * time.Minute), 6 * time.Hour},
	{"Monday and Thursday", "0 9 * * 1,4", anyDay, 0, normalJitter(time.Hour), 18 * time.Hour},
	{"weekly", "0 9 * * 2", anyDay, 0, normalJitter(3 * time.Hour), 2 * day},
	{"monthly", "0 9 3 * *", "2027-01", 1, normalJitter(12 * time.Hour), 12 * day},
	{"hourly", "10 * * * *", "2027-01-01T00", 1, normalJitter(4 * time.Minute), time.Hour},
	{"office hours", "10 9-17 * * 1-5", "2027-01-01T00", 0, normalJitter(4 * time.Minute), time.Hour},
}

// simulate returns a feed's deliveries, of which the first few were found when the source was added.
func (m arrivalModel) simulate(random *rand.Rand, n, found int, isCopied bool) (history []Delivery, since time.Time) {
	sender, _ := ParseSchedule(m.due, "Europe/London")
	usual := []time.Time{sender.Next(utc("2026-01-01 00:00").AddDate(0, 0, random.IntN(365)))}
	for i := range n {
		usual = append(usual, sender.Next(usual[i]))
		at := usual[i+1].Add(m.jitter(random))
		named := usual[i+1-m.behind]
		if precisionOf(m.like) < day {
			named = named.UTC()
		}
		history = append(history, Delivery{Date: m.like.At(named), ModifiedAt: at, SeenAt: at.Add(time.Minute)})
	}
	if found == 0 {
		return history, usual[0]
	}
	since = history[found-1].SeenAt.Add(time.Duration(random.Float64() * float64(history[found].ModifiedAt.Sub(history[found-1].SeenAt))))
	return append(foundAt(since.UTC().Format("2006-01-02 15:04"), isCopied, history[:found]), history[found:]...), since
}

var dueFeeds = flag.Int("due-feeds", 6, "how many feeds of each kind to simulate")

// The figures in docs/feeds.md are from -v -due-feeds 90.
func TestLearntDueTimesAreSeldomFalse(t *testing.T) {
	const deliveries = 90
	feeds := *dueFeeds
	var allJudged, allFalse int
	for i, m := range arrivalModels {
		for _, dated := range []bool{true, false} {
			random := rand.New(rand.NewPCG(uint64(i), 18))
			var waits []time.Duration
			var falselyLate, unknown int
			for feed := range feeds {
				found := []int{0, 20, 20}[feed%3]
				history, since := m.simulate(random, deliveries, found, feed%3 == 2)
				if !dated {
					history = withoutDates(history)
				}
				for next := max(found, minToLearn); next < deliveries; next++ {
					due := Expect{}.NextDue(lastOf(history[:next], HistoryLength), dated, since)
					if due.At.IsZero() {
						unknown++
						continue
					}
					waits = append(waits, due.At.Sub(history[next].SeenAt))
					if history[next].SeenAt.After(due.At) {
						falselyLate++
					}
				}
			}
			allJudged, allFalse = allJudged+len(waits), allFalse+falselyLate
			t.Logf("%-27s dated %-5v: %2d of %d falsely late, %2d unknown; a miss is late after %v, nine in ten after %v", m.name, dated,
				falselyLate, len(waits), unknown, rankedAt(waits, 0.5).Round(time.Minute), rankedAt(waits, 0.9).Round(time.Minute))
			// One kind has few deliveries, so it gets a standard error above the 1% that holds for them all.
			limit := float64(len(waits)) / 100
			if float64(falselyLate) > limit+math.Sqrt(limit) || unknown*20 > len(waits) || rankedAt(waits, 0.7) > m.within {
				t.Errorf("%s, dated %v: too often false, unknown or slow", m.name, dated)
			}
		}
	}
	t.Logf("in all, %d of %d falsely late", allFalse, allJudged)
	if allFalse*100 >= allJudged {
		t.Error("1% or more are falsely late")
	}
}
