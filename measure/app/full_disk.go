package app

import (
	"context"
	"errors"
	"runtime"
	"syscall"
	"time"

	"github.com/weighbridge/weighbridge/measure/landing"
)

// ErrDiskFull is the error for a write, to the [Store] or to one of the [OwnFolders], that found no room.
var ErrDiskFull = errors.New("the disk of the server's data folder is full; free some space and try again")

// saveAgainEvery is how often the ends of runs are offered again to a Store that refused them.
const saveAgainEvery = time.Second

// errWindowsDiskFull is ERROR_DISK_FULL, which Go does not map to ENOSPC.
const errWindowsDiskFull = syscall.Errno(112)

// translateDiskFull gives ErrDiskFull for the system's ways of saying so, and any other error back.
func translateDiskFull(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || runtime.GOOS == "windows" && errors.Is(err, errWindowsDiskFull) {
		return ErrDiskFull
	}
	return err
}

// saveLater keeps a run that has ended from staying active in a Store that could not record that.
// Meanwhile the run shows why it waits. It needs s.mu.
func (s *Service) saveLater(run Run, cause error) {
	if s.background.Err() != nil {
		return // The next start marks it as interrupted.
	}
	why := landing.Status{Reason: "this run has stopped, and that cannot be recorded yet: " + cause.Error()}
	s.progress.set(ActiveRun{RunID: run.ID, SourceID: run.SourceID, Phase: PhaseWaiting, Landing: &why})
	if s.unsaved = append(s.unsaved, run); len(s.unsaved) > 1 {
		return
	}
	s.backgroundTasks.Go(func() {
		for more := true; more && s.background.Err() == nil; {
			sleep(s.background, saveAgainEvery)
			var err error
			for err == nil && more {
				more, err = s.saveOldest(s.background)
			}
		}
	})
}

// saveOldest reports whether any run is still unsaved.
func (s *Service) saveOldest(ctx context.Context) (more bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	run := s.unsaved[0]
	// It may have been cancelled, deleted or followed by another since.
	stored, err := s.config.Store.Run(ctx, run.ID)
	if err == nil && stored.Active() {
		err = s.config.Store.SaveRun(ctx, run, Files{})
	}
	if err != nil && !errors.Is(err, ErrNotFound) {
		return true, err
	}
	s.unsaved = s.unsaved[1:]
	s.progress.change(func(state *Snapshot) { delete(state.Active, run.ID) })
	return len(s.unsaved) > 0, nil
}

// deleteFromStore lets an upload or a sample be deleted on a full disk, where the deletion can be
// recorded only once the file has made room.
func (s *Service) deleteFromStore(ctx context.Context, ids []int64, sources []Source) error {
	if err := s.config.Store.DeleteSources(ctx, ids); !errors.Is(err, ErrDiskFull) {
		return err
	}
	for _, source := range sources {
		if source.ManagedFile != "" {
			s.removeManaged(source.ManagedFile)
		}
	}
	return s.config.Store.DeleteSources(ctx, ids)
}
