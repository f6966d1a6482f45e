package app

import (
	"context"
	"fmt"
	"time"
)

// RunValues is the [Event.After] of a run's event. It holds no messages, since those may quote a file,
// and the log outlasts the source. The run and its delivery have them.
type RunValues struct {
	RunID int64 `json:"run_id"`
	Mode  Mode  `json:"mode,omitempty"`
	State State `json:"state,omitempty"`
	// SkipLanding is set if the run was queued to read the files as they are.
	SkipLanding bool `json:"skip_landing,omitempty"`
	// Records and the codes of Warnings are those of the run's count, and of the deliveries that it stored at its end.
	Records  *int64   `json:"records,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// stoppedEvent records the end of a run that was cancelled or interrupted.
func stoppedEvent(actor Actor, source Source, runID int64, state State) Event {
	return newEvent(actor, RunEnded, source.subject(), nil, RunValues{RunID: runID, State: state})
}

// CancelRun ends a run at once, even one whose read hangs. An estimate that the run made is kept.
func (s *Service) CancelRun(ctx context.Context, actor Actor, runID int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	run, err := s.Run(ctx, runID)
	if err != nil {
		return err
	}
	if !run.Active() {
		return ErrEnded
	}
	j := s.jobs[run.SourceID]
	if j == nil { // The run has stopped, but the Store could not record its end.
		source, err := s.Source(ctx, run.SourceID)
		if err != nil {
			return err
		}
		j = &job{run: run, source: source, cancel: func() {}}
	}
	return s.endJob(ctx, actor, j, Cancelled, Files{})
}

// CancelAllRuns ends every active run.
func (s *Service) CancelAllRuns(ctx context.Context, actor Actor) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.endAllJobs(ctx, actor, Cancelled)
}

// endAllJobs stops every job, even if the Store cannot record that. The caller holds s.mu.
func (s *Service) endAllJobs(ctx context.Context, actor Actor, state State) error {
	jobs := make([]*job, 0, len(s.jobs)+len(s.unsaved))
	for _, j := range s.jobs {
		jobs = append(jobs, j)
	}
	for _, end := range s.unsaved {
		jobs = append(jobs, end.job)
	}
	if len(jobs) == 0 {
		return nil
	}
	now := time.Now()
	err := s.commit(ctx, func(tx Tx) ([]Event, error) {
		events := make([]Event, len(jobs))
		for i, j := range jobs {
			events[i] = stoppedEvent(actor, j.source, j.run.ID, state)
		}
		return events, tx.EndActiveRuns(state, now)
	})
	for _, j := range jobs {
		if err == nil {
			s.dropJob(j)
		} else if j.run.Active() {
			s.dropJob(j)
			j.run.State, j.run.FinishedAt = state, now
			s.saveEndLater(actor, j, err)
		}
	}
	return err
}

// endJob stops a job and stores its run with any files that it weighed. If the Store cannot take the
// result, the run fails. The caller holds s.mu.
func (s *Service) endJob(ctx context.Context, actor Actor, j *job, state State, files Files) error {
	j.run.State, j.run.FinishedAt = state, time.Now()
	err := s.saveEnd(ctx, actor, j, files)
	if err == nil {
		s.dropJob(j)
		return nil
	}
	err = fmt.Errorf("store the result: %w", err)
	j.run.State, j.run.Error = Failed, err.Error()
	j.changes = deliveryChanges{}
	secondErr := s.saveEnd(ctx, actor, j, Files{})
	s.dropJob(j)
	if secondErr != nil {
		s.saveEndLater(actor, j, secondErr)
	}
	return err
}

// dropJob stops a job's work and removes the job from memory. The caller holds s.mu.
func (s *Service) dropJob(j *job) {
	j.cancel()
	delete(s.jobs, j.run.SourceID)
	delete(s.unsaved, j.run.SourceID)
	s.progress.remove(j.run.ID)
}
