package app

import (
	"cmp"
	"context"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// progressEvery is how often the progress of a count is recorded.
const progressEvery = 100 * time.Millisecond

// result is an estimate or a count that a job has made and not yet stored.
type result struct {
	Weights
	outcomes []weight.Outcome
	files    Files
	// cause, unless "", is why the run fails. Otherwise the outcomes decide that.
	cause string
	// notLanded is set if the files are incomplete, and waiting would not help.
	notLanded bool
	// isUnconfirmed is set if the files were read with no sign that they had landed.
	isUnconfirmed bool
	// seenDigest, unless "", is what the source is to store as its ListingDigest.
	seenDigest string
}

// These keep a source's ListingDigest from matching its files, so that those get another run.
const (
	// workLeft is the seenDigest of a run that leaves some dates for the next.
	workLeft = "unfinished"
	// unconfirmedPrefix goes before the digest of files that were counted, and have yet to land.
	unconfirmedPrefix = "unconfirmed "
)

// failure is why the run fails, or "".
func (r *result) failure() string { return cmp.Or(r.cause, failure(r.outcomes)) }

// isDelivered reports whether the result is a count of files that have landed, none of which failed.
func (r *result) isDelivered() bool { return r.Count != nil && !r.isUnconfirmed && r.failure() == "" }

func estimateResult(j *job, estimates measure.Estimates, started time.Time) *result {
	r := &result{files: Files{Estimated: estimates.Files}, outcomes: make([]weight.Outcome, 0, len(estimates.Files))}
	for _, file := range estimates.Files {
		r.outcomes = append(r.outcomes, file.Outcome)
	}
	r.Estimate = &Estimate{Provenance: r.provenance(j, started), Total: estimates.Total, NoInterval: whyNoInterval(estimates)}
	return r
}

func countResult(j *job, files []weight.FileCount, started time.Time) *result {
	r := &result{files: Files{Counted: files}, outcomes: make([]weight.Outcome, 0, len(files))}
	for _, file := range files {
		r.outcomes = append(r.outcomes, file.Outcome)
	}
	r.Count = &Count{Provenance: r.provenance(j, started), Total: weight.SumCounts(files)}
	return r
}

func (r *result) provenance(j *job, started time.Time) Provenance {
	now := time.Now()
	return Provenance{RunID: j.id, Fingerprint: fingerprint(j.source.Format, r.outcomes), TakenAt: now, Elapsed: now.Sub(started)}
}

// weigh makes the weights that the job asks for, and returns the last of them, or nil if the job has
// ended. Estimates have slots of their own, so that they never wait for counts.
func (s *Service) weigh(ctx context.Context, j *job, options measure.Options, checkSlot *slot) *result {
	input, err := s.prepareCount(ctx, j, options)
	if err == nil {
		s.recordJobListing(ctx, j, input.entries, input.listingDigest)
	}
	active := s.updateJob(ctx, j, func() error {
		j.run.ListingDigest = input.listingDigest
		j.run.ReusedFiles, j.run.ReusedBytes = len(input.known), input.knownBytes
		return err
	})
	if !active {
		return nil
	}
	// Joining the next queue before leaving this one keeps the runs in order.
	moveTo := func(queue *slotQueue) *slot {
		defer checkSlot.release()
		return queue.request(ctx)
	}
	// An estimate would read the unchanged files too.
	if j.request.Mode == ExactOnly || len(input.known) > 0 {
		return s.count(ctx, j, moveTo(s.countSlots), input, nil)
	}
	estimated, estimates := s.estimate(ctx, j, moveTo(s.estimateSlots), options)
	if estimated == nil {
		return nil
	}
	if j.request.Mode == EstimateOnly {
		estimated.cause, err = s.knownFailure(ctx, j, input.listingDigest)
		if err != nil {
			s.failJob(ctx, j, err)
			return nil
		}
		return estimated
	}
	active = s.updateJob(ctx, j, func() error {
		j.run.Estimate = estimated.Estimate
		return s.requeue(ctx, j, estimated.files)
	})
	if !active {
		return nil
	}
	return s.count(ctx, j, s.countSlots.request(ctx), input, estimates)
}

func (s *Service) estimate(ctx context.Context, j *job, requested *slot, options measure.Options) (*result, *measure.Estimates) {
	defer requested.release()
	if !s.startPhase(ctx, j, requested, PhaseEstimating) {
		return nil, nil
	}
	started := time.Now()
	estimates, err := measure.Estimate(ctx, []string{j.target.Path}, options)
	if err != nil {
		s.failJob(ctx, j, err)
		return nil, nil
	}
	return estimateResult(j, estimates, started), &estimates
}

func (s *Service) count(ctx context.Context, j *job, requested *slot, input countInput, estimates *measure.Estimates) *result {
	defer requested.release()
	if !s.startPhase(ctx, j, requested, PhaseCounting) {
		return nil
	}
	options := input.options
	options.Progress = &measure.Progress{}
	options.Density, options.DDL = true, true
	options.Executor = s.executor(j, "")
	started := time.Now()
	counting, stop := context.WithCancel(ctx)
	defer stop()
	s.backgroundTasks.Go(func() { s.trackCount(counting, j.id, options.Progress, estimates) })
	files, err := input.count(ctx, j.target.Path, options)
	if err != nil {
		s.failJob(ctx, j, err)
		return nil
	}
	found := countResult(j, files, started)
	found.files.Reused = len(input.known) > 0
	return found
}

// trackCount records a count's progress until ctx ends.
func (s *Service) trackCount(ctx context.Context, runID int64, progress *measure.Progress, estimates *measure.Estimates) {
	ticker := time.NewTicker(progressEvery)
	defer ticker.Stop()
	speed := newSpeedometer(time.Now())
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-ticker.C:
			latest := Progress{Position: progress.Position()}
			latest.BytesPerSecond = speed.update(now, latest.BytesDone)
			if estimates != nil {
				latest.Estimate = estimates.Tighten(progress).Approximation
			}
			s.progress.advance(runID, latest)
		}
	}
}
