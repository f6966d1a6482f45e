package store

import "time"

func (t transaction) OldRuns(before time.Time, limit int) ([]int64, error) {
	return all(t.ctx, t.db, oneColumn[int64], `
		SELECT r.id FROM runs r JOIN sources s ON s.id = r.source_id
		WHERE r.finished_ns < ?
			AND r.id NOT IN (coalesce(s.last_run_id, 0), coalesce(s.estimate_run_id, 0), coalesce(s.count_run_id, 0))
			AND NOT EXISTS (SELECT 1 FROM incidents WHERE source_id = s.id AND run_id = r.id AND state <> 'resolved')
		ORDER BY r.finished_ns LIMIT ?`, before.UnixNano(), limit)
}

func (t transaction) DeleteRuns(ids []int64) error {
	const (
		runs = `(SELECT value FROM json_each(?1))`
		// The indexes of deliveries and incidents are by source.
		ofRuns = `source_id IN (SELECT source_id FROM runs WHERE id IN ` + runs + `) AND run_id IN ` + runs
	)
	sets, err := all(t.ctx, t.db, oneColumn[int64], `
		SELECT set_id FROM counts WHERE run_id IN `+runs+` UNION SELECT set_id FROM estimates WHERE run_id IN `+runs, asJSON{ids})
	if err != nil {
		return err
	}
	for _, statement := range []string{
		`UPDATE deliveries SET run_id = 0 WHERE ` + ofRuns,
		`UPDATE incidents SET run_id = 0 WHERE ` + ofRuns,
		`DELETE FROM runs WHERE id IN ` + runs,
	} {
		if err := t.exec(statement, asJSON{ids}); err != nil {
			return err
		}
	}
	for i := 0; err == nil && i < len(sets); i++ {
		err = t.deleteUnusedSet(sets[i])
	}
	return err
}

func (t transaction) DeleteOldReports(before time.Time, limit int) (int, error) {
	deleted, err := all(t.ctx, t.db, oneColumn[int], `
		DELETE FROM reports WHERE id IN (
			SELECT id FROM reports
			WHERE schedule_id IS NOT NULL AND created_ns < ? AND share_code IS NULL
				AND id NOT IN (SELECT max(id) FROM reports WHERE schedule_id IN (SELECT id FROM schedules) GROUP BY schedule_id)
			LIMIT ?)
		RETURNING 1`, before.UnixNano(), limit)
	return len(deleted), err
}
