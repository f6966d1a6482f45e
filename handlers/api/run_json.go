package api

import (
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/landing"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// weights is the fields for an estimate and a count, which a Run and a Source share.
type weights struct {
	Estimate          *weight.EstimateTotal `json:"estimate,omitempty"`
	EstimateElapsedMS float64               `json:"estimate_elapsed_ms,omitempty"`
	NoInterval        string                `json:"no_interval,omitempty"`
	Exact             *weight.CountTotal    `json:"exact,omitempty"`
	ExactElapsedMS    float64               `json:"exact_elapsed_ms,omitempty"`
	Comparison        *comparison           `json:"comparison,omitempty"`
}

type comparison struct {
	RelativeError float64 `json:"relative_error"`
	Held          *bool   `json:"held,omitempty"`
}

func newComparison(c app.Comparison) comparison {
	out := comparison{RelativeError: c.RelativeError()}
	if c.Tested() {
		out.Held = new(c.Held())
	}
	return out
}

func newWeights(w app.Weights) (out weights) {
	if w.Estimate != nil {
		out.Estimate, out.EstimateElapsedMS = &w.Estimate.Total, milliseconds(w.Estimate.Elapsed)
		out.NoInterval = w.Estimate.NoInterval
	}
	if w.Count != nil {
		out.Exact, out.ExactElapsedMS = &w.Count.Total, milliseconds(w.Count.Elapsed)
	}
	c := w.Comparison()
	if c != nil {
		out.Comparison = new(newComparison(*c))
	}
	return out
}

// Run is an [app.Run].
type Run struct {
	ID         int64            `json:"id"`
	SourceID   int64            `json:"source_id"`
	Mode       app.Mode         `json:"mode"`
	State      app.State        `json:"state"`
	Error      string           `json:"error,omitempty"`
	Path       string           `json:"path"`
	Newest     bool             `json:"newest,omitempty"`
	Format     dialect.Settings `json:"format"`
	QueuedAt   time.Time        `json:"queued_at"`
	StartedAt  time.Time        `json:"started_at,omitzero"`
	FinishedAt time.Time        `json:"finished_at,omitzero"`
	ElapsedMS  float64          `json:"elapsed_ms,omitempty"`
	app.RunDetails
	weights
	Activity
}

func newRun(run app.Run, active app.ActiveRun) Run {
	out := Run{
		ID: run.ID, SourceID: run.SourceID, Mode: run.Mode, State: run.State, Error: run.Error,
		Path: run.Path, Newest: run.Newest, RunDetails: run.RunDetails, Format: run.Format,
		weights:  newWeights(run.Weights),
		QueuedAt: run.QueuedAt.UTC(), StartedAt: run.StartedAt.UTC(), FinishedAt: run.FinishedAt.UTC(),
	}
	if run.Active() {
		out.Activity = NewActivity(active)
	} else {
		out.ElapsedMS = milliseconds(run.FinishedAt.Sub(run.QueuedAt))
	}
	return out
}

// Activity is the fields that a Run has only while it is active.
type Activity struct {
	Phase    app.Phase       `json:"phase,omitempty"`
	Progress *progress       `json:"progress,omitempty"`
	Waiting  *landing.Status `json:"waiting,omitempty"`
}

type progress struct {
	Files          int64                 `json:"files"`
	FilesDone      int64                 `json:"files_done"`
	Bytes          int64                 `json:"bytes"`
	BytesDone      int64                 `json:"bytes_done"`
	RecordsSoFar   int64                 `json:"records_so_far"`
	BytesPerSecond int64                 `json:"bytes_per_second"`
	LeftMS         *int64                `json:"left_ms,omitempty"`
	Estimate       *weight.Approximation `json:"estimate,omitempty"`
}

// NewActivity converts the progress of a run.
func NewActivity(active app.ActiveRun) Activity {
	out := Activity{Phase: active.Phase, Waiting: active.Landing}
	p := active.Progress
	if p != nil {
		out.Progress = &progress{
			Files: p.Files, FilesDone: p.FilesDone, Bytes: p.Bytes, BytesDone: p.BytesDone,
			RecordsSoFar: p.Records, BytesPerSecond: int64(p.BytesPerSecond), Estimate: p.Estimate,
		}
		if left, known := p.TimeLeft(); known {
			out.Progress.LeftMS = new(left.Milliseconds())
		}
	}
	return out
}
