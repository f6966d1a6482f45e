package storage_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/storage"
)

func servedTree(t *testing.T) (top string, served *storage.Served) {
	t.Helper()
	top = makeTree(t,
		"a/x.csv", "a/both.csv", "a/.env", "a/.git/config", "a/data/token", "a/data/samples/s.csv", "a/sub/y.csv",
		"b/z.csv", "b/both.csv", "alias -> b", "out/secret.csv", "a-sibling/secret.csv",
		"a/in/abs.csv -> $TOP/b/z.csv", "a/in/alias.csv -> $TOP/alias/z.csv", "a/in/rel.csv -> ../../b/z.csv",
		"a/in/sample.csv -> ../data/samples/s.csv",
		"a/bad/out -> ../../out", "a/bad/file.csv -> $TOP/out/secret.csv", "a/bad/gone.csv -> $TOP/out/gone.csv",
		"a/bad/token.csv -> ../data/token", "a/bad/data -> ../data", "a/bad/env.csv -> ../.env",
		"a/bad/probe.csv -> ../../out/../b/z.csv", "a/data/samples/up.csv -> ../token",
	)
	served, err := storage.NewServed([]string{"a", "alias"}, storage.DataFolder{Path: "a/data", Open: []string{"samples", "uploads"}})
	must(t, err)
	return top, served
}

func TestServedLists(t *testing.T) {
	top, served := servedTree(t)
	for location, want := range map[string]string{
		"x.csv":             "a/x.csv",
		"z.csv":             "alias/z.csv",
		"z*.csv":            "alias/z.csv",
		top + "/b/z.csv":    "b/z.csv",
		"sub/../x.csv":      "a/x.csv",
		"both.csv":          "both.csv:unsupported",
		"gone.csv":          "a/gone.csv:missing",
		"in":                "a/in/abs.csv a/in/alias.csv a/in/rel.csv a/in/sample.csv",
		"data/samples":      "a/data/samples/s.csv a/data/samples/up.csv:not_served",
		top + "/a/d*":       "a/d*:no_match",
		top + "/a/d*/token": "a/d*/token:no_match",
		"bad/o*/*.csv":      "a/bad/out:not_served",
		"bad/[fg]*.csv":     "a/bad/file.csv:not_served a/bad/gone.csv:not_served",
		top + "/a/[.]env":   "a/[.]env:no_match",
		top + "/a/{.env,q}": "a/{.env,q}:no_match",
	} {
		if got := listed(t, served, top, location); got != want {
			t.Errorf("%q:\n got %s\nwant %s", location, got, want)
		}
		if err := served.Check(location); err != nil {
			t.Errorf("Check(%q): %v", location, err)
		}
	}
	for path, want := range map[string]string{"z.csv": "b/z.csv", "in/abs.csv": "b/z.csv", top + "/a/in/sample.csv": "a/data/samples/s.csv"} {
		got, err := content(t, served, path)
		if got != want {
			t.Errorf("%q: got %q, %v; want %q", path, got, err, want)
		}
	}
}

func TestServedRefuses(t *testing.T) {
	top, served := servedTree(t)
	for _, below := range []string{
		"out/secret.csv", "out/gone.csv", "out", "out/*.csv", "**/secret.csv", "a-sibling/secret.csv", "a/../out/secret.csv",
		"a/*/../../out/secret.csv", "a/.env", "a/.gone", "a/.git/config", "a/.*", "a/*/.git/*", "a/data", "a/data/token",
		"a/data/*", "a/data/samples/../token", "a/data/samples/up.csv", "a/bad/out", "a/bad/out/secret.csv",
		"a/bad/out/gone.csv", "a/bad/out/*.csv", "a/bad/file.csv", "a/bad/gone.csv", "a/bad/token.csv", "a/bad/data/token",
		"a/bad/env.csv", "a/bad/probe.csv",
	} {
		path := top + "/" + below
		_, openErr := content(t, served, path)
		for call, err := range map[string]error{"Check": served.Check(path), "List": served.List(t.Context(), path)[0].Err, "Open": openErr} {
			if statusOf(err) != storage.StatusNotServed {
				t.Errorf("%s(%s): got %v, want a refusal", call, below, err)
			}
		}
	}
	for _, relative := range []string{"../out/secret.csv", "bad/file.csv", "data/token", ".env"} {
		if err := served.Check(relative); statusOf(err) != storage.StatusNotServed {
			t.Errorf("Check(%s): got %v, want a refusal", relative, err)
		}
	}
}

func TestRefusalsTellHowToServeAndNothingElse(t *testing.T) {
	top, served := servedTree(t)
	for present, absent := range map[string]string{"out/secret.csv": "out/gone.csv", "a/bad/file.csv": "a/bad/gone.csv"} {
		a, b := served.Check(top+"/"+present), served.Check(top+"/"+absent)
		if a.Error() != b.Error() {
			t.Errorf("%s: %q, but %s: %q", present, a, absent, b)
		}
	}
	want := "weighbridge serve " + top + "/a " + top + "/alias '" + top + "/new drop'"
	if err := served.Check(top + "/new drop/**/*.csv"); !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %q, want it to end in %q", err, want)
	}
}

func TestServedSurvivesSwappedLinks(t *testing.T) {
	for _, target := range []string{"../out", ".hidden", "data"} {
		top := makeTree(t, "a/plain/f", "a/.hidden/f", "a/data/f", "out/f", "a/link -> "+target)
		served, err := storage.NewServed([]string{"a"}, storage.DataFolder{Path: "a/data"})
		must(t, err)
		done := make(chan struct{})
		go func() {
			defer close(done)
			for range 1000 {
				for _, name := range []string{"a/plain", "a/link"} {
					_ = os.Rename(name, "a/swap")
					_ = os.Rename("a/swap", name)
				}
			}
		}()
		for swapping := true; swapping; {
			select {
			case <-done:
				swapping = false
			default:
			}
			if got, err := content(t, served, filepath.Join(top, "a/swap/f")); err == nil && got != "a/plain/f" {
				t.Errorf("read %s", got)
			}
		}
	}
}

func TestNewServedNamesTheFolderAtFault(t *testing.T) {
	makeTree(t, "file", "data/inner/")
	for dir, want := range map[string]string{"gone": "does not exist", "file": "not a folder", "data": "--data", "data/inner": "--data"} {
		_, err := storage.NewServed([]string{dir}, storage.DataFolder{Path: "data"})
		if err == nil || !strings.Contains(err.Error(), dir+": ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", dir, err, want)
		}
	}
}
