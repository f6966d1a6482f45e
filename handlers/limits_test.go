package handlers

import (
	"bytes"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
)

func (a *testServer) record(method, path string, body io.Reader, length int64) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(a.t.Context(), method, "http://localhost"+path, body)
	request.ContentLength = length
	request.Header.Set("Authorization", "Bearer "+testToken)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	recorder := httptest.NewRecorder()
	a.server.ServeHTTP(deadlineRecorder{recorder}, request)
	return recorder
}

// deadlineRecorder accepts a deadline as a real connection does, since slow routes lift theirs.
type deadlineRecorder struct{ *httptest.ResponseRecorder }

func (deadlineRecorder) SetWriteDeadline(time.Time) error { return nil }

func TestEveryRouteRefusesABodyPastItsLimitUnread(t *testing.T) {
	a := newApp(t)
	larger := map[string]int64{
		uploadPath: a.server.config.MaxUploadBytes >> 20, importPath: 8, importPreviewPath: 8, apiImportPath: 8,
		schemaPath: 32, apiSchemaPath: 32, reconcilePath: 8, apiReconcilePath: 8,
	}
	for _, c := range a.everyCall() {
		mebibytes := max(1, larger[c.path])
		got := a.record(c.method, c.path, iotest.ErrReader(io.ErrNoProgress), mebibytes<<20+1)
		text := strings.ReplaceAll(got.Body.String(), ".0 MiB", " MiB")
		if got.Code != http.StatusRequestEntityTooLarge || !strings.Contains(text, fmt.Sprintf("than %d MiB", mebibytes)) {
			t.Errorf("%s: %d %.200s", c.name, got.Code, text)
		}
	}
}

func TestABodyOfNoStatedLengthIsCutOffAtItsLimit(t *testing.T) {
	a := newApp(t)
	for path, mebibytes := range map[string]int{"/api/v1/sources": 1, "/sources": 1, signInPath: 1, apiImportPath: 8, importPath: 8, apiReconcilePath: 8, schemaPath: 32} {
		body := strings.NewReader(strings.Repeat("a", (mebibytes+1)<<20))
		got := a.record("POST", path, body, -1)
		if got.Code != http.StatusRequestEntityTooLarge || body.Len() != 1<<20-1 {
			t.Errorf("%s gave %d with %d bytes unread", path, got.Code, body.Len())
		}
	}
}

func TestAFormOfTooManyFilesIsRefused(t *testing.T) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for i := range 1001 {
		fmt.Fprintf(must(form.CreateFormFile("file", "t.sql")), "create table t%d (id int);", i)
	}
	must(0, form.Close())
	got := newApp(t).send("POST", schemaPath, body.String(), "Content-Type", form.FormDataContentType())
	if got.status != 413 || !strings.Contains(got.body, "1,000 files") {
		t.Errorf("got %d %s", got.status, got.body)
	}
}

func TestListsPastTheirLimitsAreRefused(t *testing.T) {
	a := newApp(t)
	var long []byte
	for i := range app.MaxProposed + 1 {
		long = fmt.Appendf(long, "- t%d\n", i)
	}
	a.expect(400, "POST", apiImportPath, "sources:\n"+string(long), "at most 20000")
	a.expect(400, "POST", apiImportPath, "sources: "+strings.Repeat("[", 200)+strings.Repeat("]", 200), "100 levels")
	a.expect(400, "PUT", apiSchemaPath, strings.Repeat("create table a;", 100_001), "100,000 tables")
	a.expect(200, "PUT", apiSchemaPath, "create table a (id int check "+strings.Repeat("(", 200_000)+strings.Repeat(")", 200_000)+");", `"a"`)
}

func TestAFullQueueRefusesRunsAndStartsNone(t *testing.T) {
	a := newApp(t, func(a *testServer) { a.maxActive = 2 })
	held, _ := a.startHeld()
	a.write("a.csv", smallCSV)
	waiting := a.add(`{"name": "waiting", "path": "a.csv", "landing": {"marker": "_SUCCESS"}}`)
	third := a.addSource("a.csv")
	a.expect(429, "POST", "/api/v1/runs", "", "takes 2 runs, has 1 and was asked for 2 more")
	if a.source(waiting).LastRunID+a.source(third).LastRunID != 0 {
		t.Error("a refused request started a run")
	}
	a.startRun(waiting, app.Both)
	a.expect(429, "POST", "/sources/3/runs", "", "queue is full")
	a.expect(429, "POST", apiImportPath+"?weigh=true", "sources: [b.csv]", "sources were saved")
	if a.startRun(held.SourceID, app.Both) != held.ID {
		t.Error("asking again for an active run gave another")
	}
}
