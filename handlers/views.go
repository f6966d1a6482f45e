package handlers

import (
	"context"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/comparepage"
	"github.com/weighbridge/weighbridge/web/sourcepage"
)

// A view is a page that updates itself. One query describes it, whether it is asked for as a whole
// page, over the socket or by polling: "view" names it, and "id" names its source or run.
const (
	dashboardView = "sources"
	sourceView    = "source"
	runView       = "run"
	compareView   = "compare"
)

const (
	sourcesPerPage    = 50
	filesPerPage      = 20
	runsPerPage       = 10
	deliveriesPerPage = 5
	deliveriesCharted = 60
)

func (s *Server) showView(name string) echo.HandlerFunc {
	return func(c echo.Context) error {
		query := c.Request().URL.Query()
		query.Set("view", name)
		if id := c.Param("id"); id != "" {
			query.Set("id", id)
		}
		page, err := s.loadView(c.Request().Context(), query, s.config.App.Snapshot())
		if err != nil {
			return err
		}
		page.LiveQuery = query.Encode()
		return render(c, http.StatusOK, page)
	}
}

func (s *Server) loadView(ctx context.Context, query url.Values, now app.Snapshot) (web.Page, error) {
	switch name := query.Get("view"); name {
	case dashboardView:
		return s.loadDashboard(ctx, query, now)
	case sourceView:
		return s.loadSource(ctx, query, now)
	case runView:
		return s.loadRun(ctx, query, now)
	case compareView:
		return s.loadCompare(ctx, query)
	default:
		return web.Page{}, refusal(http.StatusBadRequest, "there is no view called %q", name)
	}
}

func (s *Server) loadDashboard(ctx context.Context, query url.Values, now app.Snapshot) (web.Page, error) {
	filter, err := readFilter(query)
	if err != nil {
		return web.Page{}, err
	}
	d := sourcepage.List{Snapshot: now, SampleBytes: s.config.App.SampleBytes(), MaxUploadBytes: s.config.MaxUploadBytes}
	if d.Summary, err = s.config.App.Summary(ctx, filter); err != nil {
		return web.Page{}, err
	}
	if d.Groups, err = s.config.Store.Groups(ctx); err != nil {
		return web.Page{}, err
	}
	d.Pager = newPager("/", query, "page", sourcesPerPage, d.Summary.Sources)
	d.Sources, err = s.config.Store.Standings(ctx, filter, query.Get("sort"), pageOf(d.Pager))
	return web.Page{Title: "Sources", Section: web.SourcesSection, Content: sourcepage.ListPage(d)}, err
}

func (s *Server) loadCompare(ctx context.Context, query url.Values) (web.Page, error) {
	found, err := s.config.App.Comparisons(ctx)
	return web.Page{Title: "Compare", Section: web.CompareSection, Content: comparepage.Page(comparepage.View{
		Comparisons: found, Sort: query.Get("sort"),
		Pager: newPager("/compare", query, "page", sourcesPerPage, len(found.Sources)),
	})}, err
}
