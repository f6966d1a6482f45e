package handlers

import (
	"bytes"
	"compress/gzip"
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

func TestWaitingRunsTakeNoWorker(t *testing.T) {
	a := newApp(t)
	a.write("in/a.csv", smallCSV)
	for i := range 12 {
		id := a.add(fmt.Sprintf(`{"name": "%d", "path": "in", "landing": {"marker": "_SUCCESS"}}`, i))
		if run := a.awaitRun(a.startRun(id, app.Both), waiting); !strings.Contains(run.Waiting.Reason, "_SUCCESS") || run.Estimate != nil {
			t.Fatalf("got %s", a.page(runPath(run.ID)))
		}
	}
	if run := a.weigh(a.addSource("in/a.csv"), app.Both); run.State != app.Done {
		t.Errorf("got %+v", run)
	}
	a.page("/api/v1/state", `"running":[]`, `"waiting":[{"id":1,"source_id":1,"phase":"waiting","waiting":{`)
	a.page("/api/v1/sources?status=waiting", `"total":12`)

	a.expect(202, "POST", sourcePath(1)+"/runs", `{"skip_landing": true}`, `"id":1`)
	if run := a.awaitRun(1, ended); run.State != app.Done || !run.SkippedLanding {
		t.Errorf("got %+v", run)
	}
	a.expect(200, "POST", "/api/v1/runs/2/cancel", "", `"cancelled"`)
	a.write("in/_SUCCESS", "")
	if run := a.awaitRun(3, ended); run.Exact.Records != 3 || !strings.Contains(strings.Join(run.Evidence, " "), "_SUCCESS") {
		t.Errorf("got %+v", run)
	}
}

func TestAHungMountHoldsUpOnlyItsOwnSources(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", smallCSV)
	a.fs.holdAt(largeBytes)
	for i := range 12 {
		a.startRun(a.add(fmt.Sprintf(`{"name": "%d", "path": "hung"}`, i)), app.Both)
	}
	if run := a.weigh(a.addSource("a.csv"), app.Both); run.State != app.Done || ended(a.run(1)) {
		t.Errorf("got %+v beside %+v", run, a.run(1))
	}
	a.expect(200, "POST", "/api/v1/runs/1/cancel", "", `"cancelled"`)
}

func TestAFileThatWillNotLandFailsUntilWeighedNow(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", table("id,name,city", 30))
	id := a.addSource("a.csv")
	a.weigh(id, app.Both)
	a.appendTo("a.csv", "30,Gra")
	if run := a.weigh(id, app.Both); run.State != app.Failed || !run.NotLanded || a.summary("").Total != nil {
		t.Fatalf("got %s", a.page(runPath(run.ID)))
	}
	a.page("/", "Not landed", "Weigh now")
	a.expect(303, "POST", "/sources/1/runs", "seen=2&mode=both&skip_landing=true")
	a.awaitRecords(id, 31)
	a.page("/sources/1", "without waiting")
}

func TestARunDoesNotLandWhatItsCountShowsToBeShort(t *testing.T) {
	trailed := "HDR|ORDERS\n" + strings.Repeat("DTL|7|sand|20\n", 9) + "TRL|12\n"
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write([]byte(trailed)))
	a := newApp(t)
	a.check(w.Close())
	for name, c := range map[string]struct{ file, text, reason string }{
		"trailer":    {"b.txt", trailed, "count of 12"},
		"gz trailer": {"b.txt.gz", packed.String(), "count of 12"},
		"cut gz":     {"b.txt.gz", packed.String()[:packed.Len()-9], "cut off"},
		"parquet":    {"b.parquet", "PAR1\x15\x00\x00PAR1", "Parquet"},
		"manifest":   {"manifest", `{"entries": [{"url": "s3://x/a.csv"}, {"url": "s3://x/b.csv"}]}`, "b.csv: is listed"},
		"records":    {"manifest", `{"entries": [{"url": "s3://x/a.csv", "meta": {"record_count": 9}}]}`, "has 3 records"},
	} {
		a.write(name+"/a.csv", smallCSV)
		a.write(name+"/"+c.file, c.text)
		id := a.addSource(name)
		for _, mode := range []app.Mode{app.Both, app.ExactOnly, app.EstimateOnly} {
			if name == "records" && mode == app.EstimateOnly {
				continue
			}
			if run := a.weigh(id, mode); run.State != app.Failed || !run.NotLanded || !strings.Contains(run.Error, c.reason) {
				t.Errorf("%s, %s: got %s", name, mode, a.page(runPath(run.ID)))
			}
		}
	}
	a.write("watched.txt", trailed)
	id := a.add(`{"path": "watched.txt", "watch": true}`)
	eventually(t, func() (bool, any) {
		source := a.source(id)
		return source.State == app.Failed && a.run(source.LastRunID).NotLanded, source
	})
	a.write("watched.txt", strings.Replace(trailed, "TRL|12", "TRL|9", 1))
	a.awaitRecords(id, 9)
}

func TestFilesThatArriveDuringARunSendItBackToWait(t *testing.T) {
	a := newApp(t)
	records := a.writeLarge("a.csv", 1)
	a.fs.holdAt(largeBytes / 2)
	run := a.awaitRun(a.startRun(a.addSource("*.csv"), app.Both), partWay)
	a.write("b.csv", smallCSV)
	a.fs.open()
	if run = a.awaitRun(run.ID, ended); run.State != app.Done || run.Exact.Records != records+3 || run.Estimate.Files != 2 {
		t.Errorf("got %s", a.page(runPath(run.ID)))
	}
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

func TestAWatchWeighsEachDeliveryOnceAndOutlivesARestart(t *testing.T) {
	a := newApp(t)
	id := a.add(`{"path": "drop/orders_*.csv", "newest": true, "watch": true}`)
	eventually(t, func() (bool, any) { source := a.source(id); return source.WatchError != "", source })
	a.deliver("drop/orders_1.csv", table("id,name", 10), 2)
	if source := a.awaitRecords(id, 10); source.WatchError != "" || !a.run(source.LastRunID).Watched {
		t.Errorf("got %+v", source)
	}
	a.stop()
	a.start()
	time.Sleep(100 * time.Millisecond) // Ten polls, in which nothing must happen.
	a.deliver("drop/orders_2.csv", table("id,name", 12), 1)
	a.awaitRecords(id, 12)
	a.page(sourcePath(id)+"/runs", `"total":2`)

	a.expect(200, "PATCH", sourcePath(id), `{"watch": false}`)
	a.deliver("drop/orders_3.csv", table("id,name", 14), 0)
	time.Sleep(100 * time.Millisecond)
	a.page(sourcePath(id)+"/runs", `"total":2`)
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
		if got := warningsAfter(table(c.header, c.records)); got != c.want {
			t.Errorf("%+v gave %q", c, got)
		}
	}
	a.page(sourcePath(id)+"/deliveries?limit=1", `"total":6`, `"records":-800`, "added surname; removed name")
	a.page("/sources/1", "6 deliveries", "−800 (−89%)", "next due by", "Far larger than usual")
	a.page("/?status=warned", "added surname")
	a.page("/api/v1/runs/1/files", "1.csv", `"records":100`)
}
