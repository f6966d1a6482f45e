package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestAnAlertOutlivesAKillInMidSend(t *testing.T) {
	requests := make(chan string, 100)
	var calls atomic.Int64
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- r.Header.Get("Webhook-Id") + " " + string(body)
		switch calls.Add(1) {
		case 1:
			<-r.Context().Done()
		case 2:
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}))
	t.Cleanup(receiver.Close)
	next := func() string {
		select {
		case request := <-requests:
			return request
		case <-time.After(time.Minute):
			t.Fatal("nothing was sent")
			return ""
		}
	}

	dir, data := t.TempDir(), t.TempDir()
	args := []string{dir, "--public-url", "https://Scales.Example/"}
	s := startApp(t, data, args...)
	s.must(http.StatusCreated, http.MethodPost, "/api/v1/channels", fmt.Sprintf(`{"name": "a", "kind": "webhook", "url": %q}`, receiver.URL))
	id := s.addSource(`"path": "a.csv", "expect": {"min_records": 10}, ` + atOnce)
	mustBe(t, writeBelow(filepath.Join(dir, "a.csv"), csvOf(3)))
	s.startRun(id)
	first := next()
	s.kill()

	s = startApp(t, data, args...)
	throttled, taken := next(), next()
	if throttled != first || taken != first || !strings.Contains(first, `"https://scales.example/incidents/1"`) {
		t.Errorf("the receiver got\n%s\n%s\n%s", first, throttled, taken)
	}
	eventuallyTrue(t, "the outbox is empty", func() bool { return strings.Contains(s.get("/api/v1/channels/1").text, `"waiting":0`) })

	s.must(http.StatusCreated, http.MethodPost, "/api/v1/schedules", `{"cron": "@daily"}`)
	for _, path := range []string{"/api/v1/schedules/1", "/schedules/1"} {
		if !strings.Contains(s.get("%s", path).text, `"https://scales.example/shared/`) {
			t.Errorf("the share link of %s does not start with the public URL", path)
		}
	}

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.origin()+"/signin", nil)
	mustBe(t, err)
	request.Host = "scales.example"
	response, err := http.DefaultClient.Do(request)
	mustBe(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Errorf("the public host got %s", response.Status)
	}
}

func TestPublicURL(t *testing.T) {
	for _, text := range []string{
		"scales.example", "ftp://a.example", "https://", "https://a.example/scales", "https://a.example?x=1", "https://me:x@a.example",
		"https://a.example:99999", "https://a>b.example",
	} {
		if _, err := parsePublicURL(text); err == nil {
			t.Errorf("%q was allowed", text)
		}
	}
	own, _ := os.Hostname()
	for host, want := range map[string]string{"127.0.0.1": "http://127.0.0.1:81", "::1": "http://[::1]:81", "0.0.0.0": "http://" + own + ":81"} {
		if got := publicURL(url.URL{}, host, &net.TCPAddr{IP: net.ParseIP(host), Port: 81}); got != want {
			t.Errorf("on %s the default is %s, want %s", host, got, want)
		}
	}
}
