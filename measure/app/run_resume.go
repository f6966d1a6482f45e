package app

import (
	"context"
	"fmt"

	"github.com/weighbridge/weighbridge/measure"
)

// Cluster does the counting on other machines, where it goes on while this one restarts.
type Cluster struct {
	// NewExecutor gives the farm for a count. One of the same name takes over that one's work.
	NewExecutor func(name string) measure.Executor
	// Detach, as the cause of a count's context, leaves its work running.
	Detach error
}

// executor is nil unless there is a cluster. The name is not one that another server's run could have.
func (s *Service) executor(j *job) measure.Executor {
	if s.config.Cluster == nil {
		return nil
	}
	return s.config.Cluster.NewExecutor(fmt.Sprintf("run%d-%d", j.id, j.queuedAt.UnixNano()))
}

// resume takes up what an earlier process left: its unfinished runs, its watches and its files.
func (s *Service) resume(ctx context.Context, sources []Source) error {
	if err := s.resumeRuns(ctx, sources); err != nil {
		return err
	}
	return s.recoverManagedFiles(ctx, sources)
}

func (s *Service) resumeRuns(ctx context.Context, sources []Source) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	active, err := s.config.Store.ActiveRuns(ctx)
	if err != nil {
		return err
	}
	byID := make(map[int64]Source, len(sources))
	for _, source := range sources {
		byID[source.ID] = source
	}
	for _, run := range active {
		// Waiting makes the Store forget the estimate, which is made afresh.
		run.State, run.Weighing = Waiting, Weighing{}
		if err := s.config.Store.SaveRun(ctx, run, Files{}); err != nil {
			return err
		}
		s.launch(run, byID[run.SourceID], RunRequest{Mode: run.Mode, SkipLanding: run.SkippedLanding})
	}
	for _, source := range sources {
		s.setWatch(source)
	}
	return nil
}
