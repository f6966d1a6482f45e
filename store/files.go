package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"fmt"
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

// saveFileSet replaces the rows of an earlier run that had the same fingerprint and the same failures.
func saveFileSet(ctx context.Context, tx *sql.Tx, sourceID int64, weight runs.Mode, fingerprint string, rows []fileRow) (id int64, err error) {
	slices.SortStableFunc(rows, func(a, b fileRow) int { return b.urgency() - a.urgency() })
	version := sha256.New()
	fmt.Fprintln(version, fingerprint, len(rows))
	for _, row := range rows {
		if row.outcome.Status != input.StatusOK {
			fmt.Fprintf(version, "%q %q\n", row.outcome.Path, row.outcome.Error)
		}
	}
	err = tx.QueryRowContext(ctx, `
		INSERT INTO file_sets (source_id, weight, version) VALUES (?, ?, ?)
		ON CONFLICT DO UPDATE SET version = version RETURNING id`,
		sourceID, weight, hex.EncodeToString(version.Sum(nil)[:16])).Scan(&id)
	if err != nil {
		return 0, err
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM set_files WHERE set_id = ?`, id); err != nil {
		return 0, err
	}
	return id, each(ctx, tx, `INSERT INTO set_files (set_id, position, result_json) VALUES (?, ?, ?)`, len(rows),
		func(i int) []any { return []any{id, i, asJSON{rows[i].result}} })
}

// CountedFiles returns a page of a run's count: failures, then files with findings, then the rest.
// They come from the source's last count of the same version of the files.
func (s *Store) CountedFiles(ctx context.Context, runID int64, page Page) ([]measure.FileCount, error) {
	return files[measure.FileCount](ctx, s.reader, `SELECT set_id FROM counts WHERE run_id = ?`, runID, page)
}

// EstimatedFiles is CountedFiles for a run's estimate.
func (s *Store) EstimatedFiles(ctx context.Context, runID int64, page Page) ([]measure.FileEstimate, error) {
	return files[measure.FileEstimate](ctx, s.reader, `SELECT set_id FROM estimates WHERE run_id = ?`, runID, page)
}

// PresentFiles returns all the files of a source's present count, if it has one.
func (s *Store) PresentFiles(ctx context.Context, sourceID int64) ([]measure.FileCount, error) {
	return files[measure.FileCount](ctx, s.reader,
		`SELECT c.set_id FROM sources s JOIN counts c ON c.run_id = s.count_run_id WHERE s.id = ?`, sourceID, everything)
}

func files[F any](ctx context.Context, db querier, setQuery string, id int64, page Page) ([]F, error) {
	return all(ctx, db, func(file *F) []any { return []any{asJSON{file}} }, `
		SELECT result_json FROM set_files WHERE set_id = (`+setQuery+`) AND position >= ? ORDER BY position LIMIT ?`,
		id, page.Offset, page.Limit)
}
