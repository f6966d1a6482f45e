package handlers

import (
	"fmt"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/runs"
)

// sourceFields is what a request may set.
type sourceFields struct {
	Name   string           `json:"name"`
	Path   string           `json:"path"`
	Format dialect.Settings `json:"format"`
}

func fieldsOf(source runs.Source) sourceFields {
	return sourceFields{Name: source.Name, Path: source.Path, Format: source.Format}
}

func (f sourceFields) source(id int64) runs.Source {
	return runs.Source{ID: id, Name: f.Name, Path: f.Path, Format: f.Format}
}

type sourceJSON struct {
	ID int64 `json:"id"`
	sourceFields
	CreatedAt time.Time  `json:"created_at"`
	LastRunID int64      `json:"last_run_id,omitempty"`
	State     runs.State `json:"state,omitempty"`
	weighingJSON
}

func newSourceJSON(standing runs.Standing) sourceJSON {
	source := sourceJSON{
		ID: standing.ID, sourceFields: fieldsOf(standing.Source), CreatedAt: standing.CreatedAt.UTC(),
		LastRunID: standing.LastRunID, weighingJSON: newWeighingJSON(standing.Weighing),
	}
	if standing.LastRun != nil {
		source.State = standing.LastRun.State
	}
	return source
}

func (s *Server) apiListSources(c echo.Context) error {
	page, err := readPage(c)
	if err != nil {
		return err
	}
	summary, err := s.config.Store.Summary(c.Request().Context())
	if err != nil {
		return err
	}
	standings, err := s.config.Store.Standings(c.Request().Context(), page)
	if err != nil {
		return err
	}
	sources := make([]sourceJSON, len(standings))
	for i, standing := range standings {
		sources[i] = newSourceJSON(standing)
	}
	return c.JSON(http.StatusOK, struct {
		Sources []sourceJSON `json:"sources"`
		listing
	}{sources, newListing(c, page, summary.Sources)})
}

func (s *Server) apiAddSource(c echo.Context) error {
	var fields sourceFields
	if err := readJSON(c, &fields); err != nil {
		return err
	}
	id, err := s.config.Runs.AddSource(c.Request().Context(), fields.source(0))
	if err != nil {
		return err
	}
	c.Response().Header().Set("Location", fmt.Sprintf("/api/v1/sources/%d", id))
	return s.sendSource(c, http.StatusCreated, id)
}

func (s *Server) apiSource(c echo.Context) error { return s.sendSource(c, http.StatusOK, pathID(c)) }

func (s *Server) apiEditSource(c echo.Context) error {
	source, err := s.config.Store.Source(c.Request().Context(), pathID(c))
	if err != nil {
		return err
	}
	fields := fieldsOf(source)
	if err := readJSON(c, &fields); err != nil {
		return err
	}
	if err := s.config.Runs.EditSource(c.Request().Context(), fields.source(source.ID)); err != nil {
		return err
	}
	return s.sendSource(c, http.StatusOK, source.ID)
}

func (s *Server) apiDeleteSource(c echo.Context) error {
	if err := s.config.Runs.DeleteSource(c.Request().Context(), pathID(c)); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func (s *Server) sendSource(c echo.Context, status int, id int64) error {
	standing, err := s.config.Store.Standing(c.Request().Context(), id)
	if err != nil {
		return err
	}
	return c.JSON(status, newSourceJSON(standing))
}
