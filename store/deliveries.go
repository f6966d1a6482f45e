package store

import (
	"context"
	"database/sql"
	"math"
	"slices"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
)

const (
	deliveryColumns = `d.id, d.date, d.earlier_path, d.version, d.content, d.landing, d.run_id, d.modified_ns, d.seen_ns,
		d.counted_ns, d.files, coalesce(d.bytes, 0), coalesce(d.records, 0), d.failure, d.cause, d.in_doubt, d.already_there,
		d.cumulative, d.total_files, d.total_records, d.warnings_json, d.digest, d.parts`
	// presentDeliveries are those of one source under its present path.
	presentDeliveries = `deliveries d WHERE d.source_id = ? AND d.earlier_path = 0`
	newestFirst       = ` ORDER BY d.date DESC, d.id DESC`
)

func deliveryFields(d *app.Delivery) []any {
	return []any{
		&d.ID, &d.Date, &d.EarlierPath, &d.Version, &d.Content, &d.LandingDigest, &d.RunID, asNanos{&d.ModifiedAt},
		asNanos{&d.SeenAt}, asNanos{&d.CountedAt}, &d.Files, &d.Bytes, &d.Records, &d.Failure, &d.Cause, &d.InDoubt,
		&d.AlreadyThere, &d.Cumulative, &d.TotalFiles, &d.TotalRecords, asJSON{&d.Warnings}, &d.Digest, &d.Parts,
	}
}

// oneDelivery reads the first delivery of "FROM from", with its layouts.
func oneDelivery(ctx context.Context, db querier, from string, args ...any) (app.Delivery, error) {
	fields := func(d *app.Delivery) []any { return append(deliveryFields(d), asJSON{&d.Layouts}) }
	return first(all(ctx, db, fields, `SELECT `+deliveryColumns+`, d.layouts_json FROM `+from+` LIMIT 1`, args...))
}

// Deliveries returns a page of a source's deliveries, newest first, without their layouts.
func (s *Store) Deliveries(ctx context.Context, sourceID int64, page app.Page) (list app.List[app.Delivery], err error) {
	list.Total, err = s.count(ctx, `deliveries WHERE source_id = ?`, sourceID)
	if err != nil {
		return list, err
	}
	list.Items, err = all(ctx, s.reader, deliveryFields, `
		SELECT `+deliveryColumns+` FROM deliveries d WHERE d.source_id = ?
		ORDER BY d.earlier_path, d.date DESC, d.id DESC LIMIT ? OFFSET ?`,
		sourceID, page.Limit, page.Within(list.Total).Offset)
	return list, err
}

// DeliveryOn returns the delivery of a date, or the latest one if date is "".
func (s *Store) DeliveryOn(ctx context.Context, sourceID int64, date feed.Date) (app.Delivery, error) {
	if date == "" {
		return oneDelivery(ctx, s.reader, presentDeliveries+newestFirst, sourceID)
	}
	return oneDelivery(ctx, s.reader, presentDeliveries+` AND d.date = ?`, sourceID, date)
}

func (t transaction) LatestDelivery(sourceID int64) (app.Delivery, error) {
	return oneDelivery(t.ctx, t.db, presentDeliveries+newestFirst, sourceID)
}

func (t transaction) Delivery(id int64) (app.Delivery, error) {
	return oneDelivery(t.ctx, t.db, `deliveries d WHERE d.id = ?`, id)
}

// LatestDeliveries returns, by source ID, the last n deliveries of each source, oldest first.
func (s *Store) LatestDeliveries(ctx context.Context, sourceIDs []int64, n int) (map[int64][]app.Delivery, error) {
	type row struct {
		sourceID int64
		app.Delivery
	}
	rows, err := all(ctx, s.reader, func(r *row) []any { return append(deliveryFields(&r.Delivery), &r.sourceID) }, `
		SELECT `+deliveryColumns+`, d.source_id FROM json_each(?) wanted
		JOIN deliveries d ON d.id IN (
			SELECT d.id FROM deliveries d WHERE d.source_id = wanted.value AND d.earlier_path = 0`+newestFirst+` LIMIT ?)
		ORDER BY d.date, d.id`, asJSON{sourceIDs}, n)
	bySource := map[int64][]app.Delivery{}
	for _, r := range rows {
		bySource[r.sourceID] = append(bySource[r.sourceID], r.Delivery)
	}
	return bySource, err
}

// RecentDeliveries returns the last n deliveries that have figures, oldest first, without their layouts.
func (s *Store) RecentDeliveries(ctx context.Context, sourceID int64, n int) ([]feed.Delivery, error) {
	return recentDeliveries(ctx, s.reader, sourceID, n)
}

func (t transaction) RecentDeliveries(sourceID int64, n int) ([]feed.Delivery, error) {
	return recentDeliveries(t.ctx, t.db, sourceID, n)
}

func recentDeliveries(ctx context.Context, db querier, sourceID int64, n int) ([]feed.Delivery, error) {
	found, err := all(ctx, db, deliveryFields,
		`SELECT `+deliveryColumns+` FROM `+presentDeliveries+` AND d.failure = ''`+newestFirst+` LIMIT ?`, sourceID, n)
	recent := make([]feed.Delivery, 0, len(found))
	for _, d := range slices.Backward(found) {
		recent = append(recent, d.Feed())
	}
	return recent, err
}

// DeliveriesBefore returns the deliveries that d is judged against, oldest first.
func (s *Store) DeliveriesBefore(ctx context.Context, sourceID int64, d app.Delivery) ([]app.Delivery, error) {
	return deliveriesBefore(ctx, s.reader, sourceID, d)
}

func (t transaction) DeliveriesBefore(sourceID int64, d app.Delivery) ([]app.Delivery, error) {
	return deliveriesBefore(t.ctx, t.db, sourceID, d)
}

func deliveriesBefore(ctx context.Context, db querier, sourceID int64, d app.Delivery) ([]app.Delivery, error) {
	if d.ID == 0 {
		d.ID = math.MaxInt64
	}
	const before = presentDeliveries + ` AND d.failure = '' AND (d.date, d.id) < (?, ?)` + newestFirst + ` LIMIT ?`
	earlier, err := all(ctx, db, deliveryFields, `SELECT `+deliveryColumns+` FROM `+before, sourceID, d.Date, d.ID, feed.JudgeHistory)
	if err != nil {
		return nil, err
	}
	for i := range earlier[:min(len(earlier), feed.LayoutHistory)] {
		earlier[i].Layouts, err = first(all(ctx, db, jsonColumn[[]feed.Layout], `SELECT layouts_json FROM deliveries WHERE id = ?`, earlier[i].ID))
		if err != nil {
			return nil, err
		}
	}
	slices.Reverse(earlier)
	return earlier, nil
}

// FailedDeliveries returns the last n deliveries that failed, newest first.
func (s *Store) FailedDeliveries(ctx context.Context, sourceID int64, n int) ([]app.Delivery, error) {
	return all(ctx, s.reader, deliveryFields,
		`SELECT `+deliveryColumns+` FROM `+presentDeliveries+` AND d.failure <> ''`+newestFirst+` LIMIT ?`, sourceID, n)
}

// DateVersions returns the version of the files of each date.
func (s *Store) DateVersions(ctx context.Context, sourceID int64) (map[feed.Date]string, error) {
	type row struct {
		date    feed.Date
		version string
	}
	rows, err := all(ctx, s.reader, func(r *row) []any { return []any{&r.date, &r.version} },
		`SELECT d.date, d.version FROM `+presentDeliveries, sourceID)
	versions := make(map[feed.Date]string, len(rows))
	for _, r := range rows {
		versions[r.date] = r.version
	}
	return versions, err
}

// DeliveryDates returns the dates that have a delivery, oldest first.
func (s *Store) DeliveryDates(ctx context.Context, sourceID int64) ([]feed.Date, error) {
	return all(ctx, s.reader, oneColumn[feed.Date], `SELECT d.date FROM `+presentDeliveries+` AND d.date > '' ORDER BY d.date`, sourceID)
}

// DeliverySum adds up the deliveries of a source's present path.
func (s *Store) DeliverySum(ctx context.Context, sourceID int64) (app.DeliverySum, error) {
	fields := func(sum *app.DeliverySum) []any { return []any{&sum.Counted, &sum.Failed, &sum.Bytes, &sum.Records} }
	return first(all(ctx, s.reader, fields, `
		SELECT count(d.records), count(*) - count(d.records), coalesce(sum(d.bytes), 0), coalesce(sum(d.records), 0)
		FROM `+presentDeliveries, sourceID))
}

func (t transaction) SaveDelivery(sourceID int64, d app.Delivery) (int64, error) {
	const columns = `date, version, content, landing, run_id, modified_ns, seen_ns, counted_ns, files, bytes, records, failure,
		cause, in_doubt, already_there, cumulative, total_files, total_records, warnings_json, layouts_json, digest, parts`
	const placeholders = `?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?`
	figure := func(n int64) sql.NullInt64 { return sql.NullInt64{Int64: n, Valid: d.Failure == ""} }
	values := []any{
		d.Date, d.Version, d.Content, d.LandingDigest, d.RunID, asNanos{&d.ModifiedAt}, asNanos{&d.SeenAt}, asNanos{&d.CountedAt},
		d.Files, figure(d.Bytes), figure(d.Records), d.Failure, d.Cause, d.InDoubt, d.AlreadyThere, d.Cumulative, d.TotalFiles,
		d.TotalRecords, asJSON{d.Warnings}, asJSON{d.Layouts}, d.Digest, d.Parts,
	}
	if d.ID != 0 {
		return d.ID, t.execOne(`UPDATE deliveries SET (`+columns+`) = (`+placeholders+`) WHERE id = ?`, append(values, d.ID)...)
	}
	return t.insert(`INSERT INTO deliveries (`+columns+`, source_id) VALUES (`+placeholders+`, ?)`, append(values, sourceID)...)
}

func (t transaction) ShowLatestWarnings(sourceID int64) error {
	return t.execOne(`
		UPDATE sources SET warnings_json = (SELECT nullif(d.warnings_json, 'null') FROM `+presentDeliveries+newestFirst+` LIMIT 1)
		WHERE id = ?`, sourceID, sourceID)
}

func (t transaction) SetEarlierPath(sourceID int64) error {
	return t.exec(`UPDATE deliveries SET earlier_path = 1 WHERE source_id = ? AND earlier_path = 0`, sourceID)
}
