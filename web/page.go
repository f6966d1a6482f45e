// Package web draws the pages. Components take typed values and do no I/O; the same component draws
// a page at first and at each live update.
package web

//go:generate go tool templ generate -log-level warn

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"

	"github.com/a-h/templ"
)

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
	// View, on a page that updates itself, is the query by which its script asks for new Content.
	View string
	// ShowsReport adds the style sheet of a report, which also sets the printed page.
	ShowsReport bool
}

// Pager is a place in a list that is shown a page at a time.
type Pager struct {
	// Number counts from 1.
	Number, Size, Total int
	// Param is the query parameter of Base that holds Number.
	Param string
	Base  url.URL
}

// Offset is the number of items before this page.
func (p Pager) Offset() int { return (p.Number - 1) * p.Size }

// Pages is at least 1.
func (p Pager) Pages() int { return max(1, (p.Total+p.Size-1)/p.Size) }

func (p Pager) link(number int) string { return withQuery(p.Base, p.Param, strconv.Itoa(number)) }

func (p Pager) param(name string) string { return p.Base.Query().Get(name) }

// order is a column's aria-sort.
func (p Pager) order(key string) string {
	switch cmp.Or(p.param("sort"), "name") {
	case key:
		return "ascending"
	case "-" + key:
		return "descending"
	default:
		return "none"
	}
}

// sortLink reverses the present order, and starts a new one with the largest figures.
func (p Pager) sortLink(key string) string {
	if order := p.order(key); order == "ascending" || (order == "none" && key != "name") {
		key = "-" + key
	}
	return withQuery(p.Base, "sort", key, p.Param, "")
}

// withQuery sets parameters, given as names and values in turn; an empty value removes one.
func withQuery(base url.URL, pairs ...string) string {
	query := base.Query()
	for i := 0; i < len(pairs); i += 2 {
		query.Del(pairs[i])
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	base.RawQuery = query.Encode()
	return base.String()
}

// SourceURL is the address of a source's page.
func SourceURL(id int64) string { return fmt.Sprintf("/sources/%d", id) }

// RunURL is the address of a run's page.
func RunURL(id int64) string { return fmt.Sprintf("/runs/%d", id) }

func elementID(kind string, id int64) string { return fmt.Sprintf("%s-%d", kind, id) }
