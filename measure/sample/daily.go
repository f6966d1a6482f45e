package sample

import (
	"math/rand/v2"
	"time"
)

// Day is one delivery of a daily feed. Its file is what [Write] gives for a shape, its size and its seed.
type Day struct {
	// ArrivedAt is early on the day after Date.
	Date, ArrivedAt time.Time
	Bytes           int64
	Seed            uint64
}

// Days makes up the last n deliveries that have come by now, oldest first. Their sizes vary a little around
// weekdayBytes, and weekends are quieter.
func Days(now time.Time, n int, weekdayBytes int64) []Day {
	const day, arrival = 24 * time.Hour, 5 * time.Hour
	last := now.UTC().Add(-arrival - time.Hour).Truncate(day).Add(-day)
	days := make([]Day, n)
	for i := range days {
		date := last.AddDate(0, 0, i+1-n)
		seed := uint64(date.Unix())
		r := rand.New(rand.NewPCG(seed, 0))
		share := 0.96 + 0.08*r.Float64()
		if date.Weekday() == time.Saturday || date.Weekday() == time.Sunday {
			share *= 0.4
		}
		days[i] = Day{date, date.Add(day + arrival + time.Duration(r.IntN(60))*time.Minute), int64(share * float64(weekdayBytes)), seed}
	}
	return days
}
