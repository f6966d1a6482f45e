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

// fileRow is the count or the estimate of one file, in result, with the parts that both kinds have.
type fileRow struct {
	outcome *weight.Outcome
	figures *weight.Figures
	result  any
}

// urgency sorts failures first, then doubts and then other findings, so that they are on the first page of a list of files.
func (r fileRow) urgency() int {
	switch {
	case r.outcome.Status != storage.StatusOK:
		return 3
	case r.outcome.InDoubt():
		return 2
	case len(r.outcome.Findings) > 0:
		return 1
	default:
		return 0
	}
}

// fileSet is the per-file results of one count or estimate. Its functions encode them at the first call.
type fileSet struct {
	rows    []fileRow
	batches func() ([]batch, error)
	tables  func() tableSet
}

// Prepare starts to encode files on other threads, unless that has been done.
func (*Store) Prepare(files app.Files) app.Files {
	if files.Estimated != nil || files.Counted != nil {
		files.Prepared = fileSetOf(files)
	}
	return files
}

func fileSetOf(files app.Files) *fileSet {
	if set, ok := files.Prepared.(*fileSet); ok {
		return set
	}
	rows := make([]fileRow, 0, len(files.Estimated)+len(files.Counted))
	for i := range files.Estimated {
		file := &files.Estimated[i]
		rows = append(rows, fileRow{&file.Outcome, file.Figures(), file})
	}
	for i := range files.Counted {
		file := &files.Counted[i]
		rows = append(rows, fileRow{&file.Outcome, file.Figures(), file})
	}
	set := newFileSet(rows)
	if files.Counted != nil {
		go set.tables() // A count always needs them, and an estimate only if its files are not counted.
	}
	return set
}

func newFileSet(rows []fileRow) *fileSet {
	slices.SortStableFunc(rows, func(a, b fileRow) int { return b.urgency() - a.urgency() })
	dropLaterColumns(rows)
	set := &fileSet{
		rows:    rows,
		batches: sync.OnceValues(func() ([]batch, error) { return encodeBatches(rows) }),
		tables:  sync.OnceValue(func() tableSet { return newTableSet(rows) }),
	}
	go func() { _, _ = set.batches() }() // The call in save reports any error.
	return set
}

// save stores the results and returns the ID of their set. It replaces those of an earlier run with the
// same fingerprint and the same failures, so the database grows with deliveries and not with runs.
func (f *fileSet) save(t transaction, sourceID int64, kind app.Mode, fingerprint string) (id int64, err error) {
	version := sha256.New()
	fmt.Fprintln(version, fingerprint, len(f.rows))
	for _, row := range f.rows {
		if row.outcome.Status != storage.StatusOK {
			fmt.Fprintf(version, "%q %q\n", row.outcome.Path, row.outcome.Error)
		}
	}
	err = t.db.QueryRowContext(t.ctx, `
		INSERT INTO file_sets (source_id, weight, version) VALUES (?, ?, ?)
		ON CONFLICT DO UPDATE SET version = version RETURNING id`,
		sourceID, kind, hex.EncodeToString(version.Sum(nil)[:16])).Scan(&id)
	if err != nil {
		return 0, err
	}
	if err := t.exec(`DELETE FROM set_files WHERE set_id = ?`, id); err != nil {
		return 0, err
	}
	batches, err := f.batches()
	for i := 0; err == nil && i < len(batches); i++ {
		err = t.exec(`INSERT INTO set_files (set_id, position, results_json, results_zstd) VALUES (?, ?, ?, ?)`,
			id, i*filesPerRow, batches[i].text, batches[i].packed)
	}
	return id, err
}

// CountedFiles returns a page of a run's count: failures, then files with findings, then the rest.
// The results are those of the source's latest count of the same files, which may be a later run's.
func (s *Store) CountedFiles(ctx context.Context, runID int64, page app.Page) ([]weight.FileCount, error) {
	return files[weight.FileCount](ctx, s.reader, `SELECT set_id FROM counts WHERE run_id = ?`, runID, page)
}

// EstimatedFiles is CountedFiles for a run's estimate.
func (s *Store) EstimatedFiles(ctx context.Context, runID int64, page app.Page) ([]weight.FileEstimate, error) {
	return files[weight.FileEstimate](ctx, s.reader, `SELECT set_id FROM estimates WHERE run_id = ?`, runID, page)
}

// CurrentCountedFiles returns all the files of a source's current count, if it has one.
func (s *Store) CurrentCountedFiles(ctx context.Context, sourceID int64) ([]weight.FileCount, error) {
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
