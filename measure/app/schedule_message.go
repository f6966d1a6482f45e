package app

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/channel"
)

// ScheduleRan is the action for a schedule that has made its report, or failed to. [Event.After] is a [ScheduleRunValues].
const ScheduleRan Action = "schedule.ran"

// ScheduleRunValues says what a schedule made, and where to send it.
type ScheduleRunValues struct {
	ReportID int64 `json:"report_id,omitempty"`
	// ChannelID is 0 if the schedule sends nothing.
	ChannelID int64 `json:"channel_id,omitempty"`
}

// scheduleMessage writes the message for a [ScheduleRan] event, apart from its ID. It is written when it is sent,
// since the event log holds no share link. It returns [ErrNotFound] if there is no longer anything to send.
func (s *Service) scheduleMessage(ctx context.Context, event Event) (channel.Message, error) {
	return channel.Message{}, ErrNotFound // PENDING(schedules)
}
