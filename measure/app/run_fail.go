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

// failStuck fails a job whose files have stopped changing and still have not landed. If the cause is
// the ending of some of them, it counts the others first, so that one broken table does not hide a whole dump.
func (s *Service) failStuck(ctx context.Context, j *job, reason string, checkSlot *slot) {
	input, err := s.prepareCount(ctx, j, s.options(j.source))
	canCountOthers := err == nil && j.request.Mode != EstimateOnly && len(input.entries) > 1
	if !canCountOthers || !s.failCutOffFiles(ctx, j, &input, reason) {
		s.failUnread(ctx, j, weight.StatusNotLanded, reason)
		return
	}
	s.recordJobListing(ctx, j, input.entries, input.listingDigest)
	s.updateJob(ctx, j, func() error {
		j.run.State = Queued
		j.run.ListingDigest = input.listingDigest
		j.run.NotLanded = true
		return s.requeue(ctx, j, Files{})
	})
	countSlot := s.countSlots.request(ctx)
	checkSlot.release()
	found := s.count(ctx, j, countSlot, input, nil)
	if found != nil {
		found.notLanded = true
		s.finishJob(ctx, j, *found)
	}
}

// failCutOffFiles gives a failure to each file with a bad ending, and reports whether reason names one of them.
func (s *Service) failCutOffFiles(ctx context.Context, j *job, input *countInput, reason string) (named bool) {
	paths := make([]string, len(input.entries))
	for i, entry := range input.entries {
		paths[i] = entry.Path
	}
	endings, _ := measure.Endings(ctx, paths, s.options(j.source)) // After an error there are no endings.
	for i, ending := range endings {
		if ending.Err == nil && !ending.ShortRow {
			continue
		}
		shortRow := storage.Errorf(storage.StatusCutOff,
			"its last row is short and has no line ending; check whether the export finished")
		input.known[paths[i]] = failedCount(input.entries[i], cmp.Or(ending.Err, shortRow))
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

// failUnread fails a job without reading its files. It stores a weight with no figures, so that the
// source's earlier figures are not shown as current.
func (s *Service) failUnread(ctx context.Context, j *job, status storage.Status, reason string) {
	var digest string
	if status == weight.StatusNotLanded {
		_, digest, _ = s.list(ctx, j.source) // After an error there is no digest, so an estimate can replace the failure.
	}
	s.updateJob(ctx, j, func() error {
		j.run.ListingDigest = digest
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
	found.notLanded = status == weight.StatusNotLanded
	s.finishJob(ctx, j, *found)
}

// knownFailure is why the source's count failed, if an estimate-only job has sampled the same files, and
// otherwise "". A sample can miss what the count found, so the job fails for that cause too.
func (s *Service) knownFailure(ctx context.Context, j *job, listingDigest string) (string, error) {
	status, err := s.SourceStatus(ctx, j.source.ID)
	if err != nil || !status.Count.failedOn(listingDigest) {
		return "", err
	}
	files, err := s.config.Store.CurrentCountedFiles(ctx, j.source.ID)
	cause := failure(weight.Results{Counted: files}.Outcomes())
	if len(files) == 1 && files[0].Status == weight.StatusNotLanded && files[0].Identity == (storage.Identity{}) {
		cause = files[0].Error // The reason of a landing check names its file already.
	}
	return "the files have not changed since their count failed: " + cause, err
}
