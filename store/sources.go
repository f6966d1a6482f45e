package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/weighbridge/weighbridge/measure/runs"
)

const sourceColumns = `s.id, s.name, s.path, s.settings_json, s.sample_file, s.created_ns, coalesce(s.last_run_id, 0)`

func sourceFields(s *runs.Source) []any {
	return []any{&s.ID, &s.Name, &s.Path, asJSON{&s.Format}, &s.SampleFile, asNanos{&s.CreatedAt}, &s.LastRunID}
}

// CreateSource stores a new source and returns its ID.
func (s *Store) CreateSource(ctx context.Context, source runs.Source) (id int64, err error) {
	err = s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		return tx.QueryRowContext(ctx, `
			INSERT INTO sources (name, path, settings_json, sample_file, created_ns)
			VALUES (?, ?, ?, ?, ?) RETURNING id`,
			source.Name, source.Path, asJSON{source.Format}, source.SampleFile, time.Now().UnixNano()).Scan(&id)
	})
	return id, nameTaken(err)
}

// UpdateSource changes a source's name, path and settings. A new path or setting leaves the source
// unweighed; its runs stay in its history.
func (s *Store) UpdateSource(ctx context.Context, source runs.Source) error {
	return nameTaken(s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `
			UPDATE sources SET last_run_id = NULL, estimate_run_id = NULL, count_run_id = NULL
			WHERE id = ? AND (path <> ? OR settings_json <> ?)`, source.ID, source.Path, asJSON{source.Format})
		if err != nil {
			return err
		}
		return touched(tx.ExecContext(ctx, `UPDATE sources SET name = ?, path = ?, settings_json = ? WHERE id = ?`,
			source.Name, source.Path, asJSON{source.Format}, source.ID))
	}))
}

func nameTaken(err error) error {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok && cause.Code() == sqlite3.SQLITE_CONSTRAINT_UNIQUE {
		return runs.ErrNameTaken
	}
	return err
}

// DeleteSource deletes a source and its runs.
func (s *Store) DeleteSource(ctx context.Context, id int64) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		return touched(tx.ExecContext(ctx, `DELETE FROM sources WHERE id = ?`, id))
	})
}

// Source returns one source.
func (s *Store) Source(ctx context.Context, id int64) (runs.Source, error) {
	return first(all(ctx, s.reader, sourceFields, `SELECT `+sourceColumns+` FROM sources s WHERE s.id = ?`, id))
}

// AllSources returns every source, by name.
func (s *Store) AllSources(ctx context.Context) ([]runs.Source, error) {
	return all(ctx, s.reader, sourceFields, `SELECT `+sourceColumns+` FROM sources s ORDER BY s.name`)
}

// Standing returns one source with its present figures.
func (s *Store) Standing(ctx context.Context, id int64) (runs.Standing, error) {
	return first(s.standings(ctx, `WHERE s.id = ?`, id))
}

// Standings returns a page of the sources, by name, with their present figures.
func (s *Store) Standings(ctx context.Context, page Page) ([]runs.Standing, error) {
	return s.standings(ctx, `WHERE s.id IN (SELECT id FROM sources ORDER BY name LIMIT ? OFFSET ?) ORDER BY s.name`,
		page.Limit, page.Offset)
}

func (s *Store) standings(ctx context.Context, filter string, args ...any) ([]runs.Standing, error) {
	standings, err := all(ctx, s.reader, func(s *runs.Standing) []any {
		s.LastRun = &runs.Run{}
		return slices.Concat(sourceFields(&s.Source), runFields(s.LastRun), weighingFields(&s.Weighing))
	}, `
		SELECT `+sourceColumns+`, `+runColumns+`, `+weighingColumns+`
		FROM sources s
		LEFT JOIN runs r ON r.id = s.last_run_id
		LEFT JOIN estimates e ON e.run_id = s.estimate_run_id
		LEFT JOIN counts c ON c.run_id = s.count_run_id `+filter, args...)
	for i := range standings {
		if standings[i].LastRunID == 0 {
			standings[i].LastRun = nil
		}
		dropAbsent(&standings[i].Weighing)
	}
	return standings, err
}
