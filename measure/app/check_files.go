package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// retryFailureAfter keeps a waiting check from counting a broken file at every poll, yet lets it outlast an outage.
const retryFailureAfter = 10 * time.Minute

const filesRemoved = "some of its files have been removed since they were counted"

// checkedFiles is a delivery whose count is of the files that are there now.
type checkedFiles struct {
	delivery Delivery
	// location names the files, with no {date}. version is their [deliveryVersion].
	location, version string
}

func (c *checker) findDelivery(ctx context.Context) (files checkedFiles, found bool) {
	dates, err := measure.ListDates(ctx, c.Source.Path, c.service.options(c.Source))
	if errors.Is(err, measure.ErrNotDated) {
		return c.findUndated(ctx)
	}
	if err != nil {
		return files, c.unlisted(err)
	}
	isLatest := c.Date == ""
	c.Date = cmp.Or(c.Date, c.Source.Expect.CurrentDate(time.Now()))
	names := make([]feed.Date, len(dates))
	for i, date := range dates {
		names[i] = date.Date
	}
	latest := names[len(names)-1]
	chosen, hasCome, err := feed.Choose(c.Date, names)
	switch {
	case err != nil && !isLatest:
		return files, c.ok(invalidf("date", "%v", err))
	case err != nil: // There are several a day.
		c.Date, chosen = "", latest
	case !hasCome:
		c.Date = chosen
		return files, c.stop(CheckMissing, fmt.Sprintf("there are no files for %s; the latest are for %s", chosen, latest))
	}
	date := dates[slices.Index(names, chosen)]
	files = checkedFiles{location: date.Location, version: deliveryVersion(c.Source, date.Entries)}
	files.delivery, err = c.service.DeliveryOn(ctx, c.Source.ID, chosen)
	switch {
	case !errors.Is(err, ErrNotFound) && !c.ok(err):
		return files, false
	case isClearedOut(files.delivery, date.Entries):
		return files, c.stop(CheckMissing, filesRemoved)
	case files.delivery.Version != files.version:
		return files, c.awaitCount(ctx, "")
	case files.delivery.Failure != "":
		return files, c.awaitCount(ctx, files.delivery.Failure)
	}
	return files, c.hasHistory(ctx, names[:slices.Index(names, chosen)]) && (c.Date != "" || c.isCurrent(ctx))
}

// hasHistory waits for the dates that a delivery is to be compared with. A run counts the latest date first.
func (c *checker) hasHistory(ctx context.Context, earlier []feed.Date) bool {
	versions, err := c.service.config.Store.DateVersions(ctx, c.Source.ID)
	isUncounted := func(date feed.Date) bool { return versions[date] == "" }
	if c.ok(err) && slices.ContainsFunc(earlier[max(0, len(earlier)-feed.HistoryLength):], isUncounted) {
		return c.awaitCount(ctx, "")
	}
	return c.err == nil
}

func (c *checker) findUndated(ctx context.Context) (files checkedFiles, found bool) {
	s := c.service
	if len(c.Date) != len(time.DateOnly) && c.Date != "" {
		return files, c.ok(invalidf("date", "the path of this source has no {date}, so give the day on which its files were written, or no date"))
	}
	entries, digest, err := s.list(ctx, c.Source)
	if err == nil && len(entries) == 1 {
		err = entries[0].Err
	}
	if err != nil {
		return files, c.unlisted(err)
	}
	status, err := s.SourceStatus(ctx, c.Source.ID)
	if !c.ok(err) {
		return files, false
	}
	run := status.LastRun
	if run == nil || run.State != Done || run.Mode == EstimateOnly || run.SkippedLanding || status.ListingDigest != digest {
		return files, c.awaitCount(ctx, "")
	}
	files = checkedFiles{location: c.Source.Path, version: deliveryVersion(c.Source, entries)}
	files.delivery, err = s.DeliveryOn(ctx, c.Source.ID, "")
	if errors.Is(err, ErrNotFound) {
		return files, c.stop(CheckMissing, "no delivery has come to this path")
	}
	if !c.ok(err) || !c.hasAllFiles(ctx, files.delivery, entries) {
		return files, false
	}
	if c.Date == "" {
		return files, c.isCurrent(ctx)
	}
	if day := c.Source.Expect.Today(files.delivery.ModifiedAt); day != c.Date {
		return files, c.stop(CheckMissing, fmt.Sprintf("the latest delivery is from %s; with no {date} in the path, only the latest can be checked", day))
	}
	return files, true
}

// hasAllFiles finds a delivery of which files have been removed, which makes no new delivery.
func (c *checker) hasAllFiles(ctx context.Context, d Delivery, entries []storage.Entry) bool {
	type version struct{ sizeBytes, modifiedNS int64 }
	listed := map[version]int{}
	for _, e := range entries {
		listed[version{e.Identity.SizeBytes, e.Identity.ModifiedNS}]++
	}
	delivered, err := c.service.config.Store.Delivered(ctx, c.Source.ID)
	var files int
	var bytes int64
	for _, file := range delivered.Files {
		if v := (version{file.SizeBytes, file.ModifiedNS}); file.DeliveryID == d.ID && listed[v] > 0 {
			listed[v]--
			files, bytes = files+1, bytes+file.SizeBytes
		}
	}
	if c.ok(err) && (files == 0 || bytes < d.Bytes) {
		return c.stop(CheckMissing, filesRemoved)
	}
	return c.err == nil
}

// unlisted ends the check of a source whose files could not be listed.
func (c *checker) unlisted(err error) bool {
	failed := failedCount(storage.Entry{}, err)[0]
	if isAbsent(failed.Status) {
		return c.stop(CheckMissing, c.Source.Path+": "+failed.Error)
	}
	return c.stop(CheckFailed, c.Source.Path+": "+failed.Error)
}

func (c *checker) isCurrent(ctx context.Context) bool {
	history, err := c.service.config.Store.RecentDeliveries(ctx, c.Source.ID, feed.JudgeHistory)
	if !c.ok(err) {
		return false
	}
	if len(history) == 0 {
		return c.stop(CheckMissing, "no delivery has been counted")
	}
	reason := c.Source.Expect.WhyNotCurrent(history, c.Source.Landing.MaxAge, time.Now())
	return reason == "" || c.stop(CheckMissing, reason)
}

// awaitCount ends the check of files that have no good count, and starts a run unless one is active or has just failed
// on them. failure is why the last count of these files failed, if that is known.
func (c *checker) awaitCount(ctx context.Context, failure string) bool {
	s := c.service
	_, digest, listErr := s.list(ctx, c.Source)
	landingDigest, err := s.landingDigest(ctx, c.Source)
	if err = cmp.Or(listErr, err); err != nil {
		return c.unlisted(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	status, err := s.SourceStatus(ctx, c.Source.ID)
	if !c.ok(err) {
		return false
	}
	if j := s.jobs[c.Source.ID]; j != nil {
		waitingFor := s.ActiveRun(j.id).Landing
		if waitingFor != nil && waitingFor.Reason != checkingReason {
			return c.stop(CheckArriving, cmp.Or(failure, waitingFor.Reason))
		}
		return c.stop(CheckCounting, "the files are being counted")
	}
	if run := status.LastRun; run != nil && time.Since(run.FinishedAt) < retryFailureAfter {
		wasTried := status.ListingDigest == digest || status.ListingDigest == landingDigest
		if wasTried && run.Mode != EstimateOnly && !run.SkippedLanding && (failure != "" || run.State == Failed) {
			return c.stop(CheckFailed, cmp.Or(failure, run.Error))
		}
	}
	_, err = s.enqueue(ctx, c.actor, []Source{status.Source}, RunRequest{Mode: Both, Changed: true})
	return c.ok(err) && c.stop(CheckCounting, "the files are being counted")
}

// isStillLanded looks for what may have changed since the count, though the data has not: a part that is on its way,
// a checksum that disagrees, a marker that has gone or is newly required.
func (c *checker) isStillLanded(ctx context.Context, files checkedFiles) bool {
	s, source := c.service, c.Source
	if s.isManaged(source) {
		return true
	}
	// The files were quiet before their count, and are the same. Their age has been dealt with.
	source.Landing.QuietFor = time.Nanosecond
	watcher := s.historyWatcher(source, files.location)
	status, err := watcher.Check(ctx)
	// Where files have no change time, it takes two looks to see that they are quiet.
	if err == nil && !status.Landed && !status.Quiet {
		time.Sleep(time.Millisecond)
		status, err = watcher.Check(ctx)
	}
	switch {
	case !c.ok(err):
		return false
	case status.Stuck:
		return c.stop(CheckFailed, status.Reason)
	case !status.Landed:
		return c.stop(CheckArriving, status.Reason)
	}
	// Checksums can take minutes.
	again := &checker{Check: c.Check, service: s, actor: c.actor}
	if now, _ := again.findDelivery(ctx); c.ok(again.err) && now.version != files.version {
		return c.stop(CheckArriving, "the files changed while they were being checked")
	}
	return c.err == nil
}
