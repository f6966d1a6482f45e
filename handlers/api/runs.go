package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/measure/app"
)

// runFields is the body of a call that starts runs.
type runFields struct {
	Mode        string `json:"mode"`
	SkipLanding bool   `json:"skip_landing"`
	Changed     bool   `json:"changed"`
}

func (f runFields) options() (app.RunRequest, error) {
	mode, err := app.ParseMode(f.Mode)
	return app.RunRequest{Mode: mode, SkipLanding: f.SkipLanding, Changed: f.Changed}, err
}

func (h handler) startRun(c echo.Context) error {
	var body runFields
	if err := readJSON(c, &body); err != nil {
		return err
	}
	options, err := body.options()
	if err != nil {
		return err
	}
	id, err := h.app.StartRun(c.Request().Context(), request.Actor(c), request.ID(c), options)
	if err != nil {
		return err
	}
	setLocation(c, "runs", id)
	return h.sendRun(c, http.StatusAccepted, id)
}

func (h handler) startRuns(c echo.Context) error {
	var body struct {
		runFields
		IDs []int64 `json:"ids"`
	}
	if err := readJSON(c, &body); err != nil {
		return err
	}
	options, err := body.options()
	if err == nil && body.IDs == nil {
		body.IDs, err = request.MatchingIDs(c, h.app)
	}
	if err != nil {
		return err
	}
	ids, err := h.app.StartRuns(c.Request().Context(), request.Actor(c), body.IDs, options)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusAccepted, map[string][]int64{"ids": ids})
}

func (h handler) cancelRun(c echo.Context) error {
	if err := h.app.CancelRun(c.Request().Context(), request.Actor(c), request.ID(c)); err != nil {
		return err
	}
	return h.getRun(c)
}

func (h handler) cancelAllRuns(c echo.Context) error {
	return noContent(c, h.app.CancelAllRuns(c.Request().Context(), request.Actor(c)))
}

func (h handler) getRun(c echo.Context) error { return h.sendRun(c, http.StatusOK, request.ID(c)) }

func (h handler) sendRun(c echo.Context, status int, id int64) error {
	active := h.app.ActiveRun(id)
	run, err := h.app.Run(c.Request().Context(), id)
	if err != nil {
		return err
	}
	return c.JSON(status, newRun(run, active))
}

func (h handler) listRuns(c echo.Context) error {
	page, err := readPage(c)
	if err != nil {
		return err
	}
	snapshot := h.app.Snapshot()
	runs, err := h.app.Runs(c.Request().Context(), request.ID(c), page)
	if err != nil {
		return err
	}
	listed := convert(runs.Items, func(run app.Run) Run { return newRun(run, snapshot.Active[run.ID]) })
	return c.JSON(http.StatusOK, struct {
		Runs []Run `json:"runs"`
		Paging
	}{listed, newPaging(c, page, runs.Total)})
}

func (h handler) listFiles(c echo.Context) error {
	page, err := readPage(c)
	if err != nil {
		return err
	}
	files, err := h.app.RunFiles(c.Request().Context(), request.ID(c), app.Mode(c.QueryParam("weight")), page)
	if err != nil {
		return err
	}
	var listed any = []struct{}{}
	if files.Counted != nil {
		// A dump's DDL is stored for plans. It may run to megabytes, and is no part of a FILE.
		for i := range files.Counted {
			files.Counted[i].DDL = ""
		}
		listed = files.Counted
	} else if files.Estimated != nil {
		listed = files.Estimated
	}
	return c.JSON(http.StatusOK, struct {
		Files any `json:"files"`
		Paging
	}{listed, newPaging(c, page, files.Total)})
}
