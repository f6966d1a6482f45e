package app

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/weighbridge/weighbridge/measure/report"
)

// ErrNoReportYet is for the share link of a schedule that has no report to show.
var ErrNoReportYet = errors.New("this schedule has no report yet")

// ShareSchedule gives a schedule a share code, unless it has one.
func (s *Service) ShareSchedule(ctx context.Context, actor Actor, id int64) error {
	return s.setScheduleCode(ctx, actor, ScheduleShared, id, rand.Text())
}

// UnshareSchedule ends a schedule's share link for good. Sharing the schedule again gives another link.
func (s *Service) UnshareSchedule(ctx context.Context, actor Actor, id int64) error {
	return s.setScheduleCode(ctx, actor, ScheduleUnshared, id, "")
}

func (s *Service) setScheduleCode(ctx context.Context, actor Actor, action Action, id int64, code string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	schedule, err := s.Schedule(ctx, id)
	if err != nil || (schedule.ShareCode != "") == (code != "") {
		return err
	}
	schedule.ShareCode = code
	return s.saveSchedule(ctx, schedule, newEvent(actor, action, schedule.subject(), nil, nil))
}

// latestScheduledReport returns a whole report, not yet redacted.
func (s *Service) latestScheduledReport(ctx context.Context, code string) (report.Report, error) {
	schedule, err := s.config.Store.ScheduleByShareCode(ctx, code)
	if err != nil {
		return report.Report{}, err
	}
	if schedule.LatestReportID == 0 {
		return report.Report{}, ErrNoReportYet
	}
	return s.Report(ctx, schedule.LatestReportID)
}
