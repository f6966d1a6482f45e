package storage_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/weighbridge/weighbridge/measure/storage"
)

func TestList(t *testing.T) {
	top := makeTree(t,
		"d/a.csv", "d/artist", "d/sub/b.csv", "d/sub/deep/c.csv", "d/sub/notes.txt", "d/.git/x.csv", "d/_temporary/y.csv",
		"d/.a.csv.Xy12Zq", "d/a.csv.part", "d/b.TMP", "d/~$a.csv", "d/_SUCCESS", "d/a.csv.done", "d/a.csv.md5", "d/SHA256SUMS",
		"empty/", "markers/_SUCCESS", "odd[1]/x.csv", "odd1/y.csv", "r[1].csv", "r1.csv", "spark/out.csv/part-0",
		"links/a.csv", "links/broken.csv -> nowhere", "links/self -> self", "links/up -> .", "links/sub -> ../d/sub/deep",
		"twice/v1/a.csv", "twice/z -> v1", "deep -> d/sub/deep",
	)
	for location, want := range map[string]string{
		"d":                "d/a.csv d/artist d/sub/b.csv d/sub/deep/c.csv d/sub/notes.txt",
		"d/sub/":           "d/sub/b.csv d/sub/deep/c.csv d/sub/notes.txt",
		"d/a.csv.part":     "d/a.csv.part",
		"d/.git":           "d/.git/x.csv",
		"d/*.csv":          "d/a.csv",
		"d/a*":             "d/a.csv d/artist",
		"d/*.part":         "d/a.csv.part",
		"d/.*/*.csv":       "d/.git/x.csv",
		"d/**/*.csv":       "d/a.csv d/sub/b.csv d/sub/deep/c.csv",
		"d/**/**/c.csv":    "d/sub/deep/c.csv",
		"d/sub/**":         "d/sub/b.csv d/sub/deep/c.csv d/sub/notes.txt",
		"d/sub/*/":         "d/sub/deep/c.csv",
		"d/*/*.{csv,txt}":  "d/sub/b.csv d/sub/notes.txt",
		"r?.csv":           "r1.csv",
		"r[1].csv":         "r[1].csv",
		"odd[1]/*.csv":     "odd[1]/x.csv",
		"odd[1]/y.csv":     "odd[1]/y.csv:missing",
		"spark/*.csv":      "spark/out.csv/part-0",
		"deep/../*.csv":    "deep/../b.csv",
		"empty":            "empty:no_match",
		"markers":          "markers:no_match",
		"d/*.json":         "d/*.json:no_match",
		"gone":             "gone:missing",
		"":                 ":missing",
		"gone/*.csv":       "gone/*.csv:missing",
		"d/a.csv/x":        "d/a.csv/x:missing",
		"d/[a.csv":         "d/[a.csv:missing",
		"links":            "links/a.csv links/broken.csv:missing links/self:unreadable links/sub/c.csv links/up:unreadable",
		"links/*.csv":      "links/a.csv links/broken.csv:missing",
		"links/u*/a.csv":   "links/up/a.csv",
		"links/broken.csv": "links/broken.csv:missing",
		"twice":            "twice/v1/a.csv",
		"twice/**/z/*.csv": "twice/z/a.csv",
	} {
		if got := listed(t, storage.Local{}, top, location); got != want {
			t.Errorf("%q:\n got %s\nwant %s", location, got, want)
		}
	}
}

func TestListEntersAFolderOnceHoweverManyLinksLeadToIt(t *testing.T) {
	items := []string{"30/x.csv"}
	for i := range 30 {
		items = append(items, fmt.Sprintf("%d/a -> ../%d", i, i+1), fmt.Sprintf("%d/b -> ../%d", i, i+1))
	}
	makeTree(t, items...)
	if got := (storage.Local{}).List(t.Context(), "0/**/*.csv"); len(got) != 1 || got[0].Err != nil {
		t.Errorf("got %v, want the one file", got)
	}
}

func TestCancelledListIsNotAShortList(t *testing.T) {
	makeTree(t, "d/a.csv")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := (storage.Local{}).List(ctx, "d"); len(got) != 1 || !errors.Is(got[0].Err, context.Canceled) {
		t.Errorf("got %v, want the context's error", got)
	}
}
