package web

import (
	"net/url"
	"testing"
)

func TestSortingReturnsToTheFirstPageAndKeepsTheFilter(t *testing.T) {
	for _, c := range []struct{ query, column, ariaSort, link string }{
		{"", "name", "ascending", "/?sort=-name"},
		{"page=3&q=a", "size", "none", "/?q=a&sort=-size"},
		{"sort=-size", "size", "descending", "/?sort=size"},
		{"sort=size", "size", "ascending", "/?sort=-size"},
		{"sort=size", "name", "none", "/?sort=name"},
	} {
		pager := Pager{Param: "page", Base: url.URL{Path: "/", RawQuery: c.query}}
		ariaSort, link := pager.AriaSort(c.column), pager.SortURL(c.column)
		if ariaSort != c.ariaSort || link != c.link {
			t.Errorf("at ?%s, %s is %s and links to %s; want %s and %s", c.query, c.column, ariaSort, link, c.ariaSort, c.link)
		}
	}
}
