package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/catalog"
	"github.com/weighbridge/weighbridge/measure/landing"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// DefaultScheduleWait is the [ScheduleSettings.Wait] of a schedule that sets none.
const DefaultScheduleWait = "30m"

const (
	maxScheduleWait = 24 * time.Hour
	maxSchedules    = 1000
)

// AddSchedule stores a schedule with a share link, and returns its ID.
func (s *Service) AddSchedule(ctx context.Context, actor Actor, settings ScheduleSettings) (int64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	schedule, err := s.withScheduleSettings(ctx, Schedule{ShareCode: rand.Text()}, settings)
	if err != nil {
		return 0, err
	}
	others, err := s.Schedules(ctx)
	if err != nil {
		return 0, err
	}
	if len(others) >= maxSchedules {
		return 0, invalidf("title", "a server takes %s; delete one first", wording.Plural(maxSchedules, "schedule"))
	}
	defer s.scheduler.changed.notify()
	err = s.commit(ctx, func(tx Tx) (_ []Event, err error) {
		schedule.ID, err = tx.AddSchedule(schedule)
		return []Event{newEvent(actor, ScheduleAdded, schedule.subject(), nil, schedule.ScheduleSettings)}, err
	})
	return schedule.ID, err
}

// EditSchedule stores the settings as change leaves them. If change sets [Caption.BaseVersion], that must be the
// [ScheduleSettings.Version] that is stored.
func (s *Service) EditSchedule(ctx context.Context, actor Actor, id int64, change func(*ScheduleSettings) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	old, err := s.Schedule(ctx, id)
	if err != nil {
		return err
	}
	settings := old.ScheduleSettings
	if err := change(&settings); err != nil {
		return err
	}
	edited, err := s.withScheduleSettings(ctx, old, settings)
	switch {
	case err != nil:
		return err
	case settings.BaseVersion != "" && settings.BaseVersion != old.Version():
		return ErrOutdated
	case edited.ScheduleSettings == old.ScheduleSettings:
		return nil
	}
	otherSources := catalog.NameKey(edited.Group) != catalog.NameKey(old.Group)
	err = s.commit(ctx, func(tx Tx) ([]Event, error) {
		err := tx.UpdateSchedule(edited)
		if err == nil && otherSources {
			// The link may next go to people who are not to see the earlier sources.
			err = tx.ClearLatestReport(id)
		}
		return []Event{scheduleEditedEvent(actor, old, edited)}, err
	})
	if err == nil && (otherSources || edited.Wait != old.Wait) {
		s.scheduler.stop(id) // The clock starts it again, with the new settings.
	}
	s.scheduler.changed.notify()
	return err
}

func scheduleEditedEvent(actor Actor, old, edited Schedule) Event {
	return newEvent(actor, ScheduleEdited, edited.subject(), old.ScheduleSettings, edited.ScheduleSettings)
}

// withScheduleSettings checks the settings, and returns the schedule with them in their standard spelling.
func (s *Service) withScheduleSettings(ctx context.Context, old Schedule, settings ScheduleSettings) (Schedule, error) {
	settings.BaseVersion = ""
	settings.Title = strings.TrimSpace(settings.Title)
	settings.Group = strings.TrimSpace(settings.Group)
	if err := cmp.Or(settings.Validate(), settings.normalizeTimes(), settings.normalizeWait()); err != nil {
		return old, err
	}
	// A group or a channel that has gone since it was chosen must not stop a pause, or any other edit.
	if settings.Group != "" && settings.Group != old.Group {
		groups, err := s.Groups(ctx)
		if err != nil {
			return old, err
		}
		i := slices.IndexFunc(groups, func(g Group) bool { return catalog.NameKey(g.Name) == catalog.NameKey(settings.Group) })
		if i < 0 {
			return old, invalidf("group", "%v", UnknownGroupError(settings.Group))
		}
		settings.Group = groups[i].Name
	}
	if settings.ChannelID != 0 && settings.ChannelID != old.ChannelID {
		_, err := s.Channel(ctx, settings.ChannelID)
		if errors.Is(err, ErrNotFound) {
			err = invalidf("channel_id", "that channel does not exist; choose another")
		}
		if err != nil {
			return old, err
		}
	}
	edited := old
	edited.ScheduleSettings = settings
	if settings.Cron != old.Cron || settings.Zone != old.Zone || settings.Paused != old.Paused {
		edited.NextAt = settings.nextAfter(time.Now())
	}
	return edited, nil
}

func (s *ScheduleSettings) normalizeWait() error {
	text := cmp.Or(strings.TrimSpace(s.Wait), DefaultScheduleWait)
	wait, err := landing.ParsePeriod(text)
	hasUnit := strings.Trim(text, "0123456789.") != ""
	if err != nil || !hasUnit || wait < time.Second || wait > maxScheduleWait {
		return invalidf("wait", "the wait must be a period with its unit, from 1s to %s, such as 30m or 2h", periodText(maxScheduleWait))
	}
	s.Wait = periodText(wait)
	return nil
}

// DeleteSchedule deletes a schedule, and so ends its share link. Its reports stay.
func (s *Service) DeleteSchedule(ctx context.Context, actor Actor, id int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	schedule, err := s.Schedule(ctx, id)
	if err != nil {
		return err
	}
	err = s.commit(ctx, func(tx Tx) ([]Event, error) {
		return []Event{newEvent(actor, ScheduleDeleted, schedule.subject(), schedule.ScheduleSettings, nil)}, tx.DeleteSchedule(id)
	})
	if err == nil {
		s.scheduler.stop(id)
	}
	return err
}

// saveSchedule needs s.mu.
func (s *Service) saveSchedule(ctx context.Context, schedule Schedule, event Event) error {
	return s.commit(ctx, func(tx Tx) ([]Event, error) { return []Event{event}, tx.UpdateSchedule(schedule) })
}

// moveSchedules gives the schedules of a renamed group its new name.
func moveSchedules(tx Tx, actor Actor, schedules []Schedule, group string) (events []Event, err error) {
	for _, old := range schedules {
		moved := old
		moved.Group = group
		if err := tx.UpdateSchedule(moved); err != nil {
			return nil, err
		}
		events = append(events, scheduleEditedEvent(actor, old, moved))
	}
	return events, nil
}
