package web

import (
	"fmt"
	"math"

	"github.com/a-h/templ"
)

func SVGPercent(fraction float64) string { return fmt.Sprintf("%.2f%%", fraction*100) }

// ChartAttributes makes a chart one stop for the keyboard, in which the arrow keys move among the marks.
func ChartAttributes(description string) templ.Attributes {
	return templ.Attributes{"role": "img", "tabindex": "0", "aria-label": description + ". The left and right arrow keys give each value."}
}

// Scale maps values from low to high onto 0 to 1.
type Scale struct{ Low, High float64 }

func (s Scale) Fraction(value float64) float64 { return (value - s.Low) / (s.High - s.Low) }

// RoundUp gives the nearest round number that is at least value, which must be positive.
func RoundUp(value float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(value)))
	for _, step := range []float64{1, 1.5, 2, 3, 4, 5, 6, 8} {
		if step*unit >= value {
			return step * unit
		}
	}
	return 10 * unit
}

// MaxBars is as many as can be told apart, and pointed at, on a phone.
const MaxBars = 96

type Bar struct {
	X, Y, Width, Height string
	Label               string
}
