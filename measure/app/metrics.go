package app

import (
	"cmp"
	"context"
	"time"

	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Metrics is the server's state for a monitoring system.
type Metrics struct {
	Sources []SourceMetrics
	// OpenIncidents leaves out those that are acknowledged.
	OpenIncidents map[feed.Kind]int
	ActiveRuns    map[Phase]int
	Channels      []Channel
	Schedules     []Schedule
}

// SourceMetrics is the state of one source.
type SourceMetrics struct {
	ID          int64
	Name, Group string
	// Failed is set if its last run failed, or its weight leaves out files that did.
	Failed bool
	// Weight has no Figures if the source has Failed: a graph has no room to say what a figure leaves out.
	Weight weight.Current
	// DeliveredAt is the time of the newest file of its latest delivery, or zero.
	DeliveredAt   time.Time
	OpenIncidents int
}

// IncidentCount is the number of a source's open incidents of one kind.
type IncidentCount struct {
	SourceID int64
	Kind     feed.Kind
	Open     int
}

// MetricsReader is the part of the [Store] that only metrics read.
type MetricsReader interface {
	OpenIncidentCounts(ctx context.Context) ([]IncidentCount, error)
	// DeliveryTimes gives, by source ID, the time of the newest file of the latest delivery that has figures.
	DeliveryTimes(ctx context.Context) (map[int64]time.Time, error)
}

// Metrics reads what is stored, and lists no files.
func (s *Service) Metrics(ctx context.Context) (Metrics, error) {
	statuses, statusesErr := s.config.Store.SourceStatuses(ctx, Filter{}, "name", Page{Limit: -1})
	delivered, deliveredErr := s.config.Store.DeliveryTimes(ctx)
	incidents, incidentsErr := s.config.Store.OpenIncidentCounts(ctx)
	channels, channelsErr := s.Channels(ctx)
	schedules, schedulesErr := s.Schedules(ctx)
	if err := cmp.Or(statusesErr, deliveredErr, incidentsErr, channelsErr, schedulesErr); err != nil {
		return Metrics{}, err
	}
	m := Metrics{
		Sources: make([]SourceMetrics, len(statuses)), OpenIncidents: map[feed.Kind]int{}, ActiveRuns: map[Phase]int{},
		Channels: channels, Schedules: schedules,
	}
	openBySource := map[int64]int{}
	for _, count := range incidents {
		m.OpenIncidents[count.Kind] += count.Open
		openBySource[count.SourceID] += count.Open
	}
	snapshot := s.Snapshot()
	for _, run := range snapshot.Active {
		m.ActiveRuns[run.Phase]++
	}
	now := time.Now()
	for i, status := range statuses {
		facts := status.factsAt(now)
		facts.ChangeSeen = facts.ChangeSeen || snapshot.WatchErrors[status.ID] != ""
		current := weight.Decide(facts)
		m.Sources[i] = SourceMetrics{
			ID: status.ID, Name: status.Name, Group: status.Group, OpenIncidents: openBySource[status.ID],
			Failed: facts.LastRun.Failed || current.FailedFiles > 0,
		}
		if current.Figures != nil && !m.Sources[i].Failed {
			m.Sources[i].Weight, m.Sources[i].DeliveredAt = current, delivered[status.ID]
		}
	}
	return m, nil
}
