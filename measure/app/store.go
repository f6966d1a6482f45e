package app

import (
	"context"
	"errors"
	"time"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// Errors that a Store returns.
var (
	ErrNotFound  = errors.New("not found")
	ErrNameTaken = errors.New("another source has that name; choose a different one")
)

// Store is the storage that a [Service] needs. Each call is atomic.
type Store interface {
	SummaryStore

	// SaveSources updates each source that has an ID, and creates the others and sets theirs. It forgets
	// the Standing of a source whose path or settings change.
	SaveSources(ctx context.Context, sources []Source) error
	// DeleteSources also deletes their runs.
	DeleteSources(ctx context.Context, ids []int64) error
	Source(ctx context.Context, id int64) (Source, error)
	// Sources and AllSources are in order of name. An ID that no source has is passed over.
	Sources(ctx context.Context, ids []int64) ([]Source, error)
	AllSources(ctx context.Context) ([]Source, error)
	// CountedListings gives, by ID, the Listing of each source whose last run counted all of it.
	CountedListings(ctx context.Context) (map[int64]string, error)
	// PresentFiles gives the files of the source's present count, if it has one.
	PresentFiles(ctx context.Context, sourceID int64) ([]weight.FileCount, error)

	// CreateRuns sets the ID of each run, and makes it the last run of its source.
	CreateRuns(ctx context.Context, runs []Run) error
	Run(ctx context.Context, id int64) (Run, error)
	// Prepare gives files a head start on SaveRun, while the caller does something else.
	Prepare(files Files) Files
	// SaveRun stores the run's state and times, and the weights for which files are given. A run
	// that is Waiting loses its estimate, and a count that is Done joins the source's deliveries.
	SaveRun(ctx context.Context, run Run, files Files) error
	// ActiveRuns are those that have not finished, the oldest first.
	ActiveRuns(ctx context.Context) ([]Run, error)
	// EndActiveRuns gives every unfinished run that final state.
	EndActiveRuns(ctx context.Context, state State, at time.Time) error
}

// Files holds the per-file results behind a run's totals.
type Files struct {
	Estimated []weight.FileEstimate
	Counted   []weight.FileCount
	// Prepared is the Store's own.
	Prepared any
}
