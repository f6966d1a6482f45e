package handlers

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/weighbridge/weighbridge/measure/runs"
)

// dial returns no connection if the server refuses.
func (a *app) dial(query string, header http.Header) (conn *websocket.Conn, status int) {
	conn, response, err := websocket.DefaultDialer.DialContext(a.t.Context(), "ws"+strings.TrimPrefix(a.http.URL, "http")+socketPath+query, header)
	if response == nil {
		a.t.Fatal(err)
		return nil, 0
	}
	response.Body.Close()
	if conn != nil {
		a.t.Cleanup(func() { _ = conn.Close() })
		a.check(conn.SetReadDeadline(time.Now().Add(patience)))
	}
	return conn, response.StatusCode
}

func bearer() http.Header { return http.Header{"Authorization": {"Bearer " + testToken}} }

func TestASocketGetsThePresentStateAndThenTheEnd(t *testing.T) {
	a := newApp(t)
	held, _ := a.startHeld()
	conn, _ := a.dial("", bearer())
	var state stateJSON
	a.check(conn.ReadJSON(&state))
	if len(state.Running) != 1 || state.Running[0].ID != held.ID || state.Running[0].Progress.BytesDone == 0 {
		t.Fatalf("the first message is %+v", state)
	}
	a.gate.open()
	for !slices.Contains(state.Ended, endedJSON{held.ID, held.SourceID, runs.Done}) {
		a.check(conn.ReadJSON(&state))
	}
	a.server.Close()
	if err := lastError(conn); !websocket.IsCloseError(err, websocket.CloseGoingAway) {
		t.Errorf("the socket ended with %v", err)
	}
}

func lastError(conn *websocket.Conn) (err error) {
	for err == nil {
		_, _, err = conn.ReadMessage()
	}
	return err
}

func TestClientsThatNeverReadHoldUpNothing(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", smallCSV)
	id := a.addSource("a.csv")
	a.dial("?view=sources", bearer())
	// Each message repeats the markup of these sources, so that the socket's buffers soon fill.
	for i := range sourcesPerPage {
		a.addSource(strings.Repeat("&/", 2000) + string(rune('α'+i)))
	}
	for range 10 {
		a.weigh(id, runs.Both)
		time.Sleep(shortestFrameLife)
	}
	reader, _ := a.dial("?view=sources", bearer())
	last := a.weigh(id, runs.Both)
	for state := (stateJSON{}); !slices.Contains(state.Ended, endedJSON{last.ID, id, runs.Done}); {
		a.check(reader.ReadJSON(&state))
	}
}

func TestSocketsAreGuarded(t *testing.T) {
	a := newApp(t)
	cookie := a.signIn()
	for origin, want := range map[string]int{a.http.URL: 101, "http://elsewhere.example": 403, "http://127.0.0.1:1": 403, "null": 403} {
		if _, status := a.dial("", http.Header{"Cookie": {cookie}, "Origin": {origin}}); status != want {
			t.Errorf("Origin %s gave %d, want %d", origin, status, want)
		}
	}

	conn, _ := a.dial("", http.Header{"Cookie": {cookie}})
	a.anonymous("POST", "/signout", "", "Cookie", cookie)
	a.addSource("a.csv")
	if err := lastError(conn); !websocket.IsCloseError(err, websocket.ClosePolicyViolation) {
		t.Errorf("after signing out, the socket ended with %v", err)
	}

	eventually(t, func() (bool, any) { return len(a.server.sockets) == 0, len(a.server.sockets) })
	for range maxSockets {
		a.server.sockets <- struct{}{}
	}
	if _, status := a.dial("", bearer()); status != http.StatusServiceUnavailable {
		t.Errorf("one socket too many gave %d", status)
	}
}
