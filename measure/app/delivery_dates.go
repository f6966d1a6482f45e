package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/landing"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	// A batch of dates takes one turn at counting and one transaction. Its limits keep both short, so that other
	// runs go on meanwhile, and a restart loses little.
	batchDates = 250
	batchBytes = 1 << 30
	// dateWorkers is how many dates of a batch are weighed at once, which hides the waits of slow storage.
	dateWorkers = 4
	// After a slow listing of all dates, a job goes relistFactor times as long without another.
	relistFactor = 20
	// historyPatience is how long old dates stand back for a latest one that is still arriving.
	historyPatience = time.Minute
)

// dateQueue is the dates that a job has yet to weigh, apart from the one that gives the source its weight.
type dateQueue struct {
	listing  dateListing
	digest   string
	landing  datesLanding
	relistAt time.Time
	// target is the latest date, as it was listed before its count. It stays as it is once isCounted is set.
	target    measure.DatedFiles
	isCounted bool
	// arrivals are oldest first, since each is judged against those before it. history is newest first.
	arrivals, history []measure.DatedFiles
	// retry has the dates that failed in an earlier run and are to be tried though they have not changed.
	retry map[feed.Date]bool
	// isOutdated is set if deliveries were stored since the queue was filled.
	isOutdated bool
	// waitingFor is the status of a date that was still arriving when it was last checked.
	waitingFor landing.Status
}

// startDates lists the dates, and starts the quiet period of each that is new.
func (in *intake) startDates(ctx context.Context) error {
	s, j := in.service, in.job
	began := time.Now()
	listing, isDated := s.listDates(ctx, j.source)
	in.isDated = isDated
	if listing == nil {
		return nil
	}
	in.dates = &dateQueue{retry: map[feed.Date]bool{}}
	if in.latest.ID != 0 && in.isFirstLook() {
		isOther, err := in.isOtherFeed(ctx, listing)
		if err == nil && isOther {
			err = in.record(ctx, deliveryChanges{earlierPath: true}, nil)
		}
		if err != nil {
			return err
		}
	}
	if j.request.watchedDigest == "" {
		failed, err := s.config.Store.FailedDeliveries(ctx, j.source.ID, len(listing))
		if err != nil {
			return err
		}
		for _, d := range failed {
			in.dates.retry[d.Date] = true
		}
	}
	if err := in.fillQueue(ctx, listing, began); err != nil {
		return err
	}
	return in.weighQueued(ctx, &in.dates.arrivals)
}

// isOtherFeed reports whether a new path leads to other deliveries than those that are stored: if its dates are of
// another kind, or the last few that both have differ in content.
func (in *intake) isOtherFeed(ctx context.Context, listing dateListing) (bool, error) {
	if len(in.latest.Date) != len(listing.latest().Date) {
		return true, nil
	}
	if !in.isNewPath() {
		return false, nil
	}
	versions, err := in.service.config.Store.DateVersions(ctx, in.job.source.ID)
	const datesCompared = 3
	var compared int
	for _, group := range slices.Backward(listing) {
		if err != nil || compared == datesCompared {
			break
		}
		if versions[group.Date] == "" {
			continue
		}
		compared++
		var stored Delivery
		stored, err = in.stored(ctx, group.Date)
		isSame := stored.Version == deliveryVersion(in.job.source, group.Entries) || stored.Content == ""
		if !isSame && !in.hasContentOf(ctx, stored, group.Entries) {
			return true, nil
		}
	}
	return false, err
}

// relist brings the queue up to date. If the files cannot be listed, it is left empty, with no digest.
func (in *intake) relist(ctx context.Context) error {
	began := time.Now()
	listing, _ := in.service.listDates(ctx, in.job.source)
	if q := in.dates; listing == nil {
		q.arrivals, q.history, q.digest, q.landing, q.isOutdated = nil, nil, "", datesLanding{}, false
		return ctx.Err()
	}
	return in.fillQueue(ctx, listing, began)
}

func (in *intake) fillQueue(ctx context.Context, listing dateListing, began time.Time) error {
	s, j, q := in.service, in.job, in.dates
	digest := listing.digest()
	state, err := s.datesLanding(ctx, j.source, listing, digest)
	if err != nil {
		return err
	}
	q.relistAt = time.Now().Add(max(cmp.Or(s.config.WatchEvery, defaultWatchEvery), relistFactor*time.Since(began)))
	if state.digest == q.landing.digest && !q.isOutdated {
		return nil
	}
	versions, err := s.config.Store.DateVersions(ctx, j.source.ID)
	if err != nil {
		return err
	}
	if err := cmp.Or(listing.checkOrder(j.source, versions), listing.checkAhead(versions)); err != nil {
		return err
	}
	q.listing, q.digest, q.landing, q.isOutdated = listing, digest, state, false
	if !q.isCounted {
		q.target = listing.latest()
		j.target.Path = q.target.Location
	}
	q.arrivals, q.history = nil, nil
	for _, group := range listing {
		switch {
		case group.Date == q.target.Date && (!q.isCounted || !in.hasTargetChanged()):
		case versions[group.Date] == deliveryVersion(j.source, group.Entries) && !state.changed[group.Date] && !q.retry[group.Date]:
		case in.wasAlreadyThere(group.Entries):
			q.history = append(q.history, group)
		default:
			q.arrivals = append(q.arrivals, group)
		}
	}
	slices.Reverse(q.history)
	return nil
}

// hasTargetChanged reports whether the latest files are now others than those that the job counted.
func (in *intake) hasTargetChanged() bool {
	latest, target := in.dates.listing.latest(), in.dates.target
	return latest.Date != target.Date || deliveryVersion(in.job.source, latest.Entries) != deliveryVersion(in.job.source, target.Entries)
}

// whileWaiting weighs the other dates while the latest has not landed. It may point the job at a newer date.
func (in *intake) whileWaiting(ctx context.Context, latest landing.Status) error {
	q := in.dates
	if q == nil && in.isDated {
		return in.startDates(ctx)
	}
	if q == nil {
		return nil
	}
	if !time.Now().Before(q.relistAt) {
		if err := in.relist(ctx); err != nil {
			return err
		}
	}
	err := in.weighQueued(ctx, &q.arrivals)
	if err == nil && (latest.Quiet || time.Since(in.job.queuedAt) > historyPatience) {
		err = in.weighQueued(ctx, &q.history)
	}
	return err
}

// isTargetTouched reports whether a watch's run is waiting for a date that landed before with the same content.
func (in *intake) isTargetTouched(ctx context.Context) bool {
	if in.dates == nil || in.job.request.watchedDigest == "" {
		return false
	}
	stored, err := in.stored(ctx, in.dates.target.Date)
	if err != nil || stored.ID == 0 {
		return false
	}
	entries, _, err := in.service.list(ctx, in.job.target)
	return err == nil && in.hasContentOf(ctx, stored, entries)
}

// weighQueued goes once through a queue, a batch at a time, and leaves in it the dates that are still arriving.
// It stops early when a new listing is due, since that may bring more urgent dates.
func (in *intake) weighQueued(ctx context.Context, queue *[]measure.DatedFiles) error {
	var arriving []measure.DatedFiles
	rest := *queue
	for len(rest) > 0 {
		var n int
		for bytes := int64(0); n < min(len(rest), batchDates) && bytes < batchBytes; n++ {
			for _, e := range rest[n].Entries {
				bytes += e.Identity.SizeBytes
			}
		}
		left, err := in.weighBatch(ctx, rest[:n])
		if err != nil {
			return err
		}
		arriving, rest = append(arriving, left...), rest[n:]
		if len(left) < n && !time.Now().Before(in.dates.relistAt) {
			break
		}
	}
	*queue = slices.Concat(arriving, rest)
	return nil
}

// weighBatch stores the deliveries of the dates that are still, and returns the others.
func (in *intake) weighBatch(ctx context.Context, batch []measure.DatedFiles) (arriving []measure.DatedFiles, err error) {
	turn := in.service.countSlots.request(ctx)
	defer turn.release()
	if !turn.wait(ctx) {
		return nil, ctx.Err()
	}
	results := make([]struct {
		stored       Delivery
		found        *Delivery
		status       landing.Status
		isClearedOut bool
	}, len(batch))
	var workers errgroup.Group
	workers.SetLimit(dateWorkers)
	for i, group := range batch {
		workers.Go(func() (err error) {
			r := &results[i]
			r.stored, err = in.stored(ctx, group.Date)
			r.isClearedOut = isClearedOut(r.stored, group.Entries)
			if err == nil && !r.isClearedOut {
				r.found, r.status, err = in.weighAside(ctx, group, r.stored)
			}
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	var changes deliveryChanges
	for i, r := range results {
		switch {
		case r.found != nil:
			changes.replace(r.stored, *r.found)
			delete(in.dates.retry, batch[i].Date)
		case r.isClearedOut:
			r.stored.Version = deliveryVersion(in.job.source, batch[i].Entries)
			changes.recounted = append(changes.recounted, r.stored)
		default:
			arriving = append(arriving, batch[i])
			in.dates.waitingFor = r.status
		}
	}
	in.dates.isOutdated = in.dates.isOutdated || !changes.isEmpty()
	if err := in.addDateDigests(ctx, changes.arrived); err != nil {
		return nil, err
	}
	return arriving, in.record(ctx, changes, nil)
}

// addDateDigests is addDigests for dates. Of those that were already there, only the recent ones can be compared with a new one.
func (in *intake) addDateDigests(ctx context.Context, arrived []Delivery) error {
	listing := in.dates.listing
	oldest := listing[max(0, len(listing)-feed.JudgeHistory)].Date
	for i, d := range arrived {
		if d.AlreadyThere && d.Date < oldest {
			arrived[i].counted = nil
		}
	}
	return in.addDigests(ctx, arrived, func(d Delivery) []storage.Entry {
		group, _ := listing.find(d.Date)
		return group.Entries
	})
}

// isClearedOut reports whether a date has only lost parts since it was counted, as when old files are being deleted.
func isClearedOut(stored Delivery, entries []storage.Entry) bool {
	left := slices.DeleteFunc(slices.Clone(entries), func(e storage.Entry) bool { return e.Err != nil })
	return stored.Failure == "" && len(left) < stored.Parts && !arrivedAt(left).After(stored.CountedAt)
}
