package web

import (
	"cmp"
	"net/url"
	"strconv"
)

// Pager is the current page of a paginated list, and builds the links to other pages and sort orders.
type Pager struct {
	// Number is the current page, from 1. Size is the items on a page, and Total those in the whole list.
	Number, Size, Total int
	// Param names the query parameter that holds the page number in Base, the list's address.
	Param string
	Base  url.URL
}

// Offset is the number of items before this page.
func (p Pager) Offset() int { return (p.Number - 1) * p.Size }

// Pages is the number of pages. An empty list has one.
func (p Pager) Pages() int { return max(1, (p.Total+p.Size-1)/p.Size) }

func (p Pager) link(number int) string { return WithQuery(p.Base, p.Param, strconv.Itoa(number)) }

// Query is the value of a query parameter in the list's address, such as its filter.
func (p Pager) Query(name string) string { return p.Base.Query().Get(name) }

// AriaSort is the aria-sort attribute for the column with that sort key.
func (p Pager) AriaSort(key string) string {
	switch cmp.Or(p.Query("sort"), "name") {
	case key:
		return "ascending"
	case "-" + key:
		return "descending"
	default:
		return "none"
	}
}

// SortURL is the link in a column's heading. It reverses the order if the list is sorted by that column already.
// Otherwise it sorts names from A to Z, and figures from the largest down.
func (p Pager) SortURL(key string) string {
	order := p.AriaSort(key)
	if order == "ascending" || (order == "none" && key != "name") {
		key = "-" + key
	}
	return WithQuery(p.Base, "sort", key, p.Param, "")
}
