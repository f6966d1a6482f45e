package handlers

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/runs"
	"github.com/weighbridge/weighbridge/static"
	"github.com/weighbridge/weighbridge/store"
)

// stateJSON is the one message of the websocket: the whole state, so any may be skipped.
type stateJSON struct {
	Type    string       `json:"type"`
	Running []activeJSON `json:"running"`
	Waiting []activeJSON `json:"waiting"`
	Queued  int          `json:"queued"`
	Ended   []endedJSON  `json:"ended"`
	// HTML is the content of the view, if one was asked for, and Assets the version that it needs.
	HTML   string `json:"html,omitempty"`
	Assets string `json:"assets,omitempty"`
}

type activeJSON struct {
	ID       int64 `json:"id"`
	SourceID int64 `json:"source_id"`
	liveJSON
}

type endedJSON struct {
	ID       int64      `json:"id"`
	SourceID int64      `json:"source_id"`
	State    runs.State `json:"state"`
}

func (s *Server) apiState(c echo.Context) error {
	message, err := s.state(c.Request().Context(), c.QueryParams())
	if err != nil {
		return err
	}
	return c.JSONBlob(http.StatusOK, message)
}

func (s *Server) state(ctx context.Context, query url.Values) ([]byte, error) {
	now := s.config.Runs.Snapshot()
	state := stateJSON{Type: "state", Running: []activeJSON{}, Waiting: []activeJSON{}, Ended: []endedJSON{}}
	for _, id := range slices.Sorted(maps.Keys(now.Active)) {
		switch live := now.Active[id]; live.Phase {
		case runs.InLine:
			state.Queued++
		case runs.Arriving:
			state.Waiting = append(state.Waiting, activeJSON{id, live.SourceID, newLiveJSON(live)})
		default:
			state.Running = append(state.Running, activeJSON{id, live.SourceID, newLiveJSON(live)})
		}
	}
	for _, ending := range now.Ended {
		state.Ended = append(state.Ended, endedJSON{ending.RunID, ending.SourceID, ending.State})
	}
	if query.Has("view") {
		page, err := s.loadView(ctx, query, now)
		if errors.Is(err, store.ErrNotFound) {
			page = problemPage(http.StatusNotFound, notFoundMessage)
		} else if err != nil {
			return nil, err
		}
		var html strings.Builder
		if err := page.Content.Render(ctx, &html); err != nil {
			return nil, err
		}
		state.HTML, state.Assets = html.String(), static.Version()
	}

	var message bytes.Buffer
	encoder := json.NewEncoder(&message)
	encoder.SetEscapeHTML(false) // It would double the size of the markup.
	err := encoder.Encode(state)
	return message.Bytes(), err
}
