package reportpage

import (
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

// List is a page of the reports, and the form for a new one.
type List struct {
	web.Form
	Entries []app.ReportEntry
	Pager   web.Pager
	Groups  []app.Group
}

// Detail is one report as its owner sees it.
type Detail struct {
	web.Form
	report.Report
	Entry app.ReportEntry
	// ShareURL is "" unless it is shared. LocalOnly is set if no other machine could open it.
	ShareURL  string
	LocalOnly bool
}

func (r List) earlierChoices() []web.Option {
	choices := []web.Option{{Value: "", Label: "The last report of the same sources"}, {Value: "0", Label: "No report"}}
	for _, e := range r.Entries {
		choices = append(choices, web.Option{Value: strconv.FormatInt(e.ID, 10), Label: e.Title + ", " + e.CreatedAt.UTC().Format(wording.TimeLayout)})
	}
	return choices
}

func describeTally(t report.Tally) string {
	return wording.Breakdown(wording.Category{N: t.Exact, Label: "exact"}, wording.Category{N: t.Estimated, Label: "estimated"}, wording.Category{N: t.NotWeighed, Label: "not weighed"}, wording.Category{N: t.Stale, Label: "stale"})
}

func formatLabel(name string) string {
	if name == "text" {
		return "Text"
	}
	return strings.ToUpper(name)
}
