package app

import (
	"context"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/channel"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// ScheduleRunValues says what a schedule made, and where to send it.
type ScheduleRunValues struct {
	ScheduleOutcome
	Group string `json:"group,omitempty"`
	// ChannelID is 0 if the schedule sends nothing.
	ChannelID int64 `json:"channel_id,omitempty"`
}

// schedulePayload is the body of a webhook about a schedule.
type schedulePayload struct {
	Type      Action    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Schedule  struct {
		ID    int64  `json:"id"`
		Title string `json:"title"`
		Group string `json:"group,omitempty"`
	} `json:"schedule"`
	Outcome ScheduleOutcome `json:"outcome"`
	URL     string          `json:"url"`
}

// scheduleMessage writes the message for a [ScheduleRan] event, apart from its ID. It is written when it is sent,
// since the event log holds no share link. It returns [ErrNotFound] if there is no longer anything to send.
func (s *Service) scheduleMessage(ctx context.Context, event Event) (channel.Message, error) {
	values := valuesOf[ScheduleRunValues](event)
	schedule, err := s.Schedule(ctx, event.Subject.ID)
	if err != nil {
		return channel.Message{}, err
	}
	link := channel.Item{Text: "The schedule (needs a sign-in)", URL: s.link("/schedules/%d", schedule.ID)}
	if values.State != ScheduleFailed && schedule.ShareCode != "" {
		link = channel.Item{Text: "The latest report", URL: s.link("/shared/%s", schedule.ShareCode)}
	}

	message := channel.Message{Title: event.Subject.Name, URL: link.URL}
	lines := slices.Concat(values.Summary, values.Gaps)
	switch values.State {
	case ScheduleFailed:
		message.Title += ": no report was made"
		lines = []string{wording.Sentence(values.Error) + "."}
	case ScheduleIncomplete:
		message.Title += " (incomplete)"
	}
	for _, line := range lines {
		message.Items = append(message.Items, channel.Item{Text: line})
	}
	message.Items = append(message.Items, link)

	payload := schedulePayload{Type: ScheduleRan, Timestamp: event.At.UTC(), Outcome: values.ScheduleOutcome, URL: link.URL}
	payload.Schedule.ID, payload.Schedule.Title, payload.Schedule.Group = schedule.ID, event.Subject.Name, values.Group
	message.Payload = payload
	return message, nil
}
