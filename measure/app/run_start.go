package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
)

// Errors from asking for a run, or to cancel one.
var (
	ErrBusy      = errors.New("this source has an active run of another mode; wait for it or cancel it")
	ErrEnded     = errors.New("this run has already ended")
	ErrStopping  = errors.New("the server is stopping")
	ErrQueueFull = errors.New("the queue is full")
)

// DefaultMaxActive is the most runs that may be queued, waiting or running. Each takes up to 20 kB.
const DefaultMaxActive = 50_000

// RunRequest asks for runs.
type RunRequest struct {
	Mode Mode
	// Seen, if set, is the newest run that the asker knew of. A source that has a newer one is not
	// weighed again, so that a double click starts one run however quickly that ends.
	Seen *int64
	// SkipLanding reads the files as they are. It also ends the wait of a run that is active.
	SkipLanding bool
	// Changed reads only the files that have changed since the source was last counted.
	Changed bool

	// watchedDigest is set by a watch, to what it saw.
	watchedDigest string
}

// StartRun queues a run of a source and returns its ID. If an active run will give the weights that
// are asked for, it returns that run's ID instead.
func (s *Service) StartRun(ctx context.Context, sourceID int64, request RunRequest) (int64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	source, err := s.config.Store.Source(ctx, sourceID)
	if err != nil {
		return 0, err
	}
	if j := s.jobs[sourceID]; j != nil && j.run.Mode != Both && j.run.Mode != request.Mode {
		return 0, ErrBusy
	}
	ids, err := s.enqueue(ctx, []Source{source}, request)
	if err != nil {
		return 0, err
	}
	return ids[0], nil
}

// StartRuns queues a run of each of these sources that has no active one, and returns each source's
// run. With [Request.Changed], a source in which nothing has changed gets none.
func (s *Service) StartRuns(ctx context.Context, sourceIDs []int64, request RunRequest) ([]int64, error) {
	if request.Changed {
		var err error
		if sourceIDs, err = s.withoutUnchanged(ctx, sourceIDs); err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	sources, err := s.config.Store.Sources(ctx, sourceIDs)
	if err != nil {
		return nil, err
	}
	return s.enqueue(ctx, sources, request)
}

func (s *Service) enqueue(ctx context.Context, sources []Source, request RunRequest) ([]int64, error) {
	if s.background.Err() != nil {
		return nil, ErrStopping
	}
	ids := make([]int64, 0, len(sources))
	var created []Run
	var owners []Source
	for _, source := range sources {
		j := s.jobs[source.ID]
		if j != nil && request.SkipLanding {
			j.stopWaiting()
		}
		if j != nil || (request.Seen != nil && source.LastRunID > *request.Seen) {
			ids = append(ids, source.LastRunID)
			continue
		}
		owners = append(owners, source)
		created = append(created, Run{
			SourceID: source.ID, Mode: request.Mode, State: Queued, QueuedAt: time.Now(),
			Path: source.Path, Newest: source.Newest, Format: source.Format,
			ListingDigest: request.watchedDigest, RunDetails: RunDetails{Watched: request.watchedDigest != ""},
		})
	}
	if limit := cmp.Or(s.config.MaxActive, DefaultMaxActive); len(created) > 0 && len(s.jobs)+len(created) > limit {
		return nil, fmt.Errorf("%w: it takes %s runs, has %s and was asked for %s more, so none was started; wait, cancel some, or weigh fewer sources at once",
			ErrQueueFull, humanize.Comma(int64(limit)), humanize.Comma(int64(len(s.jobs))), humanize.Comma(int64(len(created))))
	}
	if err := s.config.Store.CreateRuns(ctx, created); err != nil {
		return nil, fmt.Errorf("queue runs: %w", err)
	}
	for i, run := range created {
		s.launch(run, owners[i], request)
		ids = append(ids, run.ID)
	}
	return ids, nil
}

// CancelRun ends a run at once, even one whose read hangs. An estimate that it made is kept.
func (s *Service) CancelRun(ctx context.Context, runID int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	run, err := s.config.Store.Run(ctx, runID)
	if err != nil {
		return err
	}
	if !run.Active() {
		return ErrEnded
	}
	j := s.jobs[run.SourceID]
	if j == nil { // The Store could not record the end of this run.
		j = &job{run: run, cancel: func() {}}
	}
	return s.end(ctx, j, Cancelled, Files{})
}

// CancelAllRuns ends every active run.
func (s *Service) CancelAllRuns(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.endAll(ctx, Cancelled)
}

// The methods below need s.mu. Their writes ignore cancellation, since the job stops regardless.

func (s *Service) endAll(ctx context.Context, state State) error {
	err := s.config.Store.EndActiveRuns(context.WithoutCancel(ctx), state, time.Now())
	for _, j := range s.jobs {
		s.drop(j, state)
		if err != nil {
			j.run.State, j.run.FinishedAt = state, time.Now()
			s.saveLater(j.run, err)
		}
	}
	s.progress.publish()
	return err
}

func (s *Service) end(ctx context.Context, j *job, state State, files Files) error {
	ctx = context.WithoutCancel(ctx)
	j.run.State, j.run.FinishedAt = state, time.Now()
	err := s.config.Store.SaveRun(ctx, j.run, files)
	if err != nil {
		err = fmt.Errorf("store the result: %w", err)
		j.run.State, j.run.Error = Failed, err.Error()
		if cause := s.config.Store.SaveRun(ctx, j.run, Files{}); cause != nil {
			defer s.saveLater(j.run, cause)
		}
	}
	s.drop(j, j.run.State)
	return err
}

func (s *Service) drop(j *job, state State) {
	j.cancel()
	delete(s.jobs, j.run.SourceID)
	s.progress.finish(Ending{RunID: j.run.ID, SourceID: j.run.SourceID, State: state})
}
