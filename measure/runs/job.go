package runs

import (
	"context"
	"time"

	"github.com/weighbridge/weighbridge/measure"
)

// progressEvery is how often a count's position is published.
const progressEvery = 100 * time.Millisecond

// job is an active run. Its fields belong to Service.mu.
type job struct {
	run    Run
	cancel context.CancelFunc
}

// stage is a job's place in a lane.
type stage struct {
	admitted <-chan struct{}
	leave    context.CancelFunc
}

func joinLane(ctx context.Context, l *lane) stage {
	ctx, leave := context.WithCancel(ctx)
	return stage{admitted: l.join(ctx), leave: leave}
}

// launch needs s.mu. Estimates have a lane of their own, so that they never wait for counts.
func (s *Service) launch(run Run) {
	ctx, cancel := context.WithCancel(s.background)
	j := &job{run: run, cancel: cancel}
	s.jobs[run.SourceID] = j
	s.board.set(Live{RunID: run.ID, SourceID: run.SourceID, Phase: InLine})

	first := s.estimates
	if run.Mode == ExactOnly {
		first = s.counts
	}
	place := joinLane(ctx, first)
	s.backgroundTasks.Go(func() {
		var estimates *measure.Estimates
		if run.Mode != ExactOnly {
			if estimates = s.estimate(ctx, j, run, place); estimates == nil {
				return
			}
			place = joinLane(ctx, s.counts)
		}
		s.count(ctx, j, run, place, estimates)
	})
}

// estimate returns nil if the run is over.
func (s *Service) estimate(ctx context.Context, j *job, run Run, place stage) *measure.Estimates {
	defer place.leave()
	if !s.begin(ctx, j, place, Estimating) {
		return nil
	}
	started := time.Now()
	estimates, err := measure.Estimate(ctx, []string{run.Path}, s.options(run))
	outcomes := outcomesOf(estimates.Files, func(f measure.FileEstimate) measure.Outcome { return f.Outcome })
	estimate := &Estimate{Reading: newReading(run, outcomes, started), Total: estimates.Total, NoInterval: whyNoInterval(estimates)}

	goesOn := s.update(ctx, j, func() error {
		if err != nil {
			return err
		}
		j.run.Estimate = estimate
		files := Files{Estimated: estimates.Files}
		if run.Mode == EstimateOnly {
			return s.conclude(ctx, j, outcomes, files)
		}
		return s.enter(ctx, j, InLine, files)
	})
	if !goesOn {
		return nil
	}
	return &estimates
}

func (s *Service) count(ctx context.Context, j *job, run Run, place stage, estimates *measure.Estimates) {
	defer place.leave()
	if !s.begin(ctx, j, place, Counting) {
		return
	}
	options := s.options(run)
	options.Progress, options.Density = &measure.Progress{}, true
	started := time.Now()
	s.backgroundTasks.Go(func() { s.follow(ctx, run.ID, options.Progress, estimates) })
	counts, err := measure.Count(ctx, []string{run.Path}, options)
	outcomes := outcomesOf(counts.Files, func(f measure.FileCount) measure.Outcome { return f.Outcome })
	count := &Count{Reading: newReading(run, outcomes, started), Total: counts.Total}

	s.update(ctx, j, func() error {
		if err != nil {
			return err
		}
		j.run.Count = count
		return s.conclude(ctx, j, outcomes, Files{Counted: counts.Files})
	})
}

// follow publishes a count's progress until its run ends.
func (s *Service) follow(ctx context.Context, runID int64, progress *measure.Progress, estimates *measure.Estimates) {
	ticker := time.NewTicker(progressEvery)
	defer ticker.Stop()
	speed := newSpeedometer(time.Now())
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-ticker.C:
			latest := Progress{Position: progress.Position()}
			latest.BytesPerSecond = speed.read(now, latest.BytesDone)
			if estimates != nil {
				latest.Estimate = estimates.Tighten(progress).Approximation
			}
			s.board.advance(runID, latest)
		}
	}
}

// begin waits for the job's turn, and reports whether the job goes on.
func (s *Service) begin(ctx context.Context, j *job, place stage, phase Phase) bool {
	select {
	case <-ctx.Done():
		return false
	case <-place.admitted:
	}
	return s.update(ctx, j, func() error {
		if j.run.State == Queued {
			j.run.State, j.run.StartedAt = Running, time.Now()
		}
		return s.enter(ctx, j, phase, Files{})
	})
}

// update makes a change under s.mu unless the job has ended, fails the job if the change fails,
// and reports whether the job goes on.
func (s *Service) update(ctx context.Context, j *job, change func() error) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil {
		return false
	}
	err := change()
	if err != nil && ctx.Err() == nil {
		j.run.Error = err.Error()
		err = s.end(ctx, j, Failed, Files{})
	}
	if err != nil {
		s.config.Log.Error("run failed", "run", j.run.ID, "error", err)
	}
	return ctx.Err() == nil
}

func (s *Service) enter(ctx context.Context, j *job, phase Phase, files Files) error {
	if err := s.config.Store.SaveRun(ctx, j.run, files); err != nil {
		return err
	}
	s.board.set(Live{RunID: j.run.ID, SourceID: j.run.SourceID, Phase: phase})
	return nil
}

func (s *Service) conclude(ctx context.Context, j *job, outcomes []measure.Outcome, files Files) error {
	if j.run.Error = failure(outcomes); j.run.Error != "" {
		return s.end(ctx, j, Failed, files)
	}
	return s.end(ctx, j, Done, files)
}

func (s *Service) options(run Run) measure.Options {
	return measure.Options{Format: run.Format, FS: s.config.FS, Pool: s.config.Pool}
}

func newReading(run Run, outcomes []measure.Outcome, started time.Time) Reading {
	now := time.Now()
	return Reading{RunID: run.ID, Fingerprint: fingerprint(run.Format, outcomes), TakenAt: now, Elapsed: now.Sub(started)}
}

func outcomesOf[F any](files []F, outcome func(F) measure.Outcome) []measure.Outcome {
	outcomes := make([]measure.Outcome, len(files))
	for i, file := range files {
		outcomes[i] = outcome(file)
	}
	return outcomes
}
