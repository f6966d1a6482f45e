package handlers

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/handlers/api"
	"github.com/weighbridge/weighbridge/measure/app"
)

func waiting(run api.Run) bool { return run.State == app.Waiting && run.Waiting != nil }

func (a *testServer) appendTo(name, text string) {
	file := must(os.OpenFile(filepath.Join(a.dir, name), os.O_APPEND|os.O_WRONLY, 0))
	must(file.WriteString(text))
	a.check(file.Close())
}

// deliver puts a whole file in place, dated some days ago.
func (a *testServer) deliver(name, content string, daysAgo int) {
	a.write(".staged", content)
	staged, at := filepath.Join(a.dir, ".staged"), time.Now().AddDate(0, 0, -daysAgo)
	a.check(os.Chtimes(staged, at, at))
	a.check(os.MkdirAll(filepath.Dir(filepath.Join(a.dir, name)), 0o700))
	a.check(os.Rename(staged, filepath.Join(a.dir, name)))
}

func (a *testServer) awaitRecords(sourceID, records int64) (source api.Source) {
	a.t.Helper()
	eventually(a.t, func() (bool, any) {
		source = a.source(sourceID)
		return source.State == app.Done && source.Exact != nil && source.Exact.Records == records, source
	})
	return source
}

func TestTheAPIShowsWhyARunWaitsAndCanEndTheWait(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", smallCSV)
	id := a.add(`{"path": "a.csv", "landing": {"marker": "_SUCCESS"}}`)
	run := a.awaitRun(a.startRun(id, app.Both), waiting)
	if !strings.Contains(run.Waiting.Reason, "_SUCCESS") {
		t.Errorf("got %s", a.page(runPath(run.ID)))
	}
	a.page("/api/v1/state", `"running":[]`, `"waiting":[{"id":1,"source_id":1,"phase":"waiting","waiting":{`)
	a.page("/api/v1/sources?status=waiting", `"total":1`)

	a.expect(202, "POST", sourcePath(id)+"/runs", `{"skip_landing": true}`, `"id":1`)
	a.awaitRecords(id, 3)
	a.page(runPath(run.ID), `"skipped_landing":true`)
}

func TestTheAPIShowsWhatAWatchFinds(t *testing.T) {
	a := newApp(t)
	id := a.add(`{"path": "drop/orders_*.csv", "watch": true}`)
	eventually(t, func() (bool, any) {
		source := a.source(id)
		return source.WatchError != "", source
	})
	a.deliver("drop/orders_1.csv", table("id,name", 10), 2)
	source := a.awaitRecords(id, 10)
	if source.WatchError != "" || !a.run(source.LastRunID).Watched {
		t.Errorf("got %+v", source)
	}
}

func TestAFileThatWillNotLandFailsUntilWeighedNow(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", table("id,name,city", 30))
	id := a.addSource("a.csv")
	a.weigh(id, app.Both)
	a.appendTo("a.csv", "30,Gra")
	run := a.weigh(id, app.Both)
	if run.State != app.Failed || !run.NotLanded || a.summary("").Total != nil {
		t.Fatalf("got %s", a.page(runPath(run.ID)))
	}
	a.page("/", "Not landed", "Weigh now")
	a.expect(303, "POST", "/sources/1/runs", "seen=2&mode=both&skip_landing=true")
	a.awaitRecords(id, 31)
	a.page("/sources/1", "without waiting")
}

func TestLandingSettingsAreTextAndAreChecked(t *testing.T) {
	a := newApp(t)
	a.add(`{"path": "a.csv", "landing": {"quiet_for": "2 min", "expect_records": 0, "max_age": "1d"}}`)
	a.expect(200, "PATCH", sourcePath(1), `{"landing": {"max_age": null, "expect_files": "3"}}`,
		`"landing":{"expect_files":"3","expect_records":"0","quiet_for":"2m"}`)
	a.expect(400, "PATCH", sourcePath(1), `{"landing": {"quiet": "2m"}}`, "quiet")
	a.expect(400, "POST", "/sources/1", "path=a.csv&quiet_for=a+while", `value="a while"`, "such as 90s")
	a.page("/sources/1/edit", `value="2m"`)
}

func TestHistoryHasOneEntryADeliveryAndWarns(t *testing.T) {
	a := newApp(t)
	id := a.add(`{"path": "drop", "newest": true}`)
	day := 0
	warningsAfter := func(content string) (codes string) {
		day++
		a.deliver(fmt.Sprintf("drop/%d.csv", day), content, 10-day)
		a.weigh(id, app.Both)
		a.weigh(id, app.ExactOnly)
		for _, warning := range a.source(id).Warnings {
			codes += warning.Code
		}
		return codes
	}
	for _, c := range []struct {
		header  string
		records int
		want    string
	}{
		{"id,name", 100, ""}, {"id,name", 110, ""}, {"id,name", 20, "smaller"}, {"id,name", 105, ""},
		{"id,name", 900, "larger"}, {"id,surname", 100, "columns_changed"},
	} {
		got := warningsAfter(table(c.header, c.records))
		if got != c.want {
			t.Errorf("%+v gave %q", c, got)
		}
	}
	a.page(sourcePath(id)+"/deliveries?limit=1", `"total":6`, `"records":-800`, "added surname; removed name")
	a.page("/sources/1", "6 deliveries", "−800 (−89%)", "next due by", "Larger than usual")
	a.page("/?status=warned", "added surname")
	a.page("/api/v1/runs/1/files", "1.csv", `"records":100`)
}
