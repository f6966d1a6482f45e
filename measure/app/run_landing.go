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

// gate holds a job back until its files have landed. It takes no place in a lane, and no thread.
type gate struct {
	service *Service
	job     *job
	// watcher is nil for our own files, which are whole before they have a source.
	watcher *landing.Watcher
	// delayed is called when the job turns out to have to wait.
	delayed func()
	// delivery is what landed, or "" if the job did not wait for that.
	delivery string
	files    *recordingFS
}

func (s *Service) newGate(j *job, delayed func()) *gate {
	g := &gate{service: s, job: j, delayed: delayed, files: &recordingFS{FS: s.config.FS}}
	if !s.isManaged(j.source) {
		policy := j.source.Landing
		policy.QuietFor = cmp.Or(policy.QuietFor, s.config.QuietFor)
		options := s.options(j.source)
		options.FS = g.files
		g.watcher = landing.NewWatcher([]string{j.source.Path}, policy, options)
		g.watcher.CallerCounts = j.request.Mode != EstimateOnly
		earlier, _ := s.lastLanded.Load(j.source.ID)
		g.watcher.Earlier, _ = earlier.(landing.Observation)
	}
	return g
}

// pass reports whether the job goes on.
func (g *gate) pass(ctx context.Context) bool {
	s, j := g.service, g.job
	if g.watcher == nil {
		return true
	}
	for j.waiting.Err() == nil {
		status, err := g.check(ctx)
		switch {
		case j.waiting.Err() != nil:
		case err != nil:
			return s.updateJob(ctx, j, func() error { return err })
		case status.Landed:
			s.lastLanded.Store(j.source.ID, g.watcher.Observation())
			return g.open(ctx, status)
		case status.Stuck:
			s.giveUp(ctx, j, status.Reason, g.delayed)
			return false
		case status.Cause != "" && j.request.watchedDigest == "":
			s.refuse(ctx, j, status.Cause, status.Reason)
			return false
		default:
			g.delayed()
			s.updateJob(ctx, j, func() error { return s.wait(ctx, j, status) })
			s.landingPolls.sleep(j.waiting, status.Next)
		}
	}
	return g.open(ctx, landing.Status{})
}

// slowCheck is how long a run stays queued before it shows that it is checking its files.
const slowCheck = time.Second

// check shows a long first look, such as one that verifies checksums, as waiting.
func (g *gate) check(ctx context.Context) (landing.Status, error) {
	s, j := g.service, g.job
	checking, done := context.WithCancel(ctx)
	defer done()
	defer time.AfterFunc(slowCheck, func() {
		s.updateJob(checking, j, func() error {
			if j.run.State == Waiting {
				return nil
			}
			return s.wait(ctx, j, landing.Status{Reason: "checking the files"})
		})
	}).Stop()
	return g.watcher.Check(j.waiting)
}

func (g *gate) open(ctx context.Context, status landing.Status) bool {
	s, j := g.service, g.job
	g.delivery = status.Delivery
	return s.updateJob(ctx, j, func() error {
		j.run.Evidence, j.run.SkippedLanding = status.Evidence, !status.Landed
		if j.run.State != Waiting {
			return nil
		}
		j.run.State = Queued
		return s.enter(ctx, j, PhaseQueued, Files{})
	})
}

// options are for reading what the gate let through. They list the files as they landed, which
// stillLanded then checks.
func (g *gate) options() measure.Options {
	options := g.service.options(g.job.source)
	if g.delivery != "" {
		options.FS = g.files.replay()
	}
	return options
}

// stillLanded also looks at the ends of files that the watcher left until they were counted.
func (g *gate) stillLanded(ctx context.Context, counted []weight.FileCount) bool {
	return g.delivery == "" || g.watcher.Confirm(ctx, g.delivery, counted)
}

// withoutFlawed takes the weight from each file whose reading shows that it has not landed, as when its
// trailer states another count.
func (g *gate) withoutFlawed(found *result) *result {
	if g.delivery == "" {
		return found
	}
	var flawed bool
	outcomes := slices.Clone(found.outcomes)
	for i, o := range outcomes {
		file := weight.FileCount{Outcome: o}
		if found.Count != nil {
			file = found.files.Counted[i]
		}
		flaw := g.watcher.Defect(file)
		if flaw != "" && o.Status == storage.StatusOK {
			outcomes[i].Status, outcomes[i].Error, outcomes[i].Findings = weight.StatusNotLanded, flaw, nil
		}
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
		found = countResult(g.job, files, found.Count.TakenAt.Add(-found.Count.Elapsed))
	}
	found.notLanded, found.cause = true, failure(outcomes)
	return found
}

// wait needs s.mu. It drops any estimate, which was of files that have changed since.
func (s *Service) wait(ctx context.Context, j *job, status landing.Status) error {
	if j.run.State != Waiting {
		j.run.State, j.run.Estimate = Waiting, nil
		if err := s.config.Store.SaveRun(ctx, j.run, Files{}); err != nil {
			return err
		}
	}
	s.progress.set(ActiveRun{RunID: j.id, SourceID: j.source.ID, Phase: PhaseWaiting, Landing: &status})
	return nil
}
