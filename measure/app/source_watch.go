package app

import (
	"cmp"
	"context"
	"errors"
	"time"
)

const (
	defaultWatchEvery = 5 * time.Second
	// After a slow listing, a watch sleeps watchSleepFactor times as long as the listing took, up to maxWatchSleep.
	watchSleepFactor = 20
	maxWatchSleep    = time.Minute
)

// setWatch starts, restarts or stops a source's watch to match its settings. The caller holds s.mu.
func (s *Service) setWatch(source Source) {
	s.stopWatch(source.ID)
	if source.Watch && s.background.Err() == nil {
		ctx, stop := context.WithCancel(s.background)
		s.watches[source.ID] = stop
		s.backgroundTasks.Go(func() { s.watch(ctx, source.ID) })
	}
}

// stopWatch does nothing for a source that is not watched. The caller holds s.mu.
func (s *Service) stopWatch(sourceID int64) {
	if stop, ok := s.watches[sourceID]; ok {
		stop()
		delete(s.watches, sourceID)
		s.progress.setWatchError(sourceID, "")
	}
}

// watch polls a source, since network mounts send no change notifications. It starts a run when the
// files differ from those last weighed, and that run waits for them to land, where the user can see it.
// Files that did not land get another run when their companions or the landing settings change.
func (s *Service) watch(ctx context.Context, sourceID int64) {
	var state watchState
	s.watchPolls.sleep(ctx, 0) // This spreads out thousands of watches that start at once.
	for ctx.Err() == nil {
		started := time.Now()
		if err := s.poll(ctx, sourceID, &state); err != nil && ctx.Err() == nil {
			s.config.Log.Error("watch failed", "source", sourceID, "error", err)
		}
		backoff := min(watchSleepFactor*time.Since(started), maxWatchSleep)
		s.watchPolls.sleep(ctx, max(cmp.Or(s.config.WatchEvery, defaultWatchEvery), backoff))
	}
}

// watchState is what a watch remembers from one poll to the next.
type watchState struct {
	// triedDigest is the landing digest for which the watch last started a run, so a cancelled run stays cancelled.
	triedDigest string
	// compared is what the last comparison of the files with the source's weight was made from.
	compared comparedListing
	// listError is why the last poll found no files, or "".
	listError string
}

// comparedListing is all that decides whether a poll would change [Source.FilesChanged].
type comparedListing struct {
	digest       string
	weightRunID  int64
	filesChanged bool
}

func (s *Service) poll(ctx context.Context, sourceID int64, state *watchState) error {
	source, err := s.Source(ctx, sourceID)
	if err != nil {
		return err
	}
	entries, digest, err := s.list(ctx, source)
	if err != nil {
		return err
	}
	compared := comparedListing{digest, source.WeightRunID, source.FilesChanged}
	if compared != state.compared {
		if err := s.recordListing(ctx, source, entries, digest); err != nil {
			return err
		}
		state.compared = compared
	}
	var listError string
	if len(entries) == 1 && entries[0].Err != nil {
		listError = entries[0].Path + ": " + entries[0].Err.Error()
		state.triedDigest = ""
	}
	// The companions matter only for files that no run has read, which spares most polls a second listing.
	var landingDigest string
	if listError == "" && digest != source.ListingDigest {
		landingDigest, err = s.landingDigest(ctx, source)
		if err != nil {
			return err
		}
	}
	wasTried := func(source Source) bool {
		return digest == source.ListingDigest || landingDigest == source.ListingDigest || landingDigest == state.triedDigest
	}
	nothingNew := landingDigest == "" || wasTried(source)
	if nothingNew && listError == state.listError {
		return nil
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if listError != state.listError {
		state.listError = listError
		s.progress.setWatchError(sourceID, listError)
	}
	source, err = s.Source(ctx, sourceID) // A run may have ended during the listing.
	if err != nil || nothingNew || wasTried(source) || s.jobs[sourceID] != nil {
		return err
	}
	_, err = s.enqueue(ctx, ActorWatch, []Source{source}, RunRequest{Mode: Both, Changed: true, watchedDigest: landingDigest})
	if err == nil {
		state.triedDigest = landingDigest
	} else if errors.Is(err, ErrQueueFull) {
		return nil // The next poll asks again.
	}
	return err
}
