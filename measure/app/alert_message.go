package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/channel"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// incidentPayload is a webhook's body.
type incidentPayload struct {
	Type      Action          `json:"type"`
	Timestamp time.Time       `json:"timestamp"`
	Incident  IncidentSummary `json:"incident"`
	Source    sourcePayload   `json:"source"`
	// URL is the incident's page.
	URL string `json:"url"`
}

type sourcePayload struct {
	ID    int64  `json:"id"`
	Name  string `json:"name"`
	Group string `json:"group"`
	URL   string `json:"url"`
}

// link is the public address of a page.
func (s *Service) link(format string, args ...any) string {
	return s.config.PublicURL + fmt.Sprintf(format, args...)
}

// writeMessage returns [ErrNotFound] if there is no longer anything to send.
func (s *Service) writeMessage(ctx context.Context, channelID int64, stored OutboxMessage) (message channel.Message, err error) {
	events, err := s.config.Store.OutboxEvents(ctx, channelID, stored.ID, maxBatch)
	switch {
	case err != nil:
	case len(events) == 0:
		err = ErrNotFound
	case events[0].Action == ScheduleRan:
		message, err = s.scheduleMessage(ctx, events[0])
	default:
		message = s.incidentMessage(events)
	}
	message.ID = stored.PublicID
	return message, err
}

// incidentMessage uses only the events, so that each attempt says the same. Its Payload is for a channel
// that does not batch.
func (s *Service) incidentMessage(events []Event) channel.Message {
	message := channel.Message{Title: alertTitle(events), URL: s.link("/incidents")}
	for _, event := range events {
		values := valuesOf[IncidentValues](event)
		incident := values.Incident
		source := sourcePayload{event.Subject.ID, event.Subject.Name, values.Group, s.link("/sources/%d", event.Subject.ID)}
		page := s.config.PublicURL + IncidentPath(incident.ID)
		message.Payload = incidentPayload{event.Action, event.At.UTC(), incident, source, page}

		about := source.Name
		if incident.Date != "" && !strings.Contains(incident.Message, string(incident.Date)) {
			about += ", " + string(incident.Date)
		}
		text := about + ": " + incident.Message
		if event.Action == IncidentResolved {
			text = fmt.Sprintf("Resolved: %s (%s). %s", about, kindInWords(incident.Kind), incident.Resolution)
		}
		message.Items = append(message.Items, channel.Item{Name: source.Name, Text: strings.TrimSpace(text), URL: page})
	}
	return message
}

// alertTitle names the source of one event, and counts several.
func alertTitle(events []Event) string {
	if events[0].Action == ScheduleRan {
		return "Scheduled report: " + events[0].Subject.Name
	}
	opened := map[feed.Kind]int{}
	var resolved int
	var kind feed.Kind
	for _, event := range events {
		kind = valuesOf[IncidentValues](event).Incident.Kind
		if event.Action == IncidentResolved {
			resolved++
		} else {
			opened[kind]++
		}
	}
	switch {
	case len(events) == 1 && resolved == 1:
		return fmt.Sprintf("Resolved: %s (%s)", events[0].Subject.Name, kindInWords(kind))
	case len(events) == 1:
		return fmt.Sprintf("%s: %s", events[0].Subject.Name, kindInWords(kind))
	case resolved == len(events):
		return wording.Plural(resolved, "incident") + " resolved"
	}
	var counts []string
	for _, kind := range feed.Kinds {
		if opened[kind] > 0 {
			counts = append(counts, wording.Number(opened[kind])+" "+kindInWords(kind))
		}
	}
	title := fmt.Sprintf("%s (%s)", wording.Plural(len(events)-resolved, "new incident"), strings.Join(counts, ", "))
	if resolved > 0 {
		title += ", " + wording.Number(resolved) + " resolved"
	}
	return title
}

func kindInWords(kind feed.Kind) string {
	words := map[feed.Kind]string{feed.Smaller: "smaller than expected", feed.Larger: "larger than expected"}
	return cmp.Or(words[kind], strings.ReplaceAll(string(kind), "_", " "))
}
