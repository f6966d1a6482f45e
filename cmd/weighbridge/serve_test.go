package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

type testServer struct {
	greeting, url, link string
	// stop returns the exit code.
	stop func() int
}

func startServer(t *testing.T, args ...string) testServer {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	output, stdout := io.Pipe()
	exited := make(chan int, 1)
	go func() {
		exited <- run(ctx, append(args, "--addr", "127.0.0.1:0"), nil, stdout, t.Output())
		_ = stdout.Close()
	}()
	server := testServer{stop: sync.OnceValue(func() int { cancel(); return <-exited })}
	t.Cleanup(func() { server.stop() })

	for lines := bufio.NewScanner(output); lines.Scan(); {
		line := lines.Text()
		server.greeting += line + "\n"
		if url, ok := strings.CutPrefix(line, "Weighbridge is running at "); ok {
			server.url = url
		}
		if strings.Contains(line, "?code=") {
			server.link = strings.TrimSpace(line)
		}
		if server.link != "" || strings.Contains(line, tokenVariable) {
			return server
		}
	}
	t.Fatalf("the server did not start: %s", server.greeting)
	return server
}

func statusOf(t *testing.T, client *http.Client, url, token string) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestServeKeepsItsTokenAndSignInsAcrossRestarts(t *testing.T) {
	home := t.TempDir()
	t.Setenv("XDG_DATA_HOME", home)
	t.Setenv(tokenVariable, "")
	jar, _ := cookiejar.New(nil)
	browser := &http.Client{Jar: jar}

	first := startServer(t, t.TempDir())
	statusOf(t, browser, first.link, "")
	code := first.stop()
	if code != exitDone {
		t.Errorf("a stopped server exited with %d", code)
	}
	for _, name := range []string{tokenFile, databaseFile} {
		info, err := os.Stat(filepath.Join(home, "weighbridge", name))
		if err != nil || (runtime.GOOS != "windows" && info.Mode().Perm() != 0o600) {
			t.Fatalf("%s: %v, %v", name, info, err)
		}
	}
	kept, _ := os.ReadFile(filepath.Join(home, "weighbridge", tokenFile))
	token := strings.TrimSpace(string(kept))
	if strings.Contains(first.greeting, token) {
		t.Errorf("the token was printed: %s", first.greeting)
	}

	sources := startServer(t, "serve", t.TempDir()).url + "/api/v1/sources"
	byCookie, byToken, byNothing := statusOf(t, browser, sources, ""), statusOf(t, http.DefaultClient, sources, token), statusOf(t, http.DefaultClient, sources, "")
	if byCookie != http.StatusOK || byToken != http.StatusOK || byNothing != http.StatusUnauthorized {
		t.Errorf("cookie %d, token %d, neither %d", byCookie, byToken, byNothing)
	}
}

func TestServeWithATokenFromTheEnvironmentPrintsNoLink(t *testing.T) {
	t.Setenv(tokenVariable, "chosen-token")
	data := t.TempDir()
	server := startServer(t, "serve", t.TempDir(), "--data", data)
	_, noFile := os.Stat(filepath.Join(data, tokenFile))
	status := statusOf(t, http.DefaultClient, server.url+"/api/v1/sources", "chosen-token")
	if status != http.StatusOK || server.link != "" || noFile == nil {
		t.Errorf("status %d, token file %v, greeting %s", status, noFile, server.greeting)
	}
}

func TestServeSaysWhyItCannotStart(t *testing.T) {
	dir, data := t.TempDir(), t.TempDir()
	taken := strings.TrimPrefix(startServer(t, dir, "--data", data).url, "http://")
	for _, c := range []struct {
		dir, data, addr string
		code            int
		message         string
	}{
		{dir, data, "127.0.0.1:0", exitFailed, "another Weighbridge is using the data folder"},
		{dir, t.TempDir(), taken, exitFailed, taken + " is already in use"},
		{dir, t.TempDir(), "8080", exitUsage, "HOST:PORT"},
		{filepath.Join(dir, "absent"), t.TempDir(), "127.0.0.1:0", exitFailed, "cannot serve"},
	} {
		var stderr strings.Builder
		code := run(t.Context(), []string{"serve", c.dir, "--data", c.data, "--addr", c.addr}, nil, io.Discard, &stderr)
		if code != c.code || !strings.Contains(stderr.String(), c.message) {
			t.Errorf("exit %d with %q, want %d with %q", code, &stderr, c.code, c.message)
		}
	}
}
