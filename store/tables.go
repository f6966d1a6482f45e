package store

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// tableSet is the tables of a source's current weight, as a row of present_sets.
type tableSet struct {
	// keys are sorted.
	keys                []int64
	keysJSON, filesJSON string
}

func newTableSet(rows []fileRow) tableSet {
	tables := make([]weight.Table, 0, len(rows))
	keys := make([]int64, 0, 2*len(rows))
	for _, row := range rows {
		if row.figures != nil {
			table := weight.NewTable(row.outcome, row.figures)
			tables = append(tables, table)
			keys = append(keys, table.PathKey, table.VersionKey)
		}
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	keysJSON, _ := json.Marshal(keys) // Numbers and strings cannot fail.
	filesJSON, _ := json.Marshal(tables)
	return tableSet{keys, string(keysJSON), string(filesJSON)}
}

// save replaces a source's tables. It also marks the sources that share a file with this source, so that
// a summary loads the tables of no others.
func (t tableSet) save(ctx context.Context, tx *database, sourceID int64) error {
	var before []int64
	stored, err := all(ctx, tx, func(overlaps *bool) []any { return []any{overlaps, asJSON{&before}} }, `
		SELECT s.overlaps, p.keys_json FROM present_sets p JOIN sources s ON s.id = p.source_id WHERE p.source_id = ?`, sourceID)
	if err != nil {
		return err
	}
	slices.Sort(before)
	added, removed := without(t.keys, before), without(before, t.keys)
	// The triggers index a row that is added or deleted. Of one that is updated, few keys change.
	if len(stored) == 0 {
		_, err = tx.ExecContext(ctx, `INSERT INTO present_sets (source_id, keys_json, files_json) VALUES (?, ?, ?)`, sourceID, t.keysJSON, t.filesJSON)
	} else {
		err = t.update(ctx, tx, sourceID, added, removed)
	}
	if err != nil || len(stored) > 0 && len(added)+len(removed) == 0 {
		return err
	}
	// If the source had no overlap, only a new key can make one.
	if slices.Contains(stored, true) {
		added = t.keys
	}
	others, err := all(ctx, tx, oneColumn[int64], `
		SELECT DISTINCT source_id FROM json_each(?) own CROSS JOIN present_keys ON present_keys.key = own.value
		WHERE source_id <> ?`, asJSON{added}, sourceID)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE sources SET overlaps = ?1 WHERE id IN (SELECT value FROM json_each(?2)) AND overlaps <> ?1`,
		len(others) > 0, asJSON{append(others, sourceID)})
	return err
}

func (t tableSet) update(ctx context.Context, tx *database, sourceID int64, added, removed []int64) error {
	_, err := tx.ExecContext(ctx, `UPDATE present_sets SET keys_json = ?, files_json = ? WHERE source_id = ?`, t.keysJSON, t.filesJSON, sourceID)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `DELETE FROM present_keys WHERE source_id = ? AND key IN (SELECT value FROM json_each(?))`, sourceID, asJSON{removed})
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO present_keys SELECT value, ? FROM json_each(?)`, sourceID, asJSON{added})
	return err
}

// without returns the keys that are not among the others. Both are sorted.
func without(keys, others []int64) []int64 {
	left := []int64{}
	for _, key := range keys {
		for len(others) > 0 && others[0] < key {
			others = others[1:]
		}
		if len(others) == 0 || others[0] != key {
			left = append(left, key)
		}
	}
	return left
}

// CurrentTables returns, for each of the sources in turn, the tables of its current weight.
func (s *Store) CurrentTables(ctx context.Context, sourceIDs []int64) ([][]weight.Table, error) {
	if len(sourceIDs) == 0 {
		return nil, nil
	}
	return all(ctx, s.reader, func(tables *[]weight.Table) []any { return []any{asJSON{tables}} }, `
		SELECT files_json FROM json_each(?) wanted LEFT JOIN present_sets ON source_id = wanted.value
		ORDER BY wanted.key`, asJSON{sourceIDs})
}
