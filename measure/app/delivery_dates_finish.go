package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/landing"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// finishDates stores the latest date after the new ones before it, and then weighs the rest.
func (in *intake) finishDates(ctx context.Context, found *result) (changes deliveryChanges, err error) {
	q := in.dates
	q.isCounted = true
	if err := in.weighQueued(ctx, &q.arrivals); err != nil {
		return changes, err
	}
	latest := in.targetDelivery(ctx, found)
	// A delivery that is to be judged waits for its history.
	judgeLast := latest != nil && latest.Failure == "" && !latest.AlreadyThere && len(q.history) > 0
	if !judgeLast {
		if err := in.replaceTarget(ctx, &changes, latest); err != nil {
			return changes, err
		}
	}
	hasFailed := latest != nil && latest.Failure != ""
	if hasFailed || q.isOutdated || len(q.arrivals)+len(q.history) > 0 {
		q.isOutdated = true
		if err := in.record(ctx, changes, found); err != nil {
			return changes, err
		}
		changes = deliveryChanges{}
		if err := in.drain(ctx); err != nil {
			return changes, err
		}
	}
	if judgeLast && !in.hasTargetChanged() {
		err = in.replaceTarget(ctx, &changes, latest)
	}
	if in.isFirstLook() && len(q.history) == 0 && q.digest != "" {
		changes.delivered = &Delivered{Path: in.job.source.Path, Newest: in.job.source.Newest}
	}
	found.seenDigest = q.digest
	if q.landing.hasFailures {
		found.seenDigest = q.landing.digest
	}
	if q.digest == "" || in.hasTargetChanged() || len(q.arrivals)+len(q.history) > 0 {
		found.seenDigest = workLeft
	}
	return changes, err
}

// addFindings gives the first file of a count what the listing of all dates found, such as a name that is no date.
func (in *intake) addFindings(found *result) {
	if in.dates == nil || len(found.files.Counted) == 0 {
		return
	}
	first := &found.files.Counted[0]
	// The result may be that of an earlier run, with the findings of its listing.
	findings := slices.DeleteFunc(slices.Clone(first.Findings), func(f weight.Finding) bool {
		return f.Code == "not_a_date" || f.Code == "date_order"
	})
	if first.Status == storage.StatusOK {
		findings = append(findings, in.dates.target.Findings...)
		first.Findings = findings
		found.files.Reused = false
	}
}

// targetDelivery is the delivery of the latest date. It is nil if the files were read before they landed, or are gone.
func (in *intake) targetDelivery(ctx context.Context, found *result) *Delivery {
	target, cause := in.dates.target, firstCause(found.outcomes)
	isGone := cause == storage.StatusUnmounted || cause == storage.StatusMissing || cause == storage.StatusNoMatch
	switch {
	case found.isDelivered():
		return in.counted(ctx, target, found.files.Counted)
	case found.isUnconfirmed, isGone && !found.notLanded:
		return nil
	}
	digest, _ := in.service.historyWatcher(in.job.source, target.Location).Digest(ctx) // With no digest it is tried again.
	return in.failed(target, cause, found.failure(), digest)
}

func (in *intake) replaceTarget(ctx context.Context, changes *deliveryChanges, d *Delivery) error {
	if d == nil {
		return nil
	}
	stored, err := in.stored(ctx, d.Date)
	if err != nil {
		return err
	}
	changes.replace(stored, *d)
	return in.addDateDigests(ctx, changes.arrived)
}

// drain weighs what is left in the queue, and waits for dates that are arriving. It leaves those to the next run if
// the job is not to wait, or if there is a newer weight for a watch to take.
func (in *intake) drain(ctx context.Context) error {
	s, j, q := in.service, in.job, in.dates
	for {
		before := len(q.arrivals) + len(q.history)
		if before == 0 && q.isOutdated || !time.Now().Before(q.relistAt) {
			if err := in.relist(ctx); err != nil {
				return err
			}
			before = len(q.arrivals) + len(q.history)
		}
		if before == 0 {
			return nil
		}
		if err := errors.Join(in.weighQueued(ctx, &q.arrivals), in.weighQueued(ctx, &q.history)); err != nil {
			return err
		}
		if len(q.arrivals)+len(q.history) < before {
			continue
		}
		if j.waiting.Err() != nil || j.source.Watch && in.hasTargetChanged() {
			return ctx.Err()
		}
		in.show(ctx, PhaseWaiting, new(q.waitingFor))
		s.landingPolls.sleep(j.waiting, q.waitingFor.Next)
	}
}

func (in *intake) show(ctx context.Context, phase Phase, why *landing.Status) {
	s, j := in.service, in.job
	s.updateJob(ctx, j, func() error {
		s.progress.set(ActiveRun{RunID: j.id, SourceID: j.source.ID, Phase: phase, Landing: why})
		return nil
	})
}
