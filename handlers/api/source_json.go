package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// sourceFields is the fields of a source that a request may set.
type sourceFields struct {
	Name    string           `json:"name"`
	Path    string           `json:"path"`
	Newest  bool             `json:"newest"`
	Group   string           `json:"group"`
	Watch   bool             `json:"watch"`
	Format  dialect.Settings `json:"format"`
	Landing landingFields    `json:"landing"`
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

// readSource returns base with the fields that the request's body sets.
func readSource(c echo.Context, base app.Source) (app.Source, error) {
	f := fieldsOf(base)
	if err := readJSON(c, &f); err != nil {
		return app.Source{}, err
	}
	policy, err := app.ParseLanding(f.Landing)
	return app.Source{
		ID: base.ID, Name: f.Name, Path: f.Path, Newest: f.Newest, Group: f.Group, Watch: f.Watch,
		Format: f.Format, Landing: policy,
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
