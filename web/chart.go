package web

import (
	"fmt"
	"math"

	"github.com/a-h/templ"
)

// SVGPercent writes a fraction as an SVG length. Charts place their marks in percent, so that they fill any
// width while their text keeps its size.
func SVGPercent(fraction float64) string { return fmt.Sprintf("%.2f%%", fraction*100) }

// ChartAttributes labels a chart for screen readers and makes it one Tab stop. The arrow keys then visit its marks.
func ChartAttributes(description string) templ.Attributes {
	label := description + ". The left and right arrow keys give each value."
	return templ.Attributes{"role": "img", "tabindex": "0", "aria-label": label}
}

// Scale is the range of values along a chart's axis.
type Scale struct{ Low, High float64 }

// Fraction is a value's position on the axis, from 0 at Low to 1 at High.
func (s Scale) Fraction(value float64) float64 { return (value - s.Low) / (s.High - s.Low) }

// RoundUp chooses the end of a chart's axis: the least round number that is at least value, which must be positive.
func RoundUp(value float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(value)))
	for _, step := range []float64{1, 1.5, 2, 3, 4, 5, 6, 8} {
		if step*unit >= value {
			return step * unit
		}
	}
	return 10 * unit
}

// MaxBars is the most bars in a chart. More could not be told apart, or tapped, on a phone.
const MaxBars = 96

// Bar is a rectangle of a bar chart, in [SVGPercent] lengths, with the Label of its tooltip.
type Bar struct {
	X, Y, Width, Height string
	Label               string
}
