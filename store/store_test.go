package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/input"
	"github.com/weighbridge/weighbridge/measure/runs"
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

func addSource(t *testing.T, s *Store, name string) int64 {
	t.Helper()
	sources := []runs.Source{{Name: name, Path: name}}
	check(t, s.SaveSources(t.Context(), sources))
	return sources[0].ID
}

func queue(t *testing.T, s *Store, sourceID int64) runs.Run {
	t.Helper()
	created := []runs.Run{{SourceID: sourceID, Mode: runs.Both, State: runs.Queued, QueuedAt: time.Now()}}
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
	service, err := runs.Open(t.Context(), runs.Config{Store: s, DataDir: t.TempDir()})
	check(t, err)
	run, err := s.Run(t.Context(), left.ID)
	if err != nil || run.State != runs.Interrupted || run.Active() {
		t.Errorf("got %+v, %v", run, err)
	}
	check(t, service.Close(t.Context()))
}

func TestCountsTheIntervalsThatHeld(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "test.db"))
	const counted = 100
	for name, estimate := range map[string]measure.Approximation{
		"held":        {Records: 101, Interval: &measure.Interval{Low: 98, High: 104}},
		"on the edge": {Records: 98, Interval: &measure.Interval{Low: 96, High: counted}},
		"missed":      {Records: 105, Interval: &measure.Interval{Low: 101, High: 109}},
		"no interval": {Records: 120},
		"not sampled": {Records: counted, Exact: true, Interval: &measure.Interval{Low: counted, High: counted}},
	} {
		run := queue(t, s, addSource(t, s, name))
		reading := runs.Reading{RunID: run.ID, Fingerprint: name, TakenAt: time.Now()}
		run.State, run.FinishedAt = runs.Done, time.Now()
		run.Estimate = &runs.Estimate{Reading: reading, Total: measure.EstimateTotal{Approximation: &estimate}}
		run.Count = &runs.Count{Reading: reading, Total: measure.CountTotal{Weight: &measure.Weight{Records: counted}}}
		check(t, s.SaveRun(t.Context(), run, runs.Files{Estimated: []measure.FileEstimate{}, Counted: []measure.FileCount{}}))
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
	file := measure.FileCount{Outcome: measure.Outcome{Path: "a", Status: input.StatusOK}, Weight: &measure.Weight{Records: 7}}
	files := []measure.FileCount{file, file, file}
	for _, fingerprint := range []string{"monday", "monday", "monday", "tuesday", "tuesday"} {
		run := queue(t, s, id)
		run.State, run.FinishedAt = runs.Done, time.Now()
		run.Count = &runs.Count{Reading: runs.Reading{RunID: run.ID, Fingerprint: fingerprint, TakenAt: time.Now()}, Total: measure.SumCounts(files)}
		check(t, s.SaveRun(t.Context(), run, runs.Files{Counted: files}))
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
