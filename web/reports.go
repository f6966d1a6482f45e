package web

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/report"
)

// Reports is a page of the reports, and the form for a new one.
type Reports struct {
	Form
	Entries []app.ReportEntry
	Pager   Pager
	Groups  []app.Group
}

// Report is one report as its owner sees it.
type Report struct {
	Form
	report.Report
	Entry app.ReportEntry
	// ShareURL is "" unless it is shared. LocalOnly is set if no other machine could open it.
	ShareURL  string
	LocalOnly bool
}

// ReportURL is the address of a report's page.
func ReportURL(id int64) string { return fmt.Sprintf("/reports/%d", id) }

func (r Reports) earlierChoices() []choice {
	choices := []choice{{"", "The last report of the same sources"}, {"0", "No report"}}
	for _, e := range r.Entries {
		choices = append(choices, choice{strconv.FormatInt(e.ID, 10), e.Title + ", " + e.CreatedAt.UTC().Format(momentLayout)})
	}
	return choices
}

func describeTally(t report.Tally) string {
	return tallied(tally{t.Exact, "exact"}, tally{t.Estimated, "estimated"}, tally{t.NotWeighed, "not weighed"}, tally{t.Stale, "stale"})
}

func formatLabel(name string) string {
	if name == "text" {
		return "Text"
	}
	return strings.ToUpper(name)
}
