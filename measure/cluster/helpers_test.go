package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const threeRows = "id,kg\n1,20\n2,30\n3,40\n"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// freePorts are distinct loopback ports that nothing listens on.
func freePorts(t *testing.T, n int) (ports []string) {
	t.Helper()
	for range n {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer func() { _ = l.Close() }()
		_, port, _ := net.SplitHostPort(l.Addr().String())
		ports = append(ports, port)
	}
	return ports
}

// startTemporal runs Temporal's development server on loopback until the test ends.
func startTemporal(t *testing.T, namespaces []string) (address string) {
	t.Helper()
	if _, err := exec.LookPath("temporal"); err != nil && os.Getenv("CI") == "" {
		t.Skip("this test needs temporal")
	}
	t.Setenv("TEMPORAL_VERSION_CHECK_DISABLED", "1")
	t.Setenv("TEMPORAL_CONFIG_FILE", os.DevNull)
	ports := freePorts(t, 3)
	server := exec.CommandContext(t.Context(), "temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1",
		"--port", ports[0], "--http-port", ports[1], "--metrics-port", ports[2])
	for _, namespace := range namespaces {
		server.Args = append(server.Args, "--namespace", namespace)
	}
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	address = "127.0.0.1:" + ports[0]
	await(t, "Temporal listens", func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	})
	return address
}

func connect(t *testing.T, address, namespace string) *Cluster {
	t.Helper()
	t.Setenv("TEMPORAL_CONFIG_FILE", os.DevNull)
	t.Setenv("TEMPORAL_NAMESPACE", namespace)
	c, err := Connect(address, slog.New(slog.DiscardHandler))
	must(t, err)
	t.Cleanup(c.Close)
	return c
}

// await polls, since the state that it waits for is in another process.
func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// startWorker returns once Temporal lists the new worker.
func startWorker(t *testing.T, c *Cluster, fs storage.FS) (stop func()) {
	t.Helper()
	before, err := c.workers(t.Context())
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	var working sync.WaitGroup
	working.Go(func() {
		if err := c.Work(ctx, measure.Options{FS: fs}, 2); err != nil {
			t.Error(err)
		}
	})
	stop = func() {
		cancel()
		working.Wait()
	}
	t.Cleanup(stop)
	await(t, "the worker has joined", func() bool {
		now, _ := c.workers(t.Context())
		return slices.ContainsFunc(now, func(name string) bool { return !slices.Contains(before, name) })
	})
	return stop
}

func serving(t *testing.T, folder string) storage.FS {
	t.Helper()
	served, err := storage.NewServed([]string{folder}, storage.DataFolder{})
	must(t, err)
	return served
}

// writeFiles makes a new folder with files at these relative paths.
func writeFiles(t *testing.T, files map[string][]byte) (folder string) {
	t.Helper()
	folder = t.TempDir()
	for name, data := range files {
		path := filepath.Join(folder, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, data, 0o600))
	}
	return folder
}

func countOn(ctx context.Context, executor measure.Executor, location string) (measure.Counts, error) {
	return measure.Count(ctx, []string{location}, measure.Options{Executor: executor})
}

func expectLocalResult(t *testing.T, c *Cluster, location string) measure.Counts {
	t.Helper()
	got, err := countOn(t.Context(), c.NewExecutor(t.Name()), location)
	must(t, err)
	want, err := countOn(t.Context(), nil, location)
	must(t, err)
	if len(got.Files) != len(want.Files) {
		t.Fatalf("got %d files, want %d", len(got.Files), len(want.Files))
	}
	for i := range want.Files {
		if asJSON(got.Files[i]) != asJSON(want.Files[i]) {
			t.Fatalf(" got %s\nwant %s", asJSON(got.Files[i]), asJSON(want.Files[i]))
		}
	}
	return got
}

func asJSON(value any) string {
	text, err := json.Marshal(value)
	return fmt.Sprint(string(text), err)
}
