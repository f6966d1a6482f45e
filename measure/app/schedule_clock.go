package app

import (
	"context"
	"time"
)

// scheduleClockEvery is the longest that the clock sleeps while something is to come. A timer does not notice
// that the machine was suspended or its time was set, and a write that failed must be tried again.
const scheduleClockEvery = time.Minute

// maxScheduledReports is how many schedules may build their reports at once, since many tend to share a time.
const maxScheduledReports = 2

// scheduler is the state of the schedules in memory.
type scheduler struct {
	// changed wakes the clock.
	changed signal
	slots   *slotQueue
	// running has the work on each schedule's report, by the schedule's ID. It is guarded by Service.mu.
	running map[int64]context.CancelFunc
}

// stop abandons the work on a schedule's report, if there is any. The caller holds Service.mu.
func (s *scheduler) stop(id int64) {
	if cancel, ok := s.running[id]; ok {
		cancel()
		delete(s.running, id)
	}
}

func (s *Service) startScheduler() {
	s.scheduler.slots = newSlotQueue(maxScheduledReports)
	s.scheduler.running = map[int64]context.CancelFunc{}
	s.backgroundTasks.Go(func() { s.runScheduleClock(s.background) })
}

func (s *Service) runScheduleClock(ctx context.Context) {
	for ctx.Err() == nil {
		changed := s.scheduler.changed.next()
		pause, err := s.startDueSchedules(ctx)
		if err != nil && ctx.Err() == nil {
			s.config.Log.Error("start the scheduled reports", "error", err)
		}
		select {
		case <-changed:
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

// startDueSchedules starts each schedule whose time has passed, or whose report an earlier process left
// unfinished. It starts once, however many times have passed, and not until its previous report is made.
func (s *Service) startDueSchedules(ctx context.Context) (pause time.Duration, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	schedules, err := s.Schedules(ctx)
	if err != nil {
		return scheduleClockEvery, err
	}
	if len(schedules) == 0 {
		return 24 * time.Hour, nil
	}
	pause = scheduleClockEvery
	for _, schedule := range schedules {
		switch {
		case s.scheduler.running[schedule.ID] != nil:
		case schedule.Running() || schedule.isDue():
			if err := s.startSchedule(ctx, ActorSchedule, schedule); err != nil {
				return scheduleClockEvery, err
			}
		case !schedule.NextAt.IsZero():
			pause = min(pause, time.Until(schedule.NextAt))
		}
	}
	return pause, nil
}

func (s Schedule) isDue() bool { return !s.NextAt.IsZero() && !s.NextAt.After(time.Now()) }

// RunSchedule starts on a schedule's report now, even if it is paused. If one is under way, it starts no other.
func (s *Service) RunSchedule(ctx context.Context, actor Actor, id int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	schedule, err := s.Schedule(ctx, id)
	if err != nil || s.scheduler.running[id] != nil {
		return err
	}
	return s.startSchedule(ctx, actor, schedule)
}

// startSchedule stores the start together with the next time. The start stays stored until the transaction that
// stores the report, so a crash in between neither loses the report nor doubles it. The caller holds s.mu.
func (s *Service) startSchedule(ctx context.Context, actor Actor, schedule Schedule) error {
	if s.background.Err() != nil {
		return ErrStopping
	}
	if schedule.isDue() {
		schedule.NextAt = schedule.nextAfter(time.Now())
	}
	schedule.StartedAt = time.Now()
	if err := s.saveSchedule(ctx, schedule, newEvent(actor, ScheduleStarted, schedule.subject(), nil, nil)); err != nil {
		return err
	}
	work, cancel := context.WithCancel(s.background)
	s.scheduler.running[schedule.ID] = cancel
	s.backgroundTasks.Go(func() { s.makeScheduledReport(work, schedule) })
	return nil
}
