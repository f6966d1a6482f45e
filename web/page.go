// Package web holds what all pages share: the layout, forms, figures and the parts of charts. Each area's pages
// are in a package below it. Components take typed values and do no I/O, and the same component renders a page
// when it loads and at each live update.
package web

import (
	"fmt"

	"github.com/a-h/templ"
)

//go:generate go tool templ generate -log-level warn

// Section is an entry of the navigation bar.
type Section string

// The sections of the navigation bar. A page with no section has no bar, as for a visitor who is not signed in.
const (
	SourcesSection   Section = "Sources"
	CompareSection   Section = "Compare"
	PlanSection      Section = "Plan"
	ReportsSection   Section = "Reports"
	IncidentsSection Section = "Incidents"
)

// Page is the content of a page, with the title and options that [Layout] needs.
type Page struct {
	Title   string
	Section Section
	Content templ.Component
	// LiveQuery is the query string with which the page's script asks for live updates. It is "" for a static page.
	LiveQuery string
	// ShowsReport links the report style sheet, which also lays the page out for printing.
	ShowsReport bool
	// Shared marks a page below a share link. Its reader has no token, so it links to no other page.
	Shared bool
	Notice Notice
}

// Notice says what the user's last action did. The page's script receives it as JSON.
type Notice struct {
	Text string `json:"notice"`
	// UndoID is set if the action can be undone.
	UndoID string `json:"undo,omitempty"`
}

// Link is a labelled address, such as a tab or a breadcrumb.
type Link struct{ URL, Label string }

// ElementID makes an HTML id such as "source-7", by which a live update recognises a row.
func ElementID(kind string, id int64) string { return fmt.Sprintf("%s-%d", kind, id) }
