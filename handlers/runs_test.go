package handlers

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/handlers/api"

	"github.com/dustin/go-humanize"

	"github.com/weighbridge/weighbridge/measure/app"
)

func TestTheEstimateComesFirstAndTightens(t *testing.T) {
	a := newApp(t)
	held, records := a.startHeld()
	if held.State != app.Running || held.Exact != nil || held.Estimate.Exact {
		t.Fatalf("part of the way through, the run is %+v", held)
	}
	first := *held.Estimate.Interval
	a.awaitRun(held.ID, func(run api.Run) bool {
		live := run.Progress.Estimate
		return live.High-live.Low < first.High-first.Low && live.Low >= run.Progress.RecordsSoFar
	})
	a.fs.open()
	run := a.awaitRun(held.ID, ended)
	if run.Exact.Records != records || *run.Estimate.Interval != first || run.Progress != nil {
		t.Errorf("the run ended as %s; want %d records and the interval %v", a.page(runPath(run.ID)), records, first)
	}
	wantHeld, wantError := first.Low <= records && records <= first.High, float64(run.Estimate.Records-records)/float64(records)
	if *run.Comparison.Held != wantHeld || run.Comparison.RelativeError != wantError {
		t.Errorf("the comparison is %+v, want %v and %v", run.Comparison, wantHeld, wantError)
	}
}

func TestAskingTwiceStartsOneRun(t *testing.T) {
	a := newApp(t)
	held, _ := a.startHeld()
	if again := a.startRun(held.SourceID, app.ExactOnly); again != held.ID {
		t.Errorf("run %d started beside run %d", again, held.ID)
	}
	a.expect(202, "POST", "/api/v1/runs", "", `"ids":[1]`)
	a.fs.open()
	a.awaitRun(held.ID, ended)

	// The second click of a double click may arrive after the run has ended.
	a.expect(303, "POST", "/sources/1/runs", "seen=0")
	a.expect(303, "POST", "/runs", "seen=0")
	a.page("/api/v1/sources/1/runs", `"total":1`)
	if location := a.expect(303, "POST", "/runs/1/repeat", "seen=1").header.Get("Location"); location != "/runs/2" {
		t.Errorf("a repeat led to %s", location)
	}
}

func TestARunOfAnotherModeIsNotPassedOff(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", smallCSV)
	a.fs.holdAt(0)
	a.startRun(a.addSource("a.csv"), app.ExactOnly)
	a.expect(http.StatusConflict, "POST", "/api/v1/sources/1/runs", `{"mode": "estimate"}`, "another mode")
}

func TestEndingARunDoesNotWaitForItsReads(t *testing.T) {
	for name, c := range map[string]struct {
		end  func(a *testServer)
		want app.State
	}{
		"cancel":     {func(a *testServer) { a.expect(200, "POST", "/api/v1/runs/1/cancel", "") }, app.Cancelled},
		"cancel all": {func(a *testServer) { a.expect(303, "POST", "/runs/cancel", "") }, app.Cancelled},
		"edit":       {func(a *testServer) { a.expect(200, "PATCH", "/api/v1/sources/1", `{"format": {"header": "yes"}}`) }, app.Cancelled},
		"restart":    {func(a *testServer) { a.stop(); a.start() }, app.Interrupted},
	} {
		t.Run(name, func(t *testing.T) {
			a := newApp(t)
			held, records := a.startHeld()
			c.end(a)
			a.fs.open()
			if next := a.weigh(held.SourceID, app.Both); next.ID == held.ID || next.Exact.Records != records {
				t.Errorf("the next run is %+v", next)
			}
			if run := a.run(held.ID); run.State != c.want || run.Exact != nil || run.Estimate == nil {
				t.Errorf("the run is %+v, want %s with only its estimate", run, c.want)
			}
		})
	}
}

func TestDeletingASourceEndsItsRun(t *testing.T) {
	a := newApp(t)
	held, _ := a.startHeld()
	a.expect(204, "DELETE", sourcePath(held.SourceID), "")
	a.page("/api/v1/state?view=source&id=1", "may have been deleted")
}

func TestOnlyWeightsOfTheSameThingAreCompared(t *testing.T) {
	a := newApp(t)
	records := a.writeLarge("large.csv", 1)
	id := a.addSource("large.csv")
	tested := func() int { return must(a.store.Comparisons(t.Context())).Tested }

	a.weigh(id, app.EstimateOnly)
	a.weigh(id, app.ExactOnly)
	if source := a.source(id); source.Comparison == nil || tested() != 1 {
		t.Fatalf("an estimate and a later count were not compared: %+v", source)
	}
	a.page("/compare", humanize.Comma(records), "of 1, over all your runs")
	a.weigh(id, app.EstimateOnly)
	if source := a.source(id); source.Comparison == nil || tested() != 2 {
		t.Fatalf("a count and a later estimate were not compared: %+v", source)
	}

	a.writeLarge("large.csv", 2)
	a.weigh(id, app.EstimateOnly)
	if source := a.source(id); source.Exact != nil || tested() != 2 {
		t.Errorf("the count of the old file is still shown: %+v", source)
	}
	a.expect(200, "PATCH", sourcePath(id), `{"format": {"header": "no"}}`)
	a.weigh(id, app.ExactOnly)
	if source := a.source(id); source.Estimate != nil || tested() != 2 {
		t.Errorf("an estimate with other settings is still shown: %+v", source)
	}
	a.weigh(id, app.EstimateOnly)
	a.write("large.csv", smallCSV)
	a.weigh(id, app.ExactOnly)
	if source := a.source(id); source.Estimate != nil {
		t.Errorf("the estimate of the old file is still shown: %+v", source)
	}
}

func TestOldFiguresNeverLookCurrent(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", smallCSV)
	id := a.addSource("a.csv")
	a.weigh(id, app.Both)
	a.expect(200, "PATCH", sourcePath(id), `{"name": "Renamed"}`, `"records":3`)

	a.check(os.Rename(filepath.Join(a.dir, "a.csv"), filepath.Join(a.dir, "b.csv")))
	a.weigh(id, app.EstimateOnly)
	if body := a.page(sourcePath(id), `"state":"failed"`); strings.Contains(body, `"records"`) {
		t.Errorf("a file that has gone still has records: %s", body)
	}
	a.expect(200, "PATCH", sourcePath(id), `{"path": "b.csv"}`)
	a.weigh(id, app.Both)
	a.expect(303, "POST", "/sources/1", "path=c.csv")
	if source := a.source(id); source.Exact != nil || source.Estimate != nil || source.State != "" {
		t.Errorf("after an edit the source is %+v", source)
	}
	a.page("/sources/1", "Not weighed", "earlier path or settings")
	a.page("/runs/3", "not its present figures", "b.csv")
}

func TestWeighAllGetsThroughMoreSourcesThanSlots(t *testing.T) {
	a := newApp(t)
	for i := range 60 {
		name := fmt.Sprintf("%02d.csv", i)
		a.write(name, smallCSV)
		a.addSource(name)
	}
	a.weighMany("", "")
	a.page("/?page=9", "60\u00a0counted", ">180<", "51 to 60 of 60 sources")
	a.page("/compare?sort=-name", "59.csv")
}

func TestSampleDataComesOnceAndGoesWithItsSources(t *testing.T) {
	a := newApp(t)
	samples := filepath.Join(a.data, "samples")
	for range 2 {
		a.expect(303, "POST", "/samples", "")
		a.expect(303, "POST", "/samples", "")
		eventually(t, func() (bool, any) { now := a.fs.service.Snapshot().Samples; return now == app.SampleProgress{}, now })
	}
	sources := must(a.store.Sources(t.Context(), app.Filter{}))
	if files := must(os.ReadDir(samples)); len(sources) != 6 || len(files) != 6 {
		t.Fatalf("%d sources and %d files", len(sources), len(files))
	}
	for _, source := range sources {
		if run := a.weigh(source.ID, app.Both); run.State != app.Done {
			t.Errorf("%s: %+v", source.Name, run)
		}
		a.expect(303, "POST", fmt.Sprintf("/sources/%d/delete", source.ID), "")
	}
	if left := must(os.ReadDir(samples)); len(left) > 0 {
		t.Errorf("files are left: %v", left)
	}

	a.stop()
	a.check(os.WriteFile(filepath.Join(a.data, sources[0].ManagedFile), []byte("half a fi"), 0o600))
	a.start()
	if left := must(os.ReadDir(samples)); len(left) > 0 {
		t.Errorf("a file from a crash is left: %v", left)
	}
}
