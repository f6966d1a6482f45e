package handlers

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

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/static"
)

// stateJSON is the one message of the websocket: the whole state, so any may be skipped.
type stateJSON struct {
	Type    string       `json:"type"`
	Running []activeJSON `json:"running"`
	Waiting []activeJSON `json:"waiting"`
	Queued  int          `json:"queued"`
	Ended   []endedJSON  `json:"ended"`
}

// viewJSON takes its place for a page's own script. It stays the same while the page does.
type viewJSON struct {
	Type string `json:"type"`
	HTML string `json:"html"`
	// Assets is the version of the styles and scripts that HTML needs.
	Assets string `json:"assets"`
}

type activeJSON struct {
	ID       int64 `json:"id"`
	SourceID int64 `json:"source_id"`
	liveJSON
}

type endedJSON struct {
	ID       int64     `json:"id"`
	SourceID int64     `json:"source_id"`
	State    app.State `json:"state"`
}

func (s *Server) apiState(c echo.Context) error {
	if !c.QueryParams().Has("view") {
		return c.JSON(http.StatusOK, newStateJSON(s.config.App.Snapshot()))
	}
	m, err := s.feed.fresh(s.sharedState(c.Request())).message()
	if err != nil {
		return err
	}
	return c.JSONBlob(http.StatusOK, m.text)
}

// sharedState names what a request asks to see, and draws it for all who ask the same.
func (s *Server) sharedState(r *http.Request) (view string, draw func() ([]byte, error)) {
	query := r.URL.Query()
	if !query.Has("view") {
		return "", func() ([]byte, error) { return json.Marshal(newStateJSON(s.config.App.Snapshot())) }
	}
	return query.Encode(), func() ([]byte, error) { return s.drawView(context.WithoutCancel(r.Context()), query) }
}

func newStateJSON(now app.Snapshot) stateJSON {
	state := stateJSON{Type: "state", Running: []activeJSON{}, Waiting: []activeJSON{}, Ended: []endedJSON{}}
	for id, live := range now.Active {
		switch live.Phase {
		case app.PhaseQueued:
			state.Queued++
		case app.PhaseWaiting:
			state.Waiting = append(state.Waiting, activeJSON{id, live.SourceID, newLiveJSON(live)})
		default:
			state.Running = append(state.Running, activeJSON{id, live.SourceID, newLiveJSON(live)})
		}
	}
	for _, active := range [][]activeJSON{state.Waiting, state.Running} {
		slices.SortFunc(active, func(a, b activeJSON) int { return cmp.Compare(a.ID, b.ID) })
	}
	for _, ending := range now.Ended {
		state.Ended = append(state.Ended, endedJSON{ending.RunID, ending.SourceID, ending.State})
	}
	return state
}

func (s *Server) drawView(ctx context.Context, query url.Values) ([]byte, error) {
	page, err := s.loadView(ctx, query, s.config.App.Snapshot())
	if errors.Is(err, app.ErrNotFound) {
		page = problemPage(http.StatusNotFound, notFoundMessage)
	} else if err != nil {
		return nil, err
	}
	var html strings.Builder
	if err := page.Content.Render(ctx, &html); err != nil {
		return nil, err
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // It would double the size of the markup.
	err = encoder.Encode(viewJSON{"view", html.String(), static.Version()})
	return text.Bytes(), err
}
