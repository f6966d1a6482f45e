package main

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Landing settings for a source's JSON: with atOnce a run hardly waits, and with whenReady it waits for the file READY.
const (
	atOnce    = `"landing": {"quiet_for": "1ms"}`
	whenReady = `"landing": {"quiet_for": "1ms", "marker": "READY"}`
)

// answer is an HTTP response, with the JSON fields that these tests read.
type answer struct {
	ID                       int64
	Name, Path, State, Error string
	LastRunID                int64 `json:"last_run_id"`
	Exact                    struct{ Records int64 }
	Waiting                  struct{ Reason string }
	Sources                  []answer
	Next                     string

	status int
	text   string
}

func (s runningApp) origin() string { return strings.TrimSuffix(s.api, "/api/v1") }

// try sends a request to a path below the server's root. Any goroutine may call it.
func (s runningApp) try(method, path string, body io.Reader) (a answer, err error) {
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.origin()+path, body)
	if err != nil {
		return a, err
	}
	request.Header.Set("Authorization", "Bearer "+testToken)
	if !strings.HasPrefix(path, "/api/") {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return a, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	_ = json.Unmarshal(text, &a) // A page, or an answer of another shape, still has its text.
	a.status, a.text = response.StatusCode, string(text)
	return a, err
}

func (s runningApp) must(status int, method, path, body string) answer {
	s.t.Helper()
	a, err := s.try(method, path, strings.NewReader(body))
	if err != nil || a.status != status {
		s.t.Fatalf("%s %s gave %d, not %d: %v %.400s", method, path, a.status, status, err, a.text)
	}
	return a
}

func (s runningApp) get(format string, args ...any) answer {
	s.t.Helper()
	return s.must(http.StatusOK, http.MethodGet, fmt.Sprintf(format, args...), "")
}

func (s runningApp) allSources() (sources []answer) {
	s.t.Helper()
	for next := "/api/v1/sources?limit=1000"; next != ""; {
		page := s.get("%s", next)
		sources, next = append(sources, page.Sources...), page.Next
	}
	return sources
}

func (s runningApp) addSource(fields string) int64 {
	s.t.Helper()
	return s.must(http.StatusCreated, http.MethodPost, "/api/v1/sources", "{"+fields+"}").ID
}

func (s runningApp) startRun(sourceID int64) int64 {
	s.t.Helper()
	return s.must(http.StatusAccepted, http.MethodPost, fmt.Sprintf("/api/v1/sources/%d/runs", sourceID), "").ID
}

func (s runningApp) expectCount(runID int64, records int) {
	s.t.Helper()
	s.awaitRun(int(runID))
	run := s.get("/api/v1/runs/%d", runID)
	if run.State != "done" || run.Exact.Records != int64(records) {
		s.t.Fatalf("want %d records, got %.600s", records, run.text)
	}
}

func csvOf(records int) string { return "id,kg\n" + strings.Repeat("17,2500\n", records) }

func writeBelow(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o600)
}

// query gives the first column of each row, from the database of a data folder.
func query(t testing.TB, data, statement string) (values []string) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(data, databaseFile)+"?_pragma=busy_timeout(5000)")
	mustBe(t, err)
	defer func() { mustBe(t, db.Close()) }()
	rows, err := db.QueryContext(t.Context(), statement)
	mustBe(t, err)
	defer rows.Close()
	for rows.Next() {
		var value string
		mustBe(t, rows.Scan(&value))
		values = append(values, value)
	}
	mustBe(t, rows.Err())
	return values
}

func expectSoundDatabase(t testing.TB, data string) {
	t.Helper()
	verdict := query(t, data, `SELECT integrity_check FROM pragma_integrity_check UNION ALL SELECT "table" FROM pragma_foreign_key_check`)
	if len(verdict) != 1 || verdict[0] != "ok" {
		t.Fatalf("the database is not sound: %q", verdict)
	}
}

// below lists the paths in a folder that match a glob, hidden names included.
func below(t testing.TB, dir, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, pattern))
	mustBe(t, err)
	return paths
}
