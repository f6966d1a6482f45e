// Package reportpage renders the list of reports, a report with its download and share controls, and a shared report.
package reportpage

import (
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

// List is the data of the Reports page: one page of the reports, and the form for a new one.
type List struct {
	web.Form
	Entries []app.ReportEntry
	Pager   web.Pager
	Groups  []app.Group
}

// Detail is the data of one report's page, as a signed-in user sees it.
type Detail struct {
	web.Form
	report.Report
	Entry app.ReportEntry
	// ShareURL is the report's public link, or "" if it is not shared.
	ShareURL string
	// LocalOnly is set if ShareURL works only on the server's own machine.
	LocalOnly bool
}

func (r Detail) caption() app.Caption { return app.Caption{Title: r.Title, Notes: r.Notes} }

func (r List) earlierOptions() []web.SelectOption {
	options := []web.SelectOption{{Value: "", Label: "The last report of the same sources"}, {Value: "0", Label: "No report"}}
	for _, e := range r.Entries {
		label := e.Title + ", " + e.CreatedAt.UTC().Format(wording.TimeLayout)
		options = append(options, web.SelectOption{Value: strconv.FormatInt(e.ID, 10), Label: label})
	}
	return options
}

func describeTally(t report.Tally) string {
	return wording.Breakdown(
		wording.Category{N: t.Exact, Label: "exact"},
		wording.Category{N: t.Estimated, Label: "estimated"},
		wording.Category{N: t.NotWeighed, Label: "not weighed"},
		wording.Category{N: t.Stale, Label: "stale"},
	)
}

func formatLabel(name string) string {
	if name == "text" {
		return "Text"
	}
	return strings.ToUpper(name)
}
