package web

import (
	"slices"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func TestWording(t *testing.T) {
	for _, c := range [][2]string{
		{signedPercent(0), "0%"},
		{signedPercent(1e-9), "<0.001%"},
		{signedPercent(-0.00004), "−0.004%"},
		{signedPercent(0.0123), "+1.2%"},
		{duration(20 * time.Microsecond), "0.1 ms"},
		{duration(1500 * time.Millisecond), "1.5 s"},
		{duration(125 * time.Minute), "2 h 5 min"},
		{size(1_500_084_947), "1.50 GB"},
		{sentence("the file is missing"), "The file is missing"},
		{sentence("orders.csv is missing"), "orders.csv is missing"},
		{lineList(weight.Finding{Code: "stray_quotes", Total: 4, Lines: []int64{7}}), "Line 7; 4 quotes in all"},
		{lineList(weight.Finding{Total: 1200, Lines: []int64{7, 1024}}), "Lines 7 · 1,024 and 1,198 more"},
		{Compare{Comparisons: app.Comparisons{Tested: 1000, Held: 999}}.heldShare(), "99%"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestCompareSortsByTheSizeOfTheError(t *testing.T) {
	source := func(name string, estimated int64) app.SourceComparison {
		return app.SourceComparison{Name: name, Comparison: app.Comparison{Records: 100, Estimate: weight.Approximation{Records: estimated}}}
	}
	c := Compare{Comparisons: app.Comparisons{Sources: []app.SourceComparison{source("a", 102), source("b", 95), source("c", 101)}}}
	for sort, want := range map[string][]string{"": {"a", "b", "c"}, "-name": {"c", "b", "a"}, "error": {"c", "a", "b"}, "-error": {"b", "a", "c"}} {
		c.Sort = sort
		var names []string
		for _, source := range c.sorted() {
			names = append(names, source.Name)
		}
		if !slices.Equal(names, want) {
			t.Errorf("sort=%s gave %v, want %v", sort, names, want)
		}
	}
	if median, largest := c.errorAt(0.5), c.errorAt(1); median != "2.0%" || largest != "5.0%" {
		t.Errorf("median %s, largest %s", median, largest)
	}
}

func TestDensityBarsCoverTheFile(t *testing.T) {
	var stretches []weight.Stretch
	for i := range int64(10 * maxBars) {
		stretches = append(stretches, weight.Stretch{Offset: i * 1000, Bytes: 1000, Records: 10 + 10*(i/(5*maxBars))})
	}
	plot := newDensityPlot(stretches)
	if len(plot.bars) != maxBars || plot.bytes != 10*maxBars*1000 || plot.bars[0].height != "50.00%" || plot.bars[maxBars-1].height != "100.00%" {
		t.Errorf("%d bars over %d bytes, from %+v to %+v", len(plot.bars), plot.bytes, plot.bars[0], plot.bars[len(plot.bars)-1])
	}
}
