package store

import (
	"context"
	"strings"
	"time"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/weighbridge/weighbridge/measure/app"
)

const sourceColumns = `s.id, s.name, s.path, s.newest, s.settings_json, s.group_name, s.watch, s.landing_json,
	s.mount, s.own_file, s.created_ns, coalesce(s.last_run_id, 0), s.listing,
	` + weightRunID + `, s.files_changed, s.expect_json, s.touched_json`

// weightRunID is [app.Source.WeightRunID].
const weightRunID = `coalesce(s.count_run_id, s.estimate_run_id, 0)`

func sourceFields(s *app.Source) []any {
	return []any{
		&s.ID, &s.Name, &s.Path, &s.Newest, asJSON{&s.Format}, &s.Group, &s.Watch, asJSON{&s.Landing},
		&s.Mount, &s.ManagedFile, asNanos{&s.CreatedAt}, &s.LastRunID, &s.ListingDigest,
		&s.WeightRunID, &s.FilesChanged, asJSON{&s.Expect}, asJSON{&s.Touched},
	}
}

// Source returns one source.
func (s *Store) Source(ctx context.Context, id int64) (app.Source, error) {
	return first(all(ctx, s.reader, sourceFields, `SELECT `+sourceColumns+` FROM sources s WHERE s.id = ?`, id))
}

// Sources returns the sources that match, in order of name.
func (s *Store) Sources(ctx context.Context, filter app.Filter) ([]app.Source, error) {
	where, args := whereClause(filter)
	return all(ctx, s.reader, sourceFields, `SELECT `+sourceColumns+` FROM sources s `+where+` ORDER BY s.name`, args...)
}

// CountedListings returns, by source ID, the listing digest of each source whose last run is a whole count.
func (s *Store) CountedListings(ctx context.Context) (map[int64]string, error) {
	sources, err := all(ctx, s.reader, func(s *app.Source) []any { return []any{&s.ID, &s.ListingDigest} }, `
		SELECT s.id, s.listing FROM sources s JOIN runs r ON r.id = s.last_run_id
		WHERE r.state = 'done' AND r.mode <> 'estimate' AND s.listing <> ''`)
	digests := make(map[int64]string, len(sources))
	for _, source := range sources {
		digests[source.ID] = source.ListingDigest
	}
	return digests, err
}

const editableColumns = `name, path, newest, settings_json, group_name, watch, landing_json, mount, search_text, expect_json`

// editableValues returns the values of editableColumns, and then the further values.
func editableValues(s app.Source, further ...any) []any {
	searchText := strings.ToLower(s.Name + "\n" + s.Path + "\n" + s.Group)
	values := [12]any{
		s.Name, s.Path, s.Newest, asJSON{s.Format}, s.Group, s.Watch, asJSON{s.Landing}, s.Mount, searchText, asJSON{s.Expect},
	}
	return append(values[:10], further...)
}

func (t transaction) AddSource(source app.Source) (int64, error) {
	id, err := t.insert(`
		INSERT INTO sources (`+editableColumns+`, own_file, created_ns) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		editableValues(source, source.ManagedFile, time.Now().UnixNano())...)
	return id, translateNameTaken(err)
}

func (t transaction) UpdateSource(source app.Source) error {
	return translateNameTaken(t.execOne(`
		UPDATE sources SET (`+editableColumns+`) = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?`,
		editableValues(source, source.ID)...))
}

func translateNameTaken(err error) error {
	if extendedCode(err) == sqlite3.SQLITE_CONSTRAINT_UNIQUE {
		return app.ErrNameTaken
	}
	return err
}

func (t transaction) ClearWeights(sourceID int64) error {
	return t.execOne(`
		UPDATE sources SET last_run_id = NULL, estimate_run_id = NULL, count_run_id = NULL, listing = '',
			files_changed = FALSE, warnings_json = NULL, due_ns = NULL, path_set_ns = ?
		WHERE id = ?`, time.Now().UnixNano(), sourceID)
}

func (t transaction) DeleteSources(ids []int64) error {
	return t.exec(`DELETE FROM sources WHERE id IN (SELECT value FROM json_each(?))`, asJSON{ids})
}
