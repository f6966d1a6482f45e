package store

import (
	"context"
	"database/sql"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Inventory returns the sources that match, by name, with their files.
func (s *Store) Inventory(ctx context.Context, filter app.Filter) (inventory app.Inventory, err error) {
	tx, err := s.readPool.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return inventory, err
	}
	defer func() { _ = tx.Rollback() }() // It wrote nothing.
	where, args := whereClause(filter)   // It may hold the time, which must be the same for both lists.
	if inventory.Standings, err = standings(ctx, tx, where+` ORDER BY s.name`, args...); err != nil {
		return inventory, err
	}
	inventory.Holdings, err = holdings(ctx, tx, where, args)
	return inventory, err
}

// Holdings returns, by name, the files of the sources that match. It costs far less than an Inventory.
func (s *Store) Holdings(ctx context.Context, filter app.Filter) ([]app.SourceFiles, error) {
	where, args := whereClause(filter)
	return holdings(ctx, s.reader, where, args)
}

func holdings(ctx context.Context, db querier, where string, args []any) (found []app.SourceFiles, err error) {
	rows, err := db.QueryContext(ctx, `
		SELECT s.id, s.name, s.path, coalesce(r.state, ''), coalesce(r.error, ''),
			coalesce(s.count_run_id, s.estimate_run_id, 0), c.run_id IS NOT NULL, coalesce(f.results_json, '[]'), f.results_zstd
		FROM sources s
		LEFT JOIN runs r ON r.id = s.last_run_id
		LEFT JOIN counts c ON c.run_id = s.count_run_id
		LEFT JOIN set_files f ON f.set_id = coalesce(c.set_id, (SELECT set_id FROM estimates WHERE run_id = s.estimate_run_id))
		`+where+` ORDER BY s.name, f.position`, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var h app.SourceFiles
		var counted bool
		var results batch
		err := rows.Scan(&h.SourceID, &h.Name, &h.Path, &h.LastState, &h.LastError, &h.RunID, &counted, &results.text, &results.packed)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 || found[len(found)-1].SourceID != h.SourceID {
			found = append(found, h)
		}
		if err := addFiles(&found[len(found)-1], counted, results); err != nil {
			return nil, err
		}
	}
	return found, rows.Err()
}

func addFiles(h *app.SourceFiles, counted bool, results batch) error {
	if !counted {
		var files []weight.FileEstimate
		err := results.decode(&files)
		h.Estimated = append(h.Estimated, files...)
		return err
	}
	var files []struct {
		weight.FileCount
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
