package store

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// weighingColumns are read from outer joins with estimates e and counts c.
const weighingColumns = `
	coalesce(e.run_id, 0), coalesce(e.fingerprint, ''), e.taken_ns, coalesce(e.elapsed_ns, 0), e.total_json, coalesce(e.no_interval, ''),
	coalesce(c.run_id, 0), coalesce(c.fingerprint, ''), c.taken_ns, coalesce(c.elapsed_ns, 0), c.total_json`

// weighingFields must be followed, after the scan, by dropAbsent.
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

// figures are the columns repeated from a weight's JSON. What a weight lacks stays nil, for NULL.
type figures struct {
	bytes, records, bytesRead, low, high *int64
	exact                                bool
}

func countFigures(w *weight.Weight) figures {
	if w == nil {
		return figures{}
	}
	return figures{bytes: &w.Bytes, records: &w.Records}
}

func estimateFigures(a *weight.Approximation) figures {
	if a == nil {
		return figures{}
	}
	f := figures{bytes: &a.Bytes, records: &a.Records, bytesRead: &a.BytesRead, exact: a.Exact}
	if a.Interval != nil {
		f.low, f.high = &a.Low, &a.High
	}
	return f
}

// saveEstimate also makes it the source's estimate, and retires a count of anything else.
func saveEstimate(ctx context.Context, tx *database, sourceID int64, e app.Estimate, set *fileSet) error {
	uncounted, err := first(all(ctx, tx, oneColumn[bool], `
		SELECT NOT EXISTS (SELECT 1 FROM counts WHERE run_id = count_run_id AND fingerprint = ?) FROM sources WHERE id = ?`, e.Fingerprint, sourceID))
	if err == nil && uncounted {
		err = set.present().save(ctx, tx, sourceID)
	}
	if err != nil {
		return err
	}
	setID, err := set.save(ctx, tx, sourceID, app.EstimateOnly, e.Fingerprint)
	if err != nil {
		return err
	}
	f := estimateFigures(e.Total.Approximation)
	_, err = tx.ExecContext(ctx, `
		INSERT INTO estimates (run_id, fingerprint, taken_ns, elapsed_ns, exact, bytes, bytes_read,
			records, records_low, records_high, total_json, no_interval, set_id)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		e.RunID, e.Fingerprint, asNanos{&e.TakenAt}, e.Elapsed, f.exact, f.bytes, f.bytesRead,
		f.records, f.low, f.high, asJSON{e.Total}, e.NoInterval, setID)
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

// saveCount also makes it the source's count, and retires an estimate of anything else.
func saveCount(ctx context.Context, tx *database, sourceID int64, c app.Count, set *fileSet) error {
	if err := set.present().save(ctx, tx, sourceID); err != nil {
		return err
	}
	setID, err := set.save(ctx, tx, sourceID, app.ExactOnly, c.Fingerprint)
	if err != nil {
		return err
	}
	f := countFigures(c.Total.Weight)
	_, err = tx.ExecContext(ctx, `
		INSERT INTO counts (run_id, fingerprint, taken_ns, elapsed_ns, failed, bytes, records, total_json, set_id)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		c.RunID, c.Fingerprint, asNanos{&c.TakenAt}, c.Elapsed, c.Total.Failed, f.bytes, f.records, asJSON{c.Total}, setID)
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

// testIntervals judges the sampled estimates of these files, whichever of estimate and count came first.
func testIntervals(ctx context.Context, tx *database, fingerprint string) error {
	_, err := tx.ExecContext(ctx, `
		UPDATE estimates SET held = c.records BETWEEN records_low AND records_high
		FROM (SELECT records FROM counts WHERE fingerprint = ?1 ORDER BY run_id DESC LIMIT 1) c
		WHERE fingerprint = ?1 AND held IS NULL AND exact = 0 AND records_low IS NOT NULL`, fingerprint)
	return err
}
