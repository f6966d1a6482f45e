package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
)

// CheckFields is the body of a call to check a delivery.
type CheckFields struct {
	Source             string `json:"source"`
	Date               string `json:"date,omitempty"`
	AcceptAcknowledged bool   `json:"accept_acknowledged,omitempty"`
}

// Check is the JSON of an [app.Check].
type Check struct {
	Passed   bool           `json:"passed"`
	State    app.CheckState `json:"state"`
	Reason   string         `json:"reason,omitempty"`
	SourceID int64          `json:"source_id"`
	Source   string         `json:"source"`
	Date     feed.Date      `json:"date,omitempty"`
	Delivery *Delivery      `json:"delivery,omitempty"`
	Compared int            `json:"compared"`
	Faults   []CheckFault   `json:"faults"`
}

// CheckFault is the JSON of an [app.CheckFault].
type CheckFault struct {
	Kind         feed.Kind `json:"kind"`
	Message      string    `json:"message"`
	Detail       string    `json:"detail,omitempty"`
	IncidentID   int64     `json:"incident_id,omitempty"`
	Acknowledged bool      `json:"acknowledged,omitempty"`
}

func (h handler) check(c echo.Context) error {
	var body CheckFields
	if err := readJSON(c, &body); err != nil {
		return err
	}
	// A date that was put in the query, and ignored, would have another day's delivery checked.
	if len(c.QueryParams()) > 0 {
		return &app.InvalidError{Message: "this call takes its fields in the body, and no query"}
	}
	found, err := h.app.Check(c.Request().Context(), request.Actor(c), app.CheckRequest(body))
	if err != nil {
		return err
	}
	shown := Check{
		Passed: found.State == app.CheckPassed, State: found.State, Reason: found.Reason,
		SourceID: found.Source.ID, Source: found.Source.Name, Date: found.Date, Compared: found.Compared,
		Faults: convert(found.Faults, func(f app.CheckFault) CheckFault {
			return CheckFault{f.Kind, f.Message, f.Detail, f.IncidentID, f.Acknowledged}
		}),
	}
	if found.Delivery != nil {
		shown.Delivery = new(newDelivery(*found.Delivery))
	}
	return c.JSON(http.StatusOK, shown)
}
