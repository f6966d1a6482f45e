package store

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/pressly/goose/v3"

	"github.com/weighbridge/weighbridge/migrations"
)

func TestFilesStoredARowEachAreKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	db, err := sql.Open("sqlite", path)
	check(t, err)
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, migrations.FS)
	check(t, err)
	_, err = provider.UpTo(t.Context(), 1)
	check(t, err)
	// Sources 1 and 2 each have a file of their own, and share another.
	_, err = db.ExecContext(t.Context(), `
		CREATE TEMP TABLE n AS SELECT 1 id UNION SELECT 2;
		INSERT INTO sources (id, name, path, newest, settings_json, group_name, watch, landing_json, mount, own_file, search_text, created_ns,
			last_run_id, count_run_id, overlaps) SELECT id, id, id, 0, '{}', '', 0, '{}', '', '', '', 0, id, id, 1 FROM n;
		INSERT INTO runs SELECT id, id, 'exact', 'done', id, 0, '{}', '{}', '', 1, 1, 1 FROM n;
		INSERT INTO file_sets SELECT id, id, 'exact', '' FROM n;
		INSERT INTO counts SELECT id, '', 1, 1, 0, 30, 7, '{"files": 2}', id FROM n;
		INSERT INTO set_files SELECT id, 0, '{"path": "own"}' FROM n UNION SELECT id, 1, '{"path": "shared"}' FROM n;
		INSERT INTO present_files SELECT id, id, -id, '', 10, 10, 2 FROM n UNION SELECT id, 9007199254740993, -9, '', 20, 20, 5 FROM n`)
	check(t, err)
	check(t, db.Close())

	s := open(t, path)
	summary, err := s.Summary(t.Context(), Filter{})
	if err != nil || summary.Shared != 1 || summary.Total.Records != 9 || summary.Total.Bytes != 40 {
		t.Errorf("the summary is %+v, %v", summary, err)
	}
	if files, err := s.CountedFiles(t.Context(), 2, Page{Offset: 1, Limit: 5}); err != nil || len(files) != 1 || files[0].Path != "shared" {
		t.Errorf("the files are %+v, %v", files, err)
	}
	check(t, s.DeleteSources(t.Context(), []int64{1}))
	var keys string
	check(t, s.reader.QueryRowContext(t.Context(), `SELECT group_concat(key, ' ' ORDER BY key) FROM present_keys`).Scan(&keys))
	if keys != "-9 -2 2 9007199254740993" {
		t.Errorf("the keys left are %s", keys)
	}
}

func TestFileKeysAreThoseThatWereStored(t *testing.T) {
	if got := fileKey("8:12", 100, -5); got != -4333169657964997812 {
		t.Errorf("got %d", got)
	}
}
