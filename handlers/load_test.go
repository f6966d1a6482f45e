package handlers

import (
	"bufio"
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/handlers/api"
	"github.com/weighbridge/weighbridge/handlers/live"
	"github.com/weighbridge/weighbridge/measure/sample"
)

// footprint is what a server must give back.
type footprint struct{ goroutines, descriptors, heapBytes int }

func takeFootprint() footprint {
	runtime.GC()
	runtime.GC() // The first leaves what pools hold.
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	descriptors, _ := os.ReadDir("/proc/self/fd") // Other systems show none.
	return footprint{runtime.NumGoroutine(), len(descriptors), int(memory.HeapAlloc)}
}

func TestACrowdGetsNoErrorsAndLeavesNothingBehind(t *testing.T) {
	var log lockedText
	a := newApp(t, func(a *testServer) { a.log = &log })
	a.writeLarge("large.csv", 1)
	c := newCrowd(t, a.http.URL)
	c.leave()
	idle := takeFootprint().goroutines
	c.add("large.csv")
	visit := func() {
		a.fs.holdAt(largeBytes / 2)
		c.ask("POST", "/api/v1/runs", "")
		eventually(t, func() (bool, any) {
			state := decode[live.State](c.ask("GET", "/api/v1/state", ""))
			return state.Queued >= crowdQueued, state
		})
		c.open(crowdTabs)
		a.fs.open()
		times, _ := c.browse(time.Second / 2)
		open := a.server.live.OpenSockets()
		if open != crowdTabs || c.lost.Load() > 0 || len(times) == 0 {
			t.Errorf("%d sockets are open, %d were lost, and %d pages were loaded", open, c.lost.Load(), len(times))
		}
		c.ask("POST", "/api/v1/runs/cancel", "")
		c.leave()
		eventually(t, func() (bool, any) { return runtime.NumGoroutine() <= idle, runtime.NumGoroutine() })
	}

	visit() // It fills what is filled once: the database's connections, and the runtime's records of goroutines.
	before := takeFootprint()
	visit()
	// The slack is 2 kB a tab, and the two files of each of the database's four readers, since a busy machine may
	// not have needed them all the first time.
	const heapSlack, descriptorSlack = 1 << 20, 2 * 4
	eventually(t, func() (bool, any) {
		after := takeFootprint()
		return after.goroutines <= idle && after.descriptors <= before.descriptors+descriptorSlack && after.heapBytes <= before.heapBytes+heapSlack, []footprint{before, after}
	})
	t.Logf("before %+v, after %+v", before, takeFootprint())
	if log.String() != "" {
		t.Errorf("the server logged: %s", &log)
	}
}

func TestClientsThatAnswerNoPingAreDropped(t *testing.T) {
	a := newApp(t)
	a.server.live.Limits.Heartbeat, a.server.live.Limits.PongWait = 100*time.Millisecond, 2*time.Second
	c := newCrowd(t, a.http.URL)
	const tabs = 21
	reading := tabs - c.open(tabs)
	eventually(t, func() (bool, any) { return a.server.live.OpenSockets() <= reading, a.server.live.OpenSockets() })
	lost := c.lost.Load()
	if lost > 0 {
		t.Errorf("%d clients that read were dropped too", lost)
	}
}

var program = flag.String("program", "", "the binary for BenchmarkLoad; by default it builds one")

// BenchmarkLoad times pages of the built program, from this second process, for five seconds a turn.
// Meanwhile 500 tabs are open and 50 runs of a 500 MB file are in line, which keeps every core scanning.
func BenchmarkLoad(b *testing.B) {
	dir := b.TempDir()
	file := must(os.Create(filepath.Join(dir, "large.csv")))
	must(sample.Write(file, sample.Shapes[0], 500e6, 1))
	must(0, file.Close())
	if *program == "" {
		*program = filepath.Join(b.TempDir(), "weighbridge.exe")
		defer func() { *program = "" }()
		must(exec.CommandContext(b.Context(), "go", "build", "-o", *program, "../cmd/weighbridge").Output())
	}
	var log bytes.Buffer
	server := exec.CommandContext(b.Context(), *program, "serve", dir, "--addr", "127.0.0.1:0", "--data", b.TempDir())
	server.Env, server.Stderr = append(os.Environ(), "WEIGHBRIDGE_TOKEN="+testToken), &log
	greeting := bufio.NewReader(must(server.StdoutPipe()))
	must(0, server.Start())
	started := time.Now()
	words := strings.Fields(must(greeting.ReadString('\n')))

	c := newCrowd(b, words[len(words)-1])
	c.add("large.csv")
	c.ask("POST", "/api/v1/runs", "")
	c.open(crowdTabs)
	const turn = 5 * time.Second
	before, counted := c.messages.Load(), c.lastRun()
	times, queued := c.browse(time.Duration(b.N) * turn)
	seconds := (time.Duration(b.N) * turn).Seconds()
	b.ReportMetric(milliseconds(times[len(times)/2]), "p50-ms")
	b.ReportMetric(milliseconds(times[len(times)*99/100]), "p99-ms")
	b.ReportMetric(float64(len(times)), "pages")
	b.ReportMetric(queued, "queued")
	b.ReportMetric(float64(c.lastRun()-counted)*0.5/seconds, "GB/s")
	b.ReportMetric(float64(c.messages.Load()-before)/seconds, "messages/s")
	b.ReportMetric(0, "ns/op")

	must(0, server.Process.Kill())
	_ = server.Wait() // It says that the server was killed.
	b.ReportMetric((server.ProcessState.UserTime()+server.ProcessState.SystemTime()).Seconds()/time.Since(started).Seconds(), "cores")
	if log.Len() > 0 {
		b.Errorf("the server logged: %s", &log)
	}
}

func (c *crowd) lastRun() int64 {
	return decode[struct{ Sources []api.Source }](c.ask("GET", "/api/v1/sources?sort=-weighed&limit=1", "")).Sources[0].LastRunID
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
