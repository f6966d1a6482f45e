package handlers

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/weighbridge/weighbridge/handlers/live"
)

const (
	crowdTabs   = 500
	crowdQueued = 50
	// crowdSources leaves crowdQueued in line, after those that run and those that have just ended.
	crowdSources = crowdQueued + 14
)

// crowd is many signed-in browsers at one server, which may be another process.
type crowd struct {
	t            testing.TB
	base, cookie string
	client       *http.Client
	sockets      []*websocket.Conn
	readers      sync.WaitGroup
	// messages counts those that the reading tabs got, and lost the tabs whose sockets have ended.
	messages, lost atomic.Int64
}

func newCrowd(t testing.TB, base string) *crowd {
	c := &crowd{t: t, base: base, client: &http.Client{
		Transport: &http.Transport{MaxIdleConnsPerHost: 8}, Timeout: patience,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	response, err := c.client.PostForm(base+signInPath, url.Values{"token": {testToken}}) //nolint:noctx // The client has a timeout.
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	c.cookie, _, _ = strings.Cut(response.Header.Get("Set-Cookie"), ";")
	t.Cleanup(c.leave)
	return c
}

// ask may be called from any goroutine. Anything but success is an error of the test.
func (c *crowd) ask(method, path, body string) string {
	request := must(http.NewRequestWithContext(c.t.Context(), method, c.base+path, strings.NewReader(body)))
	request.Header.Set("Cookie", c.cookie)
	response, err := c.client.Do(request)
	if err != nil {
		c.t.Error(err)
		return "{}"
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		c.t.Errorf("%s %s: status %d, %v: %.200s", method, path, response.StatusCode, err, answer)
	}
	return string(answer)
}

// add adds crowdSources sources of one file.
func (c *crowd) add(file string) {
	for i := range crowdSources {
		c.ask("POST", "/api/v1/sources", fmt.Sprintf(`{"name": "table %d", "path": %q, "group": "g%d", "landing": {"quiet_for": "1ms"}}`, i, file, i%4))
	}
}

// crowdView is what the nth tab shows: half have the list in some form, and most others one source or run.
func crowdView(n int) (page, view string) {
	id := n/10%crowdSources + 1
	switch n % 10 {
	case 0, 1, 2, 3:
		return "/", "view=sources"
	case 4:
		query := fmt.Sprintf("group=g%d&sort=%s", id%4, []string{"name", "-records", "-weighed"}[id%3])
		return "/?" + query, query + "&view=sources"
	case 5:
		return "/compare", "view=compare"
	case 6:
		return fmt.Sprint("/runs/", id), fmt.Sprint("view=run&id=", id)
	default:
		return fmt.Sprint("/sources/", id), fmt.Sprint("view=source&id=", id)
	}
}

// open opens the tabs, of which every seventh never reads, and returns how many of those there are.
func (c *crowd) open(tabs int) (stalled int) {
	dialer := websocket.Dialer{EnableCompression: true} // as browsers do
	c.sockets = make([]*websocket.Conn, tabs)
	var dialling sync.WaitGroup
	for n := range c.sockets {
		if n%7 == 0 {
			stalled++
		}
		dialling.Go(func() {
			_, view := crowdView(n)
			conn, response, err := dialer.DialContext(c.t.Context(), "ws"+strings.TrimPrefix(c.base, "http")+live.SocketPath+"?"+view, http.Header{"Cookie": {c.cookie}})
			if err != nil {
				c.t.Errorf("tab %d: %v", n, err)
				return
			}
			response.Body.Close()
			c.sockets[n] = conn
			if n%7 != 0 {
				c.readers.Go(func() { c.read(conn) })
			}
		})
	}
	dialling.Wait()
	return stalled
}

// read leaves the messages packed, since real tabs would unpack them on other machines.
func (c *crowd) read(conn *websocket.Conn) {
	for {
		if _, _, err := conn.NextReader(); err != nil {
			c.lost.Add(1)
			return
		}
		c.messages.Add(1)
	}
}

// browse has two people load pages, and a third weigh again each source whose run has ended. It gives
// the times of the pages, sorted, and the mean number of runs in line.
func (c *crowd) browse(period time.Duration) (times []time.Duration, queued float64) {
	ctx, cancel := context.WithTimeout(c.t.Context(), period)
	defer cancel()
	var people sync.WaitGroup
	var each [2][]time.Duration
	for person := range each {
		people.Go(func() {
			for n := person; ctx.Err() == nil; n += 3 {
				page, _ := crowdView(n)
				started := time.Now()
				c.ask("GET", page, "")
				each[person] = append(each[person], time.Since(started))
				time.Sleep(20 * time.Millisecond)
			}
		})
	}
	var rounds float64
	for ; ctx.Err() == nil; rounds++ {
		c.ask("POST", "/api/v1/runs", "")
		time.Sleep(100 * time.Millisecond)
		queued += float64(decode[live.State](c.ask("GET", "/api/v1/state", "")).Queued)
	}
	people.Wait()
	return slices.Sorted(slices.Values(slices.Concat(each[:]...))), queued / rounds
}

func (c *crowd) leave() {
	for _, conn := range c.sockets {
		if conn != nil {
			_ = conn.Close()
		}
	}
	c.sockets = nil
	c.readers.Wait()
	c.lost.Store(0)
	c.client.CloseIdleConnections()
}
