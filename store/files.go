package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"sync"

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

// filesPerRow is small enough that a page of files reads little besides its own.
const filesPerRow = 100

// fileSet is the files of one weight, ready to be stored.
type fileSet struct {
	weight  runs.Mode
	version string
	// batches waits for another thread, which encodes them while the database is at work.
	batches func() ([]string, error)
}

func newFileSet(weight runs.Mode, fingerprint string, rows []fileRow) *fileSet {
	slices.SortStableFunc(rows, func(a, b fileRow) int { return b.urgency() - a.urgency() })
	version := sha256.New()
	fmt.Fprintln(version, fingerprint, len(rows))
	for _, row := range rows {
		if row.outcome.Status != input.StatusOK {
			fmt.Fprintf(version, "%q %q\n", row.outcome.Path, row.outcome.Error)
		}
	}
	set := &fileSet{
		weight: weight, version: hex.EncodeToString(version.Sum(nil)[:16]),
		batches: sync.OnceValues(func() ([]string, error) { return encodeBatches(rows) }),
	}
	go func() { _, _ = set.batches() }() // save gets the error.
	return set
}

func encodeBatches(rows []fileRow) (batches []string, err error) {
	results := make([]any, 0, filesPerRow)
	for batch := range slices.Chunk(rows, filesPerRow) {
		results = results[:0]
		for _, row := range batch {
			results = append(results, row.result)
		}
		text, err := json.Marshal(results)
		if err != nil {
			return nil, err
		}
		batches = append(batches, string(text))
	}
	return batches, nil
}

// save replaces the rows of an earlier run that had the same fingerprint and the same failures.
func (f *fileSet) save(ctx context.Context, tx *sql.Tx, sourceID int64) (id int64, err error) {
	err = tx.QueryRowContext(ctx, `
		INSERT INTO file_sets (source_id, weight, version) VALUES (?, ?, ?)
		ON CONFLICT DO UPDATE SET version = version RETURNING id`, sourceID, f.weight, f.version).Scan(&id)
	if err != nil {
		return 0, err
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM set_files WHERE set_id = ?`, id); err != nil {
		return 0, err
	}
	batches, err := f.batches()
	for i := 0; err == nil && i < len(batches); i++ {
		_, err = tx.ExecContext(ctx, `INSERT INTO set_files (set_id, position, results_json) VALUES (?, ?, ?)`, id, i*filesPerRow, batches[i])
	}
	return id, err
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
	type batch struct {
		position int
		results  []F
	}
	end := page.Offset + page.Limit
	if page == everything {
		end = math.MaxInt
	}
	batches, err := all(ctx, db, func(b *batch) []any { return []any{&b.position, asJSON{&b.results}} }, `
		SELECT position, results_json FROM set_files WHERE set_id = (`+setQuery+`) AND position > ? AND position < ? ORDER BY position`,
		id, page.Offset-filesPerRow, end)
	found := []F{}
	for _, b := range batches {
		within := func(position int) int { return min(max(position-b.position, 0), len(b.results)) }
		found = append(found, b.results[within(page.Offset):within(end)]...)
	}
	return found, err
}
