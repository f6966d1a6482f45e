package handlers

import (
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
)

type runFields struct {
	Mode        string `json:"mode"`
	SkipLanding bool   `json:"skip_landing"`
	Changed     bool   `json:"changed"`
}

func (f runFields) request() (app.RunRequest, error) {
	mode, err := app.ParseMode(f.Mode)
	return app.RunRequest{Mode: mode, SkipLanding: f.SkipLanding, Changed: f.Changed}, err
}

func (s *Server) apiWeighSource(c echo.Context) error {
	var body runFields
	if err := readJSON(c, &body); err != nil {
		return err
	}
	request, err := body.request()
	if err != nil {
		return err
	}
	id, err := s.config.App.StartRun(c.Request().Context(), pathID(c), request)
	if err != nil {
		return err
	}
	c.Response().Header().Set("Location", fmt.Sprintf("/api/v1/runs/%d", id))
	return s.sendRun(c, http.StatusAccepted, id)
}

func (s *Server) apiWeighMany(c echo.Context) error {
	var body struct {
		runFields
		IDs []int64 `json:"ids"`
	}
	if err := readJSON(c, &body); err != nil {
		return err
	}
	request, err := body.request()
	if err == nil && body.IDs == nil {
		body.IDs, err = s.matching(c)
	}
	if err != nil {
		return err
	}
	ids, err := s.config.App.StartRuns(c.Request().Context(), body.IDs, request)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusAccepted, map[string][]int64{"ids": ids})
}

func (s *Server) apiRun(c echo.Context) error { return s.sendRun(c, http.StatusOK, pathID(c)) }

func (s *Server) apiCancelRun(c echo.Context) error {
	if err := s.config.App.CancelRun(c.Request().Context(), pathID(c)); err != nil {
		return err
	}
	return s.apiRun(c)
}

func (s *Server) sendRun(c echo.Context, status int, id int64) error {
	live := s.config.App.ActiveRun(id)
	run, err := s.config.Store.Run(c.Request().Context(), id)
	if err != nil {
		return err
	}
	return c.JSON(status, newRunJSON(run, live))
}

func (s *Server) apiListRuns(c echo.Context) error {
	ctx, now := c.Request().Context(), s.config.App.Snapshot()
	page, err := readPage(c)
	if err != nil {
		return err
	}
	source, err := s.config.Store.Source(ctx, pathID(c))
	if err != nil {
		return err
	}
	total, err := s.config.Store.RunCount(ctx, source.ID)
	if err != nil {
		return err
	}
	history, err := s.config.Store.History(ctx, source.ID, page)
	if err != nil {
		return err
	}
	listed := make([]runJSON, len(history))
	for i, run := range history {
		listed[i] = newRunJSON(run, now.Active[run.ID])
	}
	return c.JSON(http.StatusOK, struct {
		Runs []runJSON `json:"runs"`
		listing
	}{listed, newListing(c, page, total)})
}

func (s *Server) apiListFiles(c echo.Context) error {
	ctx := c.Request().Context()
	page, err := readPage(c)
	if err != nil {
		return err
	}
	run, err := s.config.Store.Run(ctx, pathID(c))
	if err != nil {
		return err
	}
	var files any = []struct{}{}
	var total int
	switch weight := app.Mode(c.QueryParam("weight")); {
	case weight != "" && weight != app.ExactOnly && weight != app.EstimateOnly:
		return &app.InvalidError{Field: "weight", Message: "weight must be exact or estimate"}
	case run.Count != nil && weight != app.EstimateOnly:
		total = run.Count.Total.Files
		files, err = s.config.Store.CountedFiles(ctx, run.ID, page)
	case run.Estimate != nil && weight != app.ExactOnly:
		total = run.Estimate.Total.Files
		files, err = s.config.Store.EstimatedFiles(ctx, run.ID, page)
	}
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, struct {
		Files any `json:"files"`
		listing
	}{files, newListing(c, page, total)})
}

func (s *Server) apiCancelAll(c echo.Context) error {
	return noContent(c, s.config.App.CancelAllRuns(c.Request().Context()))
}
