package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/landing"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// landingCheck makes a job wait until its files have landed. A waiting job holds no slot and no thread.
type landingCheck struct {
	service *Service
	job     *job
	// watcher is nil for a sample or an upload, which is whole before it has a source.
	watcher *landing.Watcher
	// slot is the job's slot for its first check, which it releases once it has to wait.
	slot *slot
	// delivery identifies the files that landed. It is "" if the job did not wait for them.
	delivery string
	files    *recordingFS
	// recorded identifies the files that were last compared with the source's weight.
	recorded string
	// location is the one that watcher checks. compared identifies the files that were last compared with their delivery.
	location, compared string
	wasSkipped         bool
}

func (s *Service) newLandingCheck(j *job, checkSlot *slot) *landingCheck {
	c := &landingCheck{service: s, job: j, slot: checkSlot, files: &recordingFS{FS: s.config.FS}}
	c.followTarget()
	return c
}

// followTarget starts to check the job's files, at first and again when a newer date has come.
func (c *landingCheck) followTarget() {
	s, j := c.service, c.job
	if c.location == j.target.Path || s.isManaged(j.source) {
		return
	}
	c.location = j.target.Path
	c.watcher = s.newWatcher(j.target, c.files)
	c.watcher.CallerCounts = j.request.Mode != EstimateOnly
	if !j.intake.isDated && !j.source.Newest {
		c.watcher.KeepsOldFiles = j.intake.keepsOldFiles
	}
	earlier, _ := s.lastLanded.Load(j.source.ID)
	c.watcher.Earlier, _ = earlier.(landing.Observation)
}

func (s *Service) newWatcher(source Source, files storage.FS) *landing.Watcher {
	policy := source.Landing
	policy.QuietFor = cmp.Or(policy.QuietFor, s.config.QuietFor)
	options := s.options(source)
	options.FS = files
	return landing.NewWatcher([]string{source.Path}, policy, options)
}

// landingDigest changes when a source's files, their companions or its landing settings do.
func (s *Service) landingDigest(ctx context.Context, source Source) (string, error) {
	dates, _ := s.listDates(ctx, source)
	return s.landingDigestWithDates(ctx, source, dates)
}

func (s *Service) landingDigestWithDates(ctx context.Context, source Source, dates dateListing) (string, error) {
	if dates != nil {
		state, err := s.datesLanding(ctx, source, dates, dates.digest())
		return state.digest, err
	}
	return s.newWatcher(source, s.config.FS).Digest(ctx)
}

// await returns when the files have landed, or the job is not to wait. It reports whether the job is still active.
func (c *landingCheck) await(ctx context.Context) bool {
	s, j := c.service, c.job
	if c.watcher == nil {
		return true
	}
	for j.waiting.Err() == nil {
		c.followTarget()
		status, err := c.check(ctx)
		switch {
		case j.waiting.Err() != nil:
		case err != nil:
			s.failJob(ctx, j, err)
			return false
		case status.Landed:
			s.lastLanded.Store(j.source.ID, c.watcher.Observation())
			return c.proceed(ctx, status)
		case isOnlyPending(status) && c.isOnlyTouched(ctx, status):
			return c.proceed(ctx, landing.Status{Landed: true, Evidence: []string{"the same content as when it landed"}})
		case status.Stuck:
			s.failStuck(ctx, j, status.Reason, c.slot)
			return false
		case status.Cause != "" && status.Files == 0 && j.request.watchedDigest == "":
			s.failUnread(ctx, j, status.Cause, status.Reason)
			return false
		default:
			c.slot.release()
			c.recordListing(ctx, status)
			s.updateJob(ctx, j, func() error { return s.markWaiting(ctx, j, status) })
			s.landingPolls.sleep(j.waiting, status.Next)
			if err := j.intake.whileWaiting(ctx, status); err != nil {
				s.failJob(ctx, j, err)
				return false
			}
		}
	}
	return c.proceed(ctx, landing.Status{})
}

// isOnlyTouched is [intake.isTargetTouched], which reads the files, at the first poll that finds them so.
func (c *landingCheck) isOnlyTouched(ctx context.Context, status landing.Status) bool {
	isNew := c.compared != status.Delivery
	c.compared = status.Delivery
	return isNew && c.job.intake.isTargetTouched(ctx)
}

// recordListing marks the source's weight as stale if the job is waiting for other files than were weighed.
func (c *landingCheck) recordListing(ctx context.Context, status landing.Status) {
	if status.Delivery == c.recorded {
		return
	}
	s, j := c.service, c.job
	source, err := s.Source(ctx, j.source.ID)
	// A growing file differs at every poll, and one comparison is enough to show that.
	if err != nil || source.WeightRunID == 0 || source.FilesChanged {
		return
	}
	if entries, digest, err := s.list(ctx, j.target); err == nil {
		s.recordJobListing(ctx, j, entries, digest)
		c.recorded = status.Delivery
	}
}

// slowCheck is how long a run stays queued before it shows that it is checking its files.
const slowCheck = time.Second

const checkingReason = "checking the files"

// check examines the files once. During a slow check, such as one of checksums, the run shows as waiting.
func (c *landingCheck) check(ctx context.Context) (landing.Status, error) {
	s, j := c.service, c.job
	checking, done := context.WithCancel(ctx)
	defer done()
	defer time.AfterFunc(slowCheck, func() {
		s.updateJob(checking, j, func() error {
			if j.run.State == Waiting {
				return nil
			}
			return s.markWaiting(ctx, j, landing.Status{Reason: checkingReason})
		})
	}).Stop()
	return c.watcher.Check(j.waiting)
}

// proceed records why the job waits no longer, and reports whether the job is still active.
func (c *landingCheck) proceed(ctx context.Context, status landing.Status) bool {
	s, j := c.service, c.job
	c.delivery, c.wasSkipped = status.Delivery, !status.Landed
	return s.updateJob(ctx, j, func() error {
		j.run.Evidence = status.Evidence
		j.run.SkippedLanding = !status.Landed
		if j.run.State != Waiting {
			return nil
		}
		j.run.State = Queued
		return s.requeue(ctx, j, Files{})
	})
}

// options make a weighing read the files as they were listed when they landed.
func (c *landingCheck) options() measure.Options {
	options := c.service.options(c.job.source)
	if c.delivery != "" {
		options.FS = c.files.replay()
	}
	return options
}

// stillLanded reports whether the files are unchanged since they landed. It also checks the endings
// that the watcher left for the count to read.
func (c *landingCheck) stillLanded(ctx context.Context, counted []weight.FileCount) bool {
	return c.delivery == "" || c.watcher.Confirm(ctx, c.delivery, counted)
}

// hadLanded reports whether files that were counted with no wait pass the landing check all the same.
func (c *landingCheck) hadLanded(ctx context.Context, found *result) bool {
	if found.Count == nil || found.failure() != "" {
		return false
	}
	c.followTarget()
	status, err := c.watcher.Check(ctx)
	if err != nil || !status.Landed || !c.watcher.Confirm(ctx, status.Delivery, found.files.Counted) {
		return false
	}
	entries, _, err := c.service.list(ctx, c.job.target)
	hasDefect := func(file weight.FileCount) bool { return c.watcher.Defect(file) != "" }
	return err == nil && !weight.ListingDiffers(found.outcomes, entries) && !slices.ContainsFunc(found.files.Counted, hasDefect)
}

// markIncomplete fails a file that has a weight and yet a flaw.
func markIncomplete(file *weight.Outcome, flaw string) {
	if flaw != "" && file.Status == storage.StatusOK {
		file.Status, file.Error, file.Findings = weight.StatusNotLanded, flaw, nil
	}
}

// failIncomplete marks as failed each file that weighing showed to be incomplete, as when its
// trailer states another count.
func (c *landingCheck) failIncomplete(found *result) *result {
	if c.delivery == "" {
		return found
	}
	var flawed bool
	outcomes := slices.Clone(found.outcomes)
	for i, o := range outcomes {
		file := weight.FileCount{Outcome: o}
		if found.Count != nil {
			file = found.files.Counted[i]
		}
		flaw := c.watcher.Defect(file)
		markIncomplete(&outcomes[i], flaw)
		flawed = flawed || flaw != ""
	}
	if !flawed {
		return found
	}
	if found.Count != nil {
		files := slices.Clone(found.files.Counted)
		for i, o := range outcomes {
			if o.Status == weight.StatusNotLanded {
				files[i] = weight.FileCount{Outcome: o}
			}
		}
		found = countResult(c.job, files, found.Count.TakenAt.Add(-found.Count.Elapsed))
	}
	found.notLanded = true
	found.cause = failure(outcomes)
	return found
}

// markWaiting shows why a job waits, and drops its estimate, whose files have changed. The caller holds s.mu.
func (s *Service) markWaiting(ctx context.Context, j *job, status landing.Status) error {
	if j.run.State != Waiting {
		j.run.State, j.run.Estimate = Waiting, nil
		if err := s.saveProgress(ctx, j.run, Files{}); err != nil {
			return err
		}
	}
	s.progress.set(ActiveRun{RunID: j.id, SourceID: j.source.ID, Phase: PhaseWaiting, Landing: &status})
	return nil
}
