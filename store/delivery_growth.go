package store

import (
	"context"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/growth"
)

// deliveryHistories returns the weight of each source at each of its deliveries, by the sources' IDs. A delivery
// with a date is placed by that, since files that were copied in one go have the same time.
func deliveryHistories(ctx context.Context, db querier, sources []app.SourceStatus) (map[int64][]growth.Delivery, error) {
	type row struct {
		sourceID int64
		date     feed.Date
		growth.Delivery
	}
	ids := make([]int64, len(sources))
	for i, source := range sources {
		ids[i] = source.ID
	}
	rows, err := all(ctx, db, func(r *row) []any { return []any{&r.sourceID, &r.date, asNanos{&r.Time}, &r.Files, &r.Records} }, `
		SELECT source_id, date, coalesce(modified_ns, seen_ns), total_files, total_records FROM deliveries
		WHERE source_id IN (SELECT value FROM json_each(?)) AND earlier_path = 0 AND failure = ''`, asJSON{ids})
	histories := map[int64][]growth.Delivery{}
	for _, r := range rows {
		if r.date != "" {
			r.Time = r.date.Start(time.UTC)
			r.Files = 1 // A date with more parts than the last is no sign that files accumulate.
		}
		histories[r.sourceID] = append(histories[r.sourceID], r.Delivery)
	}
	return histories, err
}
