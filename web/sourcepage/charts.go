package sourcepage

import (
	"fmt"
	"math"

	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

// Charts place their marks in percent, so that they fill any width while their text keeps its size.

// intervalPlot is an estimate's interval, with the exact count on it once that is known.
type intervalPlot struct {
	scale    web.Scale
	estimate *weight.Figures
	interval weight.Interval
	// first is the interval from before the count, drawn faintly behind the one that the running count narrows.
	first *weight.Interval
	exact *int64
}

func newIntervalPlot(s Status) (plot intervalPlot, drawn bool) {
	stored, shown := s.Approximation().Figures(), s.estimate()
	if stored == nil || stored.Bounds == nil || shown.Bounds == nil && !shown.Exact {
		return plot, false
	}
	plot.estimate = shown
	plot.interval = *shown.Approximation().Interval
	low := min(stored.Bounds.Low, plot.interval.Low)
	high := max(stored.Bounds.High, plot.interval.High)
	if s.progress().Estimate != nil {
		plot.first = s.Approximation().Interval
	}
	c := s.comparison()
	if c != nil {
		plot.exact = &c.Records
		low, high = min(low, c.Records), max(high, c.Records)
	}
	padding := max(1, float64(high-low)/2)
	plot.scale = web.Scale{Low: float64(low) - padding, High: float64(high) + padding}
	return plot, true
}

func (p intervalPlot) x(records int64) string {
	return web.SVGPercent(p.scale.Fraction(float64(records)))
}

func (p intervalPlot) width(i weight.Interval) string {
	return web.SVGPercent(float64(i.High-i.Low) / (p.scale.High - p.scale.Low))
}

func (p intervalPlot) description() string {
	text := "Estimate " + wording.Approximately(p.estimate) + " records. " + wording.Interval(p.estimate) + "."
	if p.exact != nil {
		text += " Exact count " + wording.Number(*p.exact) + "."
	}
	return text
}

type densityPlot struct {
	bars        []web.Bar
	top         float64
	bytes       int64
	description string
}

func recordsPerMB(s weight.Segment) float64 { return wording.Ratio(s.Records, s.Bytes) * 1e6 }

func formatDensity(perMB float64) string {
	if perMB < 10 {
		return fmt.Sprintf("%.2g", perMB)
	}
	return wording.Number(int64(math.Round(perMB)))
}

func newDensityPlot(stretches []weight.Segment) densityPlot {
	var merged []weight.Segment
	for i, stretch := range stretches {
		bar := i * web.MaxBars / len(stretches)
		if bar >= len(merged) {
			merged = append(merged, weight.Segment{Offset: stretch.Offset})
		}
		last := &merged[len(merged)-1]
		last.Bytes += stretch.Bytes
		last.Records += stretch.Records
	}
	least, most := math.Inf(1), 0.0
	for _, stretch := range merged {
		least, most = min(least, recordsPerMB(stretch)), max(most, recordsPerMB(stretch))
	}
	end := merged[len(merged)-1]
	plot := densityPlot{
		top: web.RoundUp(max(most, 1e-6)), bytes: end.Offset + end.Bytes,
		description: fmt.Sprintf("From %s to %s records per MB", formatDensity(least), formatDensity(most)),
	}
	for _, stretch := range merged {
		height := recordsPerMB(stretch) / plot.top
		plot.bars = append(plot.bars, web.Bar{
			X:      web.SVGPercent(wording.Ratio(stretch.Offset, plot.bytes)),
			Width:  web.SVGPercent(wording.Ratio(stretch.Bytes, plot.bytes)),
			Y:      web.SVGPercent(1 - height),
			Height: web.SVGPercent(height),
			Label: fmt.Sprintf("%s to %s: %s, %s per MB", wording.Size(stretch.Offset), wording.Size(stretch.Offset+stretch.Bytes),
				wording.Plural(stretch.Records, "record"), formatDensity(recordsPerMB(stretch))),
		})
	}
	return plot
}
