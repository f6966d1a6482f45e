package handlers

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/handlers/api"

	"github.com/weighbridge/weighbridge/measure/app"
)

func table(header string, records int) string {
	var text strings.Builder
	text.WriteString(header + "\n")
	for i := range records {
		fmt.Fprintf(&text, "%d%s\n", i, strings.Repeat(",Grace", strings.Count(header, ",")))
	}
	return text.String()
}

// weighMany returns the runs that it started, once they have ended.
func (a *testServer) weighMany(query, body string) (done []api.Run) {
	a.t.Helper()
	for _, id := range decode[struct{ IDs []int64 }](a.expect(202, "POST", "/api/v1/runs"+query, body).body).IDs {
		done = append(done, a.awaitRun(id, ended))
	}
	return done
}

func (a *testServer) names(query string) string {
	var names []string
	for _, source := range decode[struct{ Sources []api.Source }](a.page("/api/v1/sources?" + query)).Sources {
		names = append(names, source.Name)
	}
	return strings.Join(names, " ")
}

func (a *testServer) summary(query string) api.Summary {
	return decode[api.Summary](a.page("/api/v1/summary?" + query))
}

func TestSourcesAreFilteredAndSorted(t *testing.T) {
	a := newApp(t)
	for name, records := range map[string]int{"a.csv": 20, "b.csv": 5, "Été.csv": 300} {
		a.write("in/"+name, table("id,name", records))
	}
	a.add(`{"path": "in/a.csv", "group": "Dump"}`)
	a.add(`{"path": "in/b.csv", "group": "Vendor"}`)
	a.add(`{"path": "in/Été.csv", "group": "dump"}`)
	a.add(`{"path": "gone_100%.csv", "group": "Vendor"}`)
	a.weighMany("?group=Dump", `{"mode": "estimate"}`)
	a.weighMany("", `{"ids": [1, 2, 4]}`)
	a.addSource("new.csv")
	for query, want := range map[string]string{
		"group=dump": "a.csv Été.csv", "q=" + url.QueryEscape("éTÉ"): "Été.csv", "q=vendor+in/": "b.csv", "q=%25": "gone_100%.csv",
		"status=counted": "a.csv b.csv", "status=estimated": "Été.csv", "status=failed": "gone_100%.csv", "status=unweighed": "new.csv",
		"status=warned": "", "status=counted&group=Vendor": "b.csv", "sort=-records&limit=2&offset=1": "a.csv b.csv",
		"sort=size": "b.csv a.csv Été.csv gone_100%.csv new.csv", "sort=-group&limit=1": "b.csv",
	} {
		if got := a.names(query); got != want {
			t.Errorf("%s gave %q, want %q", query, got, want)
		}
	}
	a.page("/?group=Dump&sort=-records", ">320<", "2 of 5", `action="/runs?group=Dump"`)
	a.page("/?q=nothing", "No source matches")
	a.page("/api/v1/groups", `{"name":"Vendor","sources":2}`)
	a.expect(400, "POST", "/api/v1/runs?status=faild", "", "failed")
	a.expect(400, "GET", "/api/v1/sources?sort=weight", "", "records")
}

func TestASelectionIsDeletedOnlyAfterAQuestion(t *testing.T) {
	a := newApp(t)
	for _, name := range []string{"a", "b", "c", "d"} {
		a.addSource(name)
	}
	a.expect(303, "POST", "/selection/group", "source=1&source=2&to=Old")
	a.expect(200, "POST", "/selection/delete?group=Old", "source=1&all=on", "Delete 2 sources?", `value="1 2"`)
	a.expect(400, "POST", "/selection/delete", "sure=true")
	a.expect(400, "POST", "/api/v1/sources/delete", "{}")
	if got := a.names(""); got != "a b c d" {
		t.Fatalf("left %q", got)
	}
	a.expect(303, "POST", "/selection/delete", "source=1+2&sure=true")
	a.expect(200, "POST", "/api/v1/sources/delete", `{"ids": [1, 4]}`, `"deleted":1`)
	if got := a.names(""); got != "c" {
		t.Errorf("left %q", got)
	}
}

func TestATotalTakesEachFileOnce(t *testing.T) {
	a := newApp(t)
	a.write("in/a.csv", table("id,name", 10))
	a.write("in/keys.json", `{"x": [{"a": 1}, {"a": 2}], "y": [{"a": 1}, {"a": 2}, {"a": 3}]}`)
	a.writeZip("in/dump.zip", "one.csv", table("id,name", 100), "two.csv", table("id,name", 1000))
	a.check(os.Link(filepath.Join(a.dir, "in/a.csv"), filepath.Join(a.dir, "link.csv")))
	var bytes int64
	for _, name := range []string{"a.csv", "keys.json", "dump.zip"} {
		bytes += must(os.Stat(filepath.Join(a.dir, "in", name))).Size()
	}
	for _, source := range []string{
		`{"path": "in/*.{csv,zip}"}`, `{"path": "in/dump.zip", "group": "Zip"}`, `{"path": "link.csv"}`,
		`{"path": "in/keys.json", "name": "x", "format": {"json_key": "x"}}`, `{"path": "in/keys.json", "name": "y", "format": {"json_key": "y"}}`,
	} {
		a.add(source)
	}
	expect := func(query string, records int64, shared int) api.Summary {
		t.Helper()
		got := a.summary(query)
		if got.Total.Records != records || got.SharedFiles != shared || got.Total.Low != records || got.Total.High != records {
			t.Errorf("got %s, want %d records and %d shared files", a.page("/api/v1/summary?"+query), records, shared)
		}
		return got
	}
	for _, mode := range []string{"estimate", "exact"} {
		a.weighMany("", `{"mode": "`+mode+`"}`)
		if got := expect("", 1115, 2); got.Total.Bytes != bytes {
			t.Errorf("%s: %d bytes, want %d", mode, got.Total.Bytes, bytes)
		}
	}
	expect("group=Zip", 1100, 0)
	a.page("/", "2 files in several sources, counted once")

	// Of two versions at one path, the later weighing stands.
	a.writeZip("new.zip", "one.csv", table("id,name", 200), "two.csv", table("id,name", 2000))
	a.check(os.Rename(filepath.Join(a.dir, "new.zip"), filepath.Join(a.dir, "in/dump.zip")))
	a.weigh(2, app.ExactOnly)
	expect("", 2215, 2)
	a.expect(204, "DELETE", sourcePath(2), "")
	expect("", 1115, 1)
}

func TestASampledEstimateGivesWayToACountOfItsFile(t *testing.T) {
	a := newApp(t)
	records := a.writeLarge("a.csv", 1)
	a.weigh(a.addSource("a.csv"), app.ExactOnly)
	a.weigh(a.addSource("*.csv"), app.EstimateOnly)
	if total := a.summary("").Total; !total.Exact || total.Records != records {
		t.Errorf("got %+v, want exactly %d", total, records)
	}
	records += a.writeLarge("b.csv", 2)
	a.weigh(2, app.EstimateOnly)
	if total := a.summary("").Total; total.Exact || total.Records < records*9/10 || total.Records > records*11/10 ||
		total.Low >= total.Records || total.High <= total.Records {
		t.Errorf("got %+v %+v, want about %d", total, total.Interval, records)
	}
}

func TestWeighChangedReadsOnlyWhatChanged(t *testing.T) {
	a := newApp(t)
	a.write("in/a.csv", table("id,name", 10))
	a.writeZip("in/b.zip", "one.csv", table("id,name", 100), "two.csv", table("id,name", 100))
	a.write("in/c.csv", table("id,name", 1000))
	a.write("alone.csv", smallCSV)
	a.addSource("in")
	a.addSource("alone.csv")
	const changed = `{"changed": true}`
	if first, again := a.weighMany("", changed), a.weighMany("", changed); len(first) != 2 || len(again) != 0 {
		t.Fatalf("%d runs, and then %d", len(first), len(again))
	}

	a.write("in/a.csv", table("id,name", 20))
	a.check(os.Remove(filepath.Join(a.dir, "in/c.csv")))
	a.write("in/d.csv", table("id,name", 5))
	a.fs.takeOpened()
	done := a.weighMany("", `{"changed": true, "skip_landing": true}`)
	opened := slices.Compact(slices.Sorted(slices.Values(a.fs.takeOpened())))
	if len(done) != 1 || done[0].Exact.Records != 225 || done[0].Exact.Files != 4 || done[0].ReusedFiles != 1 ||
		!slices.Equal(opened, []string{"a.csv", "d.csv"}) {
		t.Fatalf("got %+v after opening %q", done, opened)
	}
	if run := a.weigh(1, app.ExactOnly); run.ReusedFiles != 0 || !slices.Contains(a.fs.takeOpened(), "b.zip") {
		t.Errorf("a plain run did not read everything: %+v", run)
	}
	a.page("/api/v1/sources/1/deliveries", `"total":2`)
}
