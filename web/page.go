// Package web draws the pages. Components take typed values and do no I/O; the same component draws
// a page at first and at each live update.
package web

import (
	"fmt"

	"github.com/a-h/templ"
)

//go:generate go tool templ generate -log-level warn

// Section is an entry of the navigation bar.
type Section string

// The sections. A page with none is drawn for someone who is not signed in.
const (
	SourcesSection Section = "Sources"
	CompareSection Section = "Compare"
	PlanSection    Section = "Plan"
	ReportsSection Section = "Reports"
)

// Page is a page's content, and what the layout round it needs to know.
type Page struct {
	Title   string
	Section Section
	Content templ.Component
	// LiveQuery, on a page that updates itself, is the query by which its script asks for new Content.
	LiveQuery string
	// ShowsReport adds the style sheet of a report, which also sets the printed page.
	ShowsReport bool
}

func ElementID(kind string, id int64) string { return fmt.Sprintf("%s-%d", kind, id) }
