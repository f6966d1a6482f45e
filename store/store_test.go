package store

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string) *Store {
	t.Helper()
	s, err := Open(t.Context(), path)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func serve(t *testing.T, s *Store) *app.Service {
	t.Helper()
	service, err := app.Open(t.Context(), app.Config{Store: s, DataDir: t.TempDir()})
	check(t, err)
	t.Cleanup(func() { check(t, service.Close(context.Background())) })
	return service
}

func addSource(t *testing.T, s *Store, name string) int64 {
	t.Helper()
	sources := []app.Source{{Name: name, Path: name}}
	check(t, s.SaveSources(t.Context(), sources))
	return sources[0].ID
}

func queue(t *testing.T, s *Store, sourceID int64) app.Run {
	t.Helper()
	created := []app.Run{{SourceID: sourceID, Mode: app.Both, State: app.Queued, QueuedAt: time.Now()}}
	check(t, s.CreateRuns(t.Context(), created))
	return created[0]
}

func TestOpensInWALModeUnderAnyName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "50% of #1 é.db")
	var mode string
	check(t, open(t, path).reader.QueryRowContext(t.Context(), `PRAGMA journal_mode`).Scan(&mode))
	if _, err := os.Stat(path); err != nil || mode != "wal" {
		t.Errorf("journal mode %q, file: %v", mode, err)
	}
}

func TestRefusesADatabaseFromANewerVersion(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	_, err := open(t, path).writer.ExecContext(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
	check(t, err)
	if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), "newer Weighbridge") {
		t.Errorf("got %v", err)
	}
}

func TestRunsLeftByACrashAreInterrupted(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "test.db"))
	left := queue(t, s, addSource(t, s, "a"))
	service, err := app.Open(t.Context(), app.Config{Store: s, DataDir: t.TempDir()})
	check(t, err)
	run, err := s.Run(t.Context(), left.ID)
	if err != nil || run.State != app.Interrupted || run.Active() {
		t.Errorf("got %+v, %v", run, err)
	}
	check(t, service.Close(t.Context()))
}

func TestCountsTheIntervalsThatHeld(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "test.db"))
	const counted = 100
	for name, estimate := range map[string]weight.Approximation{
		"held":        {Records: 101, Interval: &weight.Interval{Low: 98, High: 104}},
		"on the edge": {Records: 98, Interval: &weight.Interval{Low: 96, High: counted}},
		"missed":      {Records: 105, Interval: &weight.Interval{Low: 101, High: 109}},
		"no interval": {Records: 120},
		"not sampled": {Records: counted, Exact: true, Interval: &weight.Interval{Low: counted, High: counted}},
	} {
		run := queue(t, s, addSource(t, s, name))
		reading := app.Provenance{RunID: run.ID, Fingerprint: name, TakenAt: time.Now()}
		run.State, run.FinishedAt = app.Done, time.Now()
		run.Estimate = &app.Estimate{Provenance: reading, Total: weight.EstimateTotal{Approximation: &estimate}}
		run.Count = &app.Count{Provenance: reading, Total: weight.CountTotal{Weight: &weight.Weight{Records: counted}}}
		check(t, s.SaveRun(t.Context(), run, app.Files{Estimated: []weight.FileEstimate{}, Counted: []weight.FileCount{}}))
	}
	found, err := s.Comparisons(t.Context())
	if err != nil || found.Tested != 3 || found.Held != 2 || len(found.Sources) != 5 {
		t.Fatalf("got %+v, %v", found, err)
	}
	if unbounded := found.Sources[2]; unbounded.Name != "no interval" || unbounded.Estimate.Interval != nil {
		t.Errorf("got %+v", unbounded)
	}
}

func TestWeighingADeliveryAgainAddsNoFileRows(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "test.db"))
	id := addSource(t, s, "a")
	file := weight.FileCount{Outcome: weight.Outcome{Path: "a", Status: storage.StatusOK}, Weight: &weight.Weight{Records: 7}}
	files := []weight.FileCount{file, file, file}
	for _, fingerprint := range []string{"monday", "monday", "monday", "tuesday", "tuesday"} {
		run := queue(t, s, id)
		run.State, run.FinishedAt = app.Done, time.Now()
		run.Count = &app.Count{Provenance: app.Provenance{RunID: run.ID, Fingerprint: fingerprint, TakenAt: time.Now()}, Total: weight.SumCounts(files)}
		check(t, s.SaveRun(t.Context(), run, app.Files{Counted: files}))
	}
	var rows int
	check(t, s.reader.QueryRowContext(t.Context(), `SELECT sum(json_array_length(results_json)) FROM set_files`).Scan(&rows))
	oldest, err := s.Run(t.Context(), 1)
	check(t, err)
	listed, err := s.CountedFiles(t.Context(), 1, everything)
	if err != nil || rows != 6 || oldest.Weight().Records != 21 || len(listed) != 3 {
		t.Errorf("%d rows; the oldest run has %+v and %d files; %v", rows, oldest.Weight(), len(listed), err)
	}
}
