package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/weighbridge/weighbridge/measure/app"
)

const sourceColumns = `s.id, s.name, s.path, s.newest, s.settings_json, s.group_name, s.watch, s.landing_json,
	s.mount, s.own_file, s.created_ns, coalesce(s.last_run_id, 0), s.listing`

func sourceFields(s *app.Source) []any {
	return []any{
		&s.ID, &s.Name, &s.Path, &s.Newest, asJSON{&s.Format}, &s.Group, &s.Watch, asJSON{&s.Landing},
		&s.Mount, &s.ManagedFile, asNanos{&s.CreatedAt}, &s.LastRunID, &s.ListingDigest,
	}
}

// SaveSources updates each source that has an ID, and creates the others and sets theirs. A new path
// or setting leaves a source unweighed; its runs stay in its history.
func (s *Store) SaveSources(ctx context.Context, sources []app.Source) error {
	err := s.write(ctx, func(ctx context.Context, tx *database) error {
		for i := range sources {
			if err := saveSource(ctx, tx, &sources[i]); err != nil {
				return err
			}
		}
		return nil
	})
	if cause, ok := errors.AsType[*sqlite.Error](err); ok && cause.Code() == sqlite3.SQLITE_CONSTRAINT_UNIQUE {
		return app.ErrNameTaken
	}
	return err
}

func saveSource(ctx context.Context, tx *database, s *app.Source) error {
	values := []any{
		s.Name, s.Path, s.Newest, asJSON{s.Format}, s.Group, s.Watch, asJSON{s.Landing}, &s.Mount,
		strings.ToLower(s.Name + "\n" + s.Path + "\n" + s.Group),
	}
	const columns = `name, path, newest, settings_json, group_name, watch, landing_json, mount, search_text`
	if s.ID == 0 {
		return tx.QueryRowContext(ctx, `
			INSERT INTO sources (`+columns+`, own_file, created_ns) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
			append(values, s.ManagedFile, time.Now().UnixNano())...).Scan(&s.ID)
	}
	// While the path stays, so does its drive: an edit made when that is unmounted must not bless what lies under it.
	err := tx.QueryRowContext(ctx, `SELECT mount FROM sources WHERE id = ? AND path = ? AND mount <> ''`, s.ID, s.Path).Scan(&s.Mount)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		UPDATE sources SET last_run_id = NULL, estimate_run_id = NULL, count_run_id = NULL, listing = '',
			warnings_json = NULL, due_ns = NULL
		WHERE id = ? AND (path <> ? OR newest <> ? OR settings_json <> ?)`, s.ID, s.Path, s.Newest, asJSON{s.Format})
	if err != nil {
		return err
	}
	return touched(tx.ExecContext(ctx,
		`UPDATE sources SET (`+columns+`) = (?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?`, append(values, s.ID)...))
}

// DeleteSources deletes sources and their runs.
func (s *Store) DeleteSources(ctx context.Context, ids []int64) error {
	return s.write(ctx, func(ctx context.Context, tx *database) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM sources WHERE id IN (SELECT value FROM json_each(?))`, asJSON{ids})
		return err
	})
}

// Source returns one source.
func (s *Store) Source(ctx context.Context, id int64) (app.Source, error) {
	return first(s.Sources(ctx, []int64{id}))
}

// Sources returns, by name, those of the sources that exist.
func (s *Store) Sources(ctx context.Context, ids []int64) ([]app.Source, error) {
	return all(ctx, s.reader, sourceFields, `
		SELECT `+sourceColumns+` FROM sources s WHERE s.id IN (SELECT value FROM json_each(?)) ORDER BY s.name`, asJSON{ids})
}

// AllSources returns every source, by name.
func (s *Store) AllSources(ctx context.Context) ([]app.Source, error) {
	return all(ctx, s.reader, sourceFields, `SELECT `+sourceColumns+` FROM sources s ORDER BY s.name`)
}

// CountedListings gives, by ID, the listing of each source whose last run counted all of it.
func (s *Store) CountedListings(ctx context.Context) (map[int64]string, error) {
	sources, err := all(ctx, s.reader, func(s *app.Source) []any { return []any{&s.ID, &s.ListingDigest} }, `
		SELECT s.id, s.listing FROM sources s JOIN runs r ON r.id = s.last_run_id
		WHERE r.state = 'done' AND r.mode <> 'estimate' AND s.listing <> ''`)
	listings := make(map[int64]string, len(sources))
	for _, source := range sources {
		listings[source.ID] = source.ListingDigest
	}
	return listings, err
}
