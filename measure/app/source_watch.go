package app

import (
	"context"
	"errors"
)

// watchState is what a watch remembers from one poll to the next.
type watchState struct {
	// triedDigest is the landing digest for which the watch last started a run, so a cancelled run stays cancelled.
	triedDigest string
	// compared is what the last comparison of the files with the source's weight was made from.
	compared comparedListing
	// listError is why the last poll found no files, or "".
	listError string
	// postponed is set if the last poll found new files, and started no run for them.
	postponed bool
}

// comparedListing is all that decides whether a poll would change [Source.FilesChanged].
type comparedListing struct {
	digest       string
	weightRunID  int64
	filesChanged bool
}

// poll lists a source, since network mounts send no change notifications. It starts a run when the
// files differ from those last weighed, and that run waits for them to land, where the user can see it.
// Files that did not land get another run when their companions or the landing settings change.
func (s *Service) poll(ctx context.Context, sourceID int64, state *watchState) error {
	state.postponed = false
	source, err := s.Source(ctx, sourceID)
	if err != nil {
		return err
	}
	dates, _ := s.listDates(ctx, source)
	entries, digest, err := s.listWithDates(ctx, source, dates)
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
	// A latest date that cannot be read must not hide the others.
	if (listError == "" || dates != nil) && digest != source.ListingDigest {
		landingDigest, err = s.landingDigestWithDates(ctx, source, dates)
		if err != nil {
			return err
		}
	}
	nothingNew := landingDigest == "" || landingDigest == state.triedDigest || source.hasTried(digest, landingDigest)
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
		s.checkFeedSoon(sourceID)
	}
	if nothingNew {
		return nil
	}
	started, err := s.weighUntried(ctx, ActorWatch, sourceID, digest, landingDigest)
	if started {
		state.triedDigest = landingDigest
	}
	state.postponed = !started
	if errors.Is(err, ErrQueueFull) {
		return nil
	}
	return err
}

// hasTried reports whether the source's last run was for the files that have these digests.
func (s Source) hasTried(digest, landingDigest string) bool {
	return s.ListingDigest == digest || s.ListingDigest == landingDigest
}

// weighUntried starts a run for files that were just listed, unless the source has tried them or has an
// active run. The caller holds s.mu.
func (s *Service) weighUntried(ctx context.Context, actor Actor, sourceID int64, digest, landingDigest string) (started bool, err error) {
	source, err := s.Source(ctx, sourceID) // A run may have ended during the listing.
	if err != nil || source.hasTried(digest, landingDigest) || s.jobs[sourceID] != nil {
		return false, err
	}
	_, err = s.enqueue(ctx, actor, []Source{source}, RunRequest{Mode: Both, Changed: true, watchedDigest: landingDigest})
	return err == nil, err
}
