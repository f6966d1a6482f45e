package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// sourceRequest is [sourceFields] as a request gives them. Watch and Expect are nil if it leaves them out.
type sourceRequest struct {
	Name    string           `json:"name"`
	Path    string           `json:"path"`
	Newest  bool             `json:"newest"`
	Group   string           `json:"group"`
	Watch   *bool            `json:"watch"`
	Format  dialect.Settings `json:"format"`
	Landing landingFields    `json:"landing"`
	Expect  json.RawMessage  `json:"expect"`
}

// sourceFields is the fields of a source that a request may set.
type sourceFields struct {
	Name    string           `json:"name"`
	Path    string           `json:"path"`
	Newest  bool             `json:"newest"`
	Group   string           `json:"group"`
	Watch   bool             `json:"watch"`
	Format  dialect.Settings `json:"format"`
	Landing landingFields    `json:"landing"`
	Expect  feed.Expect      `json:"expect"`
}

// landingFields is [app.LandingText]. A request may also give a number, or null for "".
type landingFields map[string]string

func (l *landingFields) UnmarshalJSON(data []byte) error {
	var given map[string]json.RawMessage
	if err := json.Unmarshal(data, &given); err != nil {
		return errors.New("landing must be an object")
	}
	if *l == nil {
		*l = landingFields{}
	}
	for name, value := range given {
		text, ok := scalarText(value)
		if !ok {
			return fmt.Errorf("landing.%s must be a string or a number", name)
		}
		(*l)[name] = text
	}
	return nil
}

func fieldsOf(s app.Source) sourceFields {
	return sourceFields{s.Name, s.Path, s.Newest, s.Group, s.Watch, s.Format, app.LandingText(s.Landing), s.Expect}
}

// readSource returns base with the fields that the request's body sets.
func readSource(c echo.Context, base app.Source) (app.Source, error) {
	f := sourceRequest{Name: base.Name, Path: base.Path, Newest: base.Newest, Group: base.Group, Format: base.Format}
	f.Landing = app.LandingText(base.Landing)
	if err := readJSON(c, &f); err != nil {
		return app.Source{}, err
	}
	watch := base.Watch || base.ID == 0 && feed.IsDated(f.Path)
	if f.Watch != nil {
		watch = *f.Watch
	}
	change, err := readExpect(f.Expect)
	if err != nil {
		return app.Source{}, err
	}
	expect, err := app.ChangeExpect(base.Expect, change)
	if err != nil {
		return app.Source{}, err
	}
	policy, err := app.ParseLanding(f.Landing)
	return app.Source{
		ID: base.ID, Name: f.Name, Path: f.Path, Newest: f.Newest, Group: f.Group, Watch: watch,
		Format: f.Format, Landing: policy, Expect: expect,
	}, err
}

// Source is an [app.SourceStatus].
type Source struct {
	ID int64 `json:"id"`
	sourceFields
	CreatedAt  time.Time     `json:"created_at"`
	LastRunID  int64         `json:"last_run_id,omitempty"`
	State      app.State     `json:"state,omitempty"`
	Warnings   []app.Warning `json:"warnings,omitempty"`
	DueAt      time.Time     `json:"due_at,omitzero"`
	WatchError string        `json:"watch_error,omitempty"`
	Current    currentWeight `json:"current"`
	weights
}

// currentWeight is a [weight.Current]. It has either figures or a Cause.
type currentWeight struct {
	*weight.Figures
	FailedFiles  int              `json:"failed_files,omitempty"`
	FilesInDoubt int              `json:"files_in_doubt,omitempty"`
	Stale        weight.Staleness `json:"stale,omitempty"`
	Cause        storage.Status   `json:"cause,omitempty"`
}

func newCurrentWeight(c weight.Current) currentWeight {
	current := currentWeight{Figures: c.Figures, FailedFiles: c.FailedFiles, FilesInDoubt: c.FilesInDoubt, Stale: c.Stale}
	if c.Figures == nil {
		current.Cause = c.Cause().Status
	}
	return current
}

func newSource(status app.SourceStatus, snapshot app.Snapshot) Source {
	source := Source{
		ID: status.ID, sourceFields: fieldsOf(status.Source), CreatedAt: status.CreatedAt.UTC(),
		LastRunID: status.LastRunID, weights: newWeights(status.Weights),
		Current:  newCurrentWeight(status.Current()),
		Warnings: status.WarningsAt(time.Now()), DueAt: status.DueAt.UTC(), WatchError: snapshot.WatchErrors[status.ID],
	}
	if status.LastRun != nil {
		source.State = status.LastRun.State
	}
	return source
}
