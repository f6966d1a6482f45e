package store

import (
	"context"
	"database/sql"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/runs"
)

// Inventory returns the sources that match, by name, with their files and their sum.
func (s *Store) Inventory(ctx context.Context, filter Filter) (inventory runs.Inventory, err error) {
	// One at a time, since each holds a connection while it may wait for a memo whose owner needs one.
	s.inventory.Lock()
	defer s.inventory.Unlock()
	tx, err := s.reader.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return inventory, err
	}
	defer func() { _ = tx.Rollback() }() // It wrote nothing.
	if inventory.Holdings, err = holdings(ctx, tx, filter); err == nil {
		inventory.Summary, err = s.loadSummary(ctx, tx, filter)
	}
	return inventory, err
}

func holdings(ctx context.Context, tx *sql.Tx, filter Filter) ([]runs.Holding, error) {
	where, args := filter.where()
	found, err := standings(ctx, tx, where+orderBy("name"), args...)
	if err != nil {
		return nil, err
	}
	holdings, byID := make([]runs.Holding, len(found)), make(map[int64]*runs.Holding, len(found))
	for i, standing := range found {
		holdings[i].Standing, byID[standing.ID] = standing, &holdings[i]
	}
	rows, err := tx.QueryContext(ctx, `
		SELECT s.id, f.results_json, f.results_zstd FROM sources s
		LEFT JOIN counts c ON c.run_id = s.count_run_id
		LEFT JOIN estimates e ON e.run_id = s.estimate_run_id
		JOIN set_files f ON f.set_id = coalesce(c.set_id, e.set_id) `+where+` ORDER BY s.id, f.position`, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var id int64
		var results batch
		if err := rows.Scan(&id, &results.text, &results.packed); err != nil {
			return nil, err
		}
		if err := addFiles(byID[id], results); err != nil {
			return nil, err
		}
	}
	return holdings, rows.Err()
}

func addFiles(h *runs.Holding, results batch) error {
	if h.Count == nil {
		var files []measure.FileEstimate
		err := results.decode(&files)
		h.Estimated = append(h.Estimated, files...)
		return err
	}
	var files []struct {
		measure.FileCount
		// Density is most of the text, and only the page of one file needs it.
		Density ignored `json:"density"`
	}
	err := results.decode(&files)
	for _, file := range files {
		h.Counted = append(h.Counted, file.FileCount)
	}
	return err
}

type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }
