package comparepage

import (
	"slices"
	"testing"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func TestCompareSortsByTheSizeOfTheError(t *testing.T) {
	source := func(name string, estimated int64) app.SourceComparison {
		return app.SourceComparison{Name: name, Comparison: app.Comparison{Records: 100, Estimate: weight.Approximation{Records: estimated}}}
	}
	c := View{Comparisons: app.Comparisons{Sources: []app.SourceComparison{source("a", 102), source("b", 95), source("c", 101)}}}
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
	median, largest := c.errorQuantile(0.5), c.errorQuantile(1)
	if median != "2.0%" || largest != "5.0%" {
		t.Errorf("median %s, largest %s", median, largest)
	}
}

func TestOneMissInAThousandDoesNotReadAsNone(t *testing.T) {
	view := View{Comparisons: app.Comparisons{Tested: 1000, Held: 999}}
	got := view.heldPercent()
	if got != "99%" {
		t.Errorf("got %q, want 99%%", got)
	}
}
