package main

import (
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// addSmallSamples does what the button does, with less than its 800 MB.
func addSmallSamples(t *testing.T, data string, bytes int64) {
	t.Helper()
	served, err := storage.NewServedData(storage.DataFolder{Path: data, Open: app.ManagedFolders()})
	mustBe(t, err)
	database, err := openDatabase(t.Context(), data)
	mustBe(t, err)
	service, err := app.Open(t.Context(), app.Config{
		Store: database, FS: served, Pool: measure.NewPool(1), Log: slog.Default(), DataDir: data, SampleBytes: bytes,
	})
	mustBe(t, err)
	mustBe(t, service.AddSamples(t.Context(), app.ActorToken))
	eventuallyTrue(t, "the samples are written", func() bool { return !service.Snapshot().Samples.Writing })
	mustBe(t, service.Close(t.Context()))
	mustBe(t, database.Close())
}

func TestABackupOfABusyServerIsRestoredElsewhere(t *testing.T) {
	dir, data, backup := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "monday")
	mustBe(t, writeBelow(filepath.Join(dir, "served.csv"), csvOf(3)))
	mustBe(t, os.WriteFile(filepath.Join(data, tokenFile), []byte("a secret"), 0o600))
	addSmallSamples(t, data, 1<<20)
	s := startApp(t, data, dir)
	s.addSource(`"path": "served.csv", ` + atOnce)
	s.must(http.StatusCreated, http.MethodPost, "/api/v1/uploads?name=sent.csv", csvOf(7))
	for _, source := range s.allSources() {
		s.awaitRun(int(s.startRun(source.ID)))
	}
	sources, report := s.allSources(), s.must(http.StatusCreated, http.MethodPost, "/api/v1/reports", "")

	var busy sync.WaitGroup
	busy.Go(func() {
		for range 20 {
			a, err := s.try(http.MethodPost, "/api/v1/uploads?name=later.csv", strings.NewReader(csvOf(9)))
			if a.status != http.StatusCreated {
				t.Errorf("during the backup: %v %s", err, a.text)
			}
		}
	})
	runCommand(t, "backup", backup, "--data", data).expect(t, exitDone, "Backed up")
	busy.Wait()
	s.kill()
	expectPrivate(t, backup)

	restored := filepath.Join(t.TempDir(), "elsewhere")
	mustBe(t, os.CopyFS(restored, os.DirFS(backup)))
	mustBe(t, os.RemoveAll(data))
	s = startApp(t, restored, dir)
	now := s.get("/api/v1/reports/%d", report.ID).text
	if now != report.text || len(sources) != 9 {
		t.Errorf("of %d sources, the report %s is now %s", len(sources), report.text, now)
	}
	for _, before := range sources {
		s.expectCount(before.LastRunID, int(before.Exact.Records))
		now := s.get("/api/v1/sources/%d", before.ID)
		s.expectCount(now.LastRunID, int(before.Exact.Records))
		if now.Path != strings.Replace(before.Path, data, restored, 1) {
			t.Errorf("%s is now at %s", before.Path, now.Path)
		}
	}
	for _, source := range s.allSources() {
		if strings.HasPrefix(source.Name, "later") {
			s.expectCount(s.startRun(source.ID), 9)
		}
	}
	expectSoundDatabase(t, restored)
}

func expectPrivate(t *testing.T, backup string) {
	t.Helper()
	mustBe(t, filepath.WalkDir(backup, func(path string, entry fs.DirEntry, _ error) error {
		info, err := entry.Info()
		if err == nil && (entry.Name() == tokenFile || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0) {
			t.Errorf("the backup has %s, with mode %s", path, info.Mode())
		}
		return err
	}))
}

func TestBackupSaysWhyItMakesNone(t *testing.T) {
	data, text, parent := t.TempDir(), t.TempDir(), t.TempDir()
	startServer(t, t.TempDir(), "--data", data).stop()
	mustBe(t, writeBelow(filepath.Join(text, databaseFile), csvOf(100)))
	target := filepath.Join(parent, "backup")
	runCommand(t, "backup", "--data", data).expect(t, exitUsage, "name one new")
	runCommand(t, "backup", parent, "--data", data).expect(t, exitFailed, "is never overwritten")
	runCommand(t, "backup", filepath.Join(target, "deeper"), "--data", data).expect(t, exitFailed, "there is no folder")
	runCommand(t, "backup", target, "--data", parent).expect(t, exitFailed, "has no weighbridge.db")
	runCommand(t, "backup", target, "--data", text).expect(t, exitFailed, "not a database")
	left := below(t, parent, "*")
	if len(left) > 0 {
		t.Errorf("left %q", left)
	}
}
