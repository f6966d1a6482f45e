package store

import (
	"context"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
)

// OpenIncidentCounts counts the open incidents by source and kind.
func (s *Store) OpenIncidentCounts(ctx context.Context) ([]app.IncidentCount, error) {
	return all(ctx, s.reader, func(c *app.IncidentCount) []any { return []any{&c.SourceID, &c.Kind, &c.Open} },
		`SELECT source_id, kind, count(*) FROM incidents WHERE state = 'open' GROUP BY source_id, kind`)
}

// DeliveryTimes gives, by source ID, the time of the newest file of the latest delivery that has figures.
func (s *Store) DeliveryTimes(ctx context.Context) (map[int64]time.Time, error) {
	type row struct {
		sourceID int64
		at       time.Time
	}
	rows, err := all(ctx, s.reader, func(r *row) []any { return []any{&r.sourceID, asNanos{&r.at}} }, `
		SELECT s.id, (SELECT d.modified_ns FROM deliveries d
			WHERE d.source_id = s.id AND d.earlier_path = 0 AND d.failure = ''`+newestFirst+` LIMIT 1)
		FROM sources s`)
	times := make(map[int64]time.Time, len(rows))
	for _, r := range rows {
		times[r.sourceID] = r.at
	}
	return times, err
}
