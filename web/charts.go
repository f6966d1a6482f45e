package web

import (
	"fmt"
	"math"

	"github.com/a-h/templ"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// Charts place their marks in percent, so that they fill any width while their text keeps its size.

func at(fraction float64) string { return fmt.Sprintf("%.2f%%", fraction*100) }

// explorable makes a chart one stop for the keyboard, in which the arrow keys move among the marks.
func explorable(description string) templ.Attributes {
	return templ.Attributes{"role": "img", "tabindex": "0", "aria-label": description + ". The left and right arrow keys give each value."}
}

// anchor keeps the labels at the ends of an axis inside it.
func anchor(fraction float64) string {
	switch fraction {
	case 0:
		return "start"
	case 1:
		return "end"
	default:
		return "middle"
	}
}

// scale maps values from low to high onto 0 to 1.
type scale struct{ low, high float64 }

func (s scale) place(value float64) float64 { return (value - s.low) / (s.high - s.low) }

// roundUp gives the nearest round number that is at least value, which must be positive.
func roundUp(value float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(value)))
	for _, step := range []float64{1, 1.5, 2, 3, 4, 5, 6, 8} {
		if step*unit >= value {
			return step * unit
		}
	}
	return 10 * unit
}

// intervalPlot is an estimate's interval, with the exact count on it once that is known.
type intervalPlot struct {
	scale    scale
	estimate weight.Approximation
	// first is the stored estimate, drawn faintly behind one that is tightening.
	first *weight.Approximation
	exact *int64
}

func newIntervalPlot(s Subject) (plot intervalPlot, drawn bool) {
	stored, shown := s.Approximation(), s.estimate()
	if stored == nil || stored.Exact || stored.Interval == nil || shown.Interval == nil {
		return plot, false
	}
	plot.estimate = *shown
	low, high := min(stored.Low, shown.Low), max(stored.High, shown.High)
	if shown != stored {
		plot.first = stored
	}
	if c := s.comparison(); c != nil {
		plot.exact = &c.Records
		low, high = min(low, c.Records), max(high, c.Records)
	}
	room := max(1, float64(high-low)/2)
	plot.scale = scale{float64(low) - room, float64(high) + room}
	return plot, true
}

func (p intervalPlot) x(records int64) string { return at(p.scale.place(float64(records))) }

func (p intervalPlot) width(i weight.Interval) string {
	return at(float64(i.High-i.Low) / (p.scale.high - p.scale.low))
}

func (p intervalPlot) description() string {
	text := "Estimate " + approximately(p.estimate) + " records. " + bounds(p.estimate) + "."
	if p.exact != nil {
		text += " Exact count " + number(*p.exact) + "."
	}
	return text
}

// maxBars is as many as can be told apart, and pointed at, on a phone.
const maxBars = 96

type chartBar struct {
	x, y, width, height string
	label               string
}

type densityPlot struct {
	bars        []chartBar
	top         float64
	bytes       int64
	description string
}

func perMB(s weight.Stretch) float64 { return share(s.Records, s.Bytes) * 1e6 }

func rate(recordsPerMB float64) string {
	if recordsPerMB < 10 {
		return fmt.Sprintf("%.2g", recordsPerMB)
	}
	return number(int64(math.Round(recordsPerMB)))
}

func newDensityPlot(stretches []weight.Stretch) densityPlot {
	var merged []weight.Stretch
	for i, stretch := range stretches {
		if bar := i * maxBars / len(stretches); bar >= len(merged) {
			merged = append(merged, weight.Stretch{Offset: stretch.Offset})
		}
		last := &merged[len(merged)-1]
		last.Bytes += stretch.Bytes
		last.Records += stretch.Records
	}
	least, most := math.Inf(1), 0.0
	for _, stretch := range merged {
		least, most = min(least, perMB(stretch)), max(most, perMB(stretch))
	}
	end := merged[len(merged)-1]
	plot := densityPlot{
		top: roundUp(max(most, 1e-6)), bytes: end.Offset + end.Bytes,
		description: fmt.Sprintf("From %s to %s records per MB", rate(least), rate(most)),
	}
	for _, stretch := range merged {
		height := perMB(stretch) / plot.top
		plot.bars = append(plot.bars, chartBar{
			x: at(share(stretch.Offset, plot.bytes)), width: at(share(stretch.Bytes, plot.bytes)),
			y: at(1 - height), height: at(height),
			label: fmt.Sprintf("%s to %s: %s, %s per MB", size(stretch.Offset), size(stretch.Offset+stretch.Bytes),
				plural(stretch.Records, "record"), rate(perMB(stretch))),
		})
	}
	return plot
}
