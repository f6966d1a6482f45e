package cluster

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"golang.org/x/text/encoding/unicode"

	"github.com/weighbridge/weighbridge/measure/sample"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// Each subtest has a namespace of its own, so that it sees only its own workers and workflows.
func TestOnTemporal(t *testing.T) {
	tests := map[string]func(*testing.T, *Cluster){
		"every-kind-of-task":   testEveryKindOfTask,
		"result-too-large":     testResultTooLarge,
		"different-folders":    testDifferentFolders,
		"a-worker-has-stopped": testStoppedWorkerIsPassedOver,
		"no-worker":            testNoWorker,
		"cancel":               testCancel,
		"detach":               testDetach,
	}
	names := slices.Sorted(maps.Keys(tests))
	address := startTemporal(t, names)
	for _, name := range names {
		c := connect(t, address, name)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			await(t, "Temporal has the namespace", func() bool {
				_, err := c.workers(t.Context())
				return err == nil
			})
			tests[name](t, c)
		})
	}
}

// The files make chunks, chunks of UTF-16, chunks whose guess is wrong, a large file that goes whole, and bundles.
func testEveryKindOfTask(t *testing.T, c *Cluster) {
	var notes, strays, packed bytes.Buffer
	_, _ = sample.Write(&notes, sample.Shapes[2], 34_000_000, 1)
	_, _ = sample.Write(&strays, sample.Shapes[3], 17_500_000, 1)
	w, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression)
	_, _ = w.Write(notes.Bytes())
	must(t, w.Close())
	wide, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes(strays.Bytes())
	must(t, err)
	files := map[string][]byte{
		"notes.csv": notes.Bytes(),
		"wide.csv":  wide,
		"late.csv":  append(bytes.Repeat([]byte("1,\"a\",2\n"), 5_000_000), "1,\"4\\\", dry\nclean\",2\n"...),
		"notes.gz":  packed.Bytes(),
		"empty.csv": nil,
		"cut.csv":   []byte("a,b\n1,\"x"),
	}
	for i := range 150 {
		files[fmt.Sprintf("small-%d.csv", i)] = []byte(threeRows + strings.Repeat("4\n", i%3))
	}
	if runtime.GOOS == "linux" {
		files["caf\xe9.csv"] = []byte(threeRows) // This name is not UTF-8.
	}
	fs := &watchedFS{}
	startWorker(t, c, fs)
	expectLocalResult(t, c, writeFiles(t, files))
	if fs.opens.Load() < int64(len(files)) {
		t.Errorf("the worker opened %d of %d files", fs.opens.Load(), len(files))
	}
}

// The names of the members alone are above Temporal's limit for a payload.
func testResultTooLarge(t *testing.T, c *Cluster) {
	const members = 4000
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	random := rand.NewChaCha8([32]byte{})
	name := make([]byte, 600)
	for range members {
		_, _ = random.Read(name)
		member, err := w.CreateHeader(&zip.FileHeader{Name: fmt.Sprintf("%x.csv", name)})
		must(t, err)
		_, _ = io.WriteString(member, threeRows)
	}
	must(t, w.Close())
	startWorker(t, c, storage.Local{})
	counts := expectLocalResult(t, c, writeFiles(t, map[string][]byte{"many.zip": archive.Bytes()}))
	if counts.Total.Records != 3*members {
		t.Errorf("got %d records", counts.Total.Records)
	}
}

func testDifferentFolders(t *testing.T, c *Cluster) {
	root := writeFiles(t, map[string][]byte{
		"served/a/small.csv": []byte(threeRows),
		"served/b/small.csv": []byte(threeRows + "4,50\n"),
		"served/b/large.csv": bytes.Repeat([]byte("1,some words,2\n"), 2_500_000),
		"served/c/small.csv": []byte(threeRows + "4,50\n5,60\n"),
		"other/small.csv":    []byte(threeRows),
	})
	for _, name := range []string{"a", "b", "c"} {
		startWorker(t, c, serving(t, filepath.Join(root, "served", name)))
	}
	// The small files make one task, which no one worker can do.
	expectLocalResult(t, c, filepath.Join(root, "served"))

	counts, err := countOn(t.Context(), c.NewExecutor("other"), filepath.Join(root, "other"))
	must(t, err)
	file := counts.Files[0]
	if file.Status != storage.StatusNotServed || !strings.Contains(file.Error, "start one with its folder") {
		t.Errorf("a file that no worker serves gives %s", asJSON(file))
	}
}

func testStoppedWorkerIsPassedOver(t *testing.T, c *Cluster) {
	root := writeFiles(t, map[string][]byte{"a/small.csv": []byte(threeRows), "b/small.csv": []byte(threeRows)})
	stop := startWorker(t, c, serving(t, filepath.Join(root, "a")))
	startWorker(t, c, serving(t, filepath.Join(root, "b")))
	stop()
	counts, err := countOn(t.Context(), c.NewExecutor("count"), root)
	must(t, err)
	if counts.Files[0].Status != storage.StatusNotServed || counts.Total.Records != 3 {
		t.Errorf("got %s", asJSON(counts))
	}
}

func testNoWorker(t *testing.T, c *Cluster) {
	folder := writeFiles(t, map[string][]byte{"a.csv": []byte(threeRows)})
	impatient := *c
	impatient.StartTimeout = time.Second
	expectCountFailure(t, &impatient, folder, "no worker has joined")

	// Temporal still lists a worker that has just stopped.
	stop := startWorker(t, c, storage.Local{})
	stop()
	expectCountFailure(t, &impatient, folder, "no worker has joined")
}

// expectCountFailure tries again, since on a busy machine a short timeout can give another error first.
func expectCountFailure(t *testing.T, c *Cluster, location, part string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	for {
		_, err := countOn(ctx, c.NewExecutor("failing"), location)
		if err != nil && strings.Contains(err.Error(), part) {
			return
		}
		if err == nil || ctx.Err() != nil {
			t.Fatalf("got %v, want %q", err, part)
		}
	}
}

// watchedFS counts the files that a worker opens. If release is set, each Open waits for it.
type watchedFS struct {
	storage.Local
	opens   atomic.Int64
	release chan struct{}
}

func (fs *watchedFS) Open(ctx context.Context, path string) (storage.File, error) {
	fs.opens.Add(1)
	if fs.release != nil {
		select {
		case <-fs.release:
		case <-ctx.Done():
		}
	}
	return fs.Local.Open(ctx, path)
}

// interruptCount starts a count called "run", and ends it with a cause while a worker is opening its file.
func interruptCount(t *testing.T, c *Cluster, cause error) (fs *watchedFS, folder string) {
	t.Helper()
	fs = &watchedFS{release: make(chan struct{})}
	folder = writeFiles(t, map[string][]byte{"a.csv": []byte(threeRows)})
	startWorker(t, c, fs)
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	executor := c.NewExecutor("run")
	ended := make(chan error, 1)
	go func() {
		_, err := countOn(ctx, executor, folder)
		ended <- err
	}()
	await(t, "the worker has begun", func() bool { return fs.opens.Load() > 0 })
	cancel(cause)
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("the interrupted count gives %v", err)
	}
	executor.Wait()
	return fs, folder
}

func testCancel(t *testing.T, c *Cluster) {
	interruptCount(t, c, context.Canceled)
	await(t, "the workflow is cancelled", func() bool {
		list, _ := c.client.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{})
		workflows := list.GetExecutions()
		return len(workflows) == 1 && workflows[0].GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_CANCELED
	})
}

func testDetach(t *testing.T, c *Cluster) {
	fs, folder := interruptCount(t, c, ErrDetach)
	close(fs.release)
	// The first "run" finds its workflow running or finished, and the second finds it finished.
	for _, step := range []struct {
		name  string
		opens int64
	}{{"run", 1}, {"run", 1}, {"another", 2}} {
		counts, err := countOn(t.Context(), c.NewExecutor(step.name), folder)
		must(t, err)
		if counts.Total.Records != 3 || fs.opens.Load() != step.opens {
			t.Errorf("%s: got %d records after %d opens, want 3 after %d", step.name, counts.Total.Records, fs.opens.Load(), step.opens)
		}
	}
}

func TestAnAbsentServerIsNamed(t *testing.T) {
	c := connect(t, "127.0.0.1:"+freePorts(t, 1)[0], "default")
	c.StartTimeout = 200 * time.Millisecond
	expectCountFailure(t, c, writeFiles(t, map[string][]byte{"a.csv": []byte(threeRows)}), "no Temporal server answers")
}

func TestAFailedHandshakeIsNamed(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	t.Setenv("TEMPORAL_TLS", "true")
	c := connect(t, server.Listener.Addr().String(), "default")
	c.StartTimeout = 500 * time.Millisecond
	expectCountFailure(t, c, writeFiles(t, map[string][]byte{"a.csv": []byte(threeRows)}), "handshake failed")
}
