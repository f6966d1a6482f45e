package handlers

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/gorilla/websocket"
	"github.com/labstack/echo/v4"
)

const (
	socketPath = "/ws"
	maxSockets = 1000

	// Clients have nothing to say, though some ping, or send a word to keep a proxy awake.
	maxIncomingBytes   = 512
	maxIncomingAMinute = 600
)

// socketTimes are fields so that tests can shorten them.
type socketTimes struct {
	// heartbeat is the longest gap between two pings, each with the state, as a script cannot see pings.
	heartbeat, pongWait, writeWait time.Duration
}

func usualSocketTimes() socketTimes {
	return socketTimes{heartbeat: 20 * time.Second, pongWait: time.Minute, writeWait: 10 * time.Second}
}

func (s *Server) serveSocket(c echo.Context) error {
	select {
	case s.sockets <- struct{}{}:
		defer func() { <-s.sockets }()
	default:
		return refusal(http.StatusServiceUnavailable, "the server already has %d websockets open; poll /api/v1/state", cap(s.sockets))
	}
	r := c.Request()
	view, draw := s.sharedState(r)
	first := s.feed.fresh(view, draw)
	if _, err := first.message(); err != nil {
		return err
	}

	// With no CheckOrigin, the upgrader refuses an Origin that differs from the Host.
	var refused error
	upgrader := websocket.Upgrader{EnableCompression: true, Error: func(_ http.ResponseWriter, _ *http.Request, status int, reason error) {
		refused = refusal(status, "%v", reason)
	}}
	if conn, err := upgrader.Upgrade(c.Response(), r, nil); err == nil {
		s.stream(c, conn, first, func() *frame { return s.feed.frame(view, draw) })
	}
	return refused
}

// stream is the socket's only writer of messages. It sends the newest frame whenever the client is
// ready for one, so a slow client misses frames and delays nothing else.
func (s *Server) stream(c echo.Context, conn *websocket.Conn, present *frame, nextFrame func() *frame) {
	defer func() { _ = conn.Close() }() // Nothing is left to tell a client that has gone.
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		defer func() { _ = conn.Close() }() // This ends a write that is stuck.
		s.times.discardIncoming(conn)
	}()
	heartbeat := time.NewTicker(s.times.heartbeat)
	defer heartbeat.Stop()

	var sent, signOuts uint64
	for beat := true; ; present = nextFrame() {
		m, err := present.message()
		select {
		case <-s.closing: // The database may have closed under the drawing.
			sayGoodbye(conn, websocket.CloseGoingAway, "the server is stopping")
			return
		default:
		}
		if err != nil {
			s.config.Log.Error("could not draw a live update", "error", s.withoutSecrets(c, err))
			return
		}
		// A query for each tab at each frame would crowd out the pages' own.
		if now := s.signOuts.Load(); beat || now != signOuts {
			if allowed, _ := s.authorized(c.Request()); !allowed { // An error, too, is no permission.
				sayGoodbye(conn, websocket.ClosePolicyViolation, "signed out")
				return
			}
			signOuts = now
		}
		if beat || m.digest != sent {
			if conn.SetWriteDeadline(time.Now().Add(s.times.writeWait)) != nil || conn.WritePreparedMessage(m.prepared) != nil {
				return
			}
			sent, beat = m.digest, false
		}
		select {
		case <-present.outdated:
		case <-heartbeat.C:
			if beat = true; conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(s.times.writeWait)) != nil {
				return
			}
		case <-gone:
			return
		case <-s.closing:
		}
		select {
		case <-present.expired:
		case <-s.closing:
		}
	}
}

// discardIncoming handles pings, pongs and the client's close, and returns when the client is gone.
func (t socketTimes) discardIncoming(conn *websocket.Conn) {
	heard, since := 0, time.Now()
	hear := func() error {
		if time.Since(since) > time.Minute {
			heard, since = 0, time.Now()
		}
		if heard++; heard <= maxIncomingAMinute {
			return nil
		}
		reason := fmt.Sprintf("more than %d messages in a minute", maxIncomingAMinute)
		sayGoodbye(conn, websocket.ClosePolicyViolation, reason)
		return errors.New(reason)
	}
	extend := func() error { return conn.SetReadDeadline(time.Now().Add(t.pongWait)) }
	answer := conn.PingHandler()
	conn.SetPingHandler(func(data string) error { return errors.Join(answer(data), hear()) })
	conn.SetPongHandler(func(string) error { return errors.Join(extend(), hear()) })
	conn.SetReadLimit(maxIncomingBytes)
	for err := extend(); err == nil; {
		if _, _, err = conn.NextReader(); err == nil {
			err = hear()
		}
	}
}

func sayGoodbye(conn *websocket.Conn, code int, reason string) {
	// The connection closes next, whether or not this arrives.
	_ = conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason), time.Now().Add(time.Second))
}
