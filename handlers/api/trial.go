package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/measure/app"
)

// Trial is the state of a plan's last trial load, with the stored result.
type Trial struct {
	app.TrialStatus
	Result *TrialResult `json:"result,omitempty"`
}

// TrialResult is the result of the last trial that was done.
type TrialResult struct {
	app.SavedTrial
	ChangedTables []string `json:"changed_tables,omitempty"`
}

func (h handler) listDatabases(c echo.Context) error {
	type entry struct {
		Name string `json:"name"`
		Kind string `json:"kind"`
		URL  string `json:"url"`
	}
	entries := []entry{}
	for _, db := range h.app.Databases() {
		entries = append(entries, entry{db.Name, string(db.Kind()), db.String()})
	}
	return c.JSON(http.StatusOK, map[string]any{"databases": entries})
}

func (h handler) getTrial(c echo.Context) error { return h.sendTrial(c, http.StatusOK) }

func (h handler) sendTrial(c echo.Context, status int) error {
	ctx := c.Request().Context()
	answer := Trial{TrialStatus: h.app.TrialStatus(ctx, group(c), 0)}
	settings, err := h.app.LoadSettings(ctx, group(c))
	if err != nil {
		return err
	}
	if settings.Trial != nil {
		made, err := h.app.PlanGroup(ctx, group(c), settings)
		if err != nil {
			return err
		}
		answer.Result = &TrialResult{SavedTrial: *settings.Trial, ChangedTables: settings.Trial.ChangedTables(made)}
		answer.Result.Versions = nil
	}
	// The result outlasts a restart, and can be removed.
	if answer.State == "" || answer.State == app.TrialDone {
		answer.TrialStatus = app.TrialStatus{State: "none"}
		if settings.Trial != nil {
			answer.TrialStatus = app.TrialStatus{State: app.TrialDone, Database: settings.Trial.Database}
		}
	}
	return c.JSON(status, answer)
}

func (h handler) startTrial(c echo.Context) error {
	var body struct {
		Database string `json:"database"`
	}
	if err := readJSON(c, &body); err != nil {
		return err
	}
	if err := h.app.StartTrial(c.Request().Context(), request.Actor(c), group(c), body.Database); err != nil {
		return err
	}
	return h.sendTrial(c, http.StatusAccepted)
}

func (h handler) cancelTrial(c echo.Context) error {
	if _, err := h.app.LoadSettings(c.Request().Context(), group(c)); err != nil {
		return err
	}
	return noContent(c, h.app.CancelTrial(c.Request().Context(), request.Actor(c), group(c)))
}

func (h handler) deleteTrial(c echo.Context) error {
	_, err := h.app.RemoveTrial(c.Request().Context(), request.Actor(c), group(c))
	return noContent(c, err)
}
