package store

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Inventory returns the sources that match, by name, with their files.
func (s *Store) Inventory(ctx context.Context, filter app.Filter) (inventory app.Inventory, err error) {
	// The arguments may include the time, so they are made once for both lists.
	where, args := whereClause(filter)
	err = s.snapshot(ctx, func(db querier) error {
		inventory.Statuses, err = sourceStatuses(ctx, db, where+` ORDER BY s.name`, args...)
		if err != nil {
			return err
		}
		inventory.Files, err = sourceFiles(ctx, db, where, args)
		if err != nil {
			return err
		}
		inventory.Deliveries, err = deliveryHistories(ctx, db, inventory.Statuses)
		return err
	})
	return inventory, err
}

// SourceFiles returns, by name, the files of the sources that match. It costs far less than an Inventory.
func (s *Store) SourceFiles(ctx context.Context, filter app.Filter) (found []app.SourceFiles, err error) {
	where, args := whereClause(filter)
	err = s.snapshot(ctx, func(db querier) error {
		found, err = sourceFiles(ctx, db, where, args)
		return err
	})
	return found, err
}

// sourceFiles needs a snapshot.
func sourceFiles(ctx context.Context, db querier, where string, args []any) (found []app.SourceFiles, err error) {
	rows, err := db.QueryContext(ctx, `
		SELECT s.id, s.name, s.path, coalesce(r.state, ''), coalesce(r.error, ''), `+weightRunID+`,
			c.run_id IS NOT NULL, iif(fs.base_id IS NULL, 0, fs.id), coalesce(f.results_json, '[]'), f.results_zstd
		FROM sources s
		LEFT JOIN runs r ON r.id = s.last_run_id
		LEFT JOIN counts c ON c.run_id = s.count_run_id
		LEFT JOIN file_sets fs ON fs.id = coalesce(c.set_id, (SELECT set_id FROM estimates WHERE run_id = s.estimate_run_id))
		LEFT JOIN set_files f ON f.set_id = fs.id AND fs.base_id IS NULL
		`+where+` ORDER BY s.name, f.position`, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var source app.SourceFiles
		var counted bool
		var partialSet int64
		var results batch
		err := rows.Scan(&source.SourceID, &source.Name, &source.Path, &source.LastState, &source.LastError,
			&source.RunID, &counted, &partialSet, &results.text, &results.packed)
		// A current weight is nearly always the latest set, which is whole.
		switch {
		case err != nil || partialSet == 0:
		case counted:
			source.Counted, err = readSet(ctx, db, partialSet, everything, decodeBatch[weight.FileCount])
		default:
			source.Estimated, err = readSet(ctx, db, partialSet, everything, decodeBatch[weight.FileEstimate])
		}
		if err != nil {
			return nil, err
		}
		if len(found) == 0 || found[len(found)-1].SourceID != source.SourceID {
			found = append(found, source)
		}
		if err := addFiles(&found[len(found)-1], counted, results); err != nil {
			return nil, err
		}
	}
	return found, rows.Err()
}

func addFiles(source *app.SourceFiles, counted bool, results batch) error {
	if !counted {
		var files []weight.FileEstimate
		err := results.decode(&files)
		source.Estimated = append(source.Estimated, files...)
		return err
	}
	var files []struct {
		weight.FileCount
		// Density is most of the JSON, and only the page of a single file needs it.
		Density ignored `json:"density"`
	}
	err := results.decode(&files)
	for _, file := range files {
		source.Counted = append(source.Counted, file.FileCount)
	}
	return err
}

// ignored skips a JSON value without decoding it.
type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }
