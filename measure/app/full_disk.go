package app

import (
	"context"
	"errors"
	"runtime"
	"syscall"
	"time"

	"github.com/weighbridge/weighbridge/measure/landing"
)

// saveAgainEvery is how often the Service tries again to store the ends of runs.
const saveAgainEvery = time.Second

// errWindowsDiskFull is ERROR_DISK_FULL, which Go does not map to ENOSPC.
const errWindowsDiskFull = syscall.Errno(112)

// translateDiskFull turns each system's error for a full disk into ErrDiskFull, and leaves other errors alone.
func translateDiskFull(err error) error {
	fullOnWindows := runtime.GOOS == "windows" && errors.Is(err, errWindowsDiskFull)
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || fullOnWindows {
		return ErrDiskFull
	}
	return err
}

// unsavedEnd is a job that has stopped, though the Store still has its run as active.
type unsavedEnd struct {
	job   *job
	actor Actor
}

// saveEndLater keeps trying to store the end of a run. Meanwhile the run shows as waiting, with the
// cause. The caller holds s.mu.
func (s *Service) saveEndLater(actor Actor, j *job, cause error) {
	if s.background.Err() != nil {
		return // The next start marks the run as interrupted.
	}
	why := landing.Status{Reason: "this run has stopped, and that cannot be recorded yet: " + cause.Error()}
	s.progress.set(ActiveRun{RunID: j.run.ID, SourceID: j.run.SourceID, Phase: PhaseWaiting, Landing: &why})
	s.unsaved[j.run.SourceID] = unsavedEnd{j, actor}
	if !s.retryingSaves {
		s.retryingSaves = true
		s.backgroundTasks.Go(s.retrySaves)
	}
}

func (s *Service) retrySaves() {
	sleep(s.background, saveAgainEvery)
	for s.background.Err() == nil {
		more, err := s.retryOneSave()
		if !more {
			return
		}
		if err != nil {
			sleep(s.background, saveAgainEvery)
		}
	}
}

// retryOneSave holds s.mu for only one run, so that requests need not wait for thousands.
func (s *Service) retryOneSave() (more bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for sourceID := range s.unsaved {
		return true, s.saveUnsavedEnd(s.background, sourceID)
	}
	s.retryingSaves = false
	return false, nil
}

// saveUnsavedEnd stores the end of a source's last run, if that is still to do. The caller holds s.mu.
func (s *Service) saveUnsavedEnd(ctx context.Context, sourceID int64) error {
	end, ok := s.unsaved[sourceID]
	if !ok {
		return nil
	}
	if err := s.saveEnd(ctx, end.actor, end.job, Files{}); err != nil {
		return err
	}
	s.dropJob(end.job)
	return nil
}
