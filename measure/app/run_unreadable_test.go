package app_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// denyingFS denies access to each file and subfolder whose name starts with "locked", and to each file
// of mode 0, which chmod alone cannot do for root.
type denyingFS struct{ *stallingFS }

var errDenied = storage.Errorf(storage.StatusDenied, "permission denied")

func isLocked(path string) bool { return strings.HasPrefix(filepath.Base(path), "locked") }

func denyFolders(entries []storage.Entry) []storage.Entry {
	for i, e := range entries {
		if isLocked(filepath.Dir(e.Path)) {
			entries[i] = storage.Entry{Path: filepath.Dir(e.Path), Err: errDenied}
		}
	}
	return entries
}

func (d denyingFS) List(ctx context.Context, location string) []storage.Entry {
	return denyFolders(d.stallingFS.List(ctx, location))
}

func (d denyingFS) ListAll(ctx context.Context, location string) []storage.Entry {
	return denyFolders(d.stallingFS.ListAll(ctx, location))
}

func (d denyingFS) Open(ctx context.Context, path string) (storage.File, error) {
	info, err := os.Stat(path)
	if isLocked(path) || err == nil && info.Mode().Perm() == 0 {
		return nil, errDenied
	}
	return d.stallingFS.Open(ctx, path)
}

func (f *fixture) denyLocked() {
	f.check(f.Close(f.ctx))
	f.config.FS = denyingFS{f.fs}
	f.Service = must(app.Open(f.ctx, f.config))
}

func TestOneBadEntryLeavesTheRestOfAFolderWeighed(t *testing.T) {
	for _, c := range []struct {
		entry, cause string
		notLanded    bool
	}{
		{"link.csv", "link.csv: is a symbolic link to something that does not exist", true},
		{"locked/c.csv", "locked: permission denied", true},
		{"locked.csv", "locked.csv: permission denied", false},
	} {
		for _, mode := range []app.Mode{app.Both, app.ExactOnly, app.EstimateOnly} {
			inBubble(t, func(t *testing.T, f *fixture) {
				f.denyLocked()
				f.write("in/a.csv", smallCSV)
				f.write("in/z.csv", smallCSV)
				if c.entry == "link.csv" {
					f.check(os.Symlink("gone.csv", f.path("in/link.csv")))
				} else {
					f.write("in/"+c.entry, smallCSV)
				}
				id := f.addPath("in")
				run := f.weigh(id, mode)
				if run.State != app.Failed || run.NotLanded != c.notLanded || !strings.Contains(run.Error, c.cause) {
					t.Errorf("%s, %s: the run is %+v", c.entry, mode, run)
				}
				got := f.status(id).Current()
				if !got.Partial() || got.Records != 6 || got.Files != 3 || got.FailedFiles != 1 {
					t.Errorf("%s, %s: the weight is %+v", c.entry, mode, got)
				}
			})
		}
	}
}

func TestAnUnreadableFileFailsWithItsCause(t *testing.T) {
	for _, mode := range []app.Mode{app.Both, app.ExactOnly, app.EstimateOnly} {
		inBubble(t, func(t *testing.T, f *fixture) {
			f.denyLocked()
			f.write("locked.csv", smallCSV)
			run := f.weigh(f.addPath("locked.csv"), mode)
			if run.State != app.Failed || run.NotLanded || run.Error != f.path("locked.csv")+": permission denied" {
				t.Errorf("%s: the run is %+v", mode, run)
			}
		})
	}
}

func TestAWatchWeighsAgainOnceADanglingLinkIsRemoved(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("in/a.csv", smallCSV)
		f.check(os.Symlink("gone.csv", f.path("in/link.csv")))
		id := f.add(app.Source{Path: "in", Watch: true})
		elapse(2 * time.Minute)
		if !f.status(id).Current().Partial() || f.runCount(id) != 1 {
			t.Fatalf("after %d runs the weight is %+v", f.runCount(id), f.status(id).Current())
		}
		f.check(os.Remove(f.path("in/link.csv")))
		elapse(2 * time.Minute)
		if f.status(id).LastRun.State != app.Done {
			t.Errorf("the last run is %+v", f.status(id).LastRun)
		}
	})
}

func TestAWatchWeighsAgainOnceAFileMayBeRead(t *testing.T) {
	for _, path := range []string{"in/b.csv", "in"} {
		inBubble(t, func(t *testing.T, f *fixture) {
			f.denyLocked()
			f.write("in/a.csv", smallCSV)
			f.write("in/b.csv", smallCSV)
			f.check(os.Chmod(f.path("in/b.csv"), 0))
			id := f.add(app.Source{Path: path, Watch: true})
			f.idle()
			if f.status(id).LastRun.State != app.Failed || f.runCount(id) != 1 {
				t.Fatalf("%s: the last of %d runs is %+v", path, f.runCount(id), f.status(id).LastRun)
			}
			f.check(os.Chmod(f.path("in/b.csv"), 0o600))
			f.idle()
			if f.status(id).LastRun.State != app.Done || f.runCount(id) != 2 {
				t.Errorf("%s: the last of %d runs is %+v", path, f.runCount(id), f.status(id).LastRun)
			}
		})
	}
}
