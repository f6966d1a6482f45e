package web

import (
	"cmp"
	"net/url"
	"strconv"
)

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

func (p Pager) link(number int) string { return WithQuery(p.Base, p.Param, strconv.Itoa(number)) }

func (p Pager) Query(name string) string { return p.Base.Query().Get(name) }

// AriaSort is a column's aria-sort.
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

// SortURL reverses the present order, and starts a new one with the largest figures.
func (p Pager) SortURL(key string) string {
	if order := p.AriaSort(key); order == "ascending" || (order == "none" && key != "name") {
		key = "-" + key
	}
	return WithQuery(p.Base, "sort", key, p.Param, "")
}
