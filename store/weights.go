package store

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/app"
)

// weighingColumns are read from outer joins with estimates e and counts c.
const weighingColumns = `
	coalesce(e.run_id, 0), coalesce(e.fingerprint, ''), e.taken_ns, coalesce(e.elapsed_ns, 0), e.total_json, coalesce(e.no_interval, ''),
	coalesce(c.run_id, 0), coalesce(c.fingerprint, ''), c.taken_ns, coalesce(c.elapsed_ns, 0), c.total_json`

// weighingFields gives the targets for weighingColumns. Call dropAbsent after the scan.
func weighingFields(w *app.Weighing) []any {
	e, c := &app.Estimate{}, &app.Count{}
	w.Estimate, w.Count = e, c
	return []any{
		&e.RunID, &e.Fingerprint, asNanos{&e.TakenAt}, &e.Elapsed, asJSON{&e.Total}, &e.NoInterval,
		&c.RunID, &c.Fingerprint, asNanos{&c.TakenAt}, &c.Elapsed, asJSON{&c.Total},
	}
}

func dropAbsent(w *app.Weighing) {
	if w.Estimate.RunID == 0 {
		w.Estimate = nil
	}
	if w.Count.RunID == 0 {
		w.Count = nil
	}
}

// saveEstimate stores a run's estimate as the source's own. The source loses a count of other files.
func saveEstimate(ctx context.Context, tx *database, sourceID int64, e app.Estimate, set *fileSet) error {
	uncounted, err := first(all(ctx, tx, oneColumn[bool], `
		SELECT NOT EXISTS (SELECT 1 FROM counts WHERE run_id = count_run_id AND fingerprint = ?) FROM sources WHERE id = ?`, e.Fingerprint, sourceID))
	if err == nil && uncounted {
		err = set.tables().save(ctx, tx, sourceID)
	}
	if err != nil {
		return err
	}
	setID, err := set.save(ctx, tx, sourceID, app.EstimateOnly, e.Fingerprint)
	if err != nil {
		return err
	}
	// The figures that queries need are repeated beside the JSON, and are NULL where it has none.
	_, err = tx.ExecContext(ctx, `
		INSERT INTO estimates (total_json, run_id, fingerprint, taken_ns, elapsed_ns, no_interval, set_id,
			exact, bytes, bytes_read, records, records_low, records_high)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, coalesce(?1 ->> 'exact', FALSE),
			?1 ->> 'bytes', ?1 ->> 'bytes_read', ?1 ->> 'records', ?1 ->> 'records_low', ?1 ->> 'records_high')`,
		asJSON{e.Total}, e.RunID, e.Fingerprint, asNanos{&e.TakenAt}, e.Elapsed, e.NoInterval, setID)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE sources SET estimate_run_id = ?, count_run_id = iif(?, NULL, count_run_id) WHERE id = ?`,
		e.RunID, uncounted, sourceID)
	if err != nil {
		return err
	}
	return testIntervals(ctx, tx, e.Fingerprint)
}

// saveCount stores a run's count as the source's own. The source loses an estimate of other files.
func saveCount(ctx context.Context, tx *database, sourceID int64, c app.Count, set *fileSet) error {
	if err := set.tables().save(ctx, tx, sourceID); err != nil {
		return err
	}
	setID, err := set.save(ctx, tx, sourceID, app.ExactOnly, c.Fingerprint)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		INSERT INTO counts (total_json, run_id, fingerprint, taken_ns, elapsed_ns, set_id, failed, bytes, records)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?1 ->> 'failed', ?1 ->> 'bytes', ?1 ->> 'records')`,
		asJSON{c.Total}, c.RunID, c.Fingerprint, asNanos{&c.TakenAt}, c.Elapsed, setID)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		UPDATE sources SET count_run_id = ?1,
			estimate_run_id = (SELECT run_id FROM estimates WHERE run_id = estimate_run_id AND fingerprint = ?2)
		WHERE id = ?3`, c.RunID, c.Fingerprint, sourceID)
	if err != nil {
		return err
	}
	return testIntervals(ctx, tx, c.Fingerprint)
}

// testIntervals records whether each sampled estimate with this fingerprint held the count, whichever
// of the two came first.
func testIntervals(ctx context.Context, tx *database, fingerprint string) error {
	_, err := tx.ExecContext(ctx, `
		UPDATE estimates SET held = c.records BETWEEN records_low AND records_high
		FROM (SELECT records FROM counts WHERE fingerprint = ?1 ORDER BY run_id DESC LIMIT 1) c
		WHERE fingerprint = ?1 AND held IS NULL AND exact = 0 AND records_low IS NOT NULL`, fingerprint)
	return err
}
