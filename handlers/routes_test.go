package handlers

import (
	"database/sql"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/static"
)

// openRoutes are all that need no token.
var openRoutes = []string{
	"GET /healthz", "GET /static/:version/*", "GET /signin", "POST /signin",
	"GET /shared/:code", "GET /shared/:code/download", "GET /shared", "GET /shared/*",
}

// testEvent is what the Store demands of a test that writes to it directly.
var testEvent = []app.Event{{Actor: app.ActorServer}}

type call struct{ name, method, path string }

// everyCall gives each route of the router an address at which there is something to find.
func (a *testServer) everyCall() (calls []call) {
	a.write("a.csv", smallCSV)
	a.weigh(a.addSource("a.csv"), app.Both)
	a.freeze("", "")
	a.check(a.store.Update(a.t.Context(), func(tx app.Tx) ([]app.Event, error) {
		return testEvent, tx.SetShareCode(1, "code")
	}))
	example := strings.NewReplacer(":id", "1", ":code", "code", ":version", static.Version(), "*", "js/app.js")
	for _, route := range a.server.echo.Routes() {
		c := call{route.Method + " " + route.Path, route.Method, example.Replace(route.Path)}
		calls = append(calls, c)
		if strings.Contains(c.path, ":") {
			a.t.Fatalf("%s has a parameter with no example", c.name)
		}
	}
	if len(a.server.echo.Routers()) > 0 {
		a.t.Fatal("the routes of other hosts are not walked")
	}
	return calls
}

// watchDatabase gives a function that reports whether anything was written since its last call.
func (a *testServer) watchDatabase() (written func() bool) {
	db := must(sql.Open("sqlite", filepath.Join(a.data, "test.db")))
	db.SetMaxOpenConns(1)
	a.t.Cleanup(func() { a.check(db.Close()) })
	var version int64
	written = func() bool {
		before := version
		a.check(db.QueryRowContext(a.t.Context(), `PRAGMA data_version`).Scan(&version))
		return version != before
	}
	written()
	return written
}

func TestEveryRouteNeedsTheToken(t *testing.T) {
	a := newApp(t)
	calls, written := a.everyCall(), a.watchDatabase()
	var open []string
	for _, c := range calls {
		for _, credentials := range [][]string{
			nil,
			{"Authorization", "Bearer wrong"},
			{"Authorization", "Bearer "},
			{"Authorization", "Basic " + testToken},
			{"Cookie", a.server.cookieName() + "=" + testToken},
		} {
			// Asking for JSON gets a refusal that no handler's own answer looks like.
			got := a.anonymous(c.method, c.path, "", append(credentials, "Accept", "application/json")...)
			if got.status != http.StatusUnauthorized || got.header.Get("WWW-Authenticate") != "Bearer" {
				open = append(open, c.name)
			}
			got = a.anonymous(c.method, c.path, "", credentials...)
			refused := got.status == http.StatusUnauthorized || strings.HasPrefix(got.header.Get("Location"), signInPath)
			if !refused && !slices.Contains(openRoutes, c.name) || got.header.Get("Set-Cookie") != "" || written() {
				t.Errorf("%s with %q gave %d", c.name, credentials, got.status)
			}
		}
	}
	open, want := slices.Compact(slices.Sorted(slices.Values(open))), slices.Sorted(slices.Values(openRoutes))
	if !slices.Equal(open, want) {
		t.Errorf("the open routes are %q, want %q", open, want)
	}
	_, status := a.dial("", nil)
	if status != http.StatusUnauthorized {
		t.Errorf("a websocket with no token gave %d", status)
	}
	for _, path := range []string{"/nowhere", "/healthz/../api/v1/sources", "/shared/code/../../api/v1/sources", "/static/1/../../api/v1/sources", "//api/v1/sources"} {
		got := a.anonymous("GET", path, "")
		if got.status == http.StatusOK {
			t.Errorf("%s gave %s", path, got.body)
		}
	}
}

// A browser lets any site send a GET, so no GET may change anything, and all else must be refused.
func TestNoRouteLetsAnotherSiteChangeAnything(t *testing.T) {
	a := newApp(t)
	calls, cookie, written := a.everyCall(), a.signIn(), a.watchDatabase()
	for _, c := range calls {
		for _, origin := range [][]string{
			{"Sec-Fetch-Site", "cross-site"},
			{"Sec-Fetch-Site", "same-site"}, // another port of this host
			{"Origin", "http://elsewhere.example"},
			{"Origin", "null"},
		} {
			got := a.anonymous(c.method, c.path, "", append(origin, "Cookie", cookie)...)
			refused := got.status == http.StatusForbidden && strings.Contains(got.body, "came from another site")
			if c.method != http.MethodGet && !refused || written() || got.header.Get("Access-Control-Allow-Origin") != "" {
				t.Errorf("%s with %q gave %d", c.name, origin, got.status)
			}
		}
	}
	got := a.anonymous("POST", "/runs", "", "Origin", a.http.URL, "Cookie", cookie)
	if got.header.Get("Location") != "/" || !written() {
		t.Errorf("the server's own page was refused: %d %s", got.status, got.body)
	}
}
