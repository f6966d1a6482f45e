package app

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	// clockPause lets the changes and listings of one moment gather, so that they share a query and a commit.
	clockPause = 250 * time.Millisecond
	// longestClockSleep bounds the delay when the machine is suspended or its time is set, since a timer ignores both.
	longestClockSleep = 30 * time.Second
	// clockRetry is how long the clock waits when the Store fails, as on a full disk.
	clockRetry = 5 * time.Second
	// confirmAfter is how long a listing must go on failing, so that a remount alerts nobody.
	confirmAfter = 15 * time.Second
	// listingSlotTimeout is the longest that one listing holds up the next, so a hung mount hides no other feed's lateness.
	listingSlotTimeout = 50 * time.Millisecond
	// checksPerCommit keeps other changes from waiting long while thousands of feeds fall due.
	checksPerCommit = 100
)

// checkRequests has the times at which sources are to be checked, apart from those in the Store.
type checkRequests struct {
	added signal
	mu    sync.Mutex
	times map[int64]time.Time
}

// checkFeedSoon is for a watch whose listing has begun or ceased to fail.
func (s *Service) checkFeedSoon(sourceID int64) { s.checkSoon.add(sourceID, confirmAfter) }

func (r *checkRequests) add(sourceID int64, after time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.times == nil {
		r.times = map[int64]time.Time{}
	}
	r.times[sourceID] = time.Now().Add(after)
	r.added.notify()
}

// take removes the requests whose time has come, and gives the first time of the others, or zero.
func (r *checkRequests) take(now time.Time) (sourceIDs []int64, next time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for id, at := range r.times {
		if at.After(now) {
			next = earlier(next, at)
		} else {
			sourceIDs = append(sourceIDs, id)
			delete(r.times, id)
		}
	}
	return sourceIDs, next
}

// earlier takes the zero time for never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// clock checks each feed when its time comes. The times are in the Store, so a restart misses none, and
// between them the clock reads nothing.
type clock struct {
	service *Service
	slots   *slotQueue
	// checking has the sources that are being listed, or whose listing is yet to be judged.
	checking map[int64]bool
	// lastError keeps a lasting error from filling the log.
	lastError string

	listed   signal
	mu       sync.Mutex
	listings map[int64]feedListing
}

func (s *Service) runClock() {
	c := &clock{service: s, slots: newSlotQueue(listWorkers), checking: map[int64]bool{}, listings: map[int64]feedListing{}}
	for ctx := s.background; ctx.Err() == nil; sleep(ctx, clockPause) {
		// Whatever moves a time in the Store appends an event.
		appended, requested, listed := s.appended.next(), s.checkSoon.added.next(), c.listed.next()
		next, err := c.tick()
		if err != nil {
			c.report(err)
			sleep(ctx, clockRetry)
			continue
		}
		for woken := false; !woken; {
			var timer <-chan time.Time
			if !next.IsZero() {
				timer = time.After(min(time.Until(next), longestClockSleep))
			}
			woken = true
			select {
			case <-ctx.Done():
			case <-appended:
			case <-requested:
			case <-listed:
			case now := <-timer:
				woken = !now.Before(next)
			}
		}
	}
}

// tick judges the listings that have come in, and starts those whose time has come. It returns the next such time.
func (c *clock) tick() (time.Time, error) {
	s := c.service
	if err := c.judge(); err != nil {
		return time.Time{}, err
	}
	now := time.Now()
	due, nextDue, err := s.config.Store.FeedChecks(s.background, now)
	if err != nil {
		return time.Time{}, err
	}
	requested, nextRequested := s.checkSoon.take(now)
	for _, id := range requested {
		if c.checking[id] { // That listing may be from before the request.
			s.checkSoon.add(id, holdFor)
		}
	}
	for _, id := range append(due, requested...) {
		if !c.checking[id] {
			c.checking[id] = true
			c.list(id)
		}
	}
	return earlier(nextDue, nextRequested), nil
}

func (c *clock) list(sourceID int64) {
	s := c.service
	requested := c.slots.request(s.background)
	ctx, _ := storage.WithTrace(s.background, time.Now()) // Feeds in one folder share a reading of it.
	s.backgroundTasks.Go(func() {
		if !requested.wait(s.background) {
			return
		}
		defer requested.release()
		defer time.AfterFunc(listingSlotTimeout, requested.release).Stop()
		listing := s.listFeed(ctx, sourceID)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.listings[sourceID] = listing
		c.listed.notify()
	})
}

// judge stores what the listings show. If it cannot, their sources are listed again.
func (c *clock) judge() (err error) {
	c.mu.Lock()
	listings := c.listings
	c.listings = map[int64]feedListing{}
	c.mu.Unlock()
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(listings)), checksPerCommit) {
		if err == nil {
			err = c.service.judgeListings(c.service.background, ids, listings)
		}
		for _, id := range ids {
			delete(c.checking, id)
			if err != nil {
				c.service.checkSoon.add(id, 0)
			}
		}
	}
	if err == nil && len(listings) > 0 {
		c.lastError = ""
	}
	return err
}

func (c *clock) report(err error) {
	if err.Error() != c.lastError && c.service.background.Err() == nil {
		c.service.config.Log.Error("check the feeds that are due", "error", err)
	}
	c.lastError = err.Error()
}
