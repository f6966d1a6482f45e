package export_test

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// withNoInterval has one counted source, and one that was scaled up from the records that it saw.
func withNoInterval(t *testing.T, bytes, records, seen int64) report.Input {
	t.Helper()
	estimate := &weight.Approximation{Bytes: bytes, Records: records, AtLeast: seen}
	in := sample(1, 0)
	in.Sources = append(in.Sources, report.Source{Name: "packed", Path: "/srv/secret/packed", Current: weight.Decide(weight.Facts{
		EstimatedAt: noon, Estimate: &weight.EstimateTotal{Files: 1, Approximation: estimate},
	})})
	files := plan.Files(weight.Results{Estimated: []weight.FileEstimate{{Outcome: weight.Outcome{Path: "packed"}, Approximation: estimate}}})
	rate := plan.LoadRate{Unit: plan.Records, PerSecond: 1e5, LowFactor: 1, HighFactor: 2}
	in.Plan = must(plan.New(files, new(plan.Schema), plan.Options{Workers: 1, Rates: plan.Rates{Load: &rate}}))
	return in
}

func TestNoFormatMakesMoreOfARoughFigure(t *testing.T) {
	in := withNoInterval(t, 2e9, 7_654_321, 83_456)
	in.Earlier = new(report.Build(withNoInterval(t, 1e9, 3_333_333, 83_456)))
	built := report.Build(in)
	for _, r := range []report.Report{built, built.Redacted(), must(report.Parse([]byte(write(t, "json", built))))} {
		for _, format := range []string{"html", "text", "xlsx"} {
			text := strings.Join(strings.Fields(readable(t, format, r)), " ")
			for _, want := range []string{
				"at least 1,000,000 records (roughly 8,700,000,", "roughly 7,700,000", "+1.00 GB and an unknown number of records",
				"to take roughly 77 s to 3 min", "may be far off",
			} {
				if !strings.Contains(text, want) {
					t.Errorf("%s lacks %q: %s", format, want, text)
				}
			}
			for _, unwanted := range []string{"≈ 7,", "7,654,321", "≈ 4,3", "≈ +4,3"} {
				if strings.Contains(text, unwanted) {
					t.Errorf("%s has %q", format, unwanted)
				}
			}
		}
		rows := must(csv.NewReader(strings.NewReader(write(t, "csv", r))).ReadAll())
		cell := func(key string) string { return rows[2][slices.Index(rows[0], key)] }
		if cell("records") != "7700000" || cell("records_at_least") != "83456" || slices.Contains(rows[0], "path") == r.IsRedacted {
			t.Errorf("the CSV is %q", rows)
		}
	}
}

func TestAnEstimateThatDoesNotSayWhatItSawReadsAsAnEstimate(t *testing.T) {
	stored := `{"version":1,"summary":[],"total":{"exact":false,"bytes":9,"records":7654321},"tally":{"sources":1,"estimated":1},
		"sources":[{"name":"packed","weight":{"exact":false,"bytes":9,"records":7654321}}]}`
	text := write(t, "text", must(report.Parse([]byte(stored))).Redacted())
	if !strings.Contains(text, "an estimated 7,700,000 records") || !strings.Contains(text, "≈ 7,700,000  estimated no interval") ||
		strings.Contains(text, "≥") {
		t.Errorf("got %s", text)
	}
}
