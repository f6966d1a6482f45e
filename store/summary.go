package store

import (
	"context"
	"fmt"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/weight"
)

type summaryKey struct {
	filter string
	// minute lets a source become overdue with no commit.
	minute int64
}

// Summary adds up the sources that match: the count of each that has one, and else its estimate. A
// file that several of them have is taken once.
func (s *Store) Summary(ctx context.Context, filter app.Filter) (app.Summary, error) {
	return s.summary.get(s.commits.Load(), summaryKey{fmt.Sprintf("%#v", filter), time.Now().Unix() / 60}, func() (app.Summary, error) {
		return s.loadSummary(context.WithoutCancel(ctx), s.reader, filter)
	})
}

// summaryRow is one source or, if it has no estimate to add and shares no file, all that are like it.
type summaryRow struct {
	sources       int
	id, lastRunID int64
	// runID is that of the figures.
	runID            int64
	failed, overlaps bool
	bytes, records   *int64
	estimate         weight.EstimateTotal
	state            app.State
	warned           bool
}

func (s *Store) loadSummary(ctx context.Context, db querier, filter app.Filter) (app.Summary, error) {
	where, args := whereClause(filter)
	rows, err := all(ctx, db, func(r *summaryRow) []any {
		return []any{&r.sources, &r.id, &r.lastRunID, &r.runID, &r.failed, &r.overlaps, &r.bytes, &r.records, asJSON{&r.estimate}, &r.state, &r.warned}
	}, `
		SELECT count(*), s.id, max(coalesce(s.last_run_id, 0)), coalesce(s.count_run_id, s.estimate_run_id, 0),
			coalesce(c.failed, 0) > 0 AS any_failed, s.overlaps, sum(c.bytes), sum(c.records),
			CASE WHEN c.run_id IS NULL THEN (SELECT total_json FROM estimates WHERE run_id = s.estimate_run_id) END,
			coalesce(`+lastState+`, '') AS last_state, coalesce(`+statusTests["warned"]+`, FALSE) AS warned
		FROM sources s LEFT JOIN counts c ON c.run_id = s.count_run_id `+where+`
		GROUP BY iif(s.overlaps OR c.run_id IS NULL AND s.estimate_run_id IS NOT NULL, s.id, 0), c.records IS NULL, any_failed, last_state, warned`,
		append([]any{time.Now().UnixNano()}, args...)...)
	if err != nil {
		return app.Summary{}, err
	}
	repeated, err := s.findRepeats(ctx, db, rows)
	if err != nil {
		return app.Summary{}, err
	}
	summary := app.Summary{Shared: repeated.files}
	var totals []weight.EstimateTotal
	for _, row := range rows {
		summary.Sources, summary.NewestRunID = summary.Sources+row.sources, max(summary.NewestRunID, row.lastRunID)
		for range row.sources {
			summary.Attention.Add(row.state, row.warned)
		}
		failed := row.failed || row.estimate.Failed > 0
		switch {
		case row.records != nil:
			summary.Counted += row.sources
			totals = append(totals, repeated.bySource[row.id].takeFrom(certain(*row.bytes, *row.records)))
		case row.estimate.Approximation != nil:
			summary.Estimated += row.sources
			totals = append(totals, repeated.bySource[row.id].takeFrom(row.estimate))
		case failed:
			summary.Failed += row.sources
			continue
		}
		if failed {
			summary.Partial += row.sources
		}
	}
	summary.Total = weight.SumEstimates(totals...).Approximation
	return summary, nil
}

// certain is a count in the form in which it can be added to estimates.
func certain(bytes, records int64) weight.EstimateTotal {
	return weight.EstimateTotal{Files: 1, Approximation: &weight.Approximation{
		Exact: true, Bytes: bytes, BytesRead: bytes, Records: records,
		Interval: &weight.Interval{Low: records, High: records},
	}}
}

// Comparisons lists, by name, the sources that have both weights. Callers share the list.
func (s *Store) Comparisons(ctx context.Context) (app.Comparisons, error) {
	return s.compare.get(s.commits.Load(), struct{}{}, func() (app.Comparisons, error) { return s.loadComparisons(context.WithoutCancel(ctx)) })
}

func (s *Store) loadComparisons(ctx context.Context) (found app.Comparisons, err error) {
	const noBound = -1
	found.Sources, err = all(ctx, s.reader, func(c *app.SourceComparison) []any {
		e := &c.Estimate
		e.Interval = &weight.Interval{}
		return []any{
			&c.SourceID, &c.Name, &c.Records, &c.CountElapsed, &c.EstimateElapsed,
			&e.Exact, &e.Bytes, &e.BytesRead, &e.Records, &e.Low, &e.High,
		}
	}, `
		SELECT s.id, s.name, c.records, c.elapsed_ns, e.elapsed_ns,
			e.exact, e.bytes, e.bytes_read, e.records, coalesce(e.records_low, ?1), coalesce(e.records_high, ?1)
		FROM sources s
		JOIN counts c ON c.run_id = s.count_run_id
		JOIN estimates e ON e.run_id = s.estimate_run_id
		WHERE c.fingerprint = e.fingerprint AND c.records IS NOT NULL AND e.records IS NOT NULL
		ORDER BY s.name`, noBound)
	if err != nil {
		return found, err
	}
	for i := range found.Sources {
		if estimate := &found.Sources[i].Estimate; estimate.High == noBound {
			estimate.Interval = nil
		}
	}
	err = s.reader.QueryRowContext(ctx, `SELECT count(*), coalesce(sum(held), 0) FROM estimates WHERE held IS NOT NULL`).
		Scan(&found.Tested, &found.Held)
	return found, err
}
