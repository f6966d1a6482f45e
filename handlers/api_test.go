package handlers

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/handlers/api"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func TestWeighingThroughTheAPI(t *testing.T) {
	a := newApp(t)
	a.write("people.csv", smallCSV)
	a.expect(201, "POST", "/api/v1/sources", `{"name": "People", "path": "people.csv"}`, `"id":1`)
	for _, body := range []string{``, `{}`, `{"mode": "both", "skip_landing": true}`} {
		run := a.awaitRun(decode[api.Run](a.expect(202, "POST", "/api/v1/sources/1/runs", body).body).ID, ended)
		if run.State != app.Done || run.Exact.Records != 3 || run.Exact.Lines != 6 || run.Estimate.Records != 3 ||
			run.EstimateElapsedMS <= 0 || run.ExactElapsedMS <= 0 || run.ElapsedMS < run.ExactElapsedMS {
			t.Errorf("%q gave %s", body, a.page(runPath(run.ID)))
		}
	}
	run := a.weigh(1, app.ExactOnly)
	if run.Estimate != nil || run.Exact == nil {
		t.Errorf("exact only gave %+v", run)
	}
	run = a.weigh(1, app.EstimateOnly)
	if run.Estimate == nil || run.Exact != nil {
		t.Errorf("estimate only gave %+v", run)
	}
	a.page("/api/v1/sources/1/runs?limit=2", `"runs":[{"id":5`, `"total":5`, "offset=2")

	a.expect(200, "PATCH", "/api/v1/sources/1", `{"format": {"header": "no"}}`, `"name":"People"`)
	run = a.weigh(1, app.ExactOnly)
	if run.Exact.Records != 4 || run.Format.Header != "no" {
		t.Errorf("the setting was not used: %+v", run)
	}
	a.page("/api/v1/sources/1", fmt.Sprintf(`"current":{"exact":true,"bytes":%d,"records":4}`, len(smallCSV)))
	a.expect(204, "DELETE", "/api/v1/sources/1", "")
	a.expect(404, "GET", "/api/v1/runs/1", "")
	id := a.addSource("people.csv")
	a.page(fmt.Sprint("/api/v1/sources/", id), `"current":{"cause":"not_weighed"}`)
	if id == 1 {
		t.Error("the ID of a deleted source was used again")
	}
}

func TestEveryErrorHasOneShape(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", smallCSV)
	a.weigh(a.addSource("a.csv"), app.ExactOnly)
	for _, c := range []struct {
		request, body string
		status        int
		text          string
	}{
		{"POST /sources", ``, 400, "path"},
		{"POST /sources", `{"path": "  "}`, 400, "path"},
		{"POST /sources", `{"path": "a\u0000b"}`, 400, "one line"},
		{"POST /sources", `{"path": 7}`, 400, "path cannot be a JSON number"},
		{"POST /sources", `[]`, 400, "object"},
		{"POST /sources", `{"path": `, 400, "JSON"},
		{"POST /sources", `{"path": "b.csv"} {}`, 400, "more follows"},
		{"POST /sources", `{"path": "b.csv", "format": {"delimeter": ";"}}`, 400, "delimeter"},
		{"POST /sources", `{"path": "b.csv", "format": {"header": "perhaps"}}`, 400, "perhaps"},
		{"POST /sources", `{"path": "b.csv", "name": "` + strings.Repeat("é", 201) + `"}`, 400, "200"},
		{"POST /sources", `{"path": "b.csv", "name": " A.CSV "}`, 409, "name"},
		{"PATCH /sources/1", `{"path": "../elsewhere.csv"}`, 400, "serve"},
		{"POST /sources/1/runs", `{"mode": "quick"}`, 400, "quick"},
		{"POST /sources/9/runs", ``, 404, "nothing"},
		{"GET /sources?limit=0", ``, 400, "limit"},
		{"GET /sources?offset=x", ``, 400, "offset"},
		{"GET /runs/one", ``, 404, "nothing"},
		{"GET /runs/1/files?weight=both", ``, 400, "weight"},
		{"POST /runs/1/cancel", ``, 409, "ended"},
		{"GET /state?view=other", ``, 400, "other"},
		{"GET /nowhere", ``, 404, "nothing"},
		{"PUT /sources", ``, 405, "Method"},
	} {
		method, path, _ := strings.Cut(c.request, " ")
		got := a.send(method, "/api/v1"+path, c.body)
		if got.status != c.status || !strings.Contains(decode[respond.ErrorBody](got.body).Error, c.text) {
			t.Errorf("%s %s: %d %s, want %d and %q", c.request, c.body, got.status, got.body, c.status, c.text)
		}
	}
}

func TestSourcesComeInPagesByName(t *testing.T) {
	a := newApp(t)
	for _, path := range []string{"x/d.csv", "B.csv", "y/d.csv", "a.csv", "c.csv"} {
		a.addSource(path)
	}
	var names []string
	for next := new("/api/v1/sources?limit=2"); next != nil; {
		page := decode[struct {
			Sources []api.Source
			api.Paging
		}](a.page(*next, `"total":5`))
		for _, source := range page.Sources {
			names = append(names, source.Name)
		}
		next = page.Next
	}
	want := []string{"a.csv", "B.csv", "c.csv", "d.csv", "y/d.csv"}
	if !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}

func TestAFailureIsNeverAZero(t *testing.T) {
	a := newApp(t)
	for i := range 30 {
		a.write(fmt.Sprintf("drop/%02d.csv", i), smallCSV)
	}
	a.write("drop/zz.csv", "id,name\n1,\"Ada\"\n2,\"Bo\"\n3,\"cut of")
	run := a.weigh(a.addSource("drop"), app.Both)
	if run.State != app.Failed || run.Exact.Failed != 1 || run.Exact.Records != 90 || !strings.Contains(run.Error, "zz.csv") {
		t.Errorf("a folder with one bad file gave %+v", run)
	}
	files := decode[struct{ Files []weight.FileCount }](a.page(runPath(run.ID)+"/files?limit=2", `"total":31`)).Files
	if files[0].Status != "cut_off" || files[0].Weight != nil || files[1].Records != 3 || files[1].Identity.SizeBytes != int64(len(smallCSV)) {
		t.Errorf("the first files are %+v", files)
	}
	a.page("/sources/1?files=2&file=10", "21 to 31 of 31 files", "Leaves out 1 failed file")

	missing := a.weigh(a.addSource("missing.csv"), app.Both)
	body := a.page(runPath(missing.ID), `"state":"failed"`)
	if strings.Contains(body, `"records"`) {
		t.Errorf("a missing file has records: %s", body)
	}
	a.expect(http.StatusOK, "GET", "/", "", "Leaves out 1 source and part of 1 source")
}
