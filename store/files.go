package store

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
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

func rowsOf(files app.Files) []fileRow {
	rows := make([]fileRow, 0, len(files.Estimated)+len(files.Counted))
	for i := range files.Estimated {
		file := &files.Estimated[i]
		rows = append(rows, fileRow{&file.Outcome, file.Figures(), file})
	}
	for i := range files.Counted {
		file := &files.Counted[i]
		rows = append(rows, fileRow{&file.Outcome, file.Figures(), file})
	}
	return rows
}

func fileSetOf(files app.Files) *fileSet {
	if set, ok := files.Prepared.(*fileSet); ok {
		return set
	}
	rows := rowsOf(files)
	slices.SortStableFunc(rows, func(a, b fileRow) int { return b.urgency() - a.urgency() })
	dropLaterColumns(rows)
	set := &fileSet{
		rows:    rows,
		batches: sync.OnceValues(func() ([]batch, error) { return encodeBatches(rows) }),
		tables:  sync.OnceValue(func() tableSet { return newTableSet(rows) }),
	}
	if !files.Reused {
		go func() { _, _ = set.batches() }() // The call in save reports any error.
	}
	if files.Counted != nil {
		go set.tables() // A count always needs them, and an estimate only if its files are not counted.
	}
	return set
}

// version is equal for the results of the same files with the same failures.
func (f *fileSet) version(fingerprint string) string {
	hash := sha256.New()
	fmt.Fprintln(hash, fingerprint, len(f.rows))
	for _, row := range f.rows {
		if row.outcome.Status != storage.StatusOK {
			fmt.Fprintf(hash, "%q %q\n", row.outcome.Path, row.outcome.Error)
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// save stores the results as the source's latest set, and returns its ID. It replaces a set of the same
// version, and leaves of the set before it only what differs. So the database grows with the files that
// arrive, and not with runs or with the files that stay.
func (f *fileSet) save(t transaction, sourceID int64, kind app.Mode, fingerprint string) (id int64, err error) {
	version := f.version(fingerprint)
	// Its new version frees the old one, and is as unique as its ID.
	replaced, err := all(t.ctx, t.db, oneColumn[int64], `
		UPDATE file_sets SET version = 'replaced ' || id WHERE source_id = ? AND weight = ? AND version = ? RETURNING id`,
		sourceID, kind, version)
	if err != nil {
		return 0, err
	}
	id, err = t.insert(`INSERT INTO file_sets (source_id, weight, version) VALUES (?, ?, ?)`, sourceID, kind, version)
	if err != nil {
		return 0, err
	}
	for _, old := range replaced {
		if err := t.replaceSet(old, id); err != nil {
			return 0, err
		}
	}
	previous, err := all(t.ctx, t.db, oneColumn[int64], `
		SELECT id FROM file_sets INDEXED BY whole_file_sets
		WHERE source_id = ? AND weight = ? AND base_id IS NULL AND id < ? ORDER BY id DESC LIMIT 1`, sourceID, kind, id)
	if err != nil {
		return 0, err
	}
	if len(previous) == 0 {
		return id, f.saveWhole(t, id)
	}
	return id, f.saveAfter(t, kind, previous[0], id)
}

func (t transaction) replaceSet(oldID, id int64) error {
	if err := t.exec(`UPDATE counts SET set_id = ? WHERE set_id = ?`, id, oldID); err != nil {
		return err
	}
	if err := t.exec(`UPDATE estimates SET set_id = ? WHERE set_id = ?`, id, oldID); err != nil {
		return err
	}
	return t.deleteUnusedSet(oldID)
}

func (f *fileSet) saveWhole(t transaction, setID int64) error {
	batches, err := f.batches()
	if err != nil {
		return err
	}
	return t.addBatches(setID, 0, batches)
}

func (t transaction) addRows(setID int64, position int, rows []fileRow) error {
	batches, err := encodeBatches(rows)
	if err != nil {
		return err
	}
	return t.addBatches(setID, position, batches)
}

func (t transaction) addBatches(setID int64, position int, batches []batch) error {
	for _, b := range batches {
		err := t.exec(`INSERT INTO set_files (set_id, position, results_json, results_zstd) VALUES (?, ?, ?, ?)`,
			setID, position, b.text, b.packed)
		if err != nil {
			return err
		}
		position += b.results
	}
	return nil
}

// deleteUnusedSet deletes a set unless a run has it or another set is based on it, and then likewise its base.
func (t transaction) deleteUnusedSet(id int64) error {
	for id != 0 {
		bases, err := all(t.ctx, t.db, oneColumn[int64], `
			DELETE FROM file_sets WHERE id = ?1
				AND NOT EXISTS (SELECT 1 FROM counts WHERE set_id = ?1)
				AND NOT EXISTS (SELECT 1 FROM estimates WHERE set_id = ?1)
				AND NOT EXISTS (SELECT 1 FROM file_sets WHERE base_id = ?1)
			RETURNING coalesce(base_id, 0)`, id)
		if err != nil || len(bases) == 0 {
			return err
		}
		id = bases[0]
	}
	return nil
}
