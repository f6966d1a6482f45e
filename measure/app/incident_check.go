package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/landing"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	// holdFor is how long the clock waits before it looks again at a feed whose files are being counted.
	holdFor = 10 * time.Second
	// quietSlack allows for the polls at either end of a quiet period.
	quietSlack = 5 * time.Second
)

// feedListing is the clock's fresh look at a source's files.
type feedListing struct {
	source Source
	digest string
	// newest is the time of the newest file.
	newest time.Time
	// cause is why there are no files, or "". reason says the same with the path.
	cause  storage.Status
	reason string
	// quietFor is the quiet period that the files need.
	quietFor time.Duration
	// hadRun is set if the source had an active run, once any new files had been given one.
	hadRun bool
	// err is an error of the server's, which says nothing of the files.
	err error
}

// listFeed lists a source, and starts a run if it has new files: no watch may have seen them yet.
func (s *Service) listFeed(ctx context.Context, sourceID int64) (l feedListing) {
	l.source, l.err = s.Source(ctx, sourceID)
	if l.err != nil {
		return l
	}
	entries, digest, err := s.list(ctx, l.source)
	if err == nil && len(entries) == 1 && entries[0].Err != nil {
		err = entries[0].Err
	}
	if err != nil {
		failed := failedCount(storage.Entry{}, err)[0]
		l.cause, l.reason = failed.Status, l.source.Path+": "+failed.Error
		return l
	}
	l.digest, l.newest = digest, modifiedAt(entries)
	if digest == l.source.ListingDigest {
		return l
	}
	l.quietFor = cmp.Or(l.source.Landing.QuietFor, s.config.QuietFor, landing.DefaultQuiet)
	if s.config.FS.Mount(l.source.Path).Network {
		l.quietFor = cmp.Or(l.source.Landing.QuietFor, s.config.QuietFor, landing.NetworkQuiet)
	}
	landingDigest, err := s.landingDigest(ctx, l.source)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		_, err = s.weighUntried(ctx, ActorServer, sourceID, digest, landingDigest)
	}
	l.err = err
	l.hadRun = s.jobs[sourceID] != nil
	return l
}

// errNoChange undoes a transaction in which no incident opened or resolved, since such a one has no event.
var errNoChange = errors.New("no incident has changed")

// judgeListings opens and resolves the late and failed incidents of some sources, and sets the clock again.
func (s *Service) judgeListings(ctx context.Context, sourceIDs []int64, listings map[int64]feedListing) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil {
		return ctx.Err() // The listings were cut short.
	}
	type times struct{ due, check time.Time }
	judged := map[int64]times{}
	setTimes := func(tx ProgressWriter) (err error) {
		for id, at := range judged {
			err = cmp.Or(err, tx.SetDue(id, at.due, at.check))
		}
		return err
	}
	err := s.commit(ctx, func(tx Tx) (events []Event, err error) {
		for _, id := range sourceIDs {
			source, err := tx.Source(id)
			if errors.Is(err, ErrNotFound) {
				continue
			}
			c := changeIncidents(tx, ActorServer, source)
			c.backdateIfTooOld(listings[id])
			next := c.nextDelivery()
			decided := s.judgeListing(c, next, listings[id])
			if decided {
				c.reopenIfForgotten()
			}
			if err = cmp.Or(err, c.err); err != nil {
				return nil, err
			}
			events = append(events, c.events...)
			judged[id] = times{next.overdueAt(), c.checkTime(next)}
			if !decided {
				judged[id] = times{next.overdueAt(), time.Now().Add(holdFor)}
			}
		}
		if len(events) == 0 {
			return nil, errNoChange
		}
		return events, setTimes(tx)
	})
	if errors.Is(err, errNoChange) {
		return s.config.Store.UpdateProgress(ctx, setTimes)
	}
	return err
}

// backdateIfTooOld starts a source's schedule at its newest file if that is past the max-age. Such files never
// land, so they leave no delivery to count the max-age from.
func (c *incidentChanges) backdateIfTooOld(l feedListing) {
	maxAge := c.source.Landing.MaxAge
	if maxAge == 0 || l.newest.IsZero() || time.Since(l.newest) < maxAge || !sameMonitoring(l.source, c.source) {
		return
	}
	if len(c.nextDelivery().history) == 0 && c.err == nil {
		c.err = c.tx.SetScheduledAt(c.source.ID, l.newest)
	}
}

// judgeListing reports false if it is too soon to tell whether the source is late. The caller holds s.mu.
func (s *Service) judgeListing(c *incidentChanges, next nextDelivery, l feedListing) (decided bool) {
	source, outage := c.source, c.outage()
	j := s.jobs[source.ID]
	_, endIsUnsaved := s.unsaved[source.ID]
	switch {
	case !source.IsMonitored():
		return true
	case l.err != nil || !sameMonitoring(l.source, source) || l.hadRun && j == nil || endIsUnsaved:
		return false
	case l.cause != "" && !isAbsent(l.cause):
		if outage.RunID == 0 {
			c.fail(failureMessage(l.cause), l.reason, 0, "")
		}
		return true
	case outage.Kind == feed.Failed && outage.RunID == 0:
		c.resolve(outage, "The files' location can be read again.")
	}
	if c.outage().ID != 0 || !c.canBeLate(next) || !next.isLate() {
		return true
	}
	if j != nil && l.cause == "" && l.digest != source.ListingDigest && s.mayStillLand(j, l, next.At) {
		return false
	}
	c.raise(incidentOf(feed.Fault{Kind: feed.Late, Message: lateMessage(source, next), Detail: cmp.Or(s.lateDetail(j, l), lagHint(source, next))}, next.Date))
	return true
}

// mayStillLand reports whether new files are held up only by the server: its queue, its count, its check of
// their checksums, or a quiet period that began by the due time or with the run.
func (s *Service) mayStillLand(j *job, l feedListing, due time.Time) bool {
	waitingFor := s.ActiveRun(j.id).Landing
	if waitingFor == nil || waitingFor.Reason == checkingReason {
		return true
	}
	quietSince := slices.MaxFunc([]time.Time{j.queuedAt, earlier(l.newest, due)}, time.Time.Compare)
	return time.Since(quietSince) < l.quietFor+quietSlack
}

// lateDetail says what the listing found in place of the delivery.
func (s *Service) lateDetail(j *job, l feedListing) string {
	if j != nil {
		if waitingFor := s.ActiveRun(j.id).Landing; waitingFor != nil {
			return waitingFor.Reason
		}
	}
	if l.cause == "" && l.digest != l.source.ListingDigest {
		return "there are new files, but their run was cancelled"
	}
	return l.reason
}
