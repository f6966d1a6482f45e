package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

type fileRow struct {
	outcome *weight.Outcome
	figures *weight.Figures
	result  any
}

// urgency puts what needs attention on the first page of a run of many files.
func (r fileRow) urgency() int {
	switch {
	case r.outcome.Status != storage.StatusOK:
		return 2
	case len(r.outcome.Findings) > 0:
		return 1
	default:
		return 0
	}
}

// fileSet is the files of one weight. Each of its stored forms is made once, by whoever asks first.
type fileSet struct {
	rows    []fileRow
	batches func() ([]batch, error)
	tables  func() tableSet
}

// fileSets is [app.Files] in the form in which it is stored.
type fileSets struct{ estimated, counted *fileSet }

// Prepare starts, on other threads, to encode files for SaveRun.
func (s *Store) Prepare(files app.Files) app.Files {
	if files.Prepared != nil {
		return files
	}
	var sets fileSets
	if files.Estimated != nil {
		rows := make([]fileRow, len(files.Estimated))
		for i := range rows {
			file := &files.Estimated[i]
			rows[i] = fileRow{&file.Outcome, file.Figures(), file}
		}
		sets.estimated = newFileSet(rows)
	}
	if files.Counted != nil {
		rows := make([]fileRow, len(files.Counted))
		for i := range rows {
			file := &files.Counted[i]
			rows[i] = fileRow{&file.Outcome, file.Figures(), file}
		}
		sets.counted = newFileSet(rows)
		go sets.counted.tables()
	}
	files.Prepared = sets
	return files
}

func newFileSet(rows []fileRow) *fileSet {
	slices.SortStableFunc(rows, func(a, b fileRow) int { return b.urgency() - a.urgency() })
	set := &fileSet{
		rows:    rows,
		batches: sync.OnceValues(func() ([]batch, error) { return encodeBatches(rows) }),
		tables:  sync.OnceValue(func() tableSet { return newTableSet(rows) }),
	}
	go func() { _, _ = set.batches() }() // save gets the error.
	return set
}

// save replaces the rows of an earlier run that had the same fingerprint and the same failures.
func (f *fileSet) save(ctx context.Context, tx *database, sourceID int64, weight app.Mode, fingerprint string) (id int64, err error) {
	version := sha256.New()
	fmt.Fprintln(version, fingerprint, len(f.rows))
	for _, row := range f.rows {
		if row.outcome.Status != storage.StatusOK {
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
	batches, err := f.batches()
	for i := 0; err == nil && i < len(batches); i++ {
		_, err = tx.ExecContext(ctx, `INSERT INTO set_files (set_id, position, results_json, results_zstd) VALUES (?, ?, ?, ?)`,
			id, i*filesPerRow, batches[i].text, batches[i].packed)
	}
	return id, err
}

// CountedFiles returns a page of a run's count: failures, then files with findings, then the rest.
// They come from the source's last count of the same version of the files.
func (s *Store) CountedFiles(ctx context.Context, runID int64, page app.Page) ([]weight.FileCount, error) {
	return files[weight.FileCount](ctx, s.reader, `SELECT set_id FROM counts WHERE run_id = ?`, runID, page)
}

// EstimatedFiles is CountedFiles for a run's estimate.
func (s *Store) EstimatedFiles(ctx context.Context, runID int64, page app.Page) ([]weight.FileEstimate, error) {
	return files[weight.FileEstimate](ctx, s.reader, `SELECT set_id FROM estimates WHERE run_id = ?`, runID, page)
}

// PresentFiles returns all the files of a source's present count, if it has one.
func (s *Store) PresentFiles(ctx context.Context, sourceID int64) ([]weight.FileCount, error) {
	return files[weight.FileCount](ctx, s.reader,
		`SELECT c.set_id FROM sources s JOIN counts c ON c.run_id = s.count_run_id WHERE s.id = ?`, sourceID, everything)
}

func files[F any](ctx context.Context, db querier, setQuery string, id int64, page app.Page) ([]F, error) {
	type row struct {
		position int
		batch
	}
	end := page.Offset + page.Limit
	if page == everything {
		end = math.MaxInt
	}
	rows, err := all(ctx, db, func(r *row) []any { return []any{&r.position, &r.text, &r.packed} }, `
		SELECT position, results_json, results_zstd FROM set_files
		WHERE set_id = (`+setQuery+`) AND position > ? AND position < ? ORDER BY position`, id, page.Offset-filesPerRow, end)
	found := []F{}
	for _, r := range rows {
		var results []F
		if err := r.decode(&results); err != nil {
			return nil, err
		}
		within := func(position int) int { return min(max(position-r.position, 0), len(results)) }
		found = append(found, results[within(page.Offset):within(end)]...)
	}
	return found, err
}
