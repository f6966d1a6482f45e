package handlers

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/dialect"
)

// sourceFields is what a request may set.
type sourceFields struct {
	Name    string           `json:"name"`
	Path    string           `json:"path"`
	Newest  bool             `json:"newest"`
	Group   string           `json:"group"`
	Watch   bool             `json:"watch"`
	Format  dialect.Settings `json:"format"`
	Landing landingJSON      `json:"landing"`
}

// landingJSON is [app.LandingText]. A request may also give a number, or null for "".
type landingJSON map[string]string

func (l *landingJSON) UnmarshalJSON(data []byte) error {
	var given map[string]json.RawMessage
	if err := json.Unmarshal(data, &given); err != nil {
		return errors.New("landing must be an object")
	}
	if *l == nil {
		*l = landingJSON{}
	}
	for name, value := range given {
		var text string
		if json.Unmarshal(value, &text) != nil {
			var number json.Number
			if json.Unmarshal(value, &number) != nil {
				return fmt.Errorf("landing.%s must be a string or a number", name)
			}
			text = number.String()
		}
		(*l)[name] = text
	}
	return nil
}

func fieldsOf(s app.Source) sourceFields {
	return sourceFields{s.Name, s.Path, s.Newest, s.Group, s.Watch, s.Format, app.LandingText(s.Landing)}
}

// read lays the request's body over the fields.
func (f *sourceFields) read(c echo.Context, id int64) (app.Source, error) {
	if err := readJSON(c, f); err != nil {
		return app.Source{}, err
	}
	policy, err := app.ParseLanding(f.Landing)
	return app.Source{
		ID: id, Name: f.Name, Path: f.Path, Newest: f.Newest, Group: f.Group, Watch: f.Watch, Format: f.Format, Landing: policy,
	}, err
}

type sourceJSON struct {
	ID int64 `json:"id"`
	sourceFields
	CreatedAt  time.Time     `json:"created_at"`
	LastRunID  int64         `json:"last_run_id,omitempty"`
	State      app.State     `json:"state,omitempty"`
	Warnings   []app.Warning `json:"warnings,omitempty"`
	DueAt      time.Time     `json:"due_at,omitzero"`
	WatchError string        `json:"watch_error,omitempty"`
	weighingJSON
}

func newSourceJSON(standing app.SourceStatus, now app.Snapshot) sourceJSON {
	source := sourceJSON{
		ID: standing.ID, sourceFields: fieldsOf(standing.Source), CreatedAt: standing.CreatedAt.UTC(),
		LastRunID: standing.LastRunID, weighingJSON: newWeighingJSON(standing.Weighing),
		Warnings: standing.WarningsAt(time.Now()), DueAt: standing.DueAt.UTC(), WatchError: now.WatchErrors[standing.ID],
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
	sort, now := c.QueryParam("sort"), s.config.App.Snapshot()
	filter, err := readFilter(c.QueryParams())
	if err := cmp.Or(err, oneOf("sort", strings.TrimPrefix(sort, "-"), app.SortKeys)); err != nil {
		return err
	}
	summary, err := s.config.App.Summary(c.Request().Context(), filter)
	if err != nil {
		return err
	}
	standings, err := s.config.Store.Standings(c.Request().Context(), filter, sort, page)
	if err != nil {
		return err
	}
	sources := make([]sourceJSON, len(standings))
	for i, standing := range standings {
		sources[i] = newSourceJSON(standing, now)
	}
	return c.JSON(http.StatusOK, struct {
		Sources []sourceJSON `json:"sources"`
		listing
	}{sources, newListing(c, page, summary.Sources)})
}

func (s *Server) apiAddSource(c echo.Context) error {
	var fields sourceFields
	source, err := fields.read(c, 0)
	if err != nil {
		return err
	}
	id, err := s.config.App.AddSource(c.Request().Context(), source)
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
	if source, err = fields.read(c, source.ID); err != nil {
		return err
	}
	if err := s.config.App.EditSource(c.Request().Context(), source); err != nil {
		return err
	}
	return s.sendSource(c, http.StatusOK, source.ID)
}

func (s *Server) apiDeleteSource(c echo.Context) error {
	return noContent(c, s.deleteOne(c.Request().Context(), pathID(c)))
}

func (s *Server) apiDeleteSources(c echo.Context) error {
	var body struct {
		IDs []int64 `json:"ids"`
	}
	if err := readJSON(c, &body); err != nil {
		return err
	}
	if body.IDs == nil {
		return &app.InvalidError{Field: "ids", Message: "give the ids of the sources to delete"}
	}
	deleted, err := s.config.App.DeleteSources(c.Request().Context(), body.IDs)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, map[string]int{"deleted": deleted})
}

func (s *Server) sendSource(c echo.Context, status int, id int64) error {
	standing, err := s.config.Store.Standing(c.Request().Context(), id)
	if err != nil {
		return err
	}
	return c.JSON(status, newSourceJSON(standing, s.config.App.Snapshot()))
}

func (s *Server) apiGroupSources(c echo.Context) error {
	var body struct {
		IDs   []int64 `json:"ids"`
		Group *string `json:"group"`
	}
	if err := readJSON(c, &body); err != nil {
		return err
	}
	if body.IDs == nil || body.Group == nil {
		return refusal(http.StatusBadRequest, `give the ids of the sources, and their group or ""`)
	}
	return noContent(c, s.config.App.SetGroup(c.Request().Context(), body.IDs, *body.Group))
}

func (s *Server) apiAddSamples(c echo.Context) error {
	if err := s.config.App.AddSamples(c.Request().Context()); err != nil {
		return err
	}
	return c.NoContent(http.StatusAccepted)
}
