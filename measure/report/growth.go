package report

import (
	"fmt"
	"math"

	"github.com/weighbridge/weighbridge/measure/growth"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// Growth is how fast the sources grow, and their size in 12 months. The bytes are those in the target
// if the report has a loaded size, and otherwise those of the files.
type Growth struct {
	RecordsPerMonth int64 `json:"records_per_month"`
	BytesPerMonth   int64 `json:"bytes_per_month"`
	// Bytes is the size in 12 months, and lies from LowBytes to HighBytes.
	Bytes     int64 `json:"bytes"`
	LowBytes  int64 `json:"low_bytes"`
	HighBytes int64 `json:"high_bytes"`
	// Sources counts those with enough deliveries, by the mode that each was taken to have.
	Sources map[growth.Mode]int `json:"sources"`
	// NoHistory counts the other weighed sources, which are taken not to grow.
	NoHistory int `json:"no_history,omitempty"`
	// IfReplacing and IfAppending are Bytes if every source whose mode is not certain had that one.
	IfReplacing int64 `json:"bytes_if_replacing"`
	IfAppending int64 `json:"bytes_if_appending"`
	// ShortestDays is the length of the shortest history that was used.
	ShortestDays int `json:"shortest_days"`
}

// gain is a sum of forecasts, in bytes but for recordsPerDay.
type gain struct{ recordsPerDay, perDay, inAYear, low, high, ifReplacing, ifAppending float64 }

// newGrowth returns nil if no source has enough deliveries.
func newGrowth(in Input, r Report) *Growth {
	if r.Total == nil {
		return nil
	}
	g := &Growth{Sources: map[growth.Mode]int{}, ShortestDays: math.MaxInt, NoHistory: r.Tally.Sources - r.Tally.NotWeighed}
	var loaded map[string]float64
	if r.Loaded != nil {
		loaded = loadedByFile(in.Plan)
	}
	var sum gain
	taken := map[string]bool{}
	for _, s := range in.Sources {
		history := growth.Recent(s.Deliveries)
		if history == nil || s.Current.Figures == nil {
			continue
		}
		bytes, share := s.claim(loaded, taken)
		if bytes == 0 && share > 0 || s.Current.Records == 0 {
			continue // Nothing shows how large its records are.
		}
		mode := history.LikelyMode()
		sum.add(history, mode, share, bytes/float64(s.Current.Records))
		g.Sources[mode]++
		g.NoHistory--
		g.ShortestDays = min(g.ShortestDays, int(math.Round(history.Days())))
	}
	if len(g.Sources) == 0 {
		return nil
	}
	now, low, high := r.Total.Bytes, r.Total.Bytes, r.Total.Bytes
	if r.Loaded != nil {
		total := r.Loaded.Total.Loaded
		now, low, high = total.Bytes, total.LowBytes, total.HighBytes
	}
	const monthDays = 365.25 / 12
	// The error of today's size is also that of what is added to it.
	grown := func(size int64, added float64) int64 {
		return max(0, int64(math.Round(float64(size)*(1+added/float64(max(1, now))))))
	}
	g.RecordsPerMonth, g.BytesPerMonth = int64(math.Round(sum.recordsPerDay*monthDays)), int64(math.Round(sum.perDay*monthDays))
	g.Bytes, g.LowBytes, g.HighBytes = grown(now, sum.inAYear), grown(low, sum.low), grown(high, sum.high)
	g.IfReplacing, g.IfAppending = grown(now, sum.ifReplacing), grown(now, sum.ifAppending)
	return g
}

// claim takes the source's files that no earlier source has taken. It returns their size, in the target
// unless loaded is nil, and their share of the source's records.
func (s *Source) claim(loaded map[string]float64, taken map[string]bool) (bytes, share float64) {
	for file, figures := range s.Files.All() {
		if figures == nil || taken[file.Path] {
			continue
		}
		taken[file.Path] = true
		share += wording.Ratio(figures.Records, s.Current.Records)
		if loaded == nil {
			bytes += float64(figures.Bytes)
		} else {
			bytes += loaded[file.Path]
		}
	}
	return bytes, share
}

// add sums the ends of the ranges too, since one business drives all its feeds.
func (g *gain) add(history growth.History, mode growth.Mode, share, bytesPerRecord float64) {
	f := history.Forecast(mode)
	g.recordsPerDay += f.PerDay * share
	g.perDay += f.PerDay * bytesPerRecord
	g.inAYear += f.InAYear * bytesPerRecord
	g.low += f.Low * bytesPerRecord
	g.high += f.High * bytesPerRecord
	replacing, appending := f, f
	if mode != growth.Accumulates {
		replacing, appending = history.Forecast(growth.Replaces), history.Forecast(growth.Appends)
	}
	g.ifReplacing += replacing.InAYear * bytesPerRecord
	g.ifAppending += appending.InAYear * bytesPerRecord
}

// Range is the size in 12 months, in words.
func (g *Growth) Range() string { return wording.SizeRange(g.LowBytes, g.HighBytes) }

// Rate is the change in size in a month, in words.
func (g *Growth) Rate() string { return bytesChange(g.BytesPerMonth) + " a month" }

// Assumptions are sentences, to be shown with the figures.
func (g *Growth) Assumptions() (sentences []string) {
	add := func(n int, format string, args ...any) {
		if n > 0 {
			sentences = append(sentences, fmt.Sprintf(format, append([]any{sources(n)}, args...)...))
		}
	}
	sentences = append(sentences, fmt.Sprintf("Growth carries on the rate of past deliveries, give or take at least a quarter. "+
		"The shortest history is %s.", wording.Plural(g.ShortestDays, "day")))
	add(g.Sources[growth.Replaces], "The deliveries of %s look like full exports, so each is taken to replace the last. "+
		"If every delivery is appended instead, the size in 12 months is about %s.", wording.Size(g.IfAppending))
	add(g.Sources[growth.Appends], "The deliveries of %s look like batches of new records, so each is taken to be appended. "+
		"If every delivery replaces the last instead, the size in 12 months is about %s.", wording.Size(g.IfReplacing))
	add(g.Sources[growth.Accumulates], "The files of %s accumulate, and none is taken to be removed.")
	add(g.NoHistory, "No growth is added for %s with too few deliveries, or no size.")
	return sentences
}
