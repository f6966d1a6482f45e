package live

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weighbridge/weighbridge/measure/app"
)

// endedShown is how many ended runs a State lists.
const endedShown = 50

// logReader reads the event log from a cursor, and keeps what the websocket needs from it.
type logReader struct {
	app *app.Service
	// lastSignOut is the ID of the newest sign-out that has been read.
	lastSignOut atomic.Int64

	mu sync.Mutex
	// cursor is the ID of the last event that has been read.
	cursor int64
	// ended is oldest first. It is replaced and never changed, so callers may keep it.
	ended []EndedRun
}

// catchUp reads the events after the cursor, and returns the runs that ended last. It fetches only
// the newest events of each kind, since the log may have grown a lot while no client was listening.
func (r *logReader) catchUp(ctx context.Context) ([]EndedRun, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	last, err := r.app.LastEventID(ctx)
	if err != nil || last == r.cursor {
		return r.ended, err
	}
	newest := func(action app.Action, limit int) ([]app.Event, error) {
		return r.app.Events(ctx, app.EventQuery{
			AfterID: r.cursor, BeforeID: last + 1, Action: action, NewestFirst: true, Limit: limit,
		})
	}
	signOuts, signOutsErr := newest(app.BrowserSignedOut, 1)
	ends, endsErr := newest(app.RunEnded, endedShown)
	if err := cmp.Or(signOutsErr, endsErr); err != nil {
		return nil, err
	}

	ended := slices.Clip(r.ended)
	for _, event := range slices.Backward(ends) {
		var run app.RunValues
		if err := json.Unmarshal(event.After, &run); err != nil {
			return nil, fmt.Errorf("read event %d: %w", event.ID, err)
		}
		ended = append(ended, EndedRun{ID: run.RunID, SourceID: event.Subject.ID, State: run.State})
	}
	if len(signOuts) > 0 {
		r.lastSignOut.Store(signOuts[0].ID)
	}
	r.ended = ended[max(0, len(ended)-endedShown):]
	r.cursor = last
	return r.ended, nil
}
