package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/landing"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// intake turns what a job weighs into deliveries. Besides the files of the source's weight, it weighs those that
// belong only in its history: earlier dates (delivery_dates.go), and files that came with the newest
// (delivery_newest.go). It belongs to the job's goroutine.
type intake struct {
	service *Service
	job     *job
	// delivered and latest are as they were when the job began. latest is the zero value if there is none.
	delivered Delivered
	latest    Delivery
	// unlistedSizes has, by path, the files that were delivered before any list of them was kept.
	unlistedSizes map[string]int64
	hasher        hasher
	// dates is nil unless the path isDated and names some files.
	isDated bool
	dates   *dateQueue
	// watchers has, by location, the *landing.Watcher of each group of files that is still arriving.
	watchers sync.Map
}

// newIntake reads what is known of the source's deliveries, and points the job at the latest date.
func (s *Service) newIntake(ctx context.Context, j *job) (in *intake, err error) {
	in = &intake{service: s, job: j, hasher: hasher{fs: s.config.FS}}
	if j.request.Mode == EstimateOnly {
		return in, nil
	}
	in.delivered, err = s.config.Store.Delivered(ctx, j.source.ID)
	if err == nil {
		in.latest, err = in.stored(ctx, "")
	}
	in.isDated = feed.IsDated(j.source.Path)
	switch {
	case err != nil:
		return in, err
	case in.isDated:
		return in, in.startDates(ctx)
	case j.source.Newest && !in.isFirstLook():
		return in, in.startNewest(ctx)
	default:
		return in, in.readUnlisted(ctx)
	}
}

// stored is the delivery of a date, or the zero value.
func (in *intake) stored(ctx context.Context, date feed.Date) (Delivery, error) {
	d, err := in.service.DeliveryOn(ctx, in.job.source.ID, date)
	if errors.Is(err, ErrNotFound) {
		return Delivery{}, nil
	}
	return d, err
}

// isFirstLook reports whether the files have yet to be taken in under the source's present path.
func (in *intake) isFirstLook() bool {
	return in.delivered.Path != in.job.source.Path || in.delivered.Newest != in.job.source.Newest
}

// isNewPath is isFirstLook for a source that has had another path.
func (in *intake) isNewPath() bool {
	return in.isFirstLook() && (in.delivered.Path != "" || in.delivered.Edited)
}

// wasAlreadyThere reports whether files came before the source named them.
func (in *intake) wasAlreadyThere(entries []storage.Entry) bool {
	return in.isFirstLook() && !arrivedAt(entries).After(in.delivered.PathSetAt)
}

// arrivedAt is when the last of some files came. A copy can keep its modification time but not its change time,
// so that is used unless it is unknown or from a clock that is ahead.
func arrivedAt(entries []storage.Entry) time.Time {
	now := time.Now().UnixNano()
	var last int64
	for _, e := range entries {
		if e.ChangedNS == 0 || e.ChangedNS > now {
			e.ChangedNS = e.Identity.ModifiedNS
		}
		last = max(last, e.ChangedNS)
	}
	return time.Unix(0, last)
}

// finish returns the changes to store with the end of the run.
func (in *intake) finish(ctx context.Context, found *result) (deliveryChanges, error) {
	switch {
	case in.job.request.Mode == EstimateOnly:
		return deliveryChanges{}, nil
	case in.dates != nil:
		return in.finishDates(ctx, found)
	case in.isDated:
		return deliveryChanges{}, nil
	case in.job.source.Newest:
		return in.finishNewest(ctx, found)
	case found.isDelivered():
		return in.finishFolder(ctx, found)
	default:
		return deliveryChanges{}, nil
	}
}

// record stores changes before the run ends. If found is not nil, its count becomes the source's weight with
// them, so that the weight does not wait for the rest of the history.
func (in *intake) record(ctx context.Context, changes deliveryChanges, found *result) error {
	s, j := in.service, in.job
	if changes.isEmpty() && found == nil {
		return nil
	}
	active := s.updateJob(ctx, j, func() error {
		run := j.run
		var files Files
		if found != nil {
			run.State, run.StartedAt = Running, cmp.Or(run.StartedAt, time.Now())
			run.Count, files = found.Count, found.files
			run.Count.ListingDigest = run.ListingDigest
		}
		err := s.commit(ctx, func(tx Tx) ([]Event, error) {
			if err := saveRun(tx, run, files); err != nil {
				return nil, err
			}
			arrived, err := changes.save(tx, j.source.ID)
			if err != nil {
				return nil, err
			}
			var latest feed.Date
			if in.dates != nil {
				latest = in.dates.target.Date
			}
			incidents, err := incidentsAfterDeliveries(tx, j.source.ID, arrived, latest)
			recorded := newEvent(ActorServer, DeliveriesRecorded, j.source.subject(), nil, recordedValues{j.id, len(arrived)})
			return append([]Event{recorded}, incidents...), err
		})
		if err == nil && found != nil {
			j.run, j.isCountSaved = run, true
			s.setPhase(j, PhaseCounting)
		}
		return err
	})
	if !active {
		return context.Canceled
	}
	return nil
}

// historyWatcher checks files that are not the source's latest, and so are not held to a limit on their age.
func (s *Service) historyWatcher(source Source, location string) *landing.Watcher {
	source.Path = location
	source.Landing.MaxAge, source.Landing.NewerThan = 0, time.Time{}
	watcher := s.newWatcher(source, s.config.FS)
	watcher.CallerCounts = true
	return watcher
}

// weighAside checks once whether a group of files has landed, and counts it if so. The delivery is nil while the
// files are arriving; once they are still and have not landed, it has a Failure. stored is the group's delivery so far.
func (in *intake) weighAside(ctx context.Context, group measure.DatedFiles, stored Delivery) (*Delivery, landing.Status, error) {
	s, j := in.service, in.job
	known, _ := in.watchers.LoadOrStore(group.Location, s.historyWatcher(j.source, group.Location))
	watcher := known.(*landing.Watcher)
	status, err := watcher.Check(ctx)
	if err != nil || !status.Landed && !status.Quiet {
		return nil, status, err
	}
	if !status.Landed && status.Files == 0 && in.hasGone(ctx, group, status.Cause) {
		return nil, status, nil // The next listing leaves it out.
	}
	if !status.Landed && (!isOnlyPending(status) || !in.hasContentOf(ctx, stored, group.Entries)) {
		// The digest comes before the check that decides, so that a marker between the two is not missed.
		digest, _ := watcher.Digest(ctx) // After an error there is no digest, so the files are tried again.
		status, err = watcher.Check(ctx)
		if err != nil || status.Landed || !status.Quiet {
			return nil, status, err
		}
		in.watchers.Delete(group.Location)
		return in.failed(group, cmp.Or(status.Cause, weight.StatusNotLanded), status.Reason, digest), status, nil
	}

	if in.dates != nil && in.dates.isCounted {
		in.show(ctx, PhaseCounting, nil)
	}
	options := s.options(j.source)
	options.Density = true // Density brings the names of the columns.
	options.Executor = s.executor(j, group.Location)
	counts, err := measure.Count(ctx, []string{group.Location}, options)
	if err != nil || status.Landed && !watcher.Confirm(ctx, status.Delivery, counts.Files) {
		return nil, status, err
	}
	in.watchers.Delete(group.Location)
	outcomes := weight.Results{Counted: counts.Files}.Outcomes()
	for i := 0; status.Landed && i < len(outcomes); i++ {
		markIncomplete(&outcomes[i], watcher.Defect(counts.Files[i]))
	}
	if reason := failure(outcomes); reason != "" {
		digest, _ := watcher.Digest(ctx)
		return in.failed(group, firstCause(outcomes), reason, digest), status, nil
	}
	return in.counted(ctx, group, counts.Files), status, nil
}

// hasGone reports whether files that were listed have since been deleted or unmounted.
func (in *intake) hasGone(ctx context.Context, group measure.DatedFiles, cause storage.Status) bool {
	first := group.Entries[0]
	if cause == storage.StatusUnmounted || first.Err != nil {
		return cause == storage.StatusUnmounted
	}
	now, err := measure.List(ctx, []string{first.Path}, in.service.options(in.job.source))
	return err != nil || storage.HasStatus(now[0].Err, storage.StatusMissing)
}

// isOnlyPending reports whether files are still and show no defect, and lack only some evidence such as a marker.
func isOnlyPending(status landing.Status) bool {
	return status.Quiet && !status.Stuck && status.Cause == ""
}

// hasContentOf reports whether files hold what they did when they landed. Touching a file makes it newer than its
// marker, but no less whole.
func (in *intake) hasContentOf(ctx context.Context, stored Delivery, entries []storage.Entry) bool {
	return stored.Failure == "" && stored.Content != "" && stored.Content == in.hasher.contentOf(ctx, entries)
}

func (in *intake) counted(ctx context.Context, group measure.DatedFiles, files []weight.FileCount) *Delivery {
	d := newDelivery(in.job.id, files)
	d.Content = in.hasher.contentOf(ctx, entriesOf(files))
	labelled := in.label(d, group)
	if in.needsSample(*labelled) {
		in.sampleLayouts(ctx, labelled)
	}
	return labelled
}

func (in *intake) failed(group measure.DatedFiles, cause storage.Status, reason, landingDigest string) *Delivery {
	now := time.Now()
	return in.label(Delivery{
		RunID: in.job.id, ModifiedAt: cmp.Or(modifiedAt(group.Entries), now), SeenAt: now, CountedAt: now, Files: len(group.Entries),
		Failure: reason, Cause: cause, LandingDigest: landingDigest,
	}, group)
}

func (in *intake) label(d Delivery, group measure.DatedFiles) *Delivery {
	d.Date, d.Parts, d.Version = group.Date, len(group.Entries), deliveryVersion(in.job.source, group.Entries)
	d.AlreadyThere = in.wasAlreadyThere(group.Entries)
	return &d
}

// modifiedAt is the time of the newest file, or zero if none has one.
func modifiedAt(entries []storage.Entry) (newest time.Time) {
	for _, e := range entries {
		modified := time.Unix(0, e.Identity.ModifiedNS)
		if e.Err == nil && modified.After(newest) {
			newest = modified
		}
	}
	return newest
}

// entriesOf lists the files that have a weight, as they were when they were counted.
func entriesOf(counted []weight.FileCount) (entries []storage.Entry) {
	for _, file := range weight.WeighedFiles(weight.Results{Counted: counted}.Outcomes()) {
		entries = append(entries, storage.Entry{Path: file.Path, Identity: file.Identity})
	}
	return entries
}

// firstCause is the status of the first file that failed.
func firstCause(outcomes []weight.Outcome) storage.Status {
	i := slices.IndexFunc(outcomes, func(o weight.Outcome) bool { return o.Status != storage.StatusOK })
	if i < 0 {
		return weight.StatusNotLanded
	}
	return outcomes[i].Status
}
