package api

import (
	"cmp"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/measure/app"
)

func inUTC(i app.Incident) app.Incident {
	i.OpenedAt, i.AcknowledgedAt, i.ResolvedAt = i.OpenedAt.UTC(), i.AcknowledgedAt.UTC(), i.ResolvedAt.UTC()
	return i
}

func (h handler) listIncidents(c echo.Context) error {
	filter, filterErr := request.IncidentFilter(c.QueryParams())
	page, pageErr := readPage(c)
	// A mistyped filter must not pass another source's incidents off as this one's.
	unknown := onlyParameters(c, "state", "kind", "source_id", "q", "group", "limit", "offset")
	if err := cmp.Or(unknown, filterErr, pageErr); err != nil {
		return err
	}
	found, err := h.app.Incidents(c.Request().Context(), filter, page)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, struct {
		Incidents []app.Incident `json:"incidents"`
		Paging
	}{convert(found.Items, inUTC), newPaging(c, page, found.Total)})
}

func (h handler) getIncident(c echo.Context) error {
	incident, err := h.app.Incident(c.Request().Context(), request.ID(c))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, inUTC(incident))
}

func (h handler) acknowledgeIncident(c echo.Context) error {
	var body struct {
		Note string `json:"note"`
	}
	if err := readJSON(c, &body); err != nil {
		return err
	}
	if err := h.app.AcknowledgeIncident(c.Request().Context(), request.Actor(c), request.ID(c), body.Note); err != nil {
		return err
	}
	return h.getIncident(c)
}

func (h handler) acknowledgeIncidents(c echo.Context) error {
	var body struct {
		IDs  []int64 `json:"ids"`
		Note string  `json:"note"`
	}
	if err := readJSON(c, &body); err != nil {
		return err
	}
	if body.IDs == nil {
		return &app.InvalidError{Field: "ids", Message: "give the ids of the incidents"}
	}
	acknowledged, err := h.app.AcknowledgeIncidents(c.Request().Context(), request.Actor(c), body.IDs, body.Note)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, map[string]int{"acknowledged": acknowledged})
}
