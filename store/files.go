package store

import (
	"context"
	"database/sql"
	"slices"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/input"
	"github.com/weighbridge/weighbridge/measure/runs"
)

type fileRow struct {
	outcome *measure.Outcome
	figures figures
	result  any
}

// urgency puts what needs attention on the first page of a run of many files.
func (r fileRow) urgency() int {
	switch {
	case r.outcome.Status != input.StatusOK:
		return 2
	case len(r.outcome.Findings) > 0:
		return 1
	default:
		return 0
	}
}

func saveFiles(ctx context.Context, tx *sql.Tx, runID int64, weight runs.Mode, rows []fileRow) error {
	insert, err := tx.PrepareContext(ctx, `
		INSERT INTO run_files (run_id, weight, position, path, status, node, bytes, records, result_json)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`)
	if err != nil {
		return err
	}
	defer func() { _ = insert.Close() }() // The end of the transaction closes it in any case.
	slices.SortStableFunc(rows, func(a, b fileRow) int { return b.urgency() - a.urgency() })
	for position, row := range rows {
		_, err := insert.ExecContext(ctx, runID, weight, position, row.outcome.Path, row.outcome.Status,
			row.outcome.Identity.Node, row.figures.bytes, row.figures.records, asJSON{row.result})
		if err != nil {
			return err
		}
	}
	return nil
}

// CountedFiles returns a page of a run's count: failures, then files with findings, then the rest.
func (s *Store) CountedFiles(ctx context.Context, runID int64, page Page) ([]measure.FileCount, error) {
	return files[measure.FileCount](ctx, s.reader, runID, runs.ExactOnly, page)
}

// EstimatedFiles is CountedFiles for a run's estimate.
func (s *Store) EstimatedFiles(ctx context.Context, runID int64, page Page) ([]measure.FileEstimate, error) {
	return files[measure.FileEstimate](ctx, s.reader, runID, runs.EstimateOnly, page)
}

func files[F any](ctx context.Context, db *sql.DB, runID int64, weight runs.Mode, page Page) ([]F, error) {
	return all(ctx, db, func(file *F) []any { return []any{asJSON{file}} }, `
		SELECT result_json FROM run_files WHERE run_id = ? AND weight = ? AND position >= ? ORDER BY position LIMIT ?`,
		runID, weight, page.Offset, page.Limit)
}
