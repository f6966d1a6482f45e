package handlers

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/weighbridge/weighbridge/handlers/api"
	"github.com/weighbridge/weighbridge/measure/app"
)

const springList = `
server:
  port: 8080
loader:
  csv-configs:
    orders:
      fileLocation: %[1]s/in/
      fileName: orders.csv
    elsewhere:
      file-location: /srv/not-served/
      file-name: other.csv
  old:
    orders-again:
      fileLocation: %[1]s/in/
      fileName: orders.csv
`

func (a *testServer) propose(path, body string) (actions string) {
	a.t.Helper()
	for _, step := range decode[api.Proposal](a.expect(200, "POST", path, body).body).Sources {
		actions += fmt.Sprintf("%s %s; ", step.Action, step.Name)
	}
	return actions
}

func TestBrowsingShowsOnlyServedData(t *testing.T) {
	a := newApp(t)
	for _, name := range []string{"in/a.csv", "in/z/b", "in/.hidden", "in/c.part", "in/_SUCCESS"} {
		a.write(name, smallCSV)
	}
	in := url.QueryEscape(filepath.Join(a.dir, "in"))
	a.page("/api/v1/browse?path="+in, `"children":[{"name":"z"`, `"name":"a.csv"`, `"total":2`)
	a.page("/browse?path="+in, "a.csv", "/sources/bulk?path="+in)
	a.page("/api/v1/browse", `"total":1`)
	for _, outside := range []string{"..", a.data} {
		a.expect(400, "GET", "/api/v1/browse?path="+url.QueryEscape(outside), "")
		a.page("/browse?path="+url.QueryEscape(outside), "callout bad")
	}
}

func TestABulkAddIsPreviewedSharesSettingsAndAddsNothingTwice(t *testing.T) {
	a := newApp(t)
	for _, name := range []string{"dump/artist", "dump/sub/label.csv", "dump/taken.csv", "dump/SHA256SUMS"} {
		a.write(name, smallCSV)
	}
	a.addSource("taken.csv")
	const body, want = `{"path": "dump", "group": "Dump", "format": {"header": "no"}}`, "add artist; add sub/label.csv; add dump/taken.csv; "
	a.expect(400, "POST", "/api/v1/sources/bulk?previw=true", body)
	got := a.propose("/api/v1/sources/bulk?preview=true", body)
	if got != want || a.summary("").Sources != 1 {
		t.Fatalf("the preview is %q", got)
	}
	got = a.propose("/api/v1/sources/bulk", body)
	if got != want {
		t.Fatalf("got %q", got)
	}
	a.page(sourcePath(3), `"group":"Dump"`, `"header":"no"`)
	got = a.propose("/api/v1/sources/bulk", body)
	if got != strings.ReplaceAll(want, "add", "keep") {
		t.Errorf("again, got %q", got)
	}
	a.expect(400, "POST", "/sources/bulk", "path=nowhere&group=Typed", "does not exist", `value="Typed"`)
}

func TestImportingTwiceChangesNothing(t *testing.T) {
	a := newApp(t)
	a.write("in/orders.csv", smallCSV)
	spring := fmt.Sprintf(springList, a.dir)
	got := a.propose("/api/v1/import", spring)
	if got != "add orders; skip elsewhere; " {
		t.Fatalf("got %q", got)
	}
	a.expect(200, "PATCH", sourcePath(1), `{"group": "Mine", "format": {"delimiter": "comma"}}`)
	a.weigh(1, app.Both)
	got = a.propose("/api/v1/import", spring)
	if got != "keep orders; skip elsewhere; " {
		t.Errorf("again, got %q", got)
	}

	a.add(`{"name": "Nightly: \"x\"", "path": "in/*.csv", "newest": true, "landing":
		{"quiet_for": "90s", "newer_than": "2026-03-31 06:00", "expect_records": 3, "marker": "{name}.done"}}`)
	exported := a.page("/api/v1/export")
	got = a.propose("/api/v1/import", exported)
	if got != `keep Nightly: "x"; keep orders; ` || a.source(1).Exact == nil {
		t.Errorf("our own list gave %q", got)
	}
	a.expect(200, "POST", "/api/v1/sources/delete", `{"ids": [1, 2]}`)
	a.propose("/api/v1/import", exported)
	again := a.page("/api/v1/export")
	if again != exported {
		t.Errorf("exported\n%s\nand then\n%s", exported, again)
	}
	got = a.propose("/api/v1/import", strings.Replace(spring, "orders.csv", "moved.csv", 1))
	if got != "update orders; skip elsewhere; " {
		t.Errorf("a new path gave %q", got)
	}
	a.page("/api/v1/sources?q=moved", `"group":"Mine"`)
	a.expect(400, "POST", "/api/v1/import", "sources: [", "YAML")
}

func (a *testServer) uploads() []string {
	return must(filepath.Glob(filepath.Join(a.data, "uploads", "*")))
}

func TestAnUploadNeverWaitsAndGoesWithItsSource(t *testing.T) {
	a := newApp(t)
	a.expect(201, "POST", uploadPath+"?name="+url.QueryEscape(`../..\.a [1].csv`), table("id,name,city", 30)+"30,Gra", `"name":"a [1].csv"`)
	a.expect(200, "PATCH", sourcePath(1), `{"landing": {"quiet_for": "1h"}}`)
	run := a.weigh(1, app.Both)
	if run.State != app.Done || run.Exact.Records != 31 {
		t.Errorf("got %+v", run)
	}
	a.expect(201, "POST", uploadPath+"?weigh=true&name=a+%5B1%5D.csv", smallCSV, `"name":"a [1].csv (2)"`)
	a.awaitRecords(2, 3)
	a.expect(400, "POST", uploadPath+"?name=..", smallCSV, "name")
	a.expect(204, "DELETE", sourcePath(1), "")

	a.stop()
	a.check(os.Mkdir(a.uploads()[0]+"0", 0o700)) // as a crash would leave
	a.start()
	run = a.weigh(2, app.Both)
	if len(a.uploads()) != 1 || run.State != app.Done {
		t.Errorf("left %q; the run is %+v", a.uploads(), run)
	}
}

func TestAnUploadThatIsTooLargeOrBreaksLeavesNothing(t *testing.T) {
	a := newApp(t)
	a.server.config.MaxUploadBytes = 1024
	large := strings.Repeat("a\n", 513)
	for name, c := range map[string]struct {
		body   io.Reader
		status int
	}{
		"a stated length":  {strings.NewReader(large), 413},
		"no stated length": {io.MultiReader(strings.NewReader(large)), 413},
		"broken off":       {io.MultiReader(strings.NewReader(smallCSV), iotest.ErrReader(errors.New("reset"))), 400},
	} {
		request := httptest.NewRequest(http.MethodPost, "http://localhost"+uploadPath+"?name=a.csv", c.body)
		request.Header.Set("Authorization", "Bearer "+testToken)
		recorder := httptest.NewRecorder()
		a.server.ServeHTTP(recorder, request)
		if recorder.Code != c.status || len(a.uploads()) > 0 || a.summary("").Sources > 0 {
			t.Errorf("%s: %d %s; left %q", name, recorder.Code, recorder.Body, a.uploads())
		}
	}
}
