package pages

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/incidentpage"
	"github.com/weighbridge/weighbridge/web/sourcepage"
)

// leadingIncidents is how many open incidents head the list of sources, or a source's page.
const leadingIncidents = 5

var incidentsPage = pageParam{"page", 50}

// shownIncidents is the filter of the Incidents page, which shows the open ones unless it is told otherwise.
func shownIncidents(query url.Values) (app.IncidentFilter, error) {
	query = maps.Clone(query)
	query.Set("state", cmp.Or(query.Get("state"), string(app.IncidentIsOpen)))
	if query.Get("state") == incidentpage.AnyState {
		query.Del("state")
	}
	return request.IncidentFilter(query)
}

func (h Handler) incidentsView(ctx context.Context, query url.Values) (web.Page, error) {
	filter, err := shownIncidents(query)
	if err != nil {
		return web.Page{}, err
	}
	found, foundErr := h.App.Incidents(ctx, filter, incidentsPage.page(query))
	groups, groupsErr := h.App.Groups(ctx)
	summary, summaryErr := h.App.Summary(ctx, app.Filter{})
	channels, channelsErr := h.App.Channels(ctx)
	list := incidentpage.List{
		Channels:  channels,
		Incidents: found.Items, Pager: incidentsPage.pager("/incidents", query, found.Total), Groups: groups, Feeds: summary.Feeds,
	}
	page := web.Page{Title: "Incidents", Section: web.IncidentsSection, Content: incidentpage.ListPage(list)}
	return page, cmp.Or(foundErr, groupsErr, summaryErr, channelsErr)
}

func (h Handler) incidentView(ctx context.Context, query url.Values) (web.Page, error) {
	incident, err := h.App.Incident(ctx, request.ParseID(query.Get("id")))
	title := fmt.Sprintf("%s, incident %d", incident.SourceName, incident.ID)
	return web.Page{Title: title, Section: web.IncidentsSection, Content: incidentpage.IncidentPage(incident)}, err
}

func (h Handler) newestIncidents(ctx context.Context, sources app.Filter, states ...app.IncidentState) (app.List[app.Incident], error) {
	return h.App.Incidents(ctx, app.IncidentFilter{Sources: sources, States: states}, app.Page{Limit: leadingIncidents})
}

func (h Handler) loadListIncidents(ctx context.Context, list *sourcepage.List, filter app.Filter) error {
	var feedsErr, openErr error
	list.Feeds, feedsErr = h.App.FeedOverviews(ctx, list.Sources)
	list.Incidents, openErr = h.newestIncidents(ctx, filter, app.IncidentIsOpen)
	return cmp.Or(feedsErr, openErr)
}

func (h Handler) loadSourceIncidents(ctx context.Context, history *sourcepage.History, source app.SourceStatus) error {
	var openErr, earlierErr error
	only := app.Filter{IDs: []int64{source.ID}}
	feeds, feedsErr := h.App.FeedOverviews(ctx, []app.SourceStatus{source})
	history.Feed = feeds[source.ID]
	history.OpenIncidents, openErr = h.newestIncidents(ctx, only, app.IncidentIsOpen)
	history.EarlierIncidents, earlierErr = h.newestIncidents(ctx, only, app.IncidentIsAcknowledged, app.IncidentIsResolved)
	return cmp.Or(feedsErr, openErr, earlierErr)
}

func (h Handler) acknowledgeIncident(c echo.Context) error {
	err := h.App.AcknowledgeIncident(c.Request().Context(), request.Actor(c), request.ID(c), c.FormValue("note"))
	return stayOnPage(c, err)
}

func (h Handler) acknowledgeSelection(c echo.Context) error {
	ids, err := h.selectedIncidents(c)
	if err != nil {
		return err
	}
	acknowledged, err := h.App.AcknowledgeIncidents(c.Request().Context(), request.Actor(c), ids, c.FormValue("note"))
	if err != nil {
		return err
	}
	return h.stayWithNotice(c, notice{text: incidentpage.AcknowledgeNotice(acknowledged, len(ids))})
}

// selectedIncidents returns those that a form has ticked or, with "all", those that match the filter. It leaves
// out any that opened after the page was drawn.
func (h Handler) selectedIncidents(c echo.Context) (ids []int64, err error) {
	form, err := request.Form(c)
	if err != nil {
		return nil, err
	}
	if !form.Has("all") {
		for _, text := range form["incident"] {
			ids = append(ids, request.ParseID(text))
		}
		if len(ids) == 0 {
			return nil, respond.Errorf(http.StatusBadRequest, "no incident is selected; tick some first")
		}
		return ids, nil
	}
	filter, err := shownIncidents(c.QueryParams())
	if err != nil {
		return nil, err
	}
	matching, err := h.App.Incidents(c.Request().Context(), filter, app.Page{Limit: math.MaxInt32})
	for _, incident := range matching.Items {
		if incident.State == app.IncidentIsOpen && incident.ID <= request.ParseID(form.Get("seen")) {
			ids = append(ids, incident.ID)
		}
	}
	return ids, err
}
