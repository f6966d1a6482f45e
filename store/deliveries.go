package store

import (
	"context"
	"slices"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/growth"
)

const deliveryColumns = `id, run_id, modified_ns, seen_ns, files, bytes, records, warnings_json`

func deliveryFields(d *app.Delivery) []any {
	return []any{
		&d.ID, &d.RunID, asNanos{&d.ModifiedAt}, asNanos{&d.SeenAt}, &d.Files, &d.Bytes, &d.Records, asJSON{&d.Warnings},
	}
}

// Deliveries returns a page of a source's deliveries, newest first, without their column sets.
func (s *Store) Deliveries(ctx context.Context, sourceID int64, page app.Page) (list app.List[app.Delivery], err error) {
	list.Total, err = s.count(ctx, `deliveries WHERE source_id = ?`, sourceID)
	if err != nil {
		return list, err
	}
	list.Items, err = all(ctx, s.reader, deliveryFields, `
		SELECT `+deliveryColumns+` FROM deliveries WHERE source_id = ? ORDER BY id DESC LIMIT ? OFFSET ?`,
		sourceID, page.Limit, page.Within(list.Total).Offset)
	return list, err
}

func (t transaction) SaveDelivery(sourceID int64, d app.Delivery) (app.Delivery, error) {
	err := t.db.QueryRowContext(t.ctx, `
		INSERT INTO deliveries
			(source_id, version, run_id, modified_ns, seen_ns, files, bytes, records, warnings_json, layouts_json)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, 'null', ?9)
		ON CONFLICT DO UPDATE SET run_id = ?3, files = ?6, bytes = ?7, records = ?8, layouts_json = ?9
		RETURNING id, seen_ns`,
		sourceID, d.Version, d.RunID, asNanos{&d.ModifiedAt}, asNanos{&d.SeenAt}, d.Files, d.Bytes, d.Records,
		asJSON{d.ColumnSets},
	).Scan(&d.ID, asNanos{&d.SeenAt})
	return d, err
}

func (t transaction) DeliveriesBefore(sourceID, deliveryID int64, n int) ([]app.Delivery, error) {
	earlier, err := all(t.ctx, t.db, deliveryFields, `
		SELECT `+deliveryColumns+` FROM deliveries WHERE source_id = ? AND id < ? ORDER BY id DESC LIMIT ?`,
		sourceID, deliveryID, n)
	if err != nil || len(earlier) == 0 {
		return nil, err
	}
	err = t.db.QueryRowContext(t.ctx, `SELECT layouts_json FROM deliveries WHERE id = ?`, earlier[0].ID).
		Scan(asJSON{&earlier[0].ColumnSets})
	slices.Reverse(earlier)
	return earlier, err
}

func (t transaction) SetDeliveryHealth(sourceID, deliveryID int64, health app.DeliveryHealth) error {
	warnings := asJSON{health.Warnings}
	if err := t.execOne(`UPDATE deliveries SET warnings_json = ? WHERE id = ?`, warnings, deliveryID); err != nil {
		return err
	}
	return t.execOne(`UPDATE sources SET warnings_json = nullif(?, 'null'), due_ns = ? WHERE id = ?`,
		warnings, asNanos{&health.DueAt}, sourceID)
}

// deliveryHistories returns the weight of each delivery of the sources, by their IDs.
func deliveryHistories(ctx context.Context, db querier, sources []app.SourceStatus) (map[int64][]growth.Delivery, error) {
	type row struct {
		sourceID int64
		growth.Delivery
	}
	ids := make([]int64, len(sources))
	for i, source := range sources {
		ids[i] = source.ID
	}
	rows, err := all(ctx, db, func(r *row) []any { return []any{&r.sourceID, asNanos{&r.Time}, &r.Files, &r.Records} }, `
		SELECT source_id, coalesce(modified_ns, seen_ns), files, records FROM deliveries
		WHERE source_id IN (SELECT value FROM json_each(?))`, asJSON{ids})
	histories := map[int64][]growth.Delivery{}
	for _, r := range rows {
		histories[r.sourceID] = append(histories[r.sourceID], r.Delivery)
	}
	return histories, err
}
