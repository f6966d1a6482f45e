package pages

import (
	"maps"
	"math"
	"net/url"
	"strconv"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
)

// pageParam is a query parameter that holds the page number of one list.
type pageParam struct {
	name string
	size int
}

// page takes a number that is out of range for the nearest page.
func (p pageParam) page(query url.Values) app.Page {
	number := clampedNumber(query.Get(p.name), 1, math.MaxInt32/p.size)
	return app.Page{Offset: (number - 1) * p.size, Limit: p.size, OrLast: true}
}

// pager makes the links to the other pages of a list of total items.
func (p pageParam) pager(path string, query url.Values, total int) web.Pager {
	shown := maps.Clone(query)
	shown.Del("view")
	shown.Del("id")
	return web.Pager{
		Number: p.page(query).Within(total).Offset/p.size + 1, Size: p.size, Total: total,
		Param: p.name, Base: url.URL{Path: path, RawQuery: shown.Encode()},
	}
}

func clampedNumber(text string, least, most int) int {
	n, _ := strconv.Atoi(text) // Text that is not a number gives 0.
	return max(least, min(n, most))
}
