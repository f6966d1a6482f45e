package sourcepage

import (
	"net/url"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

func statusOptions() []web.SelectOption {
	return []web.SelectOption{
		{Value: "", Label: "Any status"},
		{Value: "unweighed", Label: "Not weighed"},
		{Value: "waiting", Label: "Waiting"},
		{Value: "running", Label: "Queued or running"},
		{Value: "counted", Label: "Counted"},
		{Value: "estimated", Label: "Estimated"},
		{Value: "failed", Label: "Failed"},
		{Value: "stopped", Label: "Cancelled or interrupted"},
		{Value: "stale", Label: "Stale"},
		{Value: "in_doubt", Label: "In doubt"},
		{Value: "incident", Label: "With open incidents"},
		{Value: "warned", Label: "With warnings"},
		{Value: "watched", Label: "Watched"},
	}
}

func sortOptions() []web.SelectOption {
	return []web.SelectOption{
		{Value: "", Label: "By name"},
		{Value: "-name", Label: "By name, backwards"},
		{Value: "group", Label: "By group"},
		{Value: "-records", Label: "Most records first"},
		{Value: "records", Label: "Fewest records first"},
		{Value: "-size", Label: "Largest first"},
		{Value: "size", Label: "Smallest first"},
		{Value: "-weighed", Label: "Last weighed first"},
		{Value: "weighed", Label: "First weighed first"},
	}
}

// filteredURL adds the list's current filter to a path, so that an action applies to the matching sources.
func (d List) filteredURL(path string) string {
	return web.WithQuery(url.URL{Path: path},
		"q", d.Pager.Query("q"), "group", d.Pager.Query("group"), "status", d.Pager.Query("status"))
}

func (d List) isFiltered() bool { return d.filteredURL("/") != "/" }

func (d List) theseOrAll() string {
	if d.isFiltered() {
		return "these"
	}
	return "all"
}

func (d List) sourceCount() string {
	if !d.isFiltered() {
		return wording.Number(d.Summary.Sources)
	}
	var all int
	for _, group := range d.Groups {
		all += group.Sources
	}
	return wording.Number(d.Summary.Sources) + " of " + wording.Number(all)
}

func groupURL(name string) string { return web.WithQuery(url.URL{Path: "/"}, "group", name) }

// WithListQuery adds the list's filter and sort to a path. Query returns the value of a parameter.
func WithListQuery(path string, query func(name string) string) string {
	return web.WithQuery(url.URL{Path: path},
		"q", query("q"), "group", query("group"), "status", query("status"), "sort", query("sort"))
}

func displayPath(source app.Source) string {
	if source.Uploaded() && strings.Contains(source.Path, source.ManagedFile) {
		return "uploaded"
	}
	return source.Path
}
