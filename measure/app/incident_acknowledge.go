package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// ErrNotOpen refuses to acknowledge an incident.
var ErrNotOpen = errors.New("this incident is not open")

// MaxNoteLength is the longest note of an acknowledgement, in characters.
const MaxNoteLength = 2000

// AcknowledgeIncident refuses an incident that is not open, since the note would be lost. Sending the same
// acknowledgement again is no error.
func (s *Service) AcknowledgeIncident(ctx context.Context, actor Actor, id int64, note string) error {
	acknowledged, err := s.AcknowledgeIncidents(ctx, actor, []int64{id}, note)
	if err != nil || acknowledged > 0 {
		return err
	}
	incident, err := s.Incident(ctx, id)
	isRepeat := !incident.AcknowledgedAt.IsZero() && incident.Note == oneLine(note)
	if err != nil || isRepeat {
		return err
	}
	return fmt.Errorf("%w: it is %s already", ErrNotOpen, incident.State)
}

// AcknowledgeIncidents marks as seen those of the incidents that are open, and returns how many there were.
// The others stay as they are, so a second click changes nothing. The note may be "".
func (s *Service) AcknowledgeIncidents(ctx context.Context, actor Actor, ids []int64, note string) (int, error) {
	note = oneLine(note)
	if err := checkText("note", note, MaxNoteLength); err != nil {
		return 0, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	filter := IncidentFilter{IDs: append([]int64{}, ids...), States: []IncidentState{IncidentIsOpen}} // Nil would match all.
	open, err := s.Incidents(ctx, filter, Page{Limit: len(ids)})
	if err != nil || len(open.Items) == 0 {
		return 0, err
	}
	err = s.commit(ctx, func(tx Tx) (events []Event, err error) {
		for _, incident := range open.Items {
			incident.State, incident.AcknowledgedAt, incident.Note = IncidentIsAcknowledged, time.Now(), note
			if err := tx.UpdateIncident(incident); err != nil {
				return nil, err
			}
			events = append(events, incident.event(actor, IncidentAcknowledged))
		}
		return events, nil
	})
	if err != nil {
		return 0, err
	}
	return len(open.Items), nil
}

// acknowledgementLasts is how long a feed may stay late or failed with nobody told again.
const acknowledgementLasts = 7 * 24 * time.Hour

// reopenIfForgotten opens the source's outage again, with its note, once its acknowledgement has lapsed.
func (c *incidentChanges) reopenIfForgotten() {
	outage := c.outage()
	if c.err != nil || outage.State != IncidentIsAcknowledged || time.Since(outage.AcknowledgedAt) < acknowledgementLasts {
		return
	}
	outage.State, outage.AcknowledgedAt = IncidentIsOpen, time.Time{}
	c.err = c.tx.UpdateIncident(outage)
	c.events = append(c.events, outage.event(c.actor, IncidentOpened))
	c.forget(outage.ID)
	c.unresolved = append(c.unresolved, outage)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
