package handlers

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/handlers/api"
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
	again := a.startRun(held.SourceID, app.ExactOnly)
	if again != held.ID {
		t.Errorf("run %d started beside run %d", again, held.ID)
	}
	a.expect(202, "POST", "/api/v1/runs", "", `"ids":[1]`)
	a.fs.open()
	a.awaitRun(held.ID, ended)

	// The second click of a double click may arrive after the run has ended.
	a.expect(303, "POST", "/sources/1/runs", "seen=0")
	a.expect(303, "POST", "/runs", "seen=0")
	a.page("/api/v1/sources/1/runs", `"total":1`)
	location := a.expect(303, "POST", "/runs/1/repeat", "seen=1").header.Get("Location")
	if location != "/runs/2" {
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

func TestARunIsCancelledByTheAPIOrByAButton(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", smallCSV)
	id := a.add(`{"path": "a.csv", "landing": {"marker": "_SUCCESS"}}`)
	a.expect(200, "POST", runPath(a.startRun(id, app.Both))+"/cancel", "", `"state":"cancelled"`)
	second := a.startRun(id, app.Both)
	a.expect(303, "POST", "/runs/cancel", "")
	a.page(runPath(second), `"state":"cancelled"`)
}

func TestDeletingASourceEndsItsRun(t *testing.T) {
	a := newApp(t)
	held, _ := a.startHeld()
	a.expect(204, "DELETE", sourcePath(held.SourceID), "")
	a.page("/api/v1/state?view=source&id=1", "may have been deleted")
}

func TestOldFiguresNeverLookCurrent(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", smallCSV)
	id := a.addSource("a.csv")
	a.weigh(id, app.Both)
	a.expect(200, "PATCH", sourcePath(id), `{"name": "Renamed"}`, `"records":3`)

	a.check(os.Rename(filepath.Join(a.dir, "a.csv"), filepath.Join(a.dir, "b.csv")))
	a.weigh(id, app.EstimateOnly)
	body := a.page(sourcePath(id), `"state":"failed"`)
	if strings.Contains(body, `"records"`) {
		t.Errorf("a file that has gone still has records: %s", body)
	}
	a.expect(200, "PATCH", sourcePath(id), `{"path": "b.csv"}`)
	a.weigh(id, app.Both)
	a.expect(303, "POST", "/sources/1", "path=c.csv")
	source := a.source(id)
	if source.Exact != nil || source.Estimate != nil || source.State != "" {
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

func TestPagesMarkAFigureWhoseFilesWereSeenToChange(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", "id,name\n1,Ada\n")
	id := a.addSource("a.csv")
	a.weigh(id, app.Both)
	a.page("/", "<div>Exact</div>", "No failures, waits or warnings")

	a.write("a.csv", "id,name\n1,Ada\n2,Cy\n")
	const reason = "its files have changed since it was weighed, or are gone"
	a.page("/plan/forecast", reason)
	a.page("/api/v1/plan", `"stale":[`, reason)
	a.page(fmt.Sprintf("/sources/%d", id), "Records, stale", reason)
	a.page("/compare", reason)
	a.page("/api/v1/comparisons", `"stale":"files_changed"`)
	list := a.page("/?status=stale", "Includes 1 stale source", ">1 stale</a>", reason)
	if strings.Contains(list, "<div>Exact</div>") || strings.Contains(list, "badge good") {
		t.Errorf("the list calls a stale figure exact or good: %s", list)
	}
}

func TestPagesMarkACountInDoubt(t *testing.T) {
	a := newApp(t)
	a.write("ids.csv", "id\n1\n\n2\n3\n")
	id := a.addSource("ids.csv")
	a.weigh(id, app.Both)
	a.page("/?status=in_doubt", "ids.csv", "Includes 1 source in doubt", ">1 in doubt</a>")
	a.page(fmt.Sprintf("/sources/%d", id), "Records, in doubt", "1 file could be read another way")
	a.page("/api/v1/summary", `"in_doubt":1`)
}

func TestEachReadingOfACountInDoubtHasAButton(t *testing.T) {
	for choice, records := range map[string]int64{"skip": 3, "count": 4} {
		a := newApp(t)
		a.write("ids.csv", "id\n1\n\n2\n3\n")
		id := a.add(`{"path": "ids.csv", "format": {"header": "yes"}}`)
		a.weigh(id, app.Both)
		path := fmt.Sprintf("/sources/%d", id)
		page := a.page(path, "Keep this reading (Empty rows: skip)", "Use the other reading (Empty rows: count)", "<dt>Line 3</dt>")
		version := regexp.MustCompile(`name="version" value="([^"]+)"`).FindStringSubmatch(page)[1]
		choose := func() int {
			form := url.Values{"version": {version}, "empty-rows": {choice}}.Encode()
			return a.send("POST", path+"/reading", form, "Content-Type", "application/x-www-form-urlencoded").status
		}
		first, again := choose(), choose()
		a.awaitRun(a.source(id).LastRunID, ended)
		got := a.source(id)
		if first != http.StatusSeeOther || again != http.StatusConflict || got.Current.Records != records ||
			got.Current.FilesInDoubt != 0 || got.Format.Header != "yes" {
			t.Errorf("%s: the statuses %d and %d left %+v with %+v", choice, first, again, got, got.Current.Figures)
		}
	}
}
