package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// temporalServer is Temporal's development server, with a database that outlasts a restart.
type temporalServer struct {
	process
	address string
	args    []string
}

func startTemporal(t testing.TB) *temporalServer {
	t.Helper()
	t.Setenv("TEMPORAL_VERSION_CHECK_DISABLED", "1")
	t.Setenv("TEMPORAL_CONFIG_FILE", os.DevNull)
	p := loopbackPorts(t, 3)
	s := &temporalServer{address: "127.0.0.1:" + p[0], args: []string{
		"server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", p[0], "--http-port", p[1], "--metrics-port", p[2],
		"--log-level", "error", "--db-filename", filepath.Join(t.TempDir(), "temporal.db"),
	}}
	s.start(t)
	return s
}

func (s *temporalServer) start(t testing.TB) {
	t.Helper()
	s.process = startProcess(t, "temporal", s.args...)
	eventuallyTrue(t, "Temporal answers", func() bool { return isListening(s.address) })
}

func (s *temporalServer) startWorker(t testing.TB, args ...string) process {
	t.Helper()
	return startProcess(t, "weighbridge", append([]string{"worker", "--temporal", s.address}, args...)...)
}

func TestCluster(t *testing.T) {
	b, dir := startBucket(t), t.TempDir()
	_, records := b.putSample("notes.csv", 40_000_000)
	mustBe(t, os.WriteFile(filepath.Join(dir, "a.csv"), []byte(threeRows), 0o600))
	temporal := startTemporal(t)

	var workers []process
	for range 3 {
		workers = append(workers, temporal.startWorker(t, dir, "s3://lake"))
	}
	eventuallyTrue(t, "a worker has joined", func() bool {
		return runCommand(t, "count", "-q", dir, "--temporal", temporal.address).stdout == "3\n"
	})
	expectLocalResult := func(t *testing.T, location string, meanwhile func()) {
		t.Helper()
		b.intercept.Store(nil)
		want, got := runCommand(t, "count", "--json", location), make(chan result)
		before := b.requests.Load()
		b.with(t, slowly(0, 2e6))
		go func() { got <- runCommand(t, "count", "--json", location, "--temporal", temporal.address) }()
		if meanwhile != nil {
			eventuallyTrue(t, "the workers are reading", func() bool { return b.requests.Load() > before+30 })
			meanwhile()
		}
		if got := <-got; got != want {
			t.Errorf(" got %.900s\nwant %.900s", fmt.Sprint(got), fmt.Sprint(want))
		}
	}

	t.Run("a relative path leaves a linked folder as it does here", func(t *testing.T) {
		link := filepath.Join(t.TempDir(), "link")
		mustBe(t, os.Symlink(dir, link))
		t.Chdir(link)
		expectLocalResult(t, filepath.Join("..", filepath.Base(dir)), nil)
	})

	t.Run("columns come back from a worker", func(t *testing.T) {
		for _, path := range []string{parquetFiles + "types.parquet", parquetFiles + "../../avro/testdata/types.avro"} {
			data, err := os.ReadFile(path)
			mustBe(t, err)
			b.put("typed/"+filepath.Base(path), bytes.NewReader(data))
		}
		expectLocalResult(t, "s3://lake/typed", nil)
	})
	t.Run("a dump's tables and schema come back from a worker", func(t *testing.T) {
		b.putShopDumps(t)
		expectLocalResult(t, "s3://lake/dumps", nil)
		expectLocalResult(t, "s3://lake/cut", nil)
		expectShopPlansFrom(t, temporal)
	})
	t.Run("each date is a delivery", func(t *testing.T) { b.testDatedSource(t, "--temporal", temporal.address) })
	t.Run("a worker is killed", func(t *testing.T) { expectLocalResult(t, "s3://lake/notes.csv", workers[0].kill) })

	outer := t
	t.Run("Temporal restarts", func(t *testing.T) {
		expectLocalResult(t, "s3://lake/notes.csv", func() {
			temporal.kill()
			temporal.start(outer)
		})
	})

	t.Run("the web app restarts", func(t *testing.T) {
		var fetched atomic.Int64
		slow := slowly(0, 1e6)
		b.with(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
			counting := &watchedWriter{ResponseWriter: w, before: func(int) {}}
			slow(counting, r, store)
			fetched.Add(int64(counting.sent))
		})
		data := t.TempDir()
		s := startApp(t, data, "s3://lake", "--temporal", temporal.address)
		s.call("/sources", `{"path": "s3://lake/notes.csv"}`)
		s.call("/sources/1/runs", `{"mode": "exact", "skip_landing": true}`)
		eventuallyTrue(t, "progress shows", func() bool {
			run := s.call("/runs/1", "")
			return strings.Contains(run, `"bytes_done":`) && !strings.Contains(run, `"bytes_done":0`) && fetched.Load() > 20_000_000
		})
		s.kill()
		run := startApp(t, data, "s3://lake", "--temporal", temporal.address).awaitRun(1)
		if !strings.Contains(run, `"state":"done"`) || !strings.Contains(run, fmt.Sprintf(`"records":%d,`, records)) || fetched.Load() > 55_000_000 {
			t.Errorf("got %s, having fetched %d bytes", run, fetched.Load())
		}
	})
}

// BenchmarkCluster holds each worker to one connection of 10 MB/s.
func BenchmarkCluster(t *testing.B) {
	b, temporal := startBucket(t), startTemporal(t)
	_, records := b.putSample("notes.csv", 200_000_000)
	b.with(t, slowly(0, 10e6))
	running := 0
	for _, workers := range []int{1, 4} {
		for ; running < workers; running++ {
			temporal.startWorker(t, "s3://lake", "--threads", "1")
		}
		t.Run(fmt.Sprint(workers, " workers"), func(t *testing.B) {
			for t.Loop() {
				runCommand(t, "count", "-q", "s3://lake/notes.csv", "--temporal", temporal.address).expect(t, 0, fmt.Sprintln(records))
			}
		})
	}
}
