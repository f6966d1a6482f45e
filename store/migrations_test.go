package store

import (
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/pressly/goose/v3"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/migrations"
)

func TestADatabaseOfSchema1OpensWhole(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "test.db")
	dump, err := os.ReadFile("testdata/schema1.sql")
	check(t, err)
	db, err := sql.Open("sqlite", path)
	check(t, err)
	_, err = db.ExecContext(ctx, string(dump))
	check(t, err)
	check(t, db.Close())
	s := open(t, path)

	// The figures are those that the program gave at schema 1.
	const records = 3_000_048
	service := serve(t, s)
	sum, err := service.Summary(ctx, app.Filter{})
	check(t, err)
	if sum.Counted != 3 || sum.Estimated != 1 || sum.Partial != 1 || sum.SharedFiles != 2 || sum.Total.Records != records {
		t.Errorf("the summary is %+v, with %+v", sum, sum.Total)
	}
	settings, err := s.LoadSettings(ctx, "music")
	check(t, err)
	holdings, err := s.Holdings(ctx, app.Filter{Group: "music"})
	check(t, err)
	if made, err := app.PlanLoad(holdings, settings); err != nil || made.ForeignKeys != 1 || made.Total.Records != 3_000_040 || made.Forecast == nil {
		t.Errorf("the plan is %+v, %v", made, err)
	}
	if r, err := s.SharedReport(ctx, "code"); err != nil || r.Title != "Everything" || r.Total.Records != records {
		t.Errorf("the report is %+v, %v", r, err)
	}

	files, err := s.CountedFiles(ctx, 3, app.Page{Limit: 10})
	check(t, err)
	var names []string
	for _, file := range files {
		names = append(names, filepath.Base(file.Path))
	}
	if !slices.Equal(names, []string{"cut.csv.gz", "stray.csv", "001.csv", "002.csv", "003.csv"}) || files[0].Weight != nil || files[4].Records != 3 {
		t.Errorf("the counted files are %+v", files)
	}
	if files, err := s.EstimatedFiles(ctx, 4, app.Page{Limit: 10}); err != nil || len(files) != 1 || files[0].Interval == nil {
		t.Errorf("the estimated files are %+v, %v", files, err)
	}

	// A new count must find that an old source has its file.
	run := queue(t, s, addSource(t, s, "again"))
	run.State, run.FinishedAt = app.Done, time.Now()
	run.Count = &app.Count{Provenance: app.Provenance{RunID: run.ID, TakenAt: run.FinishedAt}, Total: weight.SumCounts(files[4:])}
	check(t, s.SaveRun(ctx, run, app.Files{Counted: files[4:]}))
	sum, err = service.Summary(ctx, app.Filter{})
	if err != nil || sum.SharedFiles != 3 || sum.Total.Records != records || sum.Total.BytesRead != sum.Total.Bytes {
		t.Errorf("the summary is then %+v, with %+v, %v", sum, sum.Total, err)
	}
}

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
	summary, err := serve(t, s).Summary(t.Context(), app.Filter{})
	if err != nil || summary.SharedFiles != 1 || summary.Total.Records != 9 || summary.Total.Bytes != 40 {
		t.Errorf("the summary is %+v, %v", summary, err)
	}
	if files, err := s.CountedFiles(t.Context(), 2, app.Page{Offset: 1, Limit: 5}); err != nil || len(files) != 1 || files[0].Path != "shared" {
		t.Errorf("the files are %+v, %v", files, err)
	}
	check(t, s.DeleteSources(t.Context(), []int64{1}))
	var keys string
	check(t, s.reader.QueryRowContext(t.Context(), `SELECT group_concat(key, ' ' ORDER BY key) FROM present_keys`).Scan(&keys))
	if keys != "-9 -2 2 9007199254740993" {
		t.Errorf("the keys left are %s", keys)
	}
}
