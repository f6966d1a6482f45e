package app

import (
	"context"
	"fmt"
	"time"

	"github.com/weighbridge/weighbridge/measure"
)

// Cluster counts on other machines, where the work goes on while the server restarts.
type Cluster struct {
	// NewExecutor returns the executor for one count. An executor takes over the work of an earlier one
	// with the same name.
	NewExecutor func(name string) measure.Executor
	// Detach is the cause with which to cancel a count so that its tasks keep running.
	Detach error
}

// executor is nil unless there is a cluster. The time in its name tells the runs of two servers apart.
// location is "" for the count that gives the source its weight.
func (s *Service) executor(j *job, location string) measure.Executor {
	if s.config.Cluster == nil {
		return nil
	}
	name := fmt.Sprintf("run%d-%d", j.id, j.queuedAt.UnixNano())
	if location != "" {
		name += fmt.Sprintf("-%x", hashText(location))
	}
	return s.config.Cluster.NewExecutor(name)
}

// recoverRuns deals with the runs that the last process left active, and then starts the watches.
func (s *Service) recoverRuns(ctx context.Context, sources []Source) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	active, err := s.config.Store.ActiveRuns(ctx)
	switch {
	case err != nil || len(active) == 0:
	case s.config.Cluster == nil:
		err = s.interruptRuns(ctx, active, sourcesByID(sources))
	default:
		err = s.resumeRuns(ctx, active, sourcesByID(sources))
	}
	if err != nil {
		return err
	}
	for _, source := range sources {
		s.setWatch(source)
	}
	return nil
}

func (s *Service) interruptRuns(ctx context.Context, active []Run, sources map[int64]Source) error {
	return s.commit(ctx, func(tx Tx) ([]Event, error) {
		events := make([]Event, len(active))
		for i, run := range active {
			events[i] = stoppedEvent(ActorServer, sources[run.SourceID], run.ID, Interrupted)
		}
		return events, tx.EndActiveRuns(Interrupted, time.Now())
	})
}

func (s *Service) resumeRuns(ctx context.Context, active []Run, sources map[int64]Source) error {
	for _, run := range active {
		// The run starts again at the landing check, and makes a new estimate.
		run.State, run.Weights = Waiting, Weights{}
		if err := s.saveProgress(ctx, run, Files{}); err != nil {
			return err
		}
		request := RunRequest{Mode: run.Mode, SkipLanding: run.SkippedLanding}
		s.launch(&job{run: run, source: sources[run.SourceID], request: request})
	}
	return nil
}
