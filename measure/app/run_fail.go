package app

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// giveUp fails a job whose files are still and will not land. If the reason lies in how some of them
// end, it counts the others first, so that one broken table does not hide a whole dump.
func (s *Service) giveUp(ctx context.Context, j *job, reason string, listed func()) {
	todo, err := s.prepareCount(ctx, j, s.options(j.source))
	if err != nil || len(todo.entries) < 2 || !s.setBrokenAside(ctx, j, &todo, reason) {
		s.refuse(ctx, j, weight.StatusNotLanded, reason)
		return
	}
	s.updateJob(ctx, j, func() error {
		j.run.State, j.run.ListingDigest, j.run.NotLanded = Queued, todo.listingDigest, true
		return s.enter(ctx, j, PhaseQueued, Files{})
	})
	place := joinLane(ctx, s.countSlots)
	listed()
	if found := s.count(ctx, j, place, todo, nil); found != nil {
		s.conclude(ctx, j, *found)
	}
}

// setBrokenAside gives a failure to each file that ends badly, and reports whether the reason names one.
func (s *Service) setBrokenAside(ctx context.Context, j *job, todo *countInput, reason string) (named bool) {
	paths := make([]string, len(todo.entries))
	for i, entry := range todo.entries {
		paths[i] = entry.Path
	}
	endings, _ := measure.Endings(ctx, paths, s.options(j.source)) // With an error there are none.
	for i, ending := range endings {
		if ending.Err == nil && !ending.ShortRow {
			continue
		}
		shortRow := storage.Errorf(storage.StatusCutOff, "its last row is short and has no line ending; check whether the export finished")
		todo.reused[paths[i]] = failedCount(todo.entries[i], cmp.Or(ending.Err, shortRow))
		named = named || strings.HasPrefix(reason, paths[i]+": ")
	}
	return named
}

func failedCount(entry storage.Entry, err error) []weight.FileCount {
	failed := weight.Outcome{Path: entry.Path, Identity: entry.Identity, Status: storage.StatusUnreadable, Error: err.Error()}
	if cause, ok := errors.AsType[*storage.Error](err); ok {
		failed.Status = cause.Status
	}
	return []weight.FileCount{{Outcome: failed}}
}

// refuse fails a job without reading. It stores a weight with no figures, so that the source's
// earlier figures do not pass for its present ones.
func (s *Service) refuse(ctx context.Context, j *job, status storage.Status, reason string) {
	var listing string
	if status == weight.StatusNotLanded {
		_, listing, _ = s.list(ctx, j.source) // With none, a watch tries once more.
	}
	s.updateJob(ctx, j, func() error {
		j.run.ListingDigest, j.run.NotLanded = listing, status == weight.StatusNotLanded
		return nil
	})
	outcome := weight.Outcome{Path: j.source.Path, Status: status, Error: reason}
	found := countResult(j, []weight.FileCount{{Outcome: outcome}}, time.Now())
	if j.request.Mode == EstimateOnly {
		found = estimateResult(j, measure.Estimates{
			Files: []weight.FileEstimate{{Outcome: outcome}}, Total: weight.EstimateTotal{Files: 1, Failed: 1},
		}, time.Now())
	}
	found.cause = reason
	s.conclude(ctx, j, *found)
}
