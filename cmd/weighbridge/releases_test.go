//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestEveryReleasesDataOpensWhole serves the data folders that testdata/releases/make.sh had each
// release make. Their files never change: a failure here is a fault of a migration, or of the API.
func TestEveryReleasesDataOpensWhole(t *testing.T) {
	databases := below(t, "testdata/releases", "*/"+databaseFile)
	if len(databases) == 0 {
		t.Fatal("found no release")
	}
	for _, database := range databases {
		release := filepath.Dir(database)
		t.Run(filepath.Base(release), func(t *testing.T) {
			data := t.TempDir()
			mustBe(t, os.CopyFS(data, os.DirFS(release)))
			query(t, data, `UPDATE sign_ins SET expires_ns = (unixepoch() + 3600) * 1000000000`)
			if len(query(t, data, `SELECT 1 FROM set_files WHERE results_zstd IS NOT NULL`)) == 0 {
				t.Error("the folder has no packed results")
			}
			s := startApp(t, data, t.TempDir())
			expectSameAnswers(t, s, filepath.Join(release, "answers.txt"))
			expectReleasePages(t, s)
			expectSignedIn(t, s, filepath.Join(release, "cookie"))
			s.expectCount(12, 6)
			s.expectCount(s.get("/api/v1/sources/10").LastRunID, 6)
			expectSoundDatabase(t, data)
		})
	}
}

func expectSameAnswers(t *testing.T, s runningApp, file string) {
	t.Helper()
	answers, err := os.ReadFile(file)
	mustBe(t, err)
	for line := range strings.Lines(string(answers)) {
		path, recorded, _ := strings.Cut(line, " ")
		var then, now any
		mustBe(t, json.Unmarshal([]byte(recorded), &then))
		mustBe(t, json.Unmarshal([]byte(strings.ReplaceAll(s.get("%s", path).text, s.origin(), "")), &now))
		expectKept(t, path, then, now)
	}
}

// expectKept checks that a JSON value still has all that a release recorded. An object may have gained fields.
func expectKept(t *testing.T, where string, then, now any) {
	t.Helper()
	switch then := then.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range then {
			expectKept(t, where+" "+name, value, fields[name])
		}
	case []any:
		items, _ := now.([]any)
		if len(items) != len(then) {
			t.Errorf("%s had %d items, and has %d", where, len(then), len(items))
			return
		}
		for i := range then {
			expectKept(t, fmt.Sprint(where, " ", i), then[i], items[i])
		}
	default:
		if then != now {
			t.Errorf("%s was %v, and is %v", where, then, now)
		}
	}
}

func expectReleasePages(t *testing.T, s runningApp) {
	t.Helper()
	var report struct {
		ShareURL string `json:"share_url"`
	}
	mustBe(t, json.Unmarshal([]byte(s.get("/api/v1/reports/2").text), &report))
	shared := strings.TrimPrefix(report.ShareURL, s.origin())
	for path, parts := range map[string][]string{
		"/?group=M%C3%BAsica":            {"3,000,010", "Far smaller than usual"},
		"/sources/1":                     {"added surname"},
		"/sources/3":                     {"findings.csv", "the gzip data is cut off"},
		"/sources/4/edit":                {"windows-1252", "SHA256SUMS", "26h"},
		"/sources/11":                    {"29.csv", "390"},
		"/runs/10":                       {"Interrupted"},
		"/compare":                       {"track", "3,000,000"},
		"/plan?group=M%C3%BAsica":        {"artist", "track"},
		"/plan/schema?group=M%C3%BAsica": {"Upload it again"},
		"/reports/2":                     {"March load", "For Friday", "3,000,010"},
		shared:                           {"March load", "3,000,010"},
	} {
		page := s.get("%s", path).text
		for _, part := range parts {
			if !strings.Contains(page, part) {
				t.Errorf("%s lacks %q", path, part)
			}
		}
	}
}

// expectSignedIn signs in once to learn the name that this data folder gives its cookie.
func expectSignedIn(t *testing.T, s runningApp, file string) {
	t.Helper()
	value, err := os.ReadFile(file)
	mustBe(t, err)
	browser := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	signIn, err := browser.PostForm(s.origin()+"/signin", map[string][]string{"token": {testToken}})
	mustBe(t, err)
	defer signIn.Body.Close()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.api+"/sources", nil)
	mustBe(t, err)
	request.AddCookie(&http.Cookie{Name: signIn.Cookies()[0].Name, Value: strings.TrimSpace(string(value))})
	response, err := browser.Do(request)
	mustBe(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Errorf("the browser that was signed in gets %s", response.Status)
	}
}
