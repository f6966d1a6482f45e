package pages

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/web/sourcepage"
)

func (h Handler) matchingIDs(c echo.Context) ([]int64, error) { return request.MatchingIDs(c, h.App) }

// selectedIDs returns the sources that a form has ticked or, with "all", those that match the filter.
func (h Handler) selectedIDs(c echo.Context) (ids []int64, err error) {
	form, err := request.Form(c)
	if err != nil {
		return nil, err
	}
	if form.Has("all") {
		return h.matchingIDs(c)
	}
	for text := range strings.FieldsSeq(strings.Join(form["source"], " ")) {
		ids = append(ids, request.ParseID(text))
	}
	if len(ids) == 0 {
		return nil, respond.Errorf(http.StatusBadRequest, "no source is selected; tick some first")
	}
	return ids, nil
}

func (h Handler) groupSelection(c echo.Context) error {
	ids, err := h.selectedIDs(c)
	if err != nil {
		return err
	}
	group := strings.TrimSpace(c.FormValue("to"))
	if c.FormValue("ungroup") != "" {
		group = ""
	} else if group == "" {
		return respond.Errorf(http.StatusBadRequest, "name the group to move them to, or press Ungroup")
	}
	move, err := h.App.SetGroup(c.Request().Context(), request.Actor(c), ids, group)
	if err != nil {
		return err
	}
	return h.stayWithNotice(c, notice{text: sourcepage.MoveNotice(move, group), undo: move.Undo})
}

// deleteSelection asks for confirmation first, on a page with an address, which Back and a reload can return to.
func (h Handler) deleteSelection(c echo.Context) error {
	ids, err := h.selectedIDs(c)
	if err != nil {
		return err
	}
	if c.FormValue("sure") == "" {
		return redirect(c, "/selection/delete?"+confirmationQuery(c).Encode(), nil)
	}
	deleted, err := h.App.DeleteSources(c.Request().Context(), request.Actor(c), ids)
	if err == nil {
		h.leaveNotice(c, notice{text: sourcepage.DeleteNotice(deleted)})
	}
	return redirect(c, sourcepage.WithListQuery("/", c.QueryParam), err)
}

// confirmationQuery is the list's filter and sort, with the ticks of the form that has been read.
func confirmationQuery(c echo.Context) url.Values {
	query := c.Request().URL.Query()
	for _, name := range []string{"source", "all"} {
		query[name] = c.Request().Form[name]
	}
	return query
}

// showDeleteSelection names each source by its ID in its form, so that confirming cannot delete a source
// that has come to match the filter since.
func (h Handler) showDeleteSelection(c echo.Context) error {
	ids, err := h.selectedIDs(c)
	if err != nil {
		return err
	}
	sources, err := h.App.Sources(c.Request().Context(), ids)
	if err != nil {
		return err
	}
	if len(sources) == 0 {
		return respond.Errorf(http.StatusNotFound, "those sources have been deleted already")
	}
	return sourcesSection(c, http.StatusOK, "Delete sources", sourcepage.DeleteManyPage(sources, c.QueryParams()))
}
