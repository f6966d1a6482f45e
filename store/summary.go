package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Version rises with each commit.
func (s *Store) Version() uint64 { return s.commits.Load() }

// SummaryRows covers the sources that match. The rows that may overlap come first, in order of ID.
func (s *Store) SummaryRows(ctx context.Context, filter app.Filter) ([]app.SummaryRow, error) {
	type row struct {
		app.SummaryRow
		hasCount                  bool
		failedFiles, filesInDoubt int
		bytes, records            *int64
	}
	where, args := whereClause(filter)
	rows, err := all(ctx, s.reader, func(r *row) []any {
		return []any{
			&r.Sources, &r.LastRunID, &r.LastState, &r.Warned, &r.HasIncident, &r.FilesChanged, &r.MayOverlap, &r.SourceID, &r.RunID,
			&r.hasCount, &r.failedFiles, &r.filesInDoubt, &r.bytes, &r.records, asJSON{&r.Estimate},
		}
	}, `
		SELECT count(*), max(coalesce(s.last_run_id, 0)), `+lastState+` AS last_state, coalesce(`+isWarned+`, FALSE) AS warned,
			`+hasOpenIncident+` AS has_incident,
			s.files_changed, s.overlaps, s.id, `+weightRunID+`,
			c.run_id IS NOT NULL, coalesce(c.failed, 0), coalesce(c.in_doubt, 0), sum(c.bytes), sum(c.records),
			CASE WHEN c.run_id IS NULL THEN (SELECT total_json FROM estimates WHERE run_id = s.estimate_run_id) END
		FROM sources s LEFT JOIN counts c ON c.run_id = s.count_run_id `+where+`
		GROUP BY iif(s.overlaps OR c.run_id IS NULL AND s.estimate_run_id IS NOT NULL, s.id, 0),
			c.records IS NULL, coalesce(c.failed, 0) > 0, c.in_doubt > 0, last_state, warned, has_incident, s.files_changed`,
		append([]any{time.Now().UnixNano()}, args...)...)
	var mayOverlap, others []app.SummaryRow
	for _, r := range rows {
		if r.hasCount {
			r.Count = &weight.CountTotal{Failed: r.failedFiles, InDoubt: r.filesInDoubt}
		}
		if r.records != nil {
			r.Count.Weight = &weight.Weight{Bytes: *r.bytes, Records: *r.records}
		}
		// The tables of a source that has lost its weight stay stored, but are in no total.
		r.MayOverlap = r.MayOverlap && r.RunID != 0
		if r.MayOverlap {
			mayOverlap = append(mayOverlap, r.SummaryRow)
		} else {
			others = append(others, r.SummaryRow)
		}
	}
	slices.SortFunc(mayOverlap, func(a, b app.SummaryRow) int { return cmp.Compare(a.SourceID, b.SourceID) })
	return append(mayOverlap, others...), err
}

// ComparisonRows lists, by name, the sources that have an estimate and a count of the same files.
func (s *Store) ComparisonRows(ctx context.Context) ([]app.ComparisonRow, error) {
	const noBound = -1
	rows, err := all(ctx, s.reader, func(c *app.ComparisonRow) []any {
		e := &c.Estimate
		e.Interval = &weight.Interval{}
		return []any{
			&c.SourceID, &c.Name, &c.Records, &c.CountElapsed, &c.EstimateElapsed,
			&e.Exact, &e.Bytes, &e.BytesRead, &e.Records, &e.Low, &e.High, &e.AtLeast,
			&c.LastState, &c.FilesChanged, &c.FailedFiles, &c.InDoubt,
		}
	}, `
		SELECT s.id, s.name, c.records, c.elapsed_ns, e.elapsed_ns,
			e.exact, e.bytes, e.bytes_read, e.records, coalesce(e.records_low, ?1), coalesce(e.records_high, ?1),
			iif(e.records_low IS NULL, coalesce(e.total_json ->> 'records_at_least', 0), 0),
			`+lastState+`, s.files_changed, c.failed, c.in_doubt > 0
		FROM sources s
		JOIN counts c ON c.run_id = s.count_run_id
		JOIN estimates e ON e.run_id = s.estimate_run_id
		WHERE c.fingerprint = e.fingerprint AND c.records IS NOT NULL AND e.records IS NOT NULL
		ORDER BY s.name`, noBound)
	for i := range rows {
		estimate := &rows[i].Estimate
		if estimate.High == noBound {
			estimate.Interval = nil
		}
	}
	return rows, err
}

// TestedIntervals counts the intervals, in all runs, that a count has checked, and those that held it.
func (s *Store) TestedIntervals(ctx context.Context) (tested, held int, err error) {
	err = s.reader.QueryRowContext(ctx, `SELECT count(*), coalesce(sum(held), 0) FROM estimates WHERE held IS NOT NULL`).
		Scan(&tested, &held)
	return tested, held, err
}
