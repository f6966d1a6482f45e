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

// failStuck fails a job whose files have stopped changing and still have not landed. If the cause lies in
// some of them, it weighs the others first, so that one broken table does not hide a whole dump.
func (s *Service) failStuck(ctx context.Context, j *job, reason string, checkSlot *slot) {
	input, err := s.prepareCount(ctx, j, s.options(j.source))
	if err != nil || !canWeighAround(j.request.Mode, input.entries, s.failBadFiles(ctx, j, &input, reason)) {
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
	var found *result
	if j.request.Mode == EstimateOnly {
		estimateSlot := s.estimateSlots.request(ctx)
		checkSlot.release()
		found, _ = s.estimate(ctx, j, estimateSlot, input.options)
	} else {
		countSlot := s.countSlots.request(ctx)
		checkSlot.release()
		found = s.count(ctx, j, countSlot, input, nil)
	}
	if found != nil {
		found.notLanded = true
		found.cause = cmp.Or(failure(found.outcomes), reason)
		s.finishJob(ctx, j, *found)
	}
}

// badFile is an entry that keeps a delivery from landing. Its own Err is set if it could not even be listed.
type badFile struct {
	storage.Entry
	status storage.Status
}

// canWeighAround reports whether a weighing would fail the bad file with its cause, and say more than the
// landing check has. An estimate would take a file with a bad ending for a whole one.
func canWeighAround(mode Mode, entries []storage.Entry, bad *badFile) bool {
	if bad == nil {
		return false
	}
	return bad.Err != nil || isUnreadable(bad.status) || mode != EstimateOnly && len(entries) > 1
}

// failBadFiles gives a failure to each entry that cannot be read or ends badly. It returns the one that reason
// names, or nil.
func (s *Service) failBadFiles(ctx context.Context, j *job, input *countInput, reason string) (named *badFile) {
	fail := func(entry storage.Entry, err error) {
		input.known[entry.Path] = failedCount(entry, err)
		if strings.HasPrefix(reason, storage.Clean(entry.Path)+": ") {
			named = &badFile{entry, input.known[entry.Path][0].Status}
		}
	}
	var files []storage.Entry
	var paths []string
	for _, entry := range input.entries {
		if entry.Err != nil {
			fail(entry, entry.Err)
		} else {
			files = append(files, entry)
			paths = append(paths, entry.Path)
		}
	}
	shortRow := storage.Errorf(storage.StatusCutOff,
		"its last row is short and has no line ending; check whether the export finished")
	endings, _ := measure.Endings(ctx, paths, s.options(j.source)) // After an error there are no endings.
	for i, ending := range endings {
		if ending.Err != nil || ending.ShortRow {
			fail(files[i], cmp.Or(ending.Err, shortRow))
		}
	}
	return named
}

func isUnreadable(status storage.Status) bool {
	return status == storage.StatusDenied || status == storage.StatusUnreadable
}

// onlyUnreadable reports whether the failures are all of files that are there and cannot be read. Those are
// no sign of an unfinished delivery, as a dangling link or a subfolder of unknown content may be.
func onlyUnreadable(outcomes []weight.Outcome) (found bool) {
	for _, o := range outcomes {
		if o.Status == storage.StatusOK {
			continue
		}
		if !isUnreadable(o.Status) || o.Identity == (storage.Identity{}) {
			return false
		}
		found = true
	}
	return found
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
		_, digest, _ = s.list(ctx, j.target) // After an error there is no digest, so an estimate can replace the failure.
	}
	s.updateJob(ctx, j, func() error {
		j.run.ListingDigest = digest
		return nil
	})
	outcome := weight.Outcome{Path: j.target.Path, Status: status, Error: reason}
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
