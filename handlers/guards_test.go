package handlers

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/static"
)

func examplePath(route string) string {
	return strings.NewReplacer(":id", "1", ":code", "code", ":version", static.Version(), "*", "js/app.js").Replace(route)
}

func TestEveryRouteNeedsTheToken(t *testing.T) {
	a := newApp(t)
	a.addSource("a.csv")
	public := []string{"GET /healthz", "GET /static/:version/*", "GET /signin", "GET /shared/:code", "GET /shared/:code/download"}
	a.freeze("", "")
	a.check(a.server.config.Store.ShareReport(t.Context(), 1, "code"))
	for _, route := range a.server.echo.Routes() {
		name := route.Method + " " + route.Path
		for _, credentials := range [][]string{
			nil,
			{"Authorization", "Bearer wrong"},
			{"Authorization", "Bearer "},
			{"Cookie", a.server.cookieName() + "=" + testToken},
		} {
			got := a.anonymous(route.Method, examplePath(route.Path), "", credentials...)
			refused := got.status == http.StatusUnauthorized ||
				(got.status == http.StatusSeeOther && strings.HasPrefix(got.header.Get("Location"), signInPath))
			if slices.Contains(public, name) {
				if got.status != http.StatusOK {
					t.Errorf("%s is public, but gave %d", name, got.status)
				}
			} else if !refused || got.header.Get("Set-Cookie") != "" {
				t.Errorf("%s with %q gave %d", name, credentials, got.status)
			}
		}
	}
	if source := a.source(1); source.LastRunID != 0 {
		t.Errorf("a refused request started a run: %+v", source)
	}
}

func TestEveryChangingRouteRefusesOtherSites(t *testing.T) {
	a := newApp(t)
	a.addSource("a.csv")
	cookie := a.signIn()
	for _, route := range a.server.echo.Routes() {
		if route.Method == http.MethodGet {
			continue
		}
		for _, origin := range [][]string{
			{"Sec-Fetch-Site", "cross-site"},
			{"Sec-Fetch-Site", "same-site"}, // another port of this host
			{"Origin", "http://elsewhere.example"},
			{"Origin", "null"},
		} {
			got := a.anonymous(route.Method, examplePath(route.Path), "", append(origin, "Cookie", cookie)...)
			if got.status != http.StatusForbidden {
				t.Errorf("%s %s with %q gave %d", route.Method, route.Path, origin, got.status)
			}
		}
	}
	if got := a.anonymous("POST", "/runs", "", "Origin", a.http.URL, "Cookie", cookie); got.header.Get("Location") != "/" {
		t.Errorf("the server's own page was refused: %d %s", got.status, got.body)
	}
}

func TestOnlyKnownHostNamesAreAnswered(t *testing.T) {
	a := newApp(t)
	for host, want := range map[string]int{
		"localhost:8080": 200, "LOCALHOST": 200, "127.0.0.1:1": 200, "[::1]:8080": 200, "scales.example.:443": 200,
		"rebound.example": 403, "localhost.rebound.example": 403, "127.0.0.1.rebound.example:8080": 403,
	} {
		if got := a.send("GET", "/api/v1/sources", "", "Host", host); got.status != want {
			t.Errorf("Host %s gave %d, want %d", host, got.status, want)
		}
	}
	if got := a.anonymous("GET", signInPath, "", "Host", "rebound.example"); !strings.Contains(got.body, "--allow-host") {
		t.Errorf("the refusal does not name the remedy: %s", got.body)
	}
}

func TestLargeBodiesAreRefused(t *testing.T) {
	a := newApp(t)
	body := "path=" + strings.Repeat("a", maxBodyBytes)
	for _, path := range []string{"/api/v1/sources", "/sources", signInPath} {
		for name, reader := range map[string]io.Reader{
			"a stated length": strings.NewReader(body), "no stated length": io.MultiReader(strings.NewReader(body)),
		} {
			request := httptest.NewRequest(http.MethodPost, "http://localhost"+path, reader)
			request.Header.Set("Authorization", "Bearer "+testToken)
			request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
			recorder := httptest.NewRecorder()
			a.server.ServeHTTP(recorder, request)
			if recorder.Code != http.StatusRequestEntityTooLarge || !strings.Contains(recorder.Body.String(), "1.0 MiB") {
				t.Errorf("%s with %s: %d %s", path, name, recorder.Code, recorder.Body)
			}
		}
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
	if run := a.weigh(id, "exact"); run.State != "done" || run.Exact.Records != 3 {
		t.Errorf("a link to a served file gave %+v", run)
	}
	a.check(os.Rename(filepath.Join(a.dir, "out.csv"), filepath.Join(a.dir, "in.csv")))
	if run := a.weigh(id, "exact"); run.State != "failed" || run.Exact.Weight != nil {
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
