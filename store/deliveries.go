package store

import (
	"context"
	"math"
	"slices"

	"github.com/weighbridge/weighbridge/measure/app"
)

const deliveryColumns = `id, run_id, modified_ns, seen_ns, files, bytes, records, warnings_json`

func deliveryFields(d *app.Delivery) []any {
	return []any{&d.ID, &d.RunID, asNanos{&d.ModifiedAt}, asNanos{&d.SeenAt}, &d.Files, &d.Bytes, &d.Records, asJSON{&d.Warnings}}
}

// saveDelivery gives a delivery that is known already its new figures, and leaves it in its place.
func saveDelivery(ctx context.Context, tx *database, sourceID int64, d app.Delivery) error {
	err := tx.QueryRowContext(ctx, `
		INSERT INTO deliveries (source_id, version, run_id, modified_ns, seen_ns, files, bytes, records, warnings_json, layouts_json)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, 'null', ?9)
		ON CONFLICT DO UPDATE SET run_id = ?3, files = ?6, bytes = ?7, records = ?8, layouts_json = ?9
		RETURNING id, seen_ns`,
		sourceID, d.Version, d.RunID, asNanos{&d.ModifiedAt}, asNanos{&d.SeenAt}, d.Files, d.Bytes, d.Records, asJSON{d.ColumnSets},
	).Scan(&d.ID, asNanos{&d.SeenAt})
	if err != nil {
		return err
	}
	earlier, err := deliveries(ctx, tx, sourceID, d.ID, app.Page{Limit: app.UsualDeliveries})
	if err == nil && len(earlier) > 0 {
		err = tx.QueryRowContext(ctx, `SELECT layouts_json FROM deliveries WHERE id = ?`, earlier[0].ID).Scan(asJSON{&earlier[0].ColumnSets})
	}
	if err != nil {
		return err
	}
	slices.Reverse(earlier)
	outlook := d.Assess(earlier)
	if _, err := tx.ExecContext(ctx, `UPDATE deliveries SET warnings_json = ? WHERE id = ?`, asJSON{outlook.Warnings}, d.ID); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE sources SET warnings_json = nullif(?, 'null'), due_ns = ? WHERE id = ?`,
		asJSON{outlook.Warnings}, asNanos{&outlook.DueAt}, sourceID)
	return err
}

// Deliveries returns a page of a source's deliveries, newest first, without their layouts.
func (s *Store) Deliveries(ctx context.Context, sourceID int64, page app.Page) ([]app.Delivery, error) {
	page.Limit++ // The one before the last gives the last its change.
	found, err := deliveries(ctx, s.reader, sourceID, math.MaxInt64, page)
	for i := 1; i < len(found); i++ {
		found[i-1].Change = &app.Change{Bytes: found[i-1].Bytes - found[i].Bytes, Records: found[i-1].Records - found[i].Records}
	}
	return found[:min(len(found), page.Limit-1)], err
}

// DeliveryCount is the number of deliveries that a source has had.
func (s *Store) DeliveryCount(ctx context.Context, sourceID int64) (int, error) {
	return first(all(ctx, s.reader, oneColumn[int], `SELECT count(*) FROM deliveries WHERE source_id = ?`, sourceID))
}

func deliveries(ctx context.Context, db querier, sourceID, beforeID int64, page app.Page) ([]app.Delivery, error) {
	return all(ctx, db, deliveryFields, `
		SELECT `+deliveryColumns+` FROM deliveries WHERE source_id = ? AND id < ? ORDER BY id DESC LIMIT ? OFFSET ?`,
		sourceID, beforeID, page.Limit, page.Offset)
}
