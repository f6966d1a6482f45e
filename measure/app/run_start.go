package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/weighbridge/weighbridge/measure/wording"
)

// defaultMaxActive is the most runs that may be queued, waiting or running. Each takes up to 20 kB.
const defaultMaxActive = 50_000

// RunRequest is the options for starting runs.
type RunRequest struct {
	Mode Mode
	// Seen, if set, is the ID of the newest run that the caller knew of. A source that has a newer run
	// is not weighed again, so that a double click starts one run however quickly that run ends.
	Seen *int64
	// SkipLanding reads the files as they are. It also ends the wait of a run that is active.
	SkipLanding bool
	// Changed reads only the files that have changed since the source was last counted.
	Changed bool

	// watchedDigest is the landing digest of the files that made a watch ask for the run, or "" if no watch did.
	watchedDigest string
}

// StartRun queues a run of a source and returns its ID. If an active run will give the weights that
// are asked for, it returns that run's ID instead.
func (s *Service) StartRun(ctx context.Context, actor Actor, sourceID int64, request RunRequest) (int64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	source, err := s.Source(ctx, sourceID)
	if err != nil {
		return 0, err
	}
	if s.isBusy(sourceID, request.Mode) {
		return 0, ErrBusy
	}
	ids, err := s.enqueue(ctx, actor, []Source{source}, request)
	if err != nil {
		return 0, err
	}
	return ids[0], nil
}

// isBusy reports whether a source has an active run that will not give the weights of that mode.
// The caller holds s.mu.
func (s *Service) isBusy(sourceID int64, mode Mode) bool {
	j := s.jobs[sourceID]
	return j != nil && j.run.Mode != Both && j.run.Mode != mode
}

// WithoutBusy leaves out the sources for which [Service.StartRun] would return [ErrBusy].
func (s *Service) WithoutBusy(sourceIDs []int64, mode Mode) []int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(sourceIDs), func(id int64) bool { return s.isBusy(id, mode) })
}

// RepeatRun starts a run in the mode of an earlier one, with the source's present path and settings.
func (s *Service) RepeatRun(ctx context.Context, actor Actor, runID int64, request RunRequest) (int64, error) {
	run, err := s.Run(ctx, runID)
	if err != nil {
		return 0, err
	}
	request.Mode = run.Mode
	return s.StartRun(ctx, actor, run.SourceID, request)
}

// StartRuns queues a run of each of these sources that has no active one, and returns the ID of each
// source's run. With [RunRequest.Changed], a source in which nothing has changed gets none.
func (s *Service) StartRuns(ctx context.Context, actor Actor, sourceIDs []int64, request RunRequest) ([]int64, error) {
	if request.Changed {
		var err error
		sourceIDs, err = s.changedSources(ctx, sourceIDs, request.SkipLanding)
		if err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	sources, err := s.Sources(ctx, sourceIDs)
	if err != nil {
		return nil, err
	}
	return s.enqueue(ctx, actor, sources, request)
}

// enqueue starts all the new runs or none. The caller holds s.mu.
func (s *Service) enqueue(ctx context.Context, actor Actor, sources []Source, request RunRequest) ([]int64, error) {
	if s.background.Err() != nil {
		return nil, ErrStopping
	}
	ids := make([]int64, 0, len(sources))
	jobs := make([]*job, 0, len(sources))
	var toSkip []*job
	for _, source := range sources {
		active := s.jobs[source.ID]
		if active != nil && request.SkipLanding && active.waiting.Err() == nil {
			toSkip = append(toSkip, active)
		}
		if active != nil || (request.Seen != nil && source.LastRunID > *request.Seen) {
			ids = append(ids, source.LastRunID)
			continue
		}
		jobs = append(jobs, &job{run: newRun(source, request), source: source, request: request})
	}
	if err := s.skipLanding(ctx, actor, toSkip); err != nil {
		return nil, err
	}
	if len(jobs) == 0 {
		return ids, nil
	}
	if err := s.checkQueueRoom(len(jobs)); err != nil {
		return nil, err
	}
	if err := s.addRuns(ctx, actor, jobs); err != nil {
		return nil, fmt.Errorf("queue runs: %w", err)
	}
	for _, j := range jobs {
		s.launch(j)
		ids = append(ids, j.id)
	}
	return ids, nil
}

// skipLanding tells active jobs to read their files as they are. The caller holds s.mu.
func (s *Service) skipLanding(ctx context.Context, actor Actor, jobs []*job) error {
	if len(jobs) == 0 {
		return nil
	}
	events := make([]Event, len(jobs))
	for i, j := range jobs {
		events[i] = newEvent(actor, RunLandingSkipped, j.source.subject(), nil, RunValues{RunID: j.id})
	}
	if err := s.commit(ctx, func(Tx) ([]Event, error) { return events, nil }); err != nil {
		return err
	}
	for _, j := range jobs {
		j.stopWaiting()
	}
	return nil
}

func newRun(source Source, request RunRequest) Run {
	return Run{
		SourceID: source.ID, Mode: request.Mode, State: Queued, QueuedAt: time.Now(),
		Path: source.Path, Newest: source.Newest, Format: source.Format,
		LandingDigest: request.watchedDigest, RunDetails: RunDetails{Watched: request.watchedDigest != ""},
	}
}

func (s *Service) checkQueueRoom(newRuns int) error {
	limit := cmp.Or(s.config.MaxActive, defaultMaxActive)
	if len(s.jobs)+newRuns <= limit {
		return nil
	}
	comma := func(n int) string { return humanize.Comma(int64(n)) }
	return fmt.Errorf("%w: it takes %s, has %s and was asked for %s more, so none was started; "+
		"wait, cancel some, or weigh fewer sources at once", ErrQueueFull, wording.Plural(limit, "run"), comma(len(s.jobs)), comma(newRuns))
}

// addRuns stores the jobs' runs and sets their IDs. The caller holds s.mu.
func (s *Service) addRuns(ctx context.Context, actor Actor, jobs []*job) error {
	for _, j := range jobs {
		// The Store allows a source one active run.
		if err := s.saveUnsavedEnd(ctx, j.source.ID); err != nil {
			return err
		}
	}
	return s.commit(ctx, func(tx Tx) (events []Event, err error) {
		events = make([]Event, len(jobs))
		for i, j := range jobs {
			j.run.ID, err = tx.AddRun(j.run)
			if err != nil {
				return nil, err
			}
			values := RunValues{RunID: j.run.ID, Mode: j.run.Mode, SkipLanding: j.request.SkipLanding}
			events[i] = newEvent(actor, RunQueued, j.source.subject(), nil, values)
		}
		return events, nil
	})
}
