package app

import (
	"context"
	"strings"
	"time"
)

// MaxNoteLength is the longest note of an acknowledgement, in characters.
const MaxNoteLength = 2000

// AcknowledgeIncidents marks as seen those of the incidents that are open, and returns how many there were.
// The others stay as they are, so a second click changes nothing. The note may be "".
func (s *Service) AcknowledgeIncidents(ctx context.Context, actor Actor, ids []int64, note string) (int, error) {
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
			incident.State, incident.AcknowledgedAt, incident.Note = IncidentIsAcknowledged, time.Now(), strings.TrimSpace(note)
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
