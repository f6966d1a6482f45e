// Package comparepage renders the Compare page, which sets each source's estimate beside its exact count.
package comparepage

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

// View is the data of the Compare page.
type View struct {
	app.Comparisons
	Pager web.Pager
	// Sort is a column's key, with "-" in front for descending order. An unknown key sorts by name.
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
		{"records", "Counted records", func(c app.SourceComparison) float64 { return float64(c.Records) }},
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

func (c View) onPage(sorted []app.SourceComparison) []app.SourceComparison {
	return sorted[c.Pager.Offset():min(len(sorted), c.Pager.Offset()+c.Pager.Size)]
}

// ShownIDs returns the IDs of the sources in the page's table.
func (c View) ShownIDs() (ids []int64) {
	for _, source := range c.onPage(c.sorted()) {
		ids = append(ids, source.SourceID)
	}
	return ids
}

func (c View) heldPercent() string {
	if c.Tested == 0 {
		return wording.Absent
	}
	// Rounding down keeps one miss in a thousand from reading as none.
	return fmt.Sprintf("%d%%", c.Held*100/c.Tested)
}

// errorQuantile writes a quantile of the absolute errors, leaving out files that were small enough to count whole.
func (c View) errorQuantile(quantile float64) string {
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

// errorAxis is the half-width of the error plot's axis, as a fraction of the exact count.
type errorAxis float64

func newErrorAxis(sources []app.SourceComparison) errorAxis {
	largest := 0.001
	for _, source := range sources {
		low, high := relativeInterval(source.Comparison)
		largest = max(largest, math.Abs(low), math.Abs(high), math.Abs(source.RelativeError()))
	}
	return errorAxis(web.RoundUp(largest))
}

func (a errorAxis) position(deviation float64) float64 {
	return web.Scale{Low: -float64(a), High: float64(a)}.Fraction(deviation)
}

// relativeInterval gives the ends of an estimate's interval as fractions above or below the exact count.
func relativeInterval(c app.Comparison) (low, high float64) {
	if c.Estimate.Interval == nil {
		return c.RelativeError(), c.RelativeError()
	}
	return c.Deviation(c.Estimate.Low), c.Deviation(c.Estimate.High)
}

// overviewPaths holds the SVG path data of the overview chart, so that thousands of sources take three elements.
// The view box is 1000 units high, and one unit wide for each source.
type overviewPaths struct{ intervals, held, missed string }

func newOverviewPaths(sources []app.SourceComparison, axis errorAxis) overviewPaths {
	y := func(deviation float64) int { return int(math.Round(1000 * (1 - axis.position(deviation)))) }
	var intervals, held, missed strings.Builder
	for i, source := range sources {
		low, high := relativeInterval(source.Comparison)
		if low < high {
			fmt.Fprintf(&intervals, "M%d %dV%d", i+1, y(low), y(high))
		}
		dots := &held
		if source.Tested() && !source.Held() {
			dots = &missed
		}
		fmt.Fprintf(dots, "M%d %dh0", i+1, y(source.RelativeError()))
	}
	return overviewPaths{intervals.String(), held.String(), missed.String()}
}

// overviewHoverAreas are the overview chart's tooltip targets. In a long list, each covers several sources.
func overviewHoverAreas(sources []app.SourceComparison) (areas []web.Bar) {
	slot := 1 / float64(len(sources)+1)
	first := 0
	for neighbours := range slices.Chunk(sources, max(1, (len(sources)+web.MaxBars-1)/web.MaxBars)) {
		worst := slices.MaxFunc(neighbours, func(a, b app.SourceComparison) int {
			return cmp.Compare(math.Abs(a.RelativeError()), math.Abs(b.RelativeError()))
		})
		label := worst.Name + ": " + wording.SignedPercent(worst.RelativeError()) + ", " + wording.Margin(worst.Estimate.Figures())
		if len(neighbours) > 1 {
			label += "; the largest error of these " + wording.Number(len(neighbours))
		}
		x := web.SVGPercent((float64(first) + 0.5) * slot)
		width := web.SVGPercent(float64(len(neighbours)) * slot)
		areas = append(areas, web.Bar{X: x, Width: width, Label: label})
		first += len(neighbours)
	}
	return areas
}

func onlySampled(sources []app.SourceComparison) []app.SourceComparison {
	return slices.DeleteFunc(slices.Clone(sources), func(c app.SourceComparison) bool { return c.Estimate.Exact })
}

// describeEstimate gives an estimate with no interval its one bound in place of a margin.
func describeEstimate(f *weight.Figures) (margin, records string) {
	if wording.IsRough(f) {
		return wording.Approximately(f), wording.RoughFigure(f)
	}
	return wording.Margin(f), wording.Approximately(f)
}
