package pages

import (
	"errors"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web/planpage"
)

// trialProgressEvery is how often an open page learns what a running trial is doing.
const trialProgressEvery = time.Second

// showTrial sends a script that waits for a running trial only its progress. Planning lists the files, which
// would disturb the timing.
func (h Handler) showTrial(c echo.Context) error {
	if c.QueryParams().Has(planpage.WaitParam) {
		view := planpage.View{Group: c.QueryParam("group")}
		view.TrialStatus = h.App.TrialStatus(c.Request().Context(), view.Group, trialProgressEvery)
		if view.TrialStatus.State == app.TrialRunning {
			return respond.HTML(c, http.StatusOK, planpage.TrialProgress(view))
		}
	}
	return h.showPlan(trialTab)(c)
}

func pageTimedTables(_ Handler, c echo.Context, view *planpage.View) error {
	if view.Forecast != nil {
		view.Pager = planPager(c, "/plan/trial", len(view.Forecast.Tables))
	}
	return nil
}

func (h Handler) startTrial(c echo.Context, group string) error {
	err := h.App.StartTrial(c.Request().Context(), request.Actor(c), group, c.FormValue("database"))
	if errors.Is(err, app.ErrTrialRunning) {
		return &app.InvalidError{Field: "database", Message: err.Error()}
	}
	return err
}

func (h Handler) cancelTrial(c echo.Context, group string) error {
	return h.App.CancelTrial(c.Request().Context(), request.Actor(c), group)
}

func (h Handler) removeTrial(c echo.Context, group string) error {
	undo, err := h.App.RemoveTrial(c.Request().Context(), request.Actor(c), group)
	if err == nil {
		h.leaveNotice(c, notice{text: "Removed the trial.", undo: undo})
	}
	return err
}
