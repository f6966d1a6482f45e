package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

const diskFull = "data folder is full"

func smallDisk(t *testing.T, size string) string {
	t.Helper()
	disk := t.TempDir()
	mountSmallDisk(t, disk, size)
	return disk
}

func mountSmallDisk(t *testing.T, disk, size string) (unmount func()) {
	t.Helper()
	if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, "size="+size); os.IsPermission(err) {
		t.Skip("this user may not mount")
	} else {
		mustBe(t, err)
	}
	unmount = sync.OnceFunc(func() { mustBe(t, syscall.Unmount(disk, syscall.MNT_DETACH)) })
	t.Cleanup(unmount)
	return unmount
}

func fillDisk(t *testing.T, disk string) (free func()) {
	t.Helper()
	filler := filepath.Join(disk, "filler")
	if err := os.WriteFile(filler, make([]byte, 16<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("the disk is not full: %v", err)
	}
	return func() { mustBe(t, os.Remove(filler)) }
}

func TestServerReportsAFullDiskAndRecovers(t *testing.T) {
	disk, dir := smallDisk(t, "8m"), t.TempDir()
	data := filepath.Join(disk, "data")
	mustBe(t, writeBelow(filepath.Join(dir, "a.csv"), csvOf(3)))
	s := startApp(t, data, dir)
	idle := s.addSource(`"name": "idle", "path": "a.csv", ` + atOnce)
	marked := s.addSource(`"path": "a.csv", ` + whenReady)
	run := s.startRun(marked)
	eventuallyTrue(t, "the run waits", func() bool { return s.get("/api/v1/runs/%d", run).State == "waiting" })

	free := fillDisk(t, disk)
	for path, body := range map[string]string{
		"/api/v1/sources": `{"name": "new", "path": "a.csv"}`, "/api/v1/import": "sources: [b.csv]", "/api/v1/reports": "",
		"/api/v1/uploads?name=up.csv": csvOf(3), fmt.Sprintf("/api/v1/sources/%d/runs", idle): "",
		"/sources": "name=new&path=a.csv", "/reports": "", "/signin": "token=" + testToken,
	} {
		a := s.must(http.StatusInsufficientStorage, http.MethodPost, path, body)
		if !strings.Contains(a.text, diskFull) {
			t.Errorf("%s says %s", path, a.text)
		}
	}
	mustBe(t, writeBelow(filepath.Join(dir, "READY"), ""))
	eventuallyTrue(t, "the run names the cause", func() bool { return strings.Contains(s.get("/api/v1/runs/%d", run).Waiting.Reason, diskFull) })
	page := s.get("/").text
	if !strings.Contains(page, diskFull) {
		t.Errorf("the list of sources does not name the cause: %s", page)
	}

	free()
	ended := s.awaitRun(int(run))
	if !strings.Contains(ended, `"state":"failed"`) || !strings.Contains(ended, diskFull) {
		t.Errorf("the run ended as %s", ended)
	}
	s.expectCount(s.startRun(marked), 3)
	sources, uploads := s.allSources(), below(t, data, "uploads/*")
	if len(sources) != 2 || len(uploads) > 0 {
		t.Errorf("what was refused left %+v and %q", sources, uploads)
	}
	expectSoundDatabase(t, data)
}

func TestOwnFilesOnAFullDisk(t *testing.T) {
	disk := smallDisk(t, "8m")
	data := filepath.Join(disk, "data")
	s := startApp(t, data, t.TempDir())
	s.must(http.StatusAccepted, http.MethodPost, "/api/v1/samples", "")
	eventuallyTrue(t, "the samples fail", func() bool { return strings.Contains(s.get("/").text, diskFull) })
	s.must(http.StatusInsufficientStorage, http.MethodPost, "/api/v1/uploads?name=large.csv", csvOf(1<<20))
	left := below(t, data, "*/*")
	if len(left) > 0 {
		t.Errorf("left %q", left)
	}

	upload := s.must(http.StatusCreated, http.MethodPost, "/api/v1/uploads?name=fits.csv", csvOf(200_000))
	fillDisk(t, disk)
	s.must(http.StatusNoContent, http.MethodDelete, fmt.Sprint("/api/v1/sources/", upload.ID), "")
	s.expectCount(s.must(http.StatusCreated, http.MethodPost, "/api/v1/uploads?name=next.csv&weigh=true", csvOf(5)).LastRunID, 5)
}

func TestServeOnAFullDiskSaysSo(t *testing.T) {
	disk, dir := smallDisk(t, "4m"), t.TempDir()
	data := filepath.Join(disk, "data")
	serve := []string{"serve", dir, "--data", data, "--addr", "127.0.0.1:0"}
	for range 2 { // with no database yet, and with one
		free := fillDisk(t, disk)
		runCommand(t, serve...).expect(t, exitFailed, diskFull)
		free()
		startServer(t, serve...).stop()
	}
}

func TestOutputsOnAFullDiskAreWholeOrAbsent(t *testing.T) {
	disk, file := smallDisk(t, "1m"), filepath.Join(t.TempDir(), "a.csv")
	mustBe(t, writeBelow(file, csvOf(300_000)))

	runCommand(t, "split", file, "--parts", "8", "--out", disk).expect(t, exitFailed, ".csv was not written: no space left")
	left := below(t, disk, "*")
	if len(left) > 0 {
		t.Errorf("split left %q", left)
	}

	batches := runCommand(t, "batch", file, "--by", "id", "--records", "50000", "--out", disk)
	batches.expect(t, exitFailed, "batch-00000003.csv was not written: no space left")
	lines := json.NewDecoder(strings.NewReader(batches.stdout))
	for _, path := range below(t, disk, "*") {
		var line struct{ Path string }
		content, _ := os.ReadFile(path)
		if lines.Decode(&line) != nil || line.Path != path || string(content) != csvOf(50_000) {
			t.Errorf("batch left %s, of %d bytes, and printed %q", path, len(content), batches.stdout)
		}
	}

	report, data := filepath.Join(disk, "report.html"), t.TempDir()
	mustBe(t, os.WriteFile(report, []byte("the last one"), 0o600))
	startServer(t, t.TempDir(), "--data", data).stop()
	fillDisk(t, disk)
	before := len(below(t, disk, "*"))
	runCommand(t, "report", file, "-o", report).expect(t, exitFailed, "no space left")
	runCommand(t, "backup", filepath.Join(disk, "backup"), "--data", data).expect(t, exitFailed, "disk is full")
	kept, _ := os.ReadFile(report)
	if string(kept) != "the last one" || len(below(t, disk, "*")) != before {
		t.Errorf("the earlier report is now %q, among %q", kept, below(t, disk, "*"))
	}
}

func TestEachCommandFailsOnAFullStdout(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	mustBe(t, err)
	defer func() { _ = full.Close() }()
	for _, command := range []string{
		"count -q", "estimate", "wait --quiet-for 1ms", "report", "plan", "plan --csv",
		"split --parts 2", "split --parts 2 --separator x", "split --memory 1GB", "batch --by 1",
	} {
		var stderr strings.Builder
		code := run(t.Context(), append(strings.Fields(command), exampleFile), io.MultiReader(), full, &stderr)
		if code != exitFailed || !strings.Contains(stderr.String(), "no space left") {
			t.Errorf("%s: exit code %d, stderr %q", command, code, &stderr)
		}
	}
}

func TestUploadsAreWeighedAfterTheDataFolderChangesDrive(t *testing.T) {
	data, backup := t.TempDir(), filepath.Join(t.TempDir(), "backup")
	unmount := mountSmallDisk(t, data, "4m")
	s := startApp(t, data, t.TempDir())
	upload := s.must(http.StatusCreated, http.MethodPost, "/api/v1/uploads?name=a.csv", csvOf(5)).ID
	runCommand(t, "backup", backup, "--data", data).expect(t, exitDone, "Backed up")
	s.kill()
	unmount()
	mustBe(t, os.CopyFS(data, os.DirFS(backup)))
	s = startApp(t, data, t.TempDir())
	s.expectCount(s.startRun(upload), 5)
}
