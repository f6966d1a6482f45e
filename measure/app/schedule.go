package app

import (
	"cmp"
	"context"
	"time"

	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// The actions on schedules.
const (
	ScheduleAdded    Action = "schedule.added"
	ScheduleEdited   Action = "schedule.edited"
	ScheduleShared   Action = "schedule.shared"
	ScheduleUnshared Action = "schedule.unshared"
	ScheduleDeleted  Action = "schedule.deleted"
	ScheduleStarted  Action = "schedule.started"
	// ScheduleRan is for a schedule that has made its report, or failed to. [Event.After] is a [ScheduleRunValues].
	ScheduleRan Action = "schedule.ran"
)

// ActorSchedule is a schedule, which weighs its sources and makes a report of them.
const ActorSchedule Actor = "schedule"

// ScheduleSettings are what a user sets of a schedule.
type ScheduleSettings struct {
	// Caption is that of each report.
	Caption
	// Group is "" for all sources.
	Group string `json:"group"`
	// Cron has the times at which it runs, in Zone.
	Cron string `json:"cron"`
	Zone string `json:"zone"`
	// Wait is a period such as 30m: the longest that a report waits for its sources to land and be weighed.
	Wait string `json:"wait"`
	// ChannelID is 0 if the schedule sends nothing.
	ChannelID int64 `json:"channel_id"`
	Paused    bool  `json:"paused"`
}

// Version changes when any of the settings does.
func (s ScheduleSettings) Version() string { return versionOf(s) }

// Name is the title of the schedule's reports.
func (s ScheduleSettings) Name() string { return cmp.Or(s.Title, defaultTitle(s.Group)) }

// Scope says in words which sources it reports on.
func (s ScheduleSettings) Scope() string {
	return ReportRequest{Filter: Filter{Group: s.Group}}.scope()
}

// Schedule makes a report at set times.
type Schedule struct {
	ID int64
	ScheduleSettings
	// ShareCode is that of the link that shows the latest report, or "".
	ShareCode string
	// NextAt is zero while the schedule is paused.
	NextAt time.Time
	// StartedAt is zero unless it has started on a report that it has yet to finish.
	StartedAt time.Time
	// Last is nil until it has run.
	Last *ScheduleOutcome

	// The Store works out the rest, and does not save it.

	// LatestReportID is its newest report that still exists and is of its present sources, or 0.
	LatestReportID int64
	Sources        int
	// ChannelName is "" if it has no channel, or that has been deleted.
	ChannelName string
}

// Running reports whether the schedule is working on a report.
func (s Schedule) Running() bool { return !s.StartedAt.IsZero() }

// Problems say what will go wrong the next time that the schedule runs.
func (s Schedule) Problems() (problems []string) {
	if s.Sources == 0 {
		problems = append(problems, s.noSources().Error())
	}
	if s.ChannelID != 0 && s.ChannelName == "" {
		problems = append(problems, "its channel has been deleted, so its reports are sent to nobody; choose another")
	}
	return problems
}

func (s Schedule) noSources() error {
	if s.Group == "" {
		return ErrNoSources
	}
	return UnknownGroupError(s.Group)
}

func (s Schedule) subject() Subject { return Subject{Kind: "schedule", ID: s.ID, Name: s.Name()} }

// ScheduleState is how a schedule's work on one report ended.
type ScheduleState string

// The states, as they are stored.
const (
	// ScheduleDone is for a report in which each source has a whole and current weight.
	ScheduleDone       ScheduleState = "done"
	ScheduleIncomplete ScheduleState = "incomplete"
	// ScheduleFailed is for no report.
	ScheduleFailed ScheduleState = "failed"
)

// ScheduleOutcome is what a schedule made. Like a share link, it has no paths and nothing from a file.
type ScheduleOutcome struct {
	State      ScheduleState `json:"state"`
	StartedAt  time.Time     `json:"started_at"`
	FinishedAt time.Time     `json:"finished_at"`
	// Error says why there is no report.
	Error    string `json:"error,omitempty"`
	ReportID int64  `json:"report_id,omitempty"`
	// Summary, Total and Tally are those of the report.
	Summary []string        `json:"summary,omitempty"`
	Total   *weight.Figures `json:"total,omitempty"`
	Tally   report.Tally    `json:"tally,omitzero"`
	// Gaps are sentences about the sources whose figures are missing or out of date.
	Gaps []string `json:"gaps,omitempty"`
}

// ScheduleReader reads schedules.
type ScheduleReader interface {
	// Schedules lists them oldest first.
	Schedules(ctx context.Context) ([]Schedule, error)
	GroupSchedules(ctx context.Context, group string) ([]Schedule, error)
	Schedule(ctx context.Context, id int64) (Schedule, error)
	ScheduleByShareCode(ctx context.Context, code string) (Schedule, error)
}

// ScheduleWriter changes schedules.
type ScheduleWriter interface {
	AddSchedule(schedule Schedule) (id int64, err error)
	UpdateSchedule(schedule Schedule) error
	DeleteSchedule(id int64) error
	// SetReportSchedule records which schedule made a report.
	SetReportSchedule(reportID, scheduleID int64) error
	// ClearLatestReport keeps the reports that a schedule has made so far from being its [Schedule.LatestReportID].
	ClearLatestReport(scheduleID int64) error
}

// Schedules lists the schedules, oldest first.
func (s *Service) Schedules(ctx context.Context) ([]Schedule, error) {
	return s.config.Store.Schedules(ctx)
}

// Schedule returns one schedule.
func (s *Service) Schedule(ctx context.Context, id int64) (Schedule, error) {
	return s.config.Store.Schedule(ctx, id)
}
