package app

import (
	"context"
	"slices"
	"time"
)

// checkWait is how long a page waits for [Service.CheckFiles]. A live update brings what is found later.
const checkWait = 100 * time.Millisecond

// CheckFiles lists the files of sources that someone is about to look at, and marks those that have changed.
// It returns when that is done or checkWait has passed, so a slow drive does not hold up the page.
func (s *Service) CheckFiles(ids []int64) {
	done := make(chan struct{})
	s.mu.Lock()
	if s.background.Err() == nil {
		s.backgroundTasks.Go(func() {
			defer close(done)
			s.checkFiles(s.background, ids)
		})
	}
	s.mu.Unlock()
	select {
	case <-done:
	case <-time.After(checkWait):
	}
}

func (s *Service) checkFiles(ctx context.Context, ids []int64) {
	logFailure := func(ctx context.Context, err error) {
		if err != nil && ctx.Err() == nil {
			s.config.Log.Error("compare the files with the last weight", "error", err)
		}
	}
	sources, err := s.Sources(ctx, ids)
	logFailure(ctx, err)
	// A watch lists its own files.
	sources = slices.DeleteFunc(sources, func(source Source) bool { return source.Watch || source.WeightRunID == 0 })
	listEach(ctx, len(sources), func(ctx context.Context, i int) {
		source := sources[i]
		_, alreadyChecking := s.checking.LoadOrStore(source.ID, true)
		if alreadyChecking {
			return
		}
		defer s.checking.Delete(source.ID)
		entries, digest, err := s.list(ctx, source)
		if err == nil && ctx.Err() == nil {
			logFailure(ctx, s.recordListing(ctx, source, entries, digest))
		}
	})
}
