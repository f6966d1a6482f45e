package runs

import (
	"context"
	"errors"
	"time"

	"github.com/weighbridge/weighbridge/measure"
)

// Errors that a Store returns.
var (
	ErrNotFound  = errors.New("not found")
	ErrNameTaken = errors.New("another source has that name; choose a different one")
)

// Store is the storage that a [Service] needs. Each call is atomic.
type Store interface {
	CreateSource(ctx context.Context, source Source) (id int64, err error)
	// UpdateSource also forgets the source's Standing if its path or settings change.
	UpdateSource(ctx context.Context, source Source) error
	// DeleteSource also deletes the source's runs.
	DeleteSource(ctx context.Context, id int64) error
	Source(ctx context.Context, id int64) (Source, error)
	AllSources(ctx context.Context) ([]Source, error)

	// CreateRuns sets the ID of each run, and makes it the last run of its source.
	CreateRuns(ctx context.Context, runs []Run) error
	Run(ctx context.Context, id int64) (Run, error)
	// SaveRun stores the run's state and times, and the weights for which files are given.
	SaveRun(ctx context.Context, run Run, files Files) error
	// EndActiveRuns gives every unfinished run that final state.
	EndActiveRuns(ctx context.Context, state State, at time.Time) error
}

// Files holds the per-file results behind a run's totals.
type Files struct {
	Estimated []measure.FileEstimate
	Counted   []measure.FileCount
}
