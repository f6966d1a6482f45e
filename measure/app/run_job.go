package app

import (
	"cmp"
	"context"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/landing"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// checkSlotTimeout is the longest that a job holds a slot for its first landing check. The slots keep
// runs close to the order in which they were queued; the timeout keeps a hung mount from blocking the rest.
const checkSlotTimeout = 20 * time.Millisecond

// maxAttempts is how many times a job weighs files that keep changing before it fails.
const maxAttempts = 3

// job is the goroutine and in-memory state of an active run.
type job struct {
	// These are guarded by Service.mu. changes are stored when the run ends, and its count too unless isCountSaved.
	run          Run
	changes      deliveryChanges
	isCountSaved bool
	// These belong to the job's goroutine. target is the source, with the plain location of its latest date for a dated path.
	target Source
	intake *intake

	// The other fields do not change after launch, but for source.Touched, which the job sets under Service.mu.
	id       int64
	queuedAt time.Time
	source   Source
	request  RunRequest
	cancel   context.CancelFunc
	// waiting is cancelled when the job ends, or when the user tells it not to wait for landing.
	waiting     context.Context
	stopWaiting context.CancelFunc
}

// launch starts a job whose run is stored. The caller holds s.mu.
func (s *Service) launch(j *job) {
	ctx, cancel := context.WithCancel(s.background)
	j.id, j.queuedAt = j.run.ID, j.run.QueuedAt
	j.cancel, j.target = cancel, j.source
	j.waiting, j.stopWaiting = context.WithCancel(ctx)
	if j.request.SkipLanding {
		j.stopWaiting()
	}
	s.jobs[j.source.ID] = j
	s.setPhase(j, PhaseQueued)
	checkSlot := s.checkSlots.request(ctx)
	s.backgroundTasks.Go(func() { s.runJob(ctx, j, checkSlot) })
}

// runJob waits for the files to land, weighs them, and ends the run. It keeps a result only if the
// files are still those that landed, since a new delivery may have begun meanwhile.
func (s *Service) runJob(ctx context.Context, j *job, checkSlot *slot) {
	if !checkSlot.wait(ctx) {
		return
	}
	time.AfterFunc(checkSlotTimeout, checkSlot.release)
	var err error
	j.intake, err = s.newIntake(ctx, j)
	if err != nil {
		s.failJob(ctx, j, err)
		return
	}
	check := s.newLandingCheck(j, checkSlot)
	for range maxAttempts {
		if !check.await(ctx) {
			return
		}
		found := s.weigh(ctx, j, check.options(), checkSlot)
		if found == nil {
			return
		}
		counted := found.files.Counted
		found = check.failIncomplete(found)
		j.intake.addFindings(found)
		found.files = s.config.Store.Prepare(found.files)
		if check.stillLanded(ctx, counted) {
			found.isUnconfirmed = check.wasSkipped && !check.hadLanded(ctx, found)
			s.finishJob(ctx, j, *found)
			return
		}
		changed := landing.Status{Reason: "the files changed while they were read"}
		if !s.updateJob(ctx, j, func() error { return s.markWaiting(ctx, j, changed) }) {
			return
		}
	}
	s.failUnread(ctx, j, weight.StatusNotLanded,
		"the files kept changing while they were being weighed; try again when the sender has finished")
}

// updateJob calls change under s.mu unless the job has ended, and fails the job if change returns an
// error. It reports whether the job is still active.
func (s *Service) updateJob(ctx context.Context, j *job, change func() error) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil {
		return false
	}
	err := change()
	if err != nil && ctx.Err() == nil {
		j.run.Error = err.Error()
		err = s.endJob(ctx, ActorServer, j, Failed, Files{})
	}
	if err != nil {
		s.config.Log.Error("run failed", "run", j.id, "error", err)
	}
	return ctx.Err() == nil
}

// failJob ends a job with an error, unless the job has ended already.
func (s *Service) failJob(ctx context.Context, j *job, err error) {
	s.updateJob(ctx, j, func() error { return err })
}

// startPhase waits for a slot and marks the run as running. It reports whether the job is still active.
func (s *Service) startPhase(ctx context.Context, j *job, requested *slot, phase Phase) bool {
	return requested.wait(ctx) && s.updateJob(ctx, j, func() error {
		if j.run.State != Running {
			j.run.State, j.run.StartedAt = Running, time.Now()
			if err := s.saveProgress(ctx, j.run, Files{}); err != nil {
				return err
			}
		}
		s.setPhase(j, phase)
		return nil
	})
}

// requeue stores a job's progress, and shows the job as queued for its next phase. The caller holds s.mu.
func (s *Service) requeue(ctx context.Context, j *job, files Files) error {
	if err := s.saveProgress(ctx, j.run, files); err != nil {
		return err
	}
	s.setPhase(j, PhaseQueued)
	return nil
}

func (s *Service) setPhase(j *job, phase Phase) {
	s.progress.set(ActiveRun{RunID: j.id, SourceID: j.source.ID, Phase: phase})
}

// finishJob ends a job as done if every file has a weight, and otherwise as failed.
func (s *Service) finishJob(ctx context.Context, j *job, found result) {
	changes, err := j.intake.finish(ctx, &found)
	if err != nil {
		s.failJob(ctx, j, err)
		return
	}
	cause := found.failure()
	state := Failed
	var mount string
	if cause == "" {
		state = Done
		mount = s.config.FS.Mount(j.source.Path).Point
	}
	var landingDigest string
	if found.notLanded && found.seenDigest == "" {
		landingDigest, _ = s.landingDigest(ctx, j.source) // After an error there is no digest, so a watch tries again.
	}
	s.updateJob(ctx, j, func() error {
		j.run.Estimate = cmp.Or(found.Estimate, j.run.Estimate)
		j.run.Count = found.Count
		if found.Count != nil {
			j.run.Count.ListingDigest = j.run.ListingDigest
		}
		j.run.Error = cause
		j.run.Mount = mount
		if found.notLanded {
			j.run.NotLanded = !onlyUnreadable(found.outcomes)
			j.run.Evidence = nil
			j.run.LandingDigest = landingDigest
		}
		switch {
		case found.isUnconfirmed && state == Done:
			j.run.LandingDigest = unconfirmedPrefix + cmp.Or(found.seenDigest, j.run.ListingDigest)
		case found.seenDigest != "" || state == Done:
			j.run.LandingDigest = found.seenDigest
		}
		j.changes = changes
		err := s.endJob(ctx, ActorServer, j, state, found.files)
		if j.run.SkippedLanding && (found.isUnconfirmed || found.seenDigest == workLeft) {
			s.watchAfresh(j.source.ID)
		}
		return err
	})
}

// watchAfresh makes a source's watch, if it has one, forget that it has tried the files. The caller holds s.mu.
func (s *Service) watchAfresh(sourceID int64) {
	source, err := s.Source(s.background, sourceID)
	if err == nil && source.Watch {
		s.setWatch(source)
	}
}

// options are the settings with which to read a source's files.
func (s *Service) options(source Source) measure.Options {
	if s.isManaged(source) {
		source.Mount = "" // The data folder may have been restored to another drive.
	}
	return measure.Options{
		Format: source.Format, Newest: source.Newest, Touched: source.Touched, Mount: source.Mount, FS: s.config.FS, Pool: s.config.Pool,
	}
}
