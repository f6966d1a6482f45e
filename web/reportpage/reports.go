// Package reportpage renders the list of reports, a report with its download and share controls, and a shared report.
package reportpage

import (
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

// List is the data of the Reports page: one page of the reports, and the form for a new one.
type List struct {
	web.Form
	Entries   []app.ReportEntry
	Pager     web.Pager
	Groups    []app.Group
	Schedules []app.Schedule
	// All is the newest reports of all pages, any of which a new report can be compared with.
	All []app.ReportEntry
}

// Detail is the data of one report's page, as a signed-in user sees it.
type Detail struct {
	web.Form
	report.Report
	Entry app.ReportEntry
	Share ShareLink
}

// ShareLink is the public link of a report or a schedule. Code is "" if there is none.
type ShareLink struct{ Origin, Code string }

func (r Detail) caption() app.Caption { return app.Caption{Title: r.Title, Notes: r.Notes} }

func earlierLabel(e app.ReportEntry) string {
	return e.CreatedAt.UTC().Format(wording.TimeLayout) + " · " + e.Title + " · " + e.Scope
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
