package planpage

import (
	"regexp"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/web"
)

// orderPage renders a plan of one estimated file and two counted ones.
func orderPage(t *testing.T, estimate *weight.Approximation) (html, text string) {
	t.Helper()
	files := plan.Files(weight.Results{Estimated: []weight.FileEstimate{
		{Outcome: weight.Outcome{Path: "lines.gz"}, Approximation: estimate},
		{Outcome: weight.Outcome{Path: "orders"}, Approximation: &weight.Approximation{Exact: true, Bytes: 10, Records: 1001}},
		{Outcome: weight.Outcome{Path: "staff"}, Approximation: &weight.Approximation{Exact: true, Bytes: 20, Records: 1234}},
	}})
	var schema plan.Schema
	if _, err := schema.Read(plan.NamedReader{Reader: strings.NewReader("lines,orders\nstaff,\n")}); err != nil {
		t.Fatal(err)
	}
	made, err := plan.New(files, &schema, plan.Options{Workers: 1})
	if err != nil {
		t.Fatal(err)
	}
	var page strings.Builder
	if err := OrderTab(View{GroupPlan: app.GroupPlan{Plan: made}, Pager: web.Pager{Number: 1, Size: 50}}).Render(t.Context(), &page); err != nil {
		t.Fatal(err)
	}
	return page.String(), regexp.MustCompile(`(<[^>]*>|\s)+`).ReplaceAllString(page.String(), " ")
}

func TestARoughFigureIsNoMoreThanThat(t *testing.T) {
	html, text := orderPage(t, &weight.Approximation{Bytes: 9, ExpandedBytes: 5000, Records: 7654, AtLeast: 300})
	for _, want := range []string{
		"≥ 2,500 At least 2,500, and roughly 9,900", "as long as roughly 9,900 records", "roughly 8,700 1,001 10 B",
		"staff 1,234 1,234 20 B", "≥ 300 roughly 7,700",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in %s", want, text)
		}
	}
	if !strings.Contains(html, "lines: roughly 7,700 records") {
		t.Error("the timeline gives a rough figure as more than that")
	}
}

func TestJustTheEstimatesAreMarked(t *testing.T) {
	html, text := orderPage(t, &weight.Approximation{Bytes: 9, ExpandedBytes: 5000, Records: 7654, Interval: &weight.Interval{Low: 7600, High: 7700}})
	for _, want := range []string{
		"≈ 5.03 kB to load", "as long as ≈ 9,890 records", "≈ 8,660 1,001 10 B", "staff 1,234 1,234 20 B", "≈ 7,650 ≈ 7,650 ≈ 5.00 kB",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in %s", want, text)
		}
	}
	if !strings.Contains(html, "lines: ≈ 7,650 records") {
		t.Error("the timeline gives an estimate as a count")
	}
}
