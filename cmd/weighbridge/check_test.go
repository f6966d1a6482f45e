//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

func runCheck(t *testing.T, args ...string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	code := run(t.Context(), append([]string{"check"}, args...), nil, &stdout, &stderr)
	return result{code, stdout.String(), stderr.String()}
}

func TestCheckExitsByWhatTheServerFound(t *testing.T) {
	dir := t.TempDir()
	s := startApp(t, t.TempDir(), dir)
	t.Setenv(serverVariable, s.origin()+"/")
	t.Setenv(tokenVariable, testToken)
	mustBe(t, writeBelow(filepath.Join(dir, "orders_2021-03-01.csv"), csvOf(30)))
	mustBe(t, writeBelow(filepath.Join(dir, "orders_2021-03-02.csv"), csvOf(9)))
	s.addSource(`"name": "R&D orders", "path": "orders_{date}.csv", "watch": false, "expect": {"min_records": 10}, ` + atOnce)

	runCheck(t, "r&d orders", "--date", "20210301", "--timeout", "1m").expect(t, exitDone, "R&D orders for 2021-03-01 has passed: 30 records in 1 file")
	runCheck(t, "1", "--date", "2021-03-02").expect(t, exitCheckFailed, "Too few records: 9")
	runCheck(t, "1", "--date", "2021-03-02", "--json").expect(t, exitCheckFailed, `"smaller"`)
	runCheck(t, "1", "--timeout", "100ms").expect(t, exitCheckFailed, "the latest are for 2021-03-02")
	runCheck(t, "1", "--date", "").expect(t, exitUsage, "not a date")
	runCheck(t, "1", "--date", "01/02/2021").expect(t, exitUsage, "could be")
	runCheck(t, "1", "--date", "2021-03").expect(t, exitUsage, "several deliveries")
	runCheck(t, "order", "--timeout", "1h").expect(t, exitFailed, `no source is called "order"`)
	t.Setenv(tokenVariable, "not-the-token")
	runCheck(t, "1", "--timeout", "1h").expect(t, exitFailed, "refused the token")
	t.Setenv(tokenVariable, "")
	runCheck(t, "1").expect(t, exitUsage, tokenVariable)
}

// answering starts a server that gives each call its number, from 1.
func answering(t *testing.T, answer func(call int64, w http.ResponseWriter, r *http.Request)) string {
	t.Helper()
	var calls atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { answer(calls.Add(1), w, r) }))
	t.Cleanup(server.Close)
	t.Setenv(tokenVariable, testToken)
	return server.URL
}

func TestCheckWaitsThroughARestartForTheSameDate(t *testing.T) {
	server := answering(t, func(call int64, w http.ResponseWriter, r *http.Request) {
		switch call {
		case 1:
			fmt.Fprint(w, `{"state": "missing", "source": "a", "date": "2021-03-01"}`)
		case 2:
			panic(http.ErrAbortHandler)
		case 3:
			w.WriteHeader(http.StatusBadGateway)
		default:
			var fields struct{ Date string }
			mustBe(t, json.NewDecoder(r.Body).Decode(&fields))
			fmt.Fprintf(w, `{"passed": true, "state": "passed", "source": "a", "date": %q, "delivery": {"records": 1, "bytes": 1}}`, fields.Date)
		}
	})
	runCheck(t, "a", "--server", server, "--timeout", "1m").expect(t, exitDone, "a for 2021-03-01 has passed")
}

func TestCheckDoesNotPassOnAnotherServersAnswer(t *testing.T) {
	elsewhere := answering(t, func(int64, http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	for want, answer := range map[string]http.HandlerFunc{
		"not followed":              http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP,
		"not that of a Weighbridge": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<h1>Sign in</h1>") },
		"has no call for checks":    http.NotFound,
		"no answer from":            func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		server := answering(t, func(_ int64, w http.ResponseWriter, r *http.Request) { answer(w, r) })
		runCheck(t, "a", "--server", server, "--timeout", "60ms").expect(t, exitFailed, want)
	}
}
