package handlers

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyKnownHostNamesAreAnswered(t *testing.T) {
	a := newApp(t)
	for host, want := range map[string]int{
		"localhost:8080": 200, "LOCALHOST": 200, "127.0.0.1:1": 200, "[::1]:8080": 200, "scales.example.:443": 200,
		"rebound.example": 403, "localhost.rebound.example": 403, "127.0.0.1.rebound.example:8080": 403,
	} {
		got := a.send("GET", "/api/v1/sources", "", "Host", host)
		if got.status != want {
			t.Errorf("Host %s gave %d, want %d", host, got.status, want)
		}
	}
	got := a.anonymous("GET", signInPath, "", "Host", "rebound.example")
	if !strings.Contains(got.body, "--allow-host") {
		t.Errorf("the refusal does not name the remedy: %s", got.body)
	}
}

func TestNothingOutsideTheServedFolderIsRead(t *testing.T) {
	a := newApp(t)
	outside := filepath.Join(t.TempDir(), "private.csv")
	a.check(os.WriteFile(outside, []byte(smallCSV), 0o600))
	a.write("inside.csv", smallCSV)
	a.check(os.Symlink(outside, filepath.Join(a.dir, "out.csv")))
	a.check(os.Symlink("inside.csv", filepath.Join(a.dir, "in.csv")))

	for _, path := range []string{outside, must(filepath.Rel(a.dir, outside)), "out.csv"} {
		a.expect(http.StatusBadRequest, "POST", "/sources", "path="+url.QueryEscape(path), "weighbridge serve")
	}
	a.expect(http.StatusBadRequest, "POST", "/sources", "path="+url.QueryEscape(filepath.Join(a.data, "test.db")))

	id := a.addSource("in.csv")
	run := a.weigh(id, "exact")
	if run.State != "done" || run.Exact.Records != 3 {
		t.Errorf("a link to a served file gave %+v", run)
	}
	a.check(os.Rename(filepath.Join(a.dir, "out.csv"), filepath.Join(a.dir, "in.csv")))
	run = a.weigh(id, "exact")
	if run.State != "failed" || run.Exact.Weight != nil {
		t.Errorf("a link that was turned outwards gave %+v", run)
	}
}

func TestPagesCarryAStrictPolicy(t *testing.T) {
	a := newApp(t)
	for _, path := range []string{"/", signInPath, "/nowhere"} {
		policy := a.send("GET", path, "").header.Get("Content-Security-Policy")
		if !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", path, policy)
		}
	}
}
