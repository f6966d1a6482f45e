package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/report"
)

// buildTimeout keeps storage that does not answer from holding up a schedule, since sizing a load reads samples.
const buildTimeout = time.Hour

// scheduledReport is a report that has yet to be stored, or the reason why there is none.
type scheduledReport struct {
	request ReportRequest
	report  report.Report
	// unfinished is the number of runs that had not ended when the wait did.
	unfinished int
	err        error
}

// makeScheduledReport weighs what has changed, builds the report and stores the outcome, unless ctx ends first.
func (s *Service) makeScheduledReport(ctx context.Context, schedule Schedule) {
	var made scheduledReport
	made.unfinished, made.err = s.weighChanged(ctx, schedule)
	if made.err == nil {
		made.request, made.report, made.err = s.buildScheduledReport(ctx, schedule.ID)
	}
	if made.err != nil && ctx.Err() == nil {
		s.config.Log.Error("make a scheduled report", "schedule", schedule.ID, "error", made.err)
	}
	for ctx.Err() == nil {
		err := s.endSchedule(ctx, schedule.ID, made)
		if err == nil || ctx.Err() != nil {
			return
		}
		s.config.Log.Error("store a scheduled report", "schedule", schedule.ID, "error", err)
		if made.err == nil {
			made.err = err // There may still be room to record a failure.
		} else {
			sleep(ctx, scheduleClockEvery)
		}
	}
}

// weighChanged returns when each source that has changed is weighed or has stalled, or the schedule's wait is over.
// The runs that are unfinished by then go on.
func (s *Service) weighChanged(ctx context.Context, schedule Schedule) (unfinished int, err error) {
	wait, err := time.ParseDuration(schedule.Wait)
	if err != nil {
		return 0, err
	}
	over := time.After(wait)
	sourceIDs, err := s.SourceIDs(ctx, Filter{Group: schedule.Group})
	if err != nil {
		return 0, err
	}
	runIDs, err := s.StartRuns(ctx, ActorSchedule, sourceIDs, RunRequest{Mode: Both, Changed: true})
	if err != nil {
		return 0, err
	}
	awaited := s.awaitedBefore(schedule, wait)
	for pending := runIDs; len(pending) > 0; {
		progressed := s.Progressed()
		run := s.ActiveRun(pending[0])
		if stalled := awaited[run.RunID] && run.Landing != nil && run.Landing.Quiet; stalled || run.RunID == 0 {
			pending = pending[1:]
			continue
		}
		select {
		case <-progressed:
		case <-over:
			pending = nil
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
	return len(slices.DeleteFunc(runIDs, func(id int64) bool { return s.ActiveRun(id).RunID == 0 })), nil
}

// awaitedBefore has the IDs of the active runs that are older than both the wait and the schedule's last report.
func (s *Service) awaitedBefore(schedule Schedule, wait time.Duration) map[int64]bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	awaited := map[int64]bool{}
	for _, j := range s.jobs {
		awaited[j.id] = schedule.Last != nil && j.queuedAt.Before(schedule.Last.FinishedAt) && time.Since(j.queuedAt) >= wait
	}
	return awaited
}

func (s *Service) buildScheduledReport(ctx context.Context, id int64) (ReportRequest, report.Report, error) {
	slot := s.scheduler.slots.request(ctx)
	if !slot.wait(ctx) {
		return ReportRequest{}, report.Report{}, ctx.Err()
	}
	defer slot.release()
	// During the wait its group may have been renamed, or its latest report deleted.
	schedule, err := s.Schedule(ctx, id)
	if err != nil {
		return ReportRequest{}, report.Report{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, buildTimeout)
	defer cancel()
	request := ReportRequest{Caption: schedule.Caption, Filter: Filter{Group: schedule.Group}, Earlier: &schedule.LatestReportID}
	built, err := s.requestedReport(ctx, request)
	if errors.Is(err, ErrNoSources) {
		err = schedule.noSources()
	}
	return request, built, err
}

// endSchedule stores the report, the outcome and the event that sends it in one transaction.
func (s *Service) endSchedule(ctx context.Context, id int64, made scheduledReport) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	schedule, err := s.Schedule(ctx, id)
	if err != nil {
		return err
	}
	outcome := made.outcome(schedule)
	schedule.StartedAt, schedule.Last = time.Time{}, &outcome
	err = s.commit(ctx, func(tx Tx) (events []Event, err error) {
		if made.err == nil {
			created, err := addReport(tx, ActorSchedule, made.request, made.report)
			if err == nil {
				err = tx.SetReportSchedule(created.Subject.ID, id)
			}
			if err != nil {
				return nil, fmt.Errorf("add the report: %w", err)
			}
			outcome.ReportID = created.Subject.ID
			events = append(events, created)
		}
		values := ScheduleRunValues{ScheduleOutcome: outcome, Group: schedule.Group, ChannelID: schedule.ChannelID}
		return append(events, newEvent(ActorSchedule, ScheduleRan, schedule.subject(), nil, values)), tx.UpdateSchedule(schedule)
	})
	if err == nil {
		s.scheduler.stop(id)
		s.scheduler.changed.notify()
	}
	return err
}
