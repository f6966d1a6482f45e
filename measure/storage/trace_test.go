package storage

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// putFile dates the file and its folders by its place in a series, so that none has changed just now.
func putFile(t *testing.T, root, name string, place int) {
	t.Helper()
	path := filepath.Join(root, name)
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = os.WriteFile(path, []byte(strings.Repeat("a", place)), 0o600)
	}
	at := time.Unix(1_700_000_000+int64(place), 0)
	for ; err == nil && path != filepath.Dir(root); path = filepath.Dir(path) {
		err = os.Chtimes(path, at, at)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func traced(t *testing.T, location string) (*Trace, []Entry) {
	ctx, trace := WithTrace(t.Context(), time.Now())
	return trace, Local{}.List(ctx, location)
}

func TestATraceShowsTheUsualChanges(t *testing.T) {
	for name, c := range map[string]struct{ location, change string }{
		"a new file":                   {"flat", "flat/c.csv"},
		"the newest file rewritten":    {"flat/*.csv", "flat/a.csv"},
		"the last file rewritten":      {"flat/*.csv", "flat/b.csv"},
		"a named file rewritten":       {"flat/b.csv", "flat/b.csv"},
		"a named file that comes":      {"flat/c.csv", "flat/c.csv"},
		"a first match":                {"flat/*.txt", "flat/a.txt"},
		"a folder that comes":          {"new/*.csv", "new/a.csv"},
		"a new part of the latest day": {"tree/*/*/*.csv", "tree/02/01/b.csv"},
		"a new day":                    {"tree/*/*/*.csv", "tree/02/02/a.csv"},
		"a new month":                  {"tree", "tree/03/01/a.csv"},
	} {
		root := t.TempDir()
		for i, file := range []string{"flat/b.csv", "flat/a.csv", "tree/01/30/a.csv", "tree/01/31/a.csv", "tree/02/01/a.csv"} {
			putFile(t, root, file, i)
		}
		trace, _ := traced(t, filepath.Join(root, c.location))
		before := trace.Changed(time.Now())
		path := filepath.Join(root, c.change)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte("something else"), 0o600) != nil {
			t.Fatalf("cannot write %s", path)
		}
		if before || !trace.Changed(time.Now()) || len(trace.seen) > 4 {
			t.Errorf("%s: changed before %v, after %v, with %d paths", name, before, trace.Changed(time.Now()), len(trace.seen))
		}
	}
}

func TestInASharedFolderASourceSeesAndPaysForOnlyItsOwnFiles(t *testing.T) {
	root := t.TempDir()
	for i := range minCachedNames {
		putFile(t, root, fmt.Sprintf("f%d_%d.csv", i%100, i/100), 1)
	}
	putFile(t, root, "_SUCCESS", 1)
	time.Sleep(2 * clockTick(1))
	pattern := filepath.Join(root, "f7_*.csv")
	trace, entries := traced(t, pattern)
	if len(entries) != 10 || trace.Steps() > 30 {
		t.Errorf("%d files took %d steps", len(entries), trace.Steps())
	}
	putFile(t, root, "f8_new.csv", 2)
	if trace.Changed(time.Now()) {
		t.Error("another source's file is a change")
	}
	putFile(t, root, "f7_new.csv", 3)
	all := Local{}.ListAll(t.Context(), pattern)
	if !trace.Changed(time.Now()) || len(all) != 12 || all[11].Role != Marker {
		t.Errorf("changed: %v; listed %v", trace.Changed(time.Now()), all)
	}
}

func TestANameEndingLeavesOutOtherFilesButNoFolder(t *testing.T) {
	root := t.TempDir()
	for i := range minCachedNames {
		putFile(t, root, fmt.Sprintf("%d_f%d.csv", i/100, i%100), 1)
	}
	putFile(t, root, "2027/01/04_f7.csv", 1)
	entries := Local{}.List(WithNameEnding(t.Context(), "_f7.csv"), filepath.Join(root, "*[0-9]*"))
	if len(entries) != 11 || slices.ContainsFunc(entries, func(e Entry) bool { return !strings.HasSuffix(e.Path, "_f7.csv") }) {
		t.Errorf("got %d entries, from %v", len(entries), entries[0])
	}
}

func TestANameFilterPassesEveryNameThatMatches(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	text := func(pieces ...string) (s string) {
		for range 1 + random.IntN(5) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	folder := &folderNames{}
	for range 300 {
		folder.all = append(folder.all, text("a", "b", "ab", "]", "*", "é"))
	}
	slices.Sort(folder.all)
	ruledOut := 0
	for range 2000 {
		g := glob{text("a", "b", "ab", "é", "]", "*", "?", "[ab]", "[!a]", `[\]a]`, "{a,b]}", `\*`)}
		passing := folder.passing(g.filter(g.start()), nil)
		ruledOut += len(folder.all) - len(passing)
		for _, name := range folder.all {
			matches, _ := doublestar.Match(g[0], name)
			if (matches || name == g[0]) && !slices.Contains(passing, name) {
				t.Fatalf("%q matches %q, and does not pass", g[0], name)
			}
		}
	}
	if ruledOut == 0 {
		t.Error("no name was ruled out")
	}
}
