package store

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// tableSet is the tables of a source's current weight, as a row of present_sets.
type tableSet struct{ keysJSON, filesJSON string }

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
	keysJSON, _ := json.Marshal(slices.Compact(keys)) // Numbers and strings cannot fail.
	filesJSON, _ := json.Marshal(tables)
	return tableSet{string(keysJSON), string(filesJSON)}
}

// save replaces a source's tables. It also marks the sources that share a file with this source, so that
// a summary loads the tables of no others.
func (t tableSet) save(ctx context.Context, tx *database, sourceID int64) error {
	sameFiles, err := all(ctx, tx, oneColumn[int], `
		UPDATE present_sets SET files_json = ? WHERE source_id = ? AND keys_json = ? RETURNING 1`, t.filesJSON, sourceID, t.keysJSON)
	if err != nil || len(sameFiles) > 0 {
		return err
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM present_sets WHERE source_id = ?`, sourceID); err != nil {
		return err
	}
	others, err := all(ctx, tx, oneColumn[int64], `
		SELECT DISTINCT source_id FROM json_each(?) own CROSS JOIN present_keys ON present_keys.key = own.value`, t.keysJSON)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO present_sets (source_id, keys_json, files_json) VALUES (?, ?, ?)`, sourceID, t.keysJSON, t.filesJSON)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE sources SET overlaps = ?1 WHERE id IN (SELECT value FROM json_each(?2)) AND overlaps <> ?1`,
		len(others) > 0, asJSON{append(others, sourceID)})
	return err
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
