package app

import (
	"context"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// progressEvery is how often a count's position is published.
const progressEvery = 100 * time.Millisecond

// result is the last weight of a run, not yet stored.
type result struct {
	Weighing
	outcomes []weight.Outcome
	files    Files
	// cause is why the run fails, where its outcomes do not say.
	cause string
	// notLanded says that reading the files showed that they are not whole.
	notLanded bool
}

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

// weigh returns nil if the run is over. It calls listed once it has its turn to read in hand.
// Estimates have a lane of their own, so that they never wait for counts.
func (s *Service) weigh(ctx context.Context, j *job, options measure.Options, listed func()) *result {
	todo, err := s.prepareCount(ctx, j, options)
	if !s.updateJob(ctx, j, func() error {
		j.run.ListingDigest, j.run.ReusedFiles, j.run.ReusedBytes = todo.listingDigest, len(todo.reused), todo.reusedBytes
		return err
	}) {
		return nil
	}
	join := func(l *slotQueue) stage {
		defer listed()
		return joinLane(ctx, l)
	}
	// An estimate would read the unchanged files too.
	if j.request.Mode == ExactOnly || len(todo.reused) > 0 {
		return s.count(ctx, j, join(s.countSlots), todo, nil)
	}
	estimated, estimates := s.estimate(ctx, j, join(s.estimateSlots), options)
	if estimated == nil || j.request.Mode == EstimateOnly {
		return estimated
	}
	if !s.updateJob(ctx, j, func() error {
		j.run.Estimate = estimated.Estimate
		return s.enter(ctx, j, PhaseQueued, estimated.files)
	}) {
		return nil
	}
	return s.count(ctx, j, joinLane(ctx, s.countSlots), todo, estimates)
}

func (s *Service) estimate(ctx context.Context, j *job, place stage, options measure.Options) (*result, *measure.Estimates) {
	defer place.leave()
	if !s.begin(ctx, j, place, PhaseEstimating) {
		return nil, nil
	}
	started := time.Now()
	estimates, err := measure.Estimate(ctx, []string{j.source.Path}, options)
	if err != nil {
		s.updateJob(ctx, j, func() error { return err })
		return nil, nil
	}
	return estimateResult(j, estimates, started), &estimates
}

func (s *Service) count(ctx context.Context, j *job, place stage, todo countInput, estimates *measure.Estimates) *result {
	defer place.leave()
	if !s.begin(ctx, j, place, PhaseCounting) {
		return nil
	}
	options := todo.options
	options.Progress, options.Density, options.Executor = &measure.Progress{}, true, s.executor(j)
	started := time.Now()
	counting, stop := context.WithCancel(ctx)
	defer stop()
	s.backgroundTasks.Go(func() { s.trackCount(counting, j.id, options.Progress, estimates) })
	files, err := todo.count(ctx, j.source.Path, options)
	if err != nil {
		s.updateJob(ctx, j, func() error { return err })
		return nil
	}
	return countResult(j, files, started)
}

// trackCount publishes a count's progress until ctx ends.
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
