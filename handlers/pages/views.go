package pages

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/comparepage"
	"github.com/weighbridge/weighbridge/web/sourcepage"
)

// A view is a page that updates itself. The same query describes it whether it is loaded whole, sent
// over the websocket or polled: "view" is one of these names, and "id" is its source, run or incident.
const (
	sourcesView = "sources"
	sourceView  = "source"
	runView     = "run"
	compareView = "compare"
	// scheduleView also takes the "origin" of its share link.
	scheduleView = "schedule"

	incidentsView = "incidents"
	incidentView  = "incident"
)

// SourcesPerPage is the length of the front page's list.
const SourcesPerPage = 50

var (
	sourcesPage    = pageParam{"page", SourcesPerPage}
	filesPage      = pageParam{"files", 20}
	runsPage       = pageParam{"runs", 10}
	deliveriesPage = pageParam{"deliveries", 7}
)

func (h Handler) showView(name string) echo.HandlerFunc {
	return func(c echo.Context) error {
		query := c.Request().URL.Query()
		query.Set("view", name)
		if c.Param("id") != "" {
			query.Set("id", c.Param("id"))
		}
		if name == scheduleView {
			query.Set("origin", respond.Origin(c))
		}
		page, err := h.View(c.Request().Context(), query)
		if err != nil {
			return err
		}
		page.LiveQuery = query.Encode()
		return respond.Page(c, http.StatusOK, page)
	}
}

// View loads the self-updating page that a query describes.
func (h Handler) View(ctx context.Context, query url.Values) (web.Page, error) {
	switch query.Get("view") {
	case sourcesView:
		return h.sourcesView(ctx, query)
	case sourceView:
		return h.sourceView(ctx, query)
	case runView:
		return h.runView(ctx, query)
	case channelsView:
		return h.channelsView(ctx)
	case channelView:
		return h.channelView(ctx, query)
	case scheduleView:
		return h.scheduleView(ctx, query)
	case incidentsView:
		return h.incidentsView(ctx, query)
	case incidentView:
		return h.incidentView(ctx, query)
	case compareView:
		return h.compareView(ctx, query)
	default:
		return web.Page{}, respond.Errorf(http.StatusBadRequest, "there is no view called %q", query.Get("view"))
	}
}

func (h Handler) sourcesView(ctx context.Context, query url.Values) (web.Page, error) {
	filter, err := request.Filter(query)
	if err != nil {
		return web.Page{}, err
	}
	list := sourcepage.List{Snapshot: h.App.Snapshot(), SampleBytes: h.App.SampleBytes(), MaxUploadBytes: h.MaxUploadBytes}
	list.Sources, list.Summary, err = h.App.ListSources(ctx, filter, query.Get("sort"), sourcesPage.page(query))
	if err != nil {
		return web.Page{}, err
	}
	if err := h.loadListIncidents(ctx, &list, filter); err != nil {
		return web.Page{}, err
	}
	list.Channels, err = h.App.Channels(ctx)
	if err != nil {
		return web.Page{}, err
	}
	list.Pager = sourcesPage.pager("/", query, list.Summary.Sources)
	list.Groups, err = h.App.Groups(ctx)
	return web.Page{Title: "Sources", Section: web.SourcesSection, Content: sourcepage.ListPage(list)}, err
}

func (h Handler) compareView(ctx context.Context, query url.Values) (web.Page, error) {
	view, err := h.loadComparisons(ctx, query)
	return web.Page{Title: "Compare", Section: web.CompareSection, Content: comparepage.Page(view)}, err
}

func (h Handler) loadComparisons(ctx context.Context, query url.Values) (comparepage.View, error) {
	found, err := h.App.Comparisons(ctx)
	return comparepage.View{
		Comparisons: found, Sort: query.Get("sort"), Pager: sourcesPage.pager("/compare", query, len(found.Sources)),
	}, err
}

func (h Handler) sourceView(ctx context.Context, query url.Values) (web.Page, error) {
	snapshot := h.App.Snapshot()
	source, err := h.App.SourceStatus(ctx, request.ParseID(query.Get("id")))
	if err != nil {
		return web.Page{}, err
	}
	path := web.SourceURL(source.ID)
	status := sourcepage.SourceStatus(source, snapshot)
	detail := sourcepage.Detail{Source: source.Source, Status: status}
	filesErr := h.loadFiles(ctx, &detail, source.Weights, path, query)
	runs, runsErr := h.App.Runs(ctx, source.ID, runsPage.page(query))
	listed, listedErr := h.App.Deliveries(ctx, source.ID, deliveriesPage.page(query))
	charted, chartedErr := h.App.Deliveries(ctx, source.ID, app.Page{Limit: sourcepage.ChartedDeliveries})
	overview, overviewErr := h.App.DeliveryOverview(ctx, source.Source)
	history := sourcepage.History{
		Snapshot: snapshot, Runs: runs.Items, Pager: runsPage.pager(path, query, runs.Total),
		Deliveries: sourcepage.Deliveries{
			DeliveryHealth: source.DeliveryHealth, DeliveryOverview: overview, Listed: listed.Items, Charted: charted.Items,
			Pager: deliveriesPage.pager(path, query, listed.Total),
		},
	}
	if err := h.loadSourceIncidents(ctx, &history, source); err != nil {
		return web.Page{}, err
	}
	page := web.Page{Title: source.Name, Section: web.SourcesSection, Content: sourcepage.SourcePage(detail, history)}
	return page, cmp.Or(filesErr, runsErr, listedErr, chartedErr, overviewErr)
}

func (h Handler) runView(ctx context.Context, query url.Values) (web.Page, error) {
	snapshot := h.App.Snapshot()
	run, err := h.App.Run(ctx, request.ParseID(query.Get("id")))
	if err != nil {
		return web.Page{}, err
	}
	source, err := h.App.Source(ctx, run.SourceID)
	if err != nil {
		return web.Page{}, err
	}
	detail := sourcepage.Detail{Source: source, Status: sourcepage.RunStatus(source, run, snapshot)}
	err = h.loadFiles(ctx, &detail, run.Weights, web.RunURL(run.ID), query)
	title := fmt.Sprintf("%s, run %d", source.Name, run.ID)
	return web.Page{Title: title, Section: web.SourcesSection, Content: sourcepage.RunPage(detail)}, err
}

// loadFiles fills in the page of files that the query asks for, and selects one of them.
func (h Handler) loadFiles(ctx context.Context, d *sourcepage.Detail, weights app.Weights, path string, query url.Values) error {
	files, err := h.App.FilesOf(ctx, weights, filesPage.page(query))
	d.FilePager = filesPage.pager(path, query, files.Total)
	for _, file := range files.Counted {
		d.Files = append(d.Files, sourcepage.File{
			Outcome: file.Outcome, Figures: file.Figures(), Counted: true, Density: file.Density,
		})
	}
	for _, file := range files.Estimated {
		d.Files = append(d.Files, sourcepage.File{Outcome: file.Outcome, Figures: file.Figures(), Unopened: file.Unopened})
	}
	d.Select(clampedNumber(query.Get("file"), 0, filesPage.size))
	return err
}
