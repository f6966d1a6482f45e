package handlers

import (
	"maps"
	"math"
	"net/url"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
)

const (
	defaultPageLimit = 100
	maxPageLimit     = 1000
)

func readPage(c echo.Context) (page app.Page, err error) {
	if page.Limit, err = queryNumber(c, "limit", defaultPageLimit, 1, maxPageLimit); err != nil {
		return page, err
	}
	page.Offset, err = queryNumber(c, "offset", 0, 0, math.MaxInt32)
	return page, err
}

func slice[T any](list []T, page app.Page) []T {
	list = list[min(page.Offset, len(list)):]
	return list[:min(page.Limit, len(list))]
}

// listing is the part that every page of a JSON list has.
type listing struct {
	Total int `json:"total"`
	// Next is the address of the following page, or null on the last.
	Next *string `json:"next"`
}

func newListing(c echo.Context, page app.Page, total int) listing {
	if page.Limit >= total-page.Offset {
		return listing{Total: total}
	}
	query := c.Request().URL.Query()
	query.Set("offset", strconv.Itoa(page.Offset+page.Limit))
	return listing{Total: total, Next: new(c.Request().URL.Path + "?" + query.Encode())}
}

// newPager takes a page number that is out of range, as after a deletion, for the nearest one.
func newPager(path string, query url.Values, param string, size, total int) web.Pager {
	shown := maps.Clone(query)
	shown.Del("view")
	shown.Del("id")
	pager := web.Pager{Size: size, Total: total, Param: param, Base: url.URL{Path: path, RawQuery: shown.Encode()}}
	pager.Number = clampedNumber(query.Get(param), 1, pager.Pages())
	return pager
}

func clampedNumber(text string, least, most int) int {
	n, _ := strconv.Atoi(text) // Anything but a number gives 0, and so the least.
	return max(least, min(n, most))
}

func pageOf(pager web.Pager) app.Page { return app.Page{Offset: pager.Offset(), Limit: pager.Size} }
