package app

import (
	"cmp"
	"context"
	"strconv"
	"strings"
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

// IncidentStates lists them all.
var IncidentStates = []IncidentState{IncidentIsOpen, IncidentIsAcknowledged, IncidentIsResolved}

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
	SourceName string `json:"source_name"`
	Group      string `json:"group,omitempty"`
	// SourceDeleted is set if the incident has outlasted its source.
	SourceDeleted bool `json:"source_deleted,omitempty"`
	// RunID is the run that failed, if one did.
	RunID int64 `json:"run_id,omitempty"`
	// DeliveryID is 0 for lateness, and for a failure unless that is of an earlier date alone.
	DeliveryID int64 `json:"delivery_id,omitempty"`
	// DeliveryContent tells a delivery that was sent again from one that was counted again.
	DeliveryContent string `json:"-"`
	// Detail may name files and columns.
	Detail         string    `json:"detail,omitempty"`
	AcknowledgedAt time.Time `json:"acknowledged_at,omitzero"`
	// Note is what was written when it was acknowledged.
	Note string `json:"note,omitempty"`
}

// IncidentValues is all that an alert needs of an incident.
type IncidentValues struct {
	Incident IncidentSummary `json:"incident"`
	Group    string          `json:"group,omitempty"`
}

func (i Incident) event(actor Actor, action Action) Event {
	subject := Source{ID: i.SourceID, Name: i.SourceName}.subject()
	return newEvent(actor, action, subject, nil, IncidentValues{i.IncidentSummary, i.Group})
}

// IncidentPath is the path of an incident's page.
func IncidentPath(id int64) string { return "/incidents/" + strconv.FormatInt(id, 10) }

// IncidentFilter chooses incidents. The zero value chooses all of them.
type IncidentFilter struct {
	SourceID int64
	Kind     feed.Kind
	// States, unless nil, are the only ones that match.
	States []IncidentState
	// Sources chooses the incidents of the sources that it matches.
	Sources Filter
	// IDs, unless nil, are the only incidents that can match.
	IDs []int64
}

// ParseIncidentFilter reads a kind and a list of states with commas between them. Either may be "".
// It refuses an unknown word, which would otherwise look like an all-clear.
func ParseIncidentFilter(kind, states string) (IncidentFilter, error) {
	filter := IncidentFilter{Kind: feed.Kind(strings.ToLower(strings.TrimSpace(kind)))}
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.ToLower(states), ",", " ")) {
		state := IncidentState(name)
		if err := OneOf("state", state, IncidentStates); err != nil {
			return filter, err
		}
		filter.States = append(filter.States, state)
	}
	return filter, OneOf("kind", filter.Kind, feed.Kinds)
}

// Incidents returns a page of the incidents that match, newest first.
func (s *Service) Incidents(ctx context.Context, filter IncidentFilter, page Page) (List[Incident], error) {
	return s.config.Store.Incidents(ctx, filter, page)
}

// Incident returns one incident.
func (s *Service) Incident(ctx context.Context, id int64) (Incident, error) {
	found, err := s.Incidents(ctx, IncidentFilter{IDs: []int64{id}}, Page{Limit: 1})
	if err != nil || len(found.Items) == 0 {
		return Incident{}, cmp.Or(err, ErrNotFound)
	}
	return found.Items[0], nil
}

// FeedCounts says how many sources the clock can find late.
type FeedCounts struct {
	// Timed sources have a due time that is checked. Untimed ones are watched, and have none yet.
	Timed, Untimed int
}

// IncidentReader is the part of the [Store] that reads incidents, and the clock's times.
type IncidentReader interface {
	Incidents(ctx context.Context, filter IncidentFilter, page Page) (List[Incident], error)
	FeedCounts(ctx context.Context, filter Filter) (FeedCounts, error)
	// FeedChecks returns the sources that the clock is to check by now, and the first time after now, or zero.
	FeedChecks(ctx context.Context, now time.Time) (sourceIDs []int64, next time.Time, err error)
}

// IncidentWriter is the part of a [Tx] that changes incidents.
type IncidentWriter interface {
	Source(id int64) (Source, error)
	// UnresolvedIncidents returns those of a source, oldest first.
	UnresolvedIncidents(sourceID int64) ([]Incident, error)
	AddIncident(incident Incident) (id int64, err error)
	UpdateIncident(incident Incident) error
	// DetachIncidents is for a source that is about to be deleted. Its incidents keep its name and lose their details.
	DetachIncidents(source Source) error
	// ScheduledAt is when a source was added, or its schedule last changed.
	ScheduledAt(sourceID int64) (time.Time, error)
	SetScheduledAt(sourceID int64, at time.Time) error
}
