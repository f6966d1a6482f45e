package app

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	maxPolls = 16
	// pollSlotTimeout is the longest that a poll holds its slot, so that a hung mount does not hold up the others.
	pollSlotTimeout = time.Second
)

// watch polls one source, at once and then in the rounds of watch_rounds.go.
type watch struct {
	sourceID int64
	ctx      context.Context
	stop     context.CancelFunc

	// polling is set from when a poll is asked for until it ends, and that poll alone uses state.
	polling atomic.Bool
	state   watchState
	// last is nil until a poll has ended.
	last atomic.Pointer[pollResult]
}

// pollResult is what the rounds need to know of a watch's last poll.
type pollResult struct {
	asOf  time.Time
	mount storage.Mount
	trace *storage.Trace
	// retry asks for another poll as soon as the source has no active run.
	retry bool
}

// setWatch starts, restarts or stops a source's watch to match its settings. The caller holds s.mu.
func (s *Service) setWatch(source Source) {
	s.stopWatch(source.ID)
	if !source.Watch || s.background.Err() != nil {
		return
	}
	w := &watch{sourceID: source.ID}
	w.ctx, w.stop = context.WithCancel(s.background)
	s.watches[source.ID] = w
	s.startPoll(w, time.Now())
	if s.stopRounds == nil {
		ctx, stop := context.WithCancel(s.background)
		s.stopRounds = stop
		s.backgroundTasks.Go(func() { s.makeRounds(ctx) })
	}
}

// stopWatch does nothing for a source that is not watched. The caller holds s.mu.
func (s *Service) stopWatch(sourceID int64) {
	w := s.watches[sourceID]
	if w == nil {
		return
	}
	w.stop()
	delete(s.watches, sourceID)
	s.progress.setWatchError(sourceID, "")
	if len(s.watches) == 0 {
		s.stopRounds()
		s.stopRounds = nil
	}
}

// startPoll does nothing if a poll is under way. The caller holds s.mu, or is a background task.
func (s *Service) startPoll(w *watch, asOf time.Time) {
	if w.polling.CompareAndSwap(false, true) {
		slot := s.pollSlots.request(w.ctx)
		s.backgroundTasks.Go(func() {
			defer w.polling.Store(false)
			s.pollInSlot(w, slot, asOf)
		})
	}
}

func (s *Service) pollInSlot(w *watch, slot *slot, asOf time.Time) {
	defer slot.release()
	if !slot.wait(w.ctx) {
		return
	}
	defer time.AfterFunc(pollSlotTimeout, slot.release).Stop()
	ctx, trace := storage.WithTrace(w.ctx, asOf)
	before := w.state.compared
	err := s.poll(ctx, w.sourceID, &w.state)
	if err != nil && ctx.Err() == nil {
		s.config.Log.Error("watch failed", "source", w.sourceID, "error", err)
	}
	result := &pollResult{asOf: asOf, trace: trace, retry: err != nil || w.state.postponed}
	if last := w.last.Load(); last != nil && w.state.compared == before {
		result.mount = last.mount
	} else if source, err := s.Source(ctx, w.sourceID); err == nil {
		result.mount = s.config.FS.Mount(source.Path)
	}
	w.last.Store(result)
}
