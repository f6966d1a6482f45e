package web

import (
	"encoding/hex"
	"net/url"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
)

type choice struct{ value, label string }

func statusChoices() []choice {
	return []choice{
		{"", "Any status"}, {"unweighed", "Not weighed"}, {"waiting", "Waiting"}, {"running", "Queued or running"},
		{"counted", "Counted"}, {"estimated", "Estimated"}, {"failed", "Failed"}, {"stopped", "Cancelled or interrupted"},
		{"warned", "With warnings"}, {"watched", "Watched"},
	}
}

func sortChoices() []choice {
	return []choice{
		{"", "By name"}, {"-name", "By name, backwards"}, {"group", "By group"},
		{"-records", "Most records first"}, {"records", "Fewest records first"},
		{"-size", "Largest first"}, {"size", "Smallest first"},
		{"-weighed", "Last weighed first"}, {"weighed", "First weighed first"},
	}
}

func groupChoices(groups []app.Group, chosen, all string) []choice {
	choices := []choice{{"", all}}
	for _, group := range groups {
		if group.Name != "" {
			choices = append(choices, choice{group.Name, group.Name + " (" + number(group.Sources) + ")"})
		}
		if group.Name == chosen {
			chosen = ""
		}
	}
	if chosen != "" {
		choices = append(choices, choice{chosen, chosen})
	}
	return choices
}

// filtered is an address that acts on the sources which the page's filter chooses.
func (d Dashboard) filtered(path string) string {
	return withQuery(url.URL{Path: path}, "q", d.Pager.param("q"), "group", d.Pager.param("group"), "status", d.Pager.param("status"))
}

func (d Dashboard) isFiltered() bool { return d.filtered("/") != "/" }

func (d Dashboard) scope() string {
	if d.isFiltered() {
		return "these"
	}
	return "all"
}

func (d Dashboard) sourceCount() string {
	if !d.isFiltered() {
		return number(d.Summary.Sources)
	}
	var all int
	for _, group := range d.Groups {
		all += group.Sources
	}
	return number(d.Summary.Sources) + " of " + number(all)
}

func groupURL(name string) string { return withQuery(url.URL{Path: "/"}, "group", name) }

// ChangedNotice says what came of Weigh changed.
func ChangedNotice(started, sources int) string {
	if started == 0 {
		return "Nothing has changed since the last count."
	}
	return "Weighing " + number(started) + " of " + plural(sources, "source") + "."
}

// hexOf makes any text fit for an element's id, by which a live update keeps the chosen option.
func hexOf(text string) string { return hex.EncodeToString([]byte(text)) }

func shownPath(source app.Source) string {
	if source.Uploaded() && strings.Contains(source.Path, source.OwnFile) {
		return "uploaded"
	}
	return source.Path
}
