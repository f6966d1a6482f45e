package live

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/api"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/static"
)

// State is the message for a client that names no view.
type State struct {
	Type    string      `json:"type"`
	Running []ActiveRun `json:"running"`
	Waiting []ActiveRun `json:"waiting"`
	Queued  int         `json:"queued"`
	Ended   []EndedRun  `json:"ended"`
}

// ActiveRun is a run that is running or waiting.
type ActiveRun struct {
	ID       int64 `json:"id"`
	SourceID int64 `json:"source_id"`
	api.Activity
}

// EndedRun is a run that ended since the server started.
type EndedRun struct {
	ID       int64     `json:"id"`
	SourceID int64     `json:"source_id"`
	State    app.State `json:"state"`
}

// View is the message for a page's own script: the markup of the page's content.
type View struct {
	Type string `json:"type"`
	HTML string `json:"html"`
	// Assets is the version of the styles and scripts that HTML needs.
	Assets string `json:"assets"`
}

func (s *Server) serveState(c echo.Context) error {
	if !c.QueryParams().Has("view") {
		state, err := s.loadState(c.Request().Context())
		if err != nil {
			return err
		}
		return c.JSON(http.StatusOK, state)
	}
	m, err := s.frames.fresh(s.subscription(c.Request())).message()
	if err != nil {
		return err
	}
	return c.JSONBlob(http.StatusOK, m.text)
}

// subscription returns a function that renders what a request asks to see, and a key that is equal
// for the requests that can share the result.
func (s *Server) subscription(r *http.Request) (key string, render renderFunc) {
	ctx := context.WithoutCancel(r.Context()) // Other clients may be waiting for the result.
	query := r.URL.Query()
	if query.Has("view") {
		return query.Encode(), func() ([]byte, error) { return s.renderView(ctx, query) }
	}
	return "", func() ([]byte, error) {
		state, err := s.loadState(ctx)
		if err != nil {
			return nil, err
		}
		return json.Marshal(state)
	}
}

func (s *Server) loadState(ctx context.Context) (State, error) {
	// A run's end is in the log before the run leaves the snapshot, so in this order no run is missed.
	active := s.config.App.Snapshot().Active
	ended, err := s.log.catchUp(ctx)
	for _, run := range ended {
		delete(active, run.ID)
	}
	state := State{Type: "state", Running: []ActiveRun{}, Waiting: []ActiveRun{}, Ended: append([]EndedRun{}, ended...)}
	for id, run := range active {
		switch run.Phase {
		case app.PhaseQueued:
			state.Queued++
		case app.PhaseWaiting:
			state.Waiting = append(state.Waiting, ActiveRun{id, run.SourceID, api.NewActivity(run)})
		default:
			state.Running = append(state.Running, ActiveRun{id, run.SourceID, api.NewActivity(run)})
		}
	}
	byID := func(a, b ActiveRun) int { return cmp.Compare(a.ID, b.ID) }
	slices.SortFunc(state.Waiting, byID)
	slices.SortFunc(state.Running, byID)
	return state, err
}

func (s *Server) renderView(ctx context.Context, query url.Values) ([]byte, error) {
	// A page's socket, too, must learn of a sign-out.
	if _, err := s.log.catchUp(ctx); err != nil {
		return nil, err
	}
	page, err := s.config.View(ctx, query)
	if errors.Is(err, app.ErrNotFound) {
		page = respond.ErrorPage(err)
	} else if err != nil {
		return nil, err
	}
	var html strings.Builder
	if err := page.Content.Render(ctx, &html); err != nil {
		return nil, err
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // Escaping would double the size of the markup.
	err = encoder.Encode(View{"view", html.String(), static.Version()})
	return text.Bytes(), err
}
