package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure"
)

func mustBe(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// loopbackPorts returns n different ports that were free a moment ago.
func loopbackPorts(t testing.TB, n int) (ports []string) {
	t.Helper()
	for range n {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		mustBe(t, err)
		defer func() { _ = l.Close() }()
		ports = append(ports, fmt.Sprint(l.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

// process is a program that a test has started, and that ends with it.
type process struct {
	*exec.Cmd
	kill func()
}

func startProcess(t testing.TB, program string, args ...string) process {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "" {
		t.Skipf("this test needs %s", program)
	}
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	mustBe(t, err)
	cmd := exec.Command(program, args...)
	cmd.Stdout, cmd.Stderr = log, log
	mustBe(t, cmd.Start())
	p := process{cmd, sync.OnceFunc(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })}
	t.Cleanup(func() {
		p.kill()
		text, _ := os.ReadFile(log.Name())
		if log.Close() == nil && t.Failed() {
			t.Logf("%s said: %s", program, text[max(0, len(text)-600):])
		}
	})
	return p
}

func eventuallyTrue(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// result is a command's exit code and output.
type result struct {
	code           int
	stdout, stderr string
}

func runCommand(t testing.TB, args ...string) result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	code := run(t.Context(), args, strings.NewReader(""), &stdout, &stderr)
	return result{code, stdout.String(), stderr.String()}
}

func (r result) expect(t testing.TB, code int, part string) {
	t.Helper()
	if r.code != code || !strings.Contains(r.stdout+r.stderr, part) {
		t.Errorf("got %.600s, want exit code %d and %q", fmt.Sprint(r), code, part)
	}
}

func (r result) estimates(t testing.TB) (e measure.Estimates) {
	t.Helper()
	if json.Unmarshal([]byte(r.stdout), &e) != nil || e.Total.Approximation == nil {
		t.Fatalf("got %.600s", fmt.Sprint(r))
	}
	return e
}

// runningApp is a running 'weighbridge serve'.
type runningApp struct {
	process
	t   testing.TB
	api string
}

const testToken = "a-token-for-these-tests-alone"

func startApp(t testing.TB, data string, args ...string) runningApp {
	t.Helper()
	t.Setenv(tokenVariable, testToken)
	address := "127.0.0.1:" + loopbackPorts(t, 1)[0]
	s := runningApp{startProcess(t, "weighbridge", append([]string{"serve", "--addr", address, "--data", data}, args...)...), t, "http://" + address + "/api/v1"}
	eventuallyTrue(t, "the server answers", func() bool { return isListening(address) })
	return s
}

func isListening(address string) bool {
	c, err := net.Dial("tcp", address)
	return err == nil && c.Close() == nil
}

// call sends a POST if there is a body, and returns the answer.
func (s runningApp) call(path, body string) string {
	s.t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.api+path, strings.NewReader(body))
	mustBe(s.t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + testToken}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	mustBe(s.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	mustBe(s.t, err)
	return string(answer)
}

func (s runningApp) awaitRun(id int) (run string) {
	s.t.Helper()
	eventuallyTrue(s.t, "the run ends", func() bool {
		run = s.call(fmt.Sprint("/runs/", id), "")
		return strings.Contains(run, "finished_at")
	})
	return run
}
