//go:build unix

package main

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

var (
	stopRounds = flag.Int("rounds", 2, "how often TestNothingIsLost stops the server with each signal")
	stopSeed   = flag.Uint64("seed", 1, "chooses the moments at which TestNothingIsLost stops the server")
)

// roundsPerFolder starts a new data folder now and then, so that a long test does not slow with each round.
const roundsPerFolder = 10

func TestNothingIsLost(t *testing.T) {
	for name, signal := range map[string]syscall.Signal{"SIGKILL": syscall.SIGKILL, "SIGTERM": syscall.SIGTERM} {
		random := rand.New(rand.NewPCG(*stopSeed, uint64(signal)))
		for first := 0; first < *stopRounds; first += roundsPerFolder {
			t.Run(fmt.Sprint(name, "/from round ", first), func(t *testing.T) {
				stopRepeatedly(t, signal, random, first, min(first+roundsPerFolder, *stopRounds))
			})
		}
	}
}

func stopRepeatedly(t *testing.T, signal syscall.Signal, random *rand.Rand, first, end int) {
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	dir, data, acked := t.TempDir(), t.TempDir(), newAcknowledged()
	mustBe(t, writeBelow(filepath.Join(dir, "big.csv"), csvOf(bigRecords)))
	sleepUpTo := func(d time.Duration) { time.Sleep(time.Duration(random.Int64N(int64(d)))) }
	restart := func() runningApp {
		// Kill a server during start-up too, when it may be creating the database or cleaning up after the last crash.
		starting := startProcess(t, "weighbridge", "serve", "--addr", "127.0.0.1:0", "--data", data, dir)
		sleepUpTo(60 * time.Millisecond)
		starting.kill()
		s := startApp(t, data, dir)
		s.get("/healthz")
		return s
	}
	s := restart()
	// A run that waits for a marker is sure to be unfinished, whenever the server stops.
	marked := s.addSource(`"path": "big.csv", "group": "single", ` + whenReady)
	for round := first; round < end; round++ {
		waiting := s.startRun(marked)
		if round%2 == 0 {
			s.must(http.StatusAccepted, http.MethodPost, "/api/v1/samples", "")
		}
		c, users := &traffic{runningApp: s, acknowledged: acked, dir: dir, round: round}, new(sync.WaitGroup)
		// A stalled upload uses up SIGTERM's whole grace period, so most SIGTERM rounds have none.
		var stalled io.Closer = io.NopCloser(nil)
		if signal == syscall.SIGKILL || round%roundsPerFolder == 0 {
			stalled = stallUpload(c, data, users)
		}
		c.start(users)
		sleepUpTo(700 * time.Millisecond)
		c.stopping.Store(true)
		mustBe(t, s.Process.Signal(signal))
		exit := s.Wait()
		mustBe(t, stalled.Close())
		users.Wait()
		if signal == syscall.SIGTERM {
			expectCleanStop(t, s, exit, data)
		}

		s = restart()
		expectSoundDatabase(t, data)
		expectNoLeftovers(t, data)
		acked.expectAllThere(t, s, data)
		expectRepeatable(t, s, dir, waiting, marked)
	}
	t.Logf("acknowledged: %d sources, %d runs, %d imports and bulk adds, %d reports, %d uploads; runs interrupted: %s",
		len(acked.sources), len(acked.runs), len(acked.batches), len(acked.reports), len(acked.uploads),
		query(t, data, `SELECT count(*) FROM runs WHERE state = 'interrupted'`)[0])
}

// stallUpload returns once half of a file is in the data folder.
func stallUpload(c *traffic, data string, users *sync.WaitGroup) io.Closer {
	rest, sender := io.Pipe()
	users.Go(func() {
		if _, ok := c.ask(http.MethodPost, "/uploads?name=half.csv", io.MultiReader(strings.NewReader(csvOf(10_000)), rest)); ok {
			c.t.Error("half an upload was acknowledged")
		}
	})
	eventuallyTrue(c.t, "the upload has begun", func() bool { return len(below(c.t, data, "uploads/*/half.csv")) > 0 })
	return sender
}

func expectCleanStop(t *testing.T, s runningApp, exit error, data string) {
	t.Helper()
	log, err := os.ReadFile(s.Stderr.(*os.File).Name())
	mustBe(t, err)
	if exit != nil || strings.Contains(string(log), "level=ERROR") || strings.Contains(string(log), "level=WARN") {
		t.Errorf("the server ended with %v: %s", exit, log)
	}
	journals := below(t, data, databaseFile+"-*")
	if len(journals) > 0 {
		t.Errorf("the database was not closed: %q", journals)
	}
	expectNoLeftovers(t, data)
}

func expectNoLeftovers(t *testing.T, data string) {
	t.Helper()
	active := query(t, data, `SELECT id FROM runs WHERE finished_ns IS NULL`)
	if len(active) > 0 {
		t.Errorf("these runs are still active: %q", active)
	}
	var owned []string
	for _, name := range query(t, data, `SELECT own_file FROM sources WHERE own_file <> '' ORDER BY 1`) {
		owned = append(owned, filepath.Join(data, name))
	}
	found := append(below(t, data, "samples/*"), below(t, data, "uploads/*")...)
	if !slices.Equal(found, owned) {
		t.Errorf("the data folder has %q, and its sources %q", found, owned)
	}
	for _, path := range below(t, data, "uploads/*/*") {
		if content, err := os.ReadFile(path); err != nil || string(content) != uploadContent(filepath.Base(path)) {
			t.Errorf("%s is not whole: %d bytes, %v", path, len(content), err)
		}
	}
}

func (l *acknowledged) expectAllThere(t *testing.T, s runningApp, data string) {
	t.Helper()
	sources := map[int64]answer{}
	for _, source := range s.allSources() {
		sources[source.ID] = source
	}
	for id, name := range l.sources {
		if _, err := os.Stat(sources[id].Path); sources[id].Name != name || l.uploads[id] && err != nil {
			t.Errorf("source %d, %s, is now %+v; %v", id, name, sources[id], err)
		}
	}
	for id, wasDone := range l.runs {
		run := s.get("/api/v1/runs/%d", id)
		isDone := run.State == "done" && run.Exact.Records == bigRecords
		if !isDone && (wasDone || run.State != "interrupted") {
			t.Errorf("run %d (seen done: %t) is now %s", id, wasDone, run.text)
		}
	}
	for id, frozen := range l.reports {
		now := s.get("/api/v1/reports/%d", id).text
		if now != frozen {
			t.Errorf("report %s is now %s", frozen, now)
		}
	}
	const batches = `SELECT group_name FROM sources WHERE group_name LIKE 'batch %%' GROUP BY 1 HAVING count(*) %s %d`
	parts := query(t, data, fmt.Sprintf(batches, "<>", batchSize))
	if len(parts) > 0 {
		t.Errorf("these were added in part: %q", parts)
	}
	whole := query(t, data, fmt.Sprintf(batches, "=", batchSize))
	for group := range l.batches {
		if !slices.Contains(whole, group) {
			t.Errorf("%s is gone", group)
		}
	}
}

// expectRepeatable presses the button on the page of an interrupted run.
func expectRepeatable(t *testing.T, s runningApp, dir string, runID, sourceID int64) {
	t.Helper()
	button := fmt.Sprintf("/runs/%d/repeat", runID)
	run := s.get("/api/v1/runs/%d", runID)
	if run.State != "interrupted" || !strings.Contains(s.get("/runs/%d", runID).text, button) {
		t.Fatalf("the unfinished run is %s, or its page lacks the button", run.text)
	}
	marker := filepath.Join(dir, "READY")
	mustBe(t, writeBelow(marker, ""))
	s.must(http.StatusOK, http.MethodPost, button, "")
	s.expectCount(s.get("/api/v1/sources/%d", sourceID).LastRunID, bigRecords)
	mustBe(t, os.Remove(marker))
}
