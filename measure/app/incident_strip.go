package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/feed"
)

// StripLength is how many marks a feed's strip has at most.
const StripLength = 30

// DeliveryMark is a delivery in a feed's strip, or one that was due and has not come.
type DeliveryMark struct {
	// Date is "" for a source with no dates. At is then when it came, or was due.
	Date feed.Date
	At   time.Time
	// Records is nil if it failed or has not come.
	Records *int64
	// Faults has [feed.Late] for one that has not come.
	Faults []feed.Kind
}

// FeedOverview is what a list shows of a feed beside its weight.
type FeedOverview struct {
	// Strip is oldest first. It is empty for a source that has been weighed once and is not monitored.
	Strip []DeliveryMark
	// Unresolved is newest first. A feed with very many may lack the oldest.
	Unresolved []Incident
}

// FeedOverviews describes a page of sources, by their IDs. Callers share the result, and must not change it.
func (s *Service) FeedOverviews(ctx context.Context, sources []SourceStatus) (map[int64]FeedOverview, error) {
	ids := make([]int64, len(sources))
	for i, source := range sources {
		ids[i] = source.ID
	}
	// The minute is in the key because due times pass without any change to the store.
	return s.cache.feeds.get(s.config.Store.Version(), fmt.Sprint(time.Now().Unix()/60, ids), func() (map[int64]FeedOverview, error) {
		return s.loadFeedOverviews(context.WithoutCancel(ctx), ids)
	})
}

func (s *Service) loadFeedOverviews(ctx context.Context, ids []int64) (map[int64]FeedOverview, error) {
	// The caller's sources may be older than the version under which this is cached.
	sources, sourcesErr := s.config.Store.SourceStatuses(ctx, Filter{IDs: ids}, "", Page{Limit: len(ids)})
	deliveries, deliveriesErr := s.LatestDeliveries(ctx, ids, StripLength)
	filter := IncidentFilter{Sources: Filter{IDs: ids}, States: []IncidentState{IncidentIsOpen, IncidentIsAcknowledged}}
	incidents, incidentsErr := s.Incidents(ctx, filter, Page{Limit: len(ids) * StripLength})
	unresolved := map[int64][]Incident{}
	for _, incident := range incidents.Items {
		unresolved[incident.SourceID] = append(unresolved[incident.SourceID], incident)
	}
	overviews := make(map[int64]FeedOverview, len(sources))
	for _, source := range sources {
		overview := FeedOverview{Unresolved: unresolved[source.ID]}
		if source.IsMonitored() || len(deliveries[source.ID]) > 1 {
			overview.Strip = stripOf(source, deliveries[source.ID], overview.Unresolved)
		}
		overviews[source.ID] = overview
	}
	return overviews, cmp.Or(sourcesErr, deliveriesErr, incidentsErr)
}

func stripOf(source SourceStatus, deliveries []Delivery, unresolved []Incident) (marks []DeliveryMark) {
	var dates []feed.Date
	for _, d := range deliveries {
		marks = append(marks, markOf(d))
		dates = append(dates, d.Date)
	}
	for _, date := range lastN(source.Expect.Missing(dates), StripLength) {
		marks = append(marks, DeliveryMark{Date: date, Faults: []feed.Kind{feed.Late}})
	}
	slices.SortStableFunc(marks, func(a, b DeliveryMark) int { return cmp.Compare(a.Date, b.Date) })
	for _, incident := range unresolved {
		isShown := incident.Date != "" && slices.Contains(dates, incident.Date)
		switch {
		case incident.DeliveryID != 0 || isShown:
		case incident.Kind == feed.Late:
			marks = append(marks, lateMarks(source, deliveries, incident)...)
		case len(deliveries) == 0 || deliveries[len(deliveries)-1].Failure == "":
			marks = append(marks, DeliveryMark{Date: incident.Date, At: incident.OpenedAt, Faults: []feed.Kind{feed.Failed}})
		}
	}
	if !slices.ContainsFunc(unresolved, func(i Incident) bool { return i.DeliveryID == 0 }) && source.IsMonitored() {
		marks = append(marks, lateMarks(source, deliveries, Incident{})...)
	}
	return lastN(marks, StripLength)
}

func markOf(d Delivery) DeliveryMark {
	mark := DeliveryMark{Date: d.Date, At: d.ModifiedAt}
	if d.Failure != "" {
		mark.Faults = []feed.Kind{feed.Failed}
		return mark
	}
	mark.Records = &d.Records
	for _, warning := range d.Warnings {
		mark.Faults = append(mark.Faults, feed.Kind(warning.Code))
	}
	return mark
}

// lateMarks has a mark for the delivery that is overdue, and for each that the schedule has called for since. late may be the zero value.
func lateMarks(source SourceStatus, deliveries []Delivery, late Incident) (marks []DeliveryMark) {
	var history []feed.Delivery
	for _, d := range deliveries {
		history = append(history, d.Feed())
	}
	due := feed.Due{At: cmp.Or(source.DueAt, late.OpenedAt), Date: late.Date}
	if source.Expect.Due != "" && !due.At.IsZero() {
		if first := source.Expect.NextDue(history, feed.IsDated(source.Path), due.At.Add(-time.Second)); first.At.Equal(due.At) {
			due = first
		}
	}
	for len(marks) < StripLength && !due.At.IsZero() && !due.At.After(time.Now()) {
		marks = append(marks, DeliveryMark{Date: due.Date, At: due.At, Faults: []feed.Kind{feed.Late}})
		if source.Expect.Due == "" {
			break
		}
		due = source.Expect.NextDue(history, feed.IsDated(source.Path), due.At)
	}
	return marks
}

func lastN[T any](values []T, n int) []T { return values[max(0, len(values)-n):] }
