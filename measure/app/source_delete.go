package app

import (
	"cmp"
	"context"
	"errors"
)

// DeleteSource deletes a source with its runs, and with its sample or upload if it has one.
func (s *Service) DeleteSource(ctx context.Context, actor Actor, id int64) error {
	deleted, err := s.DeleteSources(ctx, actor, []int64{id})
	if err == nil && deleted == 0 {
		return ErrNotFound
	}
	return err
}

// DeleteSources deletes those of the sources that exist, and returns how many there were.
func (s *Service) DeleteSources(ctx context.Context, actor Actor, ids []int64) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sources, err := s.Sources(ctx, ids)
	if err != nil || len(sources) == 0 {
		return 0, err
	}
	var jobs []*job
	events := make([]Event, 0, len(sources))
	for _, source := range sources {
		j := cmp.Or(s.jobs[source.ID], s.unsaved[source.ID].job)
		if j != nil {
			jobs = append(jobs, j)
			events = append(events, stoppedEvent(actor, source, j.run.ID, Cancelled))
		}
		events = append(events, newEvent(actor, SourceDeleted, source.subject(), source.values(), nil))
	}
	orphaned, err := s.orphanedTrials(ctx, sources)
	if err != nil {
		return 0, err
	}
	for _, group := range orphaned {
		events = append(events, newEvent(actor, TrialChanged, planSubject(group), nil, nil))
	}
	deleteRows := func(tx Tx) ([]Event, error) {
		for _, group := range orphaned {
			if err := tx.SaveTrial(group, nil); err != nil {
				return nil, err
			}
		}
		resolved, err := incidentsBeforeDelete(tx, actor, sources)
		if err != nil {
			return nil, err
		}
		return append(resolved, events...), tx.DeleteSources(ids)
	}
	err = s.commit(ctx, deleteRows)
	if errors.Is(err, ErrDiskFull) {
		// Removing an upload or a sample makes the room in which to record the deletion.
		s.removeFilesOf(sources)
		err = s.commit(ctx, deleteRows)
	}
	if err != nil {
		return 0, err
	}

	for _, j := range jobs {
		s.dropJob(j)
	}
	for _, source := range sources {
		s.stopWatch(source.ID)
		s.lastLanded.Delete(source.ID)
	}
	s.removeFilesOf(sources)
	return len(sources), nil
}

func (s *Service) removeFilesOf(sources []Source) {
	for _, source := range sources {
		if source.ManagedFile != "" {
			s.removeManaged(source.ManagedFile)
		}
	}
}
