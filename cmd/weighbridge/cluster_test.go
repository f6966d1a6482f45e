package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/sample"
	"github.com/weighbridge/weighbridge/measure/storage"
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

// writeMixedFiles has each kind of task: chunks, chunks of UTF-16, a large file that goes whole, and bundles.
func writeMixedFiles(t *testing.T, dir string) {
	t.Helper()
	var notes, strays, packed bytes.Buffer
	_, _ = sample.Write(&notes, sample.Shapes[2], 34_000_000, 1)
	_, _ = sample.Write(&strays, sample.Shapes[3], 17_500_000, 1)
	w, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression)
	_, _ = w.Write(notes.Bytes())
	mustBe(t, w.Close())
	wide, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes(strays.Bytes())
	mustBe(t, err)
	files := map[string][]byte{
		"notes.csv": notes.Bytes(), "wide.csv": wide, "notes.gz": packed.Bytes(), "empty.csv": nil, "cut.csv": []byte("a,b\n1,\"x"),
		"late.csv": append(bytes.Repeat([]byte("1,\"a\",2\n"), 5_000_000), "1,\"4\\\", dry\nclean\",2\n"...),
	}
	for i := range 150 {
		files[fmt.Sprintf("small-%d.csv", i)] = []byte(threeRows + strings.Repeat("4\n", i%3))
	}
	for name, data := range files {
		mustBe(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
}

func countOn(ctx context.Context, address, location string) error {
	c, err := connect(address, io.Discard)
	if err != nil {
		return err
	}
	defer c.Close()
	c.StartTimeout = 500 * time.Millisecond
	_, err = measure.Count(ctx, []string{location}, measure.Options{FS: storage.Local{}, Executor: c.NewExecutor("test")})
	return err
}

func TestAFailedHandshakeWithTemporalIsNamed(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	t.Setenv("TEMPORAL_TLS", "true")
	dir := t.TempDir()
	mustBe(t, os.WriteFile(filepath.Join(dir, "a.csv"), []byte(threeRows), 0o600))
	eventuallyTrue(t, "a count names the handshake", func() bool {
		return strings.Contains(fmt.Sprint(countOn(t.Context(), server.Listener.Addr().String(), dir)), "handshake failed")
	})
}

func TestCluster(t *testing.T) {
	b, dir := startBucket(t), t.TempDir()
	_, records := b.putSample("notes.csv", 40_000_000, 1)
	writeMixedFiles(t, dir)
	temporal := startTemporal(t)

	for address, want := range map[string]string{temporal.address: "no worker has joined", "127.0.0.1:" + loopbackPorts(t, 1)[0]: "no Temporal server answers"} {
		eventuallyTrue(t, "a count says "+want, func() bool { return strings.Contains(fmt.Sprint(countOn(t.Context(), address, dir)), want) })
	}
	var workers []process
	for range 3 {
		workers = append(workers, temporal.startWorker(t, dir, "s3://lake"))
	}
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

	t.Run("files of every kind", func(t *testing.T) { expectLocalResult(t, dir, nil) })

	t.Run("a worker reads only its own folders", func(t *testing.T) {
		other := filepath.Join(t.TempDir(), "a.csv")
		mustBe(t, os.WriteFile(other, []byte(threeRows), 0o600))
		got := runCommand(t, "count", "--json", other, "--temporal", temporal.address)
		got.expect(t, 1, `"status":"not_served"`)
		got.expect(t, 1, "start one with its folder")
	})

	t.Run("a relative path leaves a linked folder as it does here", func(t *testing.T) {
		link := filepath.Join(t.TempDir(), "link")
		mustBe(t, os.Symlink(dir, link))
		t.Chdir(link)
		expectLocalResult(t, filepath.Join("..", filepath.Base(dir)), nil)
	})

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

func TestWorkersWithDifferentFolders(t *testing.T) {
	root, temporal := t.TempDir(), startTemporal(t)
	var workers []process
	for _, name := range []string{"a", "b", "c"} {
		dir := filepath.Join(root, name)
		mustBe(t, os.Mkdir(dir, 0o700))
		mustBe(t, os.WriteFile(filepath.Join(dir, "small.csv"), []byte(threeRows), 0o600))
		workers = append(workers, temporal.startWorker(t, dir))
	}
	mustBe(t, os.WriteFile(filepath.Join(root, "b", "large.csv"), bytes.Repeat([]byte("1,some words,2\n"), 2_500_000), 0o600))
	for _, name := range []string{"a", "b", "c"} {
		eventuallyTrue(t, "the worker for "+name+" has joined", func() bool {
			return runCommand(t, "count", "-q", filepath.Join(root, name, "small.csv"), "--temporal", temporal.address).stdout == "3\n"
		})
	}
	// No one worker can do the bundle of the small files.
	if got, want := runCommand(t, "count", "--json", root, "--temporal", temporal.address), runCommand(t, "count", "--json", root); got != want {
		t.Errorf(" got %.900s\nwant %.900s", fmt.Sprint(got), fmt.Sprint(want))
	}

	for _, worker := range workers {
		worker.kill()
	}
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	if err := countOn(ctx, temporal.address, root); !strings.Contains(fmt.Sprint(err), "no worker has joined") {
		t.Errorf("just after the workers stopped: %v", err)
	}
}

// BenchmarkCluster holds each worker to one connection of 10 MB/s.
func BenchmarkCluster(t *testing.B) {
	b, temporal := startBucket(t), startTemporal(t)
	_, records := b.putSample("notes.csv", 200_000_000, 1)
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
