package handlers

import (
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/weighbridge/weighbridge/handlers/live"
	"github.com/weighbridge/weighbridge/handlers/pages"
	"github.com/weighbridge/weighbridge/measure/app"
)

// dial returns no connection if the server refuses.
func (a *testServer) dial(query string, header http.Header) (conn *websocket.Conn, status int) {
	conn, response, err := websocket.DefaultDialer.DialContext(a.t.Context(), "ws"+strings.TrimPrefix(a.http.URL, "http")+live.SocketPath+query, header)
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
	var state live.State
	a.check(conn.ReadJSON(&state))
	if len(state.Running) != 1 || state.Running[0].ID != held.ID || state.Running[0].Progress.BytesDone == 0 {
		t.Fatalf("the first message is %+v", state)
	}
	a.fs.open()
	for !slices.Contains(state.Ended, live.EndedRun{ID: held.ID, SourceID: held.SourceID, State: app.Done}) {
		a.check(conn.ReadJSON(&state))
	}
	a.server.Close()
	if err := lastError(conn); !websocket.IsCloseError(err, websocket.CloseGoingAway) {
		t.Errorf("the socket ended with %v", err)
	}
}

func TestTheStateListsTheLastFiftyRunsToEndSinceTheStart(t *testing.T) {
	a := newApp(t)
	a.write("a.csv", smallCSV)
	id := a.addSource("a.csv")
	expect := func(first, last int64) {
		t.Helper()
		var want []live.EndedRun
		for run := first; run <= last; run++ {
			want = append(want, live.EndedRun{ID: run, SourceID: id, State: app.Done})
		}
		got := decode[live.State](a.page("/api/v1/state")).Ended
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want the runs from %d to %d", got, first, last)
		}
	}
	a.weigh(id, app.ExactOnly)
	a.stop()
	a.start()
	a.page("/api/v1/state", `"ended":[]`)
	for range 3 {
		a.weigh(id, app.ExactOnly)
	}
	expect(2, 4)
	for range 48 {
		a.weigh(id, app.ExactOnly)
	}
	expect(3, 52)
}

func lastError(conn *websocket.Conn) (err error) {
	for err == nil {
		_, _, err = conn.ReadMessage()
	}
	return err
}

func TestAClientThatBlocksAWriteIsDroppedWhileOthersGoOn(t *testing.T) {
	a := newApp(t, func(a *testServer) {
		a.connState = func(conn net.Conn, _ http.ConnState) {
			_ = conn.(*net.TCPConn).SetWriteBuffer(64 << 10) // A few messages fill it. It fails once closed.
		}
	})
	for i := range pages.SourcesPerPage {
		a.addSource(fmt.Sprint(i, ".csv"))
	}
	a.server.live.Limits.WriteWait = time.Second
	a.dial("?view=sources", bearer())
	reader, _ := a.dial("?view=sources", bearer())
	for n, deadline := 0, time.Now().Add(patience); a.server.live.OpenSockets() == 2; n++ {
		name := fmt.Sprint("!renamed ", n, ".")
		a.expect(200, "PATCH", sourcePath(1), fmt.Sprintf(`{"name": %q}`, name))
		for view := (live.View{}); !strings.Contains(view.HTML, name); {
			a.check(reader.ReadJSON(&view))
		}
		if time.Now().After(deadline) {
			t.Fatal("the client that never reads was kept")
		}
	}
	a.expect(204, "DELETE", sourcePath(1), "")
	a.check(reader.ReadJSON(new(live.View)))
}

func TestAPageIsSentOnlyWhenItChanges(t *testing.T) {
	a := newApp(t)
	id := a.addSource("a.csv")
	conn, _ := a.dial("?view=source&id=1", bearer())
	var view live.View
	a.check(conn.ReadJSON(&view))
	a.addSource("b.csv")
	a.page("/api/v1/state?view=source&id=1") // The frame that follows that change has now been drawn.
	a.expect(200, "PATCH", sourcePath(id), `{"name": "Renamed"}`)
	a.check(conn.ReadJSON(&view))
	if !strings.Contains(view.HTML, "Renamed") {
		t.Errorf("the same page was sent again")
	}
	a.expect(200, "PATCH", sourcePath(id), `{"name": "Polled"}`)
	a.page("/api/v1/state?view=source&id=1", "Polled")
}

func TestAClientThatSaysTooMuchIsDropped(t *testing.T) {
	a := newApp(t)
	for _, c := range []struct{ kind, bytes, times, want int }{
		{websocket.TextMessage, live.MaxIncomingBytes + 1, 1, websocket.CloseMessageTooBig},
		{websocket.TextMessage, live.MaxIncomingBytes, live.MaxIncomingAMinute + 1, websocket.ClosePolicyViolation},
		{websocket.PingMessage, 1, live.MaxIncomingAMinute + 1, websocket.ClosePolicyViolation},
	} {
		conn, _ := a.dial("", bearer())
		for range c.times {
			a.check(conn.WriteMessage(c.kind, make([]byte, c.bytes)))
		}
		if err := lastError(conn); !websocket.IsCloseError(err, c.want) {
			t.Errorf("%+v: the socket ended with %v", c, err)
		}
	}
}

func TestSocketsAreGuarded(t *testing.T) {
	a := newApp(t)
	cookie := a.signIn()
	for origin, want := range map[string]int{a.http.URL: 101, "http://elsewhere.example": 403, "http://127.0.0.1:1": 403, "null": 403} {
		_, status := a.dial("", http.Header{"Cookie": {cookie}, "Origin": {origin}})
		if status != want {
			t.Errorf("Origin %s gave %d, want %d", origin, status, want)
		}
	}

	conn, _ := a.dial("", http.Header{"Cookie": {cookie}})
	a.anonymous("POST", "/signout", "", "Cookie", cookie)
	if err := lastError(conn); !websocket.IsCloseError(err, websocket.ClosePolicyViolation) {
		t.Errorf("after signing out, the socket ended with %v", err)
	}

	eventually(t, func() (bool, any) { return a.server.live.OpenSockets() == 0, a.server.live.OpenSockets() })
	a.server.live.Limits.Sockets = 1
	_, status := a.dial("", bearer())
	if status != http.StatusSwitchingProtocols {
		t.Errorf("the last socket within the limit gave %d", status)
	}
	_, status = a.dial("", bearer())
	if status != http.StatusServiceUnavailable {
		t.Errorf("one socket too many gave %d", status)
	}
}
