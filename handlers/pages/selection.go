package pages

import (
	"net/http"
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
	return h.stayWithNotice(c, notice{text: sourcepage.MoveNotice(move.Sources, group), undo: move.Undo})
}

// deleteSelection asks for confirmation first. That form names each source by its ID, so that
// confirming cannot delete a source that has come to match the filter since.
func (h Handler) deleteSelection(c echo.Context) error {
	ids, err := h.selectedIDs(c)
	if err != nil {
		return err
	}
	if c.FormValue("sure") != "" {
		deleted, err := h.App.DeleteSources(c.Request().Context(), request.Actor(c), ids)
		if err == nil {
			h.leaveNotice(c, notice{text: sourcepage.DeleteNotice(deleted)})
		}
		return redirect(c, sourcepage.WithListQuery("/", c.QueryParam), err)
	}
	sources, err := h.App.Sources(c.Request().Context(), ids)
	if err != nil {
		return err
	}
	return sourcesSection(c, http.StatusOK, "Delete sources", sourcepage.DeleteManyPage(sources, c.QueryParams()))
}
