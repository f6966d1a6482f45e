package handlers

import (
	"context"
	"net/http"
	"time"

	"github.com/gorilla/websocket"
	"github.com/labstack/echo/v4"
)

const (
	socketPath = "/ws"
	maxSockets = 1000

	// A socket gets a ping and the state at least this often; a script cannot see pings.
	heartbeatEvery = 20 * time.Second
	pongWait       = 60 * time.Second
	writeWait      = 10 * time.Second
	// Clients have nothing to say.
	maxIncomingBytes = 512
)

func (s *Server) serveSocket(c echo.Context) error {
	select {
	case s.sockets <- struct{}{}:
		defer func() { <-s.sockets }()
	default:
		return refusal(http.StatusServiceUnavailable, "the server already has %d websockets open; poll /api/v1/state", cap(s.sockets))
	}
	r := c.Request()
	query := r.URL.Query()
	nextFrame := func() *frame {
		return s.feed.frame(query.Encode(), s.config.Runs.Changed(), func() ([]byte, error) {
			return s.state(context.WithoutCancel(r.Context()), query) // Other sockets share the frame.
		})
	}
	first := nextFrame()
	if _, err := first.message(); err != nil {
		return err
	}

	// With no CheckOrigin, the upgrader refuses an Origin that differs from the Host.
	var refused error
	upgrader := websocket.Upgrader{Error: func(_ http.ResponseWriter, _ *http.Request, status int, reason error) {
		refused = refusal(status, "%v", reason)
	}}
	if conn, err := upgrader.Upgrade(c.Response(), r, nil); err == nil {
		s.stream(r, conn, first, nextFrame)
	}
	return refused
}

// stream is the socket's only writer. It sends the newest frame whenever the client is ready for
// one, so a slow client misses frames and delays nothing else.
func (s *Server) stream(r *http.Request, conn *websocket.Conn, present *frame, nextFrame func() *frame) {
	defer func() { _ = conn.Close() }() // Nothing is left to tell a client that has gone.
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		discardIncoming(conn)
	}()
	heartbeat := time.NewTicker(heartbeatEvery)
	defer heartbeat.Stop()

	for ; ; present = nextFrame() {
		message, err := present.message()
		if err != nil {
			s.config.Log.Error("could not draw a live update", "error", err)
			return
		}
		if conn.SetWriteDeadline(time.Now().Add(writeWait)) != nil || conn.WriteMessage(websocket.TextMessage, message) != nil {
			return
		}
		select {
		case <-present.outdated:
		case <-heartbeat.C:
			if conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(writeWait)) != nil {
				return
			}
		case <-gone:
			return
		case <-s.closing:
			sayGoodbye(conn, websocket.CloseGoingAway, "the server is stopping")
			return
		}
		<-present.expired
		if allowed, _ := s.authorized(r); !allowed { // An error, too, is no permission.
			sayGoodbye(conn, websocket.ClosePolicyViolation, "signed out")
			return
		}
	}
}

// discardIncoming handles pongs and the client's close, and returns when the client is gone.
func discardIncoming(conn *websocket.Conn) {
	extend := func(string) error { return conn.SetReadDeadline(time.Now().Add(pongWait)) }
	conn.SetReadLimit(maxIncomingBytes)
	conn.SetPongHandler(extend)
	for err := extend(""); err == nil; {
		_, _, err = conn.ReadMessage()
	}
}

func sayGoodbye(conn *websocket.Conn, code int, reason string) {
	// The connection closes next, whether or not this arrives.
	_ = conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason), time.Now().Add(time.Second))
}
