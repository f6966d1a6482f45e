package store

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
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

var testEvent = app.Event{Actor: app.ActorToken, Action: app.SourceAdded}

func update(t *testing.T, s *Store, change func(app.Tx) error) {
	t.Helper()
	check(t, s.Update(t.Context(), func(tx app.Tx) ([]app.Event, error) { return []app.Event{testEvent}, change(tx) }))
}

func addSource(t *testing.T, s *Store, name string) (id int64) {
	t.Helper()
	update(t, s, func(tx app.Tx) (err error) {
		id, err = tx.AddSource(app.Source{Name: name, Path: name})
		return err
	})
	return id
}

// addRun stores a run that has ended, and returns its ID.
func addRun(t *testing.T, tx app.Tx, sourceID int64) int64 {
	t.Helper()
	id, err := tx.AddRun(app.Run{SourceID: sourceID, Mode: app.Both, State: app.Queued, QueuedAt: time.Now()})
	check(t, err)
	check(t, tx.EndActiveRuns(app.Done, time.Now()))
	return id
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
		id := addSource(t, s, name)
		update(t, s, func(tx app.Tx) error {
			taken := app.Provenance{RunID: addRun(t, tx, id), Fingerprint: name, TakenAt: time.Now()}
			estimated := app.Estimate{Provenance: taken, Total: weight.EstimateTotal{Approximation: &estimate}}
			count := app.Count{Provenance: taken, Total: weight.CountTotal{Weight: &weight.Weight{Records: counted}}}
			check(t, tx.AddEstimate(id, estimated, app.Files{}))
			check(t, tx.AddCount(id, count, app.Files{}))
			return tx.SetCurrentWeights(id, taken.RunID, taken.RunID)
		})
	}
	found, err := serve(t, s).Comparisons(t.Context())
	if err != nil || found.Tested != 3 || found.Held != 2 || len(found.Sources) != 5 {
		t.Fatalf("got %+v, %v", found, err)
	}
	unbounded := found.Sources[2]
	if unbounded.Name != "no interval" || unbounded.Estimate.Interval != nil {
		t.Errorf("got %+v", unbounded)
	}
}
