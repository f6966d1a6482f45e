package store

import (
	"github.com/weighbridge/weighbridge/measure/app"
)

// weightsColumns are read from outer joins with estimates e and counts c.
const weightsColumns = `
	coalesce(e.run_id, 0), coalesce(e.fingerprint, ''), e.taken_ns, coalesce(e.elapsed_ns, 0), e.total_json, coalesce(e.no_interval, ''),
	coalesce(c.run_id, 0), coalesce(c.fingerprint, ''), c.taken_ns, coalesce(c.elapsed_ns, 0), c.total_json,
	coalesce(c.listing, '')`

// weightsFields gives the targets for weightsColumns. Call dropAbsent after the scan.
func weightsFields(w *app.Weights) []any {
	e, c := &app.Estimate{}, &app.Count{}
	w.Estimate, w.Count = e, c
	return []any{
		&e.RunID, &e.Fingerprint, asNanos{&e.TakenAt}, &e.Elapsed, asJSON{&e.Total}, &e.NoInterval,
		&c.RunID, &c.Fingerprint, asNanos{&c.TakenAt}, &c.Elapsed, asJSON{&c.Total}, &c.ListingDigest,
	}
}

func dropAbsent(w *app.Weights) {
	if w.Estimate.RunID == 0 {
		w.Estimate = nil
	}
	if w.Count.RunID == 0 {
		w.Count = nil
	}
}

func (t transaction) AddEstimate(sourceID int64, e app.Estimate, files app.Files) error {
	setID, err := fileSetOf(files).save(t, sourceID, app.EstimateOnly, e.Fingerprint)
	if err != nil {
		return err
	}
	// The figures that queries need are repeated beside the JSON, and are NULL where it has none.
	err = t.exec(`
		INSERT INTO estimates (total_json, run_id, fingerprint, taken_ns, elapsed_ns, no_interval, set_id,
			exact, bytes, bytes_read, records, records_low, records_high)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, coalesce(?1 ->> 'exact', FALSE),
			?1 ->> 'bytes', ?1 ->> 'bytes_read', ?1 ->> 'records', ?1 ->> 'records_low', ?1 ->> 'records_high')`,
		asJSON{e.Total}, e.RunID, e.Fingerprint, asNanos{&e.TakenAt}, e.Elapsed, e.NoInterval, setID)
	if err != nil {
		return err
	}
	return t.testIntervals(e.Fingerprint)
}

func (t transaction) DeleteEstimate(runID int64) error {
	sets, err := all(t.ctx, t.db, oneColumn[int64], `DELETE FROM estimates WHERE run_id = ? RETURNING set_id`, runID)
	if err != nil || len(sets) == 0 {
		return err
	}
	return t.deleteUnusedSet(sets[0])
}

func (t transaction) AddCount(sourceID int64, c app.Count, files app.Files) error {
	setID, err := fileSetOf(files).save(t, sourceID, app.ExactOnly, c.Fingerprint)
	if err != nil {
		return err
	}
	// A run that is resumed on a cluster may have stored a count before the restart.
	err = t.exec(`
		INSERT OR REPLACE INTO counts (total_json, run_id, fingerprint, taken_ns, elapsed_ns, set_id, listing,
			failed, in_doubt, bytes, records)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7,
			?1 ->> 'failed', coalesce(?1 ->> 'in_doubt', 0), ?1 ->> 'bytes', ?1 ->> 'records')`,
		asJSON{c.Total}, c.RunID, c.Fingerprint, asNanos{&c.TakenAt}, c.Elapsed, setID, c.ListingDigest)
	if err != nil {
		return err
	}
	return t.testIntervals(c.Fingerprint)
}

func (t transaction) CurrentWeights(sourceID int64) (weights app.Weights, err error) {
	err = t.db.QueryRowContext(t.ctx, `
		SELECT `+weightsColumns+`
		FROM sources s
		LEFT JOIN estimates e ON e.run_id = s.estimate_run_id
		LEFT JOIN counts c ON c.run_id = s.count_run_id
		WHERE s.id = ?`, sourceID).Scan(weightsFields(&weights)...)
	dropAbsent(&weights)
	return weights, err
}

func (t transaction) SetCurrentWeights(sourceID, estimateRunID, countRunID int64) error {
	return t.execOne(`
		UPDATE sources SET estimate_run_id = nullif(?, 0), count_run_id = nullif(?, 0), files_changed = FALSE
		WHERE id = ?`, estimateRunID, countRunID, sourceID)
}

func (t transaction) SetFilesChanged(sourceID, runID int64, changed bool) error {
	return t.exec(`UPDATE sources AS s SET files_changed = ? WHERE id = ? AND `+weightRunID+` = ?`, changed, sourceID, runID)
}

func (t transaction) SetCurrentTables(sourceID int64, files app.Files) error {
	return fileSetOf(files).tables().save(t.ctx, t.db, sourceID)
}

// testIntervals records whether each sampled estimate with this fingerprint held the count, whichever
// of the two came first.
func (t transaction) testIntervals(fingerprint string) error {
	return t.exec(`
		UPDATE estimates SET held = c.records BETWEEN records_low AND records_high
		FROM (SELECT records FROM counts WHERE fingerprint = ?1 ORDER BY run_id DESC LIMIT 1) c
		WHERE fingerprint = ?1 AND held IS NULL AND exact = 0 AND records_low IS NOT NULL`, fingerprint)
}
