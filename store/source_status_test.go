package store

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// addSourceInState gives a source a last run in that state, with the weights that are not nil.
func addSourceInState(t *testing.T, s *Store, name string, state app.State, count *weight.CountTotal, estimate *weight.EstimateTotal) {
	t.Helper()
	id := addSource(t, s, name)
	if state == "" {
		return
	}
	update(t, s, func(tx app.Tx) (err error) {
		run := app.Run{SourceID: id, Mode: app.Both, State: app.Queued, QueuedAt: time.Now()}
		run.ID, err = tx.AddRun(run)
		check(t, err)
		run.State = state
		if !slices.Contains([]app.State{app.Queued, app.Waiting, app.Running}, state) {
			run.FinishedAt = time.Now()
		}
		check(t, tx.UpdateRun(run))
		taken := app.Provenance{RunID: run.ID, Fingerprint: name, TakenAt: time.Now()}
		var estimateRunID, countRunID int64
		if estimate != nil {
			check(t, tx.AddEstimate(id, app.Estimate{Provenance: taken, Total: *estimate}, app.Files{}))
			estimateRunID = run.ID
		}
		if count != nil {
			check(t, tx.AddCount(id, app.Count{Provenance: taken, Total: *count}, app.Files{}))
			countRunID = run.ID
		}
		return tx.SetCurrentWeights(id, estimateRunID, countRunID)
	})
}

// everyKindOfSource stores a source for each state of its last run with each kind of count and estimate.
func everyKindOfSource(t *testing.T) (*Store, []app.SourceStatus) {
	t.Helper()
	s := open(t, filepath.Join(t.TempDir(), "test.db"))
	var n int64
	for _, state := range app.States {
		for kind := range 8 {
			n++
			records := n * 37 % 101 // The sizes are distinct, and not in the order of the names.
			count := []*weight.CountTotal{
				nil,
				{Files: 1, Weight: &weight.Weight{Bytes: records, Records: records}},
				{Files: 2, Failed: 1, InDoubt: int(n % 2), Weight: &weight.Weight{Bytes: records, Records: records}},
				{Files: 1, Failed: 1},
			}[kind/2]
			estimate := []*weight.EstimateTotal{
				nil, {Files: 1, InDoubt: int(n % 3), Approximation: &weight.Approximation{Bytes: 200 - records, Records: 200 - records}},
			}[kind%2]
			addSourceInState(t, s, fmt.Sprintf("%02d", n), state, count, estimate)
		}
	}
	_, err := s.writer.ExecContext(t.Context(), `
		UPDATE sources SET files_changed = id % 7 < 2, warnings_json = iif(id % 5 = 0, '[{"code": "smaller"}]', NULL),
			due_ns = CASE id % 3 WHEN 1 THEN ?1 WHEN 2 THEN ?2 END`,
		time.Now().Add(-time.Hour).UnixNano(), time.Now().Add(time.Hour).UnixNano())
	check(t, err)
	update(t, s, func(tx app.Tx) error {
		late := app.IncidentSummary{SourceID: sourceWithIncident, Kind: feed.Late, State: app.IncidentIsOpen, OpenedAt: time.Now()}
		_, err := tx.AddIncident(app.Incident{IncidentSummary: late})
		return err
	})
	sources, err := s.SourceStatuses(t.Context(), app.Filter{}, "name", everything)
	check(t, err)
	return s, sources
}

const sourceWithIncident = 4

func statusOf(source app.SourceStatus) app.Status {
	if source.LastRun == nil {
		return app.StatusOf("", false)
	}
	return app.StatusOf(source.LastRun.State, source.Count != nil)
}

func hasWarnings(source app.SourceStatus) bool { return len(source.WarningsAt(time.Now())) > 0 }

func TestTheFiltersAgreeWithTheStatusRule(t *testing.T) {
	s, sources := everyKindOfSource(t)
	for _, status := range app.Statuses {
		var want []int64
		for _, source := range sources {
			marks := map[string]bool{
				"warned": hasWarnings(source), "stale": source.Current().Stale != "", "in_doubt": source.Current().InDoubt(),
				"incident": source.ID == sourceWithIncident,
			}
			if string(statusOf(source)) == status || marks[status] {
				want = append(want, source.ID)
			}
		}
		got, err := s.SourceIDs(t.Context(), app.Filter{Status: status})
		slices.Sort(got)
		if err != nil || !slices.Equal(got, want) || len(want) == 0 && status != "watched" {
			t.Errorf("%s: got %v, want %v, %v", status, got, want, err)
		}
	}
}

func TestTheSortsAgreeWithTheCurrentWeight(t *testing.T) {
	s, _ := everyKindOfSource(t)
	for _, sort := range []string{"-size", "-records"} {
		sorted, err := s.SourceStatuses(t.Context(), app.Filter{}, sort, everything)
		check(t, err)
		var got []int64
		for _, source := range sorted {
			records := int64(-1)
			current := source.Current()
			if current.Figures != nil {
				records = current.Records
			}
			got = append(got, -records)
		}
		if !slices.IsSorted(got) {
			t.Errorf("%s: got %v", sort, got)
		}
	}
}

func TestTheSummaryAgreesWithASumOfEachSource(t *testing.T) {
	s, _ := everyKindOfSource(t)
	service := serve(t, s) // This interrupts the active runs, so the sources are loaded again.
	sources, err := s.SourceStatuses(t.Context(), app.Filter{}, "name", everything)
	check(t, err)
	var counted, partial, stopped, warned, stale, inDoubt int
	var figures []*weight.Figures
	countIf := func(n *int, condition bool) {
		if condition {
			*n++
		}
	}
	for _, source := range sources {
		current := source.Current()
		figures = append(figures, current.Figures)
		countIf(&counted, current.Counted)
		countIf(&partial, current.Partial())
		countIf(&stopped, statusOf(source) == app.StatusStopped)
		countIf(&stale, current.Stale != "")
		countIf(&inDoubt, current.InDoubt())
		countIf(&warned, hasWarnings(source))
	}
	total := weight.Sum(figures, weight.Overlap{})
	got, err := service.Summary(t.Context(), app.Filter{})
	check(t, err)
	if got.Sources != len(sources) || got.Counted != counted || got.Partial != partial || *got.Total != *total ||
		got.Attention.Stopped != stopped || got.Attention.Warned != warned ||
		got.Attention.Stale != stale || got.Attention.InDoubt != inDoubt {
		t.Errorf("got %+v with %+v, want a total of %+v", got, got.Total, total)
	}
}
