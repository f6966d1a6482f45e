// Package incidentpage renders the list of incidents, the page of one, and the parts that other pages show:
// the open incidents and a feed's strip of deliveries.
package incidentpage

import (
	"net/url"
	"slices"
	"strconv"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

// AnyState is the value of "state" in the list's address that shows all incidents. With none it shows the open ones.
const AnyState = "all"

// List is the data of the Incidents page.
type List struct {
	Incidents []app.Incident
	Pager     web.Pager
	Groups    []app.Group
	Feeds     app.FeedCounts
	Channels  []app.Channel
}

// ListURL is the address of the list with a filter, given as names and values in turn.
func ListURL(pairs ...string) string { return web.WithQuery(url.URL{Path: "/incidents"}, pairs...) }

// SourceListURL is the address of all of one source's incidents.
func SourceListURL(sourceID int64) string {
	return ListURL("source_id", strconv.FormatInt(sourceID, 10), "state", AnyState)
}

func (d List) filteredURL(path string) string {
	var pairs []string
	for _, name := range []string{"q", "group", "kind", "state", "source_id"} {
		pairs = append(pairs, name, d.Pager.Query(name))
	}
	return web.WithQuery(url.URL{Path: path}, pairs...)
}

func (d List) isFiltered() bool { return d.filteredURL("/") != "/" }

func (d List) hasOpen() bool { return slices.ContainsFunc(d.Incidents, isOpen) }

func isOpen(i app.Incident) bool { return i.State == app.IncidentIsOpen }

func stateOptions() []web.SelectOption {
	return []web.SelectOption{
		{Value: "", Label: "Open"},
		{Value: string(app.IncidentIsAcknowledged), Label: "Acknowledged"},
		{Value: string(app.IncidentIsResolved), Label: "Resolved"},
		{Value: AnyState, Label: "Any state"},
	}
}

func kindOptions() []web.SelectOption {
	options := []web.SelectOption{{Value: "", Label: "Any kind"}}
	for _, kind := range feed.Kinds {
		options = append(options, web.SelectOption{Value: string(kind), Label: kindLabel(kind)})
	}
	return options
}

func kindLabel(kind feed.Kind) string { return wording.CodeLabel(string(kind)) }

func stateBadge(i app.Incident) web.Badge {
	tones := map[app.IncidentState]string{app.IncidentIsOpen: "bad", app.IncidentIsAcknowledged: "idle", app.IncidentIsResolved: "good"}
	return web.Badge{Label: wording.CodeLabel(string(i.State)), Tone: tones[i.State]}
}

// howItEnds says what would resolve an incident that is not resolved yet.
func howItEnds(i app.Incident) string {
	switch i.Kind {
	case feed.Late:
		return "It resolves by itself when a delivery lands."
	case feed.Failed:
		return "It resolves by itself when the files can be counted."
	default:
		return "It resolves if this delivery is replaced by a good one. Later deliveries do not clear it."
	}
}

// Coverage says how many sources could be found late, which is what a lack of incidents is worth.
func Coverage(feeds app.FeedCounts) string {
	switch {
	case feeds == app.FeedCounts{}:
		return "No source is watched or has a due time, so none can be found late."
	case feeds.Untimed == 0:
		return "Checking " + wording.Plural(feeds.Timed, "feed") + " for lateness."
	default:
		return "Checking " + wording.Number(feeds.Timed) + " of " + wording.Plural(feeds.Timed+feeds.Untimed, "feed") +
			" for lateness; no due time is set or learnt for " + wording.Number(feeds.Untimed) + "."
	}
}

// AcknowledgeNotice says how many of the selected incidents were acknowledged.
func AcknowledgeNotice(acknowledged, selected int) string {
	text := "Acknowledged " + wording.Plural(acknowledged, "incident") + "."
	if acknowledged < selected {
		text += " No longer open: " + wording.Number(selected-acknowledged) + "."
	}
	return text
}

// maxCallouts is how many incidents a row of the list of sources shows.
const maxCallouts = 2

// Current leaves out the acknowledged incidents of single deliveries, which need nothing more.
func Current(unresolved []app.Incident) []app.Incident {
	return slices.DeleteFunc(slices.Clone(unresolved), func(i app.Incident) bool { return !isOpen(i) && i.DeliveryID != 0 })
}
