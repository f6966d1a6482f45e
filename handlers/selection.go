package handlers

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/sourcepage"
)

// readFilter refuses an unknown status, which must not quietly choose every source.
func readFilter(query url.Values) (app.Filter, error) {
	filter := app.Filter{Search: strings.TrimSpace(query.Get("q")), Group: query.Get("group"), Status: query.Get("status")}
	return filter, oneOf("status", filter.Status, app.Statuses)
}

// matching gives the sources that the filter in the address chooses: with none, all of them.
func (s *Server) matching(c echo.Context) ([]int64, error) {
	filter, err := readFilter(c.QueryParams())
	if err != nil {
		return nil, err
	}
	return s.config.Store.SourceIDs(c.Request().Context(), filter)
}

// selected gives the sources that a form has ticked, or with "all" those that match.
func (s *Server) selected(c echo.Context) (ids []int64, err error) {
	form, err := readForm(c)
	if err != nil {
		return nil, err
	}
	if form.Has("all") {
		return s.matching(c)
	}
	for text := range strings.FieldsSeq(strings.Join(form["source"], " ")) {
		ids = append(ids, parseID(text))
	}
	if len(ids) == 0 {
		return nil, refusal(http.StatusBadRequest, "no source is selected; tick some first")
	}
	return ids, nil
}

// weighMany makes the handler of a button that weighs the sources which choose gives.
func (s *Server) weighMany(choose func(echo.Context) ([]int64, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		request, err := readRunForm(c)
		if err != nil {
			return err
		}
		ids, err := choose(c)
		if err != nil {
			return err
		}
		started, err := s.config.App.StartRuns(c.Request().Context(), ids, request)
		if err == nil && request.Changed && wantsJSON(c.Request()) {
			return c.JSON(http.StatusOK, map[string]string{"notice": sourcepage.WeighChangedNotice(len(started), len(ids))})
		}
		return pressed(c, err)
	}
}

func (s *Server) groupSelection(c echo.Context) error {
	ids, err := s.selected(c)
	if err != nil {
		return err
	}
	return pressed(c, s.config.App.SetGroup(c.Request().Context(), ids, c.FormValue("to")))
}

// deleteSelection asks first. The question names each source by its ID, so that the answer cannot
// take in any that have come to match since.
func (s *Server) deleteSelection(c echo.Context) error {
	ids, err := s.selected(c)
	if err != nil {
		return err
	}
	if c.FormValue("sure") != "" {
		if _, err := s.config.App.DeleteSources(c.Request().Context(), ids); err != nil {
			return err
		}
		return c.Redirect(http.StatusSeeOther, "/")
	}
	sources, err := s.config.Store.Sources(c.Request().Context(), ids)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, web.Page{Title: "Delete sources", Section: web.SourcesSection, Content: sourcepage.DeleteManyPage(sources)})
}

func (s *Server) deleteOne(ctx context.Context, id int64) error {
	deleted, err := s.config.App.DeleteSources(ctx, []int64{id})
	if err == nil && deleted == 0 {
		return app.ErrNotFound
	}
	return err
}
