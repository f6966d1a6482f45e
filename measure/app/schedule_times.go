package app

import (
	"errors"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/feed"
)

// normalizeTimes turns times that were given in words into cron.
func (s *ScheduleSettings) normalizeTimes() error {
	if strings.TrimSpace(s.Cron) == "" {
		return invalidf("cron", `say when it is to run, such as "weekdays at 07:00" or "0 7 * * 1-5"`)
	}
	times, err := feed.ParseSchedule(s.Cron, s.Zone)
	if wrong, ok := errors.AsType[*feed.FieldError](err); ok {
		field := "cron"
		if wrong.Field == "zone" {
			field = "zone"
		}
		return invalidf(field, "%v", wrong.Err)
	}
	if err == nil {
		s.Cron, s.Zone = times.Cron(), times.Zone().String()
	}
	return err
}

// nextAfter is zero if the schedule is paused, or if its zone is no longer known.
func (s ScheduleSettings) nextAfter(moment time.Time) time.Time {
	times, err := feed.ParseSchedule(s.Cron, s.Zone)
	if err != nil || s.Paused {
		return time.Time{}
	}
	return times.Next(moment)
}

// Times is Cron in words, such as "weekdays at 07:00", if there are words for it.
func (s ScheduleSettings) Times() string {
	times, err := feed.ParseSchedule(s.Cron, s.Zone)
	if err != nil {
		return s.Cron
	}
	return times.Text("at")
}

// When is [ScheduleSettings.Times] with the zone.
func (s ScheduleSettings) When() string { return s.Times() + ", " + s.Zone }
