package api

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/storage"
)

func (h handler) listSources(c echo.Context) error {
	sort := c.QueryParam("sort")
	page, pageErr := readPage(c)
	filter, filterErr := request.Filter(c.QueryParams())
	if err := cmp.Or(pageErr, filterErr, app.OneOf("sort", strings.TrimPrefix(sort, "-"), app.SortKeys)); err != nil {
		return err
	}
	snapshot := h.app.Snapshot()
	sources, summary, err := h.app.ListSources(c.Request().Context(), filter, sort, page)
	if err != nil {
		return err
	}
	listed := convert(sources, func(status app.SourceStatus) Source { return newSource(status, snapshot) })
	return c.JSON(http.StatusOK, struct {
		Sources []Source `json:"sources"`
		Paging
	}{listed, newPaging(c, page, summary.Sources)})
}

func (h handler) getSource(c echo.Context) error {
	return h.sendSource(c, http.StatusOK, request.ID(c), nil)
}

func (h handler) sendSource(c echo.Context, status int, id int64, notes []string) error {
	source, err := h.app.SourceStatus(c.Request().Context(), id)
	if err != nil {
		return err
	}
	return c.JSON(status, struct {
		Source
		Notes []string `json:"notes,omitempty"`
	}{newSource(source, h.app.Snapshot()), notes})
}

func (h handler) addSource(c echo.Context) error {
	source, err := readSource(c, app.Source{})
	if err != nil {
		return err
	}
	notes, err := h.app.Warnings(c.Request().Context(), source)
	if err != nil {
		return err
	}
	id, err := h.app.AddSource(c.Request().Context(), request.Actor(c), source)
	if err != nil {
		return err
	}
	setLocation(c, "sources", id)
	return h.sendSource(c, http.StatusCreated, id, append(notes, expectNotes(source)...))
}

func (h handler) editSource(c echo.Context) error {
	stored, err := h.app.Source(c.Request().Context(), request.ID(c))
	if err != nil {
		return err
	}
	source, err := readSource(c, stored)
	if err != nil {
		return err
	}
	if err := h.app.EditSource(c.Request().Context(), request.Actor(c), source); err != nil {
		return err
	}
	return h.sendSource(c, http.StatusOK, source.ID, expectNotes(source))
}

func (h handler) deleteSource(c echo.Context) error {
	return noContent(c, h.app.DeleteSource(c.Request().Context(), request.Actor(c), request.ID(c)))
}

func (h handler) deleteSources(c echo.Context) error {
	var body struct {
		IDs []int64 `json:"ids"`
	}
	if err := readJSON(c, &body); err != nil {
		return err
	}
	if body.IDs == nil {
		return &app.InvalidError{Field: "ids", Message: "give the ids of the sources to delete"}
	}
	deleted, err := h.app.DeleteSources(c.Request().Context(), request.Actor(c), body.IDs)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, map[string]int{"deleted": deleted})
}

func (h handler) groupSources(c echo.Context) error {
	var body struct {
		IDs   []int64 `json:"ids"`
		Group *string `json:"group"`
	}
	if err := readJSON(c, &body); err != nil {
		return err
	}
	if body.IDs == nil || body.Group == nil {
		return respond.Errorf(http.StatusBadRequest, `give the ids of the sources, and their group or ""`)
	}
	_, err := h.app.SetGroup(c.Request().Context(), request.Actor(c), body.IDs, *body.Group)
	return noContent(c, err)
}

func (h handler) addSamples(c echo.Context) error {
	if err := h.app.AddSamples(c.Request().Context(), request.Actor(c)); err != nil {
		return err
	}
	return c.NoContent(http.StatusAccepted)
}

func (h handler) preview(c echo.Context) error {
	source, err := readSource(c, app.Source{})
	if err != nil {
		return err
	}
	preview, err := h.app.Preview(c.Request().Context(), source)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, preview)
}

func (h handler) browse(c echo.Context) error {
	page, err := readPage(c)
	if err != nil {
		return err
	}
	children, err := h.app.Browse(c.Request().Context(), c.QueryParam("path"))
	if err != nil {
		return err
	}
	type child struct {
		Name       string `json:"name"`
		Path       string `json:"path"`
		Folder     bool   `json:"folder"`
		SizeBytes  int64  `json:"size_bytes"`
		ModifiedNS int64  `json:"modified_ns"`
	}
	listed := convert(app.PageOf(children, page).Items, func(listed storage.Child) child { return child(listed) })
	return c.JSON(http.StatusOK, struct {
		Children []child `json:"children"`
		Paging
	}{listed, newPaging(c, page, len(children))})
}
