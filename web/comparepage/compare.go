package comparepage

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

// View sets every source's estimate beside its count.
type View struct {
	app.Comparisons
	Pager web.Pager
	// Sort is the key of a column, after "-" to descend. Anything else sorts by name.
	Sort string
}

type compareColumn struct {
	key, label string
	value      func(app.SourceComparison) float64
}

func compareColumns() []compareColumn {
	return []compareColumn{
		{"error", "Error", func(c app.SourceComparison) float64 { return math.Abs(c.RelativeError()) }},
		{"interval", "Interval", func(c app.SourceComparison) float64 {
			if c.Estimate.Interval == nil {
				return math.Inf(1)
			}
			return wording.HalfWidth(c.Estimate.Figures())
		}},
		{"records", "Exact records", func(c app.SourceComparison) float64 { return float64(c.Records) }},
		{"read", "Share read", func(c app.SourceComparison) float64 { return wording.Ratio(c.Estimate.BytesRead, c.Estimate.Bytes) }},
		{"time", "Estimate took", func(c app.SourceComparison) float64 { return c.EstimateElapsed.Seconds() }},
	}
}

func (c View) sorted() []app.SourceComparison {
	key, descending := strings.CutPrefix(c.Sort, "-")
	sources := slices.Clone(c.Sources)
	for _, column := range compareColumns() {
		if column.key == key {
			slices.SortStableFunc(sources, func(a, b app.SourceComparison) int {
				return cmp.Compare(column.value(a), column.value(b))
			})
		}
	}
	if descending {
		slices.Reverse(sources)
	}
	return sources
}

func (c View) heldShare() string {
	if c.Tested == 0 {
		return wording.Absent
	}
	// Rounding down keeps one miss in a thousand from reading as none.
	return fmt.Sprintf("%d%%", c.Held*100/c.Tested)
}

// errorAt gives a quantile of the size of the errors, among the estimates that were sampled.
func (c View) errorAt(quantile float64) string {
	var sizes []float64
	for _, source := range c.Sources {
		if !source.Estimate.Exact {
			sizes = append(sizes, math.Abs(source.RelativeError()))
		}
	}
	if len(sizes) == 0 {
		return wording.Absent
	}
	slices.Sort(sizes)
	rank := quantile * float64(len(sizes)-1)
	return wording.Percent((sizes[int(math.Floor(rank))] + sizes[int(math.Ceil(rank))]) / 2)
}

// errorAxis is the largest deviation from the exact count that a plot shows, either way.
type errorAxis float64

func newErrorAxis(sources []app.SourceComparison) errorAxis {
	reach := 0.001
	for _, source := range sources {
		low, high := span(source.Comparison)
		reach = max(reach, math.Abs(low), math.Abs(high), math.Abs(source.RelativeError()))
	}
	return errorAxis(web.RoundUp(reach))
}

func (a errorAxis) place(deviation float64) float64 {
	return web.Scale{Low: -float64(a), High: float64(a)}.Fraction(deviation)
}

// span is the interval, as deviations from the exact count.
func span(c app.Comparison) (low, high float64) {
	if c.Estimate.Interval == nil {
		return c.RelativeError(), c.RelativeError()
	}
	return c.Deviation(c.Estimate.Low), c.Deviation(c.Estimate.High)
}

// overview draws any number of sources as three paths, in a box 1000 high and one wide a source.
type overview struct{ intervals, held, missed string }

func newOverview(sources []app.SourceComparison, axis errorAxis) overview {
	y := func(deviation float64) int { return int(math.Round(1000 * (1 - axis.place(deviation)))) }
	var intervals, held, missed strings.Builder
	for i, source := range sources {
		if low, high := span(source.Comparison); low < high {
			fmt.Fprintf(&intervals, "M%d %dV%d", i+1, y(low), y(high))
		}
		dots := &held
		if source.Tested() && !source.Held() {
			dots = &missed
		}
		fmt.Fprintf(dots, "M%d %dh0", i+1, y(source.RelativeError()))
	}
	return overview{intervals.String(), held.String(), missed.String()}
}

// overviewStrips give the values of the overview, for several neighbours at once where there are many.
func overviewStrips(sources []app.SourceComparison) (strips []web.Bar) {
	slot, first := 1/float64(len(sources)+1), 0
	for some := range slices.Chunk(sources, max(1, (len(sources)+web.MaxBars-1)/web.MaxBars)) {
		worst := slices.MaxFunc(some, func(a, b app.SourceComparison) int {
			return cmp.Compare(math.Abs(a.RelativeError()), math.Abs(b.RelativeError()))
		})
		label := worst.Name + ": " + wording.SignedPercent(worst.RelativeError()) + ", " + wording.Margin(worst.Estimate.Figures())
		if len(some) > 1 {
			label += "; the largest error of these " + wording.Number(len(some))
		}
		strips = append(strips, web.Bar{X: web.SVGPercent((float64(first) + 0.5) * slot), Width: web.SVGPercent(float64(len(some)) * slot), Label: label})
		first += len(some)
	}
	return strips
}

func onlySampled(sources []app.SourceComparison) []app.SourceComparison {
	return slices.DeleteFunc(slices.Clone(sources), func(c app.SourceComparison) bool { return c.Estimate.Exact })
}
