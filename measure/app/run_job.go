package app

import (
	"cmp"
	"context"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/landing"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// slowLook is how long a run's first look at its files may keep others from theirs. It keeps runs
// close to the order in which they were asked for, and a hung mount from holding up the rest.
const slowLook = 20 * time.Millisecond

// maxAttempts is how often a run goes back to waiting for files that changed after they had landed.
const maxAttempts = 3

// job is an active run.
type job struct {
	// run belongs to Service.mu. The other fields never change.
	run      Run
	id       int64
	queuedAt time.Time
	source   Source
	request  RunRequest
	cancel   context.CancelFunc
	// waiting ends with the job, or when the job is to wait no longer for its files.
	waiting     context.Context
	stopWaiting context.CancelFunc
}

// stage is a job's place in a lane.
type stage struct {
	admitted <-chan struct{}
	leave    context.CancelFunc
}

func joinLane(ctx context.Context, l *slotQueue) stage {
	ctx, leave := context.WithCancel(ctx)
	return stage{admitted: l.join(ctx), leave: leave}
}

// launch needs s.mu.
func (s *Service) launch(run Run, source Source, request RunRequest) {
	ctx, cancel := context.WithCancel(s.background)
	j := &job{run: run, id: run.ID, queuedAt: run.QueuedAt, source: source, request: request, cancel: cancel}
	j.waiting, j.stopWaiting = context.WithCancel(ctx)
	if request.SkipLanding {
		j.stopWaiting()
	}
	s.jobs[run.SourceID] = j
	s.progress.set(ActiveRun{RunID: run.ID, SourceID: run.SourceID, Phase: PhaseQueued})
	place := joinLane(ctx, s.checkSlots)
	s.backgroundTasks.Go(func() { s.work(ctx, j, place) })
}

// work keeps a result only if the files are still those that landed, since a new delivery may have
// begun while the run stood in line or read.
func (s *Service) work(ctx context.Context, j *job, place stage) {
	if !place.await(ctx) {
		return
	}
	time.AfterFunc(slowLook, place.leave)
	gate := s.newGate(j, place.leave)
	for range maxAttempts {
		if !gate.pass(ctx) {
			return
		}
		found := s.weigh(ctx, j, gate.options(), place.leave)
		if found == nil {
			return
		}
		counted := found.files.Counted
		found = gate.withoutFlawed(found)
		found.files = s.config.Store.Prepare(found.files)
		if gate.stillLanded(ctx, counted) {
			s.conclude(ctx, j, *found)
			return
		}
		if !s.updateJob(ctx, j, func() error { return s.wait(ctx, j, landing.Status{Reason: "the files changed while they were read"}) }) {
			return
		}
	}
	s.refuse(ctx, j, weight.StatusNotLanded, "the files kept changing while they were being weighed; try again when the sender has finished")
}

func (p stage) await(ctx context.Context) (admitted bool) {
	select {
	case <-ctx.Done():
		return false
	case <-p.admitted:
		return true
	}
}

// begin waits for the job's turn, and reports whether the job goes on.
func (s *Service) begin(ctx context.Context, j *job, place stage, phase Phase) bool {
	return place.await(ctx) && s.updateJob(ctx, j, func() error {
		if j.run.State == Queued {
			j.run.State, j.run.StartedAt = Running, time.Now()
		}
		return s.enter(ctx, j, phase, Files{})
	})
}

// updateJob makes a change under s.mu unless the job has ended, fails the job if the change fails,
// and reports whether the job goes on.
func (s *Service) updateJob(ctx context.Context, j *job, change func() error) bool {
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
	s.progress.set(ActiveRun{RunID: j.run.ID, SourceID: j.run.SourceID, Phase: phase})
	return nil
}

// conclude ends the job with what it found.
func (s *Service) conclude(ctx context.Context, j *job, found result) {
	state, cause, mount := Failed, cmp.Or(found.cause, failure(found.outcomes)), ""
	if cause == "" {
		state, mount = Done, s.config.FS.Mount(j.source.Path).Point
	}
	s.updateJob(ctx, j, func() error {
		j.run.Estimate, j.run.Count = cmp.Or(found.Estimate, j.run.Estimate), found.Count
		j.run.Error, j.run.Mount = cause, mount
		if found.notLanded {
			j.run.NotLanded, j.run.Evidence = true, nil
		}
		return s.end(ctx, j, state, found.files)
	})
}

func (s *Service) options(source Source) measure.Options {
	if s.isManaged(source) {
		source.Mount = "" // It is wherever the data folder is, which may have been restored to another drive.
	}
	return measure.Options{
		Format: source.Format, Newest: source.Newest, Mount: source.Mount, FS: s.config.FS, Pool: s.config.Pool,
	}
}
