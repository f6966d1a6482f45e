package main

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

// dataWithUpload is the data folder of a server that was killed, with its one upload weighed.
func dataWithUpload(t *testing.T) string {
	t.Helper()
	data := t.TempDir()
	s := startApp(t, data, t.TempDir())
	s.expectCount(s.must(http.StatusCreated, http.MethodPost, "/api/v1/uploads?name=only.csv&weigh=true", csvOf(7)).LastRunID, 7)
	s.kill()
	return data
}

func TestServeRefusesADatabaseAndLeavesItUntouched(t *testing.T) {
	sound := dataWithUpload(t)
	page, err := strconv.Atoi(query(t, sound, `SELECT rootpage FROM sqlite_schema WHERE name = 'deliveries'`)[0])
	mustBe(t, err)
	rewrite := func(change func(content []byte) []byte) func(string) {
		return func(data string) {
			content, err := os.ReadFile(filepath.Join(data, databaseFile))
			mustBe(t, err)
			mustBe(t, os.WriteFile(filepath.Join(data, databaseFile), change(content), 0o600))
		}
	}
	foreign := func(statement string) func(string) {
		return func(data string) {
			mustBe(t, os.Remove(filepath.Join(data, databaseFile)))
			query(t, data, statement)
		}
	}
	for name, c := range map[string]struct {
		spoil   func(data string)
		message string
	}{
		"newer": {func(data string) {
			query(t, data, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
		}, "a newer Weighbridge wrote it (schema 9999"},
		"text":              {rewrite(func([]byte) []byte { return []byte(csvOf(100)) }), "not a Weighbridge database"},
		"another's":         {foreign(`CREATE TABLE sources (id)`), "not a Weighbridge database"},
		"another's, goosed": {foreign(`CREATE TABLE goose_db_version (version_id); CREATE TABLE users (id)`), "not a Weighbridge database"},
		"cut short":         {rewrite(func(content []byte) []byte { return content[:len(content)/2] }), "it is damaged"},
		"a bad page": {rewrite(func(content []byte) []byte {
			copy(content[(page-1)*4096:], "not a page of a table")
			return content
		}), "it is damaged"},
	} {
		data := t.TempDir()
		mustBe(t, os.CopyFS(data, os.DirFS(sound)))
		c.spoil(data)
		before, _ := os.ReadFile(filepath.Join(data, databaseFile))
		runCommand(t, "serve", t.TempDir(), "--data", data, "--addr", "127.0.0.1:0").expect(t, exitFailed, c.message)
		after, _ := os.ReadFile(filepath.Join(data, databaseFile))
		if !bytes.Equal(before, after) || len(below(t, data, "uploads/*/only.csv")) != 1 {
			t.Errorf("%s: the data folder was changed", name)
		}
	}
}

func TestASecondServerLeavesTheFirstOnesRunsAlone(t *testing.T) {
	dir, data := t.TempDir(), t.TempDir()
	mustBe(t, writeBelow(filepath.Join(dir, "a.csv"), csvOf(3)))
	s := startApp(t, data, dir)
	run := s.startRun(s.addSource(`"path": "a.csv", ` + whenReady))
	runCommand(t, "serve", dir, "--data", data, "--addr", "127.0.0.1:0").expect(t, exitFailed, "another Weighbridge is using")
	if os.Remove(filepath.Join(data, lockFile)) == nil { // Windows does not delete an open file.
		unlock, err := lockDataDir(data)
		if err == nil {
			t.Error("the folder could be locked again once its lock file was deleted", unlock())
		}
	}
	now := s.get("/api/v1/runs/%d", run)
	if now.State != "queued" && now.State != "waiting" {
		t.Errorf("the run is now %s", now.text)
	}
}

func TestUploadsOutliveTheirDatabase(t *testing.T) {
	data := dataWithUpload(t)
	for _, path := range below(t, data, databaseFile+"*") {
		mustBe(t, os.Remove(path))
	}
	s := startApp(t, data, t.TempDir())
	sources := s.allSources()
	if len(sources) != 1 || sources[0].Name != "only.csv" {
		t.Fatalf("got %+v", sources)
	}
	s.expectCount(s.startRun(sources[0].ID), 7)
}
