package app

import (
	"cmp"
	"context"
	"errors"
	"time"
)

const (
	defaultWatchEvery = 5 * time.Second
	// watchSleepFactor is how many times longer a watch rests than its listing took, up to longestWatchRest.
	watchSleepFactor = 20
	maxWatchSleep    = time.Minute
)

// setWatch makes the watch of a source agree with its settings. It needs s.mu.
func (s *Service) setWatch(source Source) {
	if stop := s.watches[source.ID]; stop != nil {
		stop()
		delete(s.watches, source.ID)
		s.progress.setUnseen(source.ID, "")
	}
	if source.Watch && s.background.Err() == nil {
		ctx, stop := context.WithCancel(s.background)
		s.watches[source.ID] = stop
		s.backgroundTasks.Go(func() { s.watch(ctx, source.ID) })
	}
}

// watch polls, since network mounts send no events. It only notices that the files are not those last
// weighed; the run that it starts waits for them to land, where the user can see it.
func (s *Service) watch(ctx context.Context, sourceID int64) {
	var seen watchState
	s.watchPolls.sleep(ctx, 0) // Thousands may start at once.
	for ctx.Err() == nil {
		started := time.Now()
		if err := s.poll(ctx, sourceID, &seen); err != nil && ctx.Err() == nil {
			s.config.Log.Error("watch failed", "source", sourceID, "error", err)
		}
		s.watchPolls.sleep(ctx, max(cmp.Or(s.config.WatchEvery, defaultWatchEvery), min(watchSleepFactor*time.Since(started), maxWatchSleep)))
	}
}

type watchState struct {
	// tried is the listing that the last run was started for, so that a cancelled run stays cancelled.
	tried string
	// unseen is why there were no files.
	unseen string
}

func (s *Service) poll(ctx context.Context, sourceID int64, seen *watchState) error {
	source, err := s.config.Store.Source(ctx, sourceID)
	if err != nil {
		return err
	}
	entries, listing, err := s.list(ctx, source)
	if err != nil {
		return err
	}
	var unseen string
	if len(entries) == 1 && entries[0].Err != nil {
		unseen, seen.tried = entries[0].Path+": "+entries[0].Err.Error(), ""
	}
	if unseen == seen.unseen && (unseen != "" || listing == seen.tried || listing == source.ListingDigest) {
		return nil
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if unseen != seen.unseen {
		seen.unseen = unseen
		s.progress.setUnseen(sourceID, unseen)
	}
	// A run may have ended during the listing.
	if source, err = s.config.Store.Source(ctx, sourceID); err != nil {
		return err
	}
	if unseen != "" || listing == source.ListingDigest || s.jobs[sourceID] != nil {
		return nil
	}
	if _, err = s.enqueue(ctx, []Source{source}, RunRequest{Mode: Both, Changed: true, watchedDigest: listing}); err == nil {
		seen.tried = listing
	} else if errors.Is(err, ErrQueueFull) {
		return nil // The next poll asks again.
	}
	return err
}
