package store

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/app"
)

func (s *Store) schedules(ctx context.Context, where string, args ...any) ([]app.Schedule, error) {
	return all(ctx, s.reader, func(s *app.Schedule) []any {
		return []any{
			&s.ID, &s.Title, &s.Notes, &s.Group, &s.Cron, &s.Zone, &s.Wait, &s.ChannelID, &s.Paused, &s.ShareCode,
			asNanos{&s.NextAt}, asNanos{&s.StartedAt}, asJSON{&s.Last}, &s.LatestReportID, &s.Sources, &s.ChannelName,
		}
	}, `
		SELECT s.id, s.title, s.notes, s.group_name, s.cron, s.zone, s.wait, coalesce(s.channel_id, 0), s.paused,
			coalesce(s.share_code, ''), s.next_ns, s.started_ns, s.outcome_json,
			coalesce((SELECT max(id) FROM reports WHERE schedule_id = s.id AND id > s.after_report_id), 0),
			iif(s.group_name = '', (SELECT count(*) FROM sources), (SELECT count(*) FROM sources WHERE group_name = s.group_name)),
			coalesce((SELECT name FROM channels WHERE id = s.channel_id), '')
		FROM schedules s `+where+` ORDER BY s.id`, args...)
}

// Schedules lists the schedules, oldest first.
func (s *Store) Schedules(ctx context.Context) ([]app.Schedule, error) { return s.schedules(ctx, ``) }

// GroupSchedules lists the schedules that report on a group.
func (s *Store) GroupSchedules(ctx context.Context, group string) ([]app.Schedule, error) {
	return s.schedules(ctx, `WHERE s.group_name = ?`, group)
}

// Schedule returns one schedule.
func (s *Store) Schedule(ctx context.Context, id int64) (app.Schedule, error) {
	return first(s.schedules(ctx, `WHERE s.id = ?`, id))
}

// ScheduleByShareCode returns the schedule that has that share link.
func (s *Store) ScheduleByShareCode(ctx context.Context, code string) (app.Schedule, error) {
	return first(s.schedules(ctx, `WHERE s.share_code = ?`, code))
}

const (
	scheduleColumns      = `(title, notes, group_name, cron, zone, wait, channel_id, paused, share_code, next_ns, started_ns, outcome_json)`
	schedulePlaceholders = `(?, ?, ?, ?, ?, ?, nullif(?, 0), ?, nullif(?, ''), ?, ?, ?)`
)

func scheduleValues(s app.Schedule) []any {
	return []any{
		s.Title, s.Notes, s.Group, s.Cron, s.Zone, s.Wait, s.ChannelID, s.Paused, s.ShareCode,
		asNanos{&s.NextAt}, asNanos{&s.StartedAt}, asJSON{s.Last},
	}
}

func (t transaction) AddSchedule(schedule app.Schedule) (int64, error) {
	return t.insert(`INSERT INTO schedules `+scheduleColumns+` VALUES `+schedulePlaceholders, scheduleValues(schedule)...)
}

func (t transaction) UpdateSchedule(schedule app.Schedule) error {
	return t.execOne(`UPDATE schedules SET `+scheduleColumns+` = `+schedulePlaceholders+` WHERE id = ?`,
		append(scheduleValues(schedule), schedule.ID)...)
}

func (t transaction) DeleteSchedule(id int64) error {
	return t.execOne(`DELETE FROM schedules WHERE id = ?`, id)
}

func (t transaction) SetReportSchedule(reportID, scheduleID int64) error {
	return t.execOne(`UPDATE reports SET schedule_id = ? WHERE id = ?`, scheduleID, reportID)
}

func (t transaction) ClearLatestReport(scheduleID int64) error {
	return t.execOne(`UPDATE schedules SET after_report_id = (SELECT coalesce(max(id), 0) FROM reports) WHERE id = ?`, scheduleID)
}
