package app

import (
	"context"
	"time"

	"github.com/weighbridge/weighbridge/measure/feed"
)

// IncidentState is where an incident is in its life.
type IncidentState string

// The states, as they are stored.
const (
	IncidentIsOpen         IncidentState = "open"
	IncidentIsAcknowledged IncidentState = "acknowledged"
	IncidentIsResolved     IncidentState = "resolved"
)

// The actions on incidents. The subject is the incident's source, and [Event.After] is an [IncidentValues].
const (
	IncidentOpened       Action = "incident.opened"
	IncidentAcknowledged Action = "incident.acknowledged"
	IncidentResolved     Action = "incident.resolved"
)

// IncidentSummary is the part of an incident that holds no path and nothing from a file.
type IncidentSummary struct {
	ID       int64         `json:"id"`
	SourceID int64         `json:"source_id"`
	Kind     feed.Kind     `json:"kind"`
	State    IncidentState `json:"state"`
	Message  string        `json:"message"`
	// Date is that of the delivery, if the source has dates.
	Date       feed.Date `json:"date,omitempty"`
	OpenedAt   time.Time `json:"opened_at"`
	ResolvedAt time.Time `json:"resolved_at,omitzero"`
	// Resolution says why it was resolved, as "The delivery landed at 07:12, with 10,204 records."
	Resolution string `json:"resolution,omitempty"`
}

// Incident is a broken expectation of one source.
type Incident struct {
	IncidentSummary
	// DeliveryID is 0 for lateness and failure.
	DeliveryID int64  `json:"delivery_id,omitempty"`
	Detail     string `json:"detail,omitempty"`
	// Note is what was written when it was acknowledged.
	Note string `json:"note,omitempty"`
}

// IncidentValues is all that an alert needs of an incident.
type IncidentValues struct {
	Incident IncidentSummary `json:"incident"`
	Group    string          `json:"group,omitempty"`
}

// IncidentFilter chooses incidents. The zero value chooses all of them.
type IncidentFilter struct {
	SourceID int64
	Kind     feed.Kind
	// States, unless nil, are the only ones that match.
	States []IncidentState
}

// Incidents returns a page of the incidents that match, newest first.
func (s *Service) Incidents(ctx context.Context, filter IncidentFilter, page Page) (List[Incident], error) {
	return List[Incident]{}, nil // PENDING(incidents)
}
