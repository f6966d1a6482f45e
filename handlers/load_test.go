package handlers

import (
	"bufio"
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/sample"
)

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
	c.queue("large.csv")
	c.open()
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
	return decode[struct{ Sources []sourceJSON }](c.ask("GET", "/api/v1/sources?sort=-weighed&limit=1", "")).Sources[0].LastRunID
}
