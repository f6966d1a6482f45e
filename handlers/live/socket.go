package live

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/gorilla/websocket"
	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/respond"
)

// Clients have nothing to send, though some ping, or send a word to keep a proxy's connection open.
const (
	MaxIncomingBytes   = 512
	MaxIncomingAMinute = 600
)

func (s *Server) serveSocket(c echo.Context) error {
	defer s.sockets.Add(-1)
	if s.sockets.Add(1) > s.Limits.Sockets {
		return respond.Errorf(http.StatusServiceUnavailable,
			"the server already has %d websockets open; poll /api/v1/state", s.Limits.Sockets)
	}
	key, render := s.subscription(c.Request())
	first := s.frames.fresh(key, render)
	if _, err := first.message(); err != nil {
		return err
	}

	// With no CheckOrigin, the upgrader refuses an Origin that differs from the Host.
	var refused error
	upgrader := websocket.Upgrader{
		EnableCompression: true,
		Error: func(_ http.ResponseWriter, _ *http.Request, status int, reason error) {
			refused = respond.Errorf(status, "%v", reason)
		},
	}
	conn, err := upgrader.Upgrade(c.Response(), c.Request(), nil)
	if err == nil {
		s.stream(c, conn, first, func() *frame { return s.frames.get(key, render) })
	}
	return refused
}

// stream is a socket's only writer of messages. It sends the newest frame whenever the client is ready
// for one, so a slow client skips frames and delays nobody else.
func (s *Server) stream(c echo.Context, conn *websocket.Conn, current *frame, nextFrame func() *frame) {
	defer func() { _ = conn.Close() }() // An error means that the client has gone.
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		defer func() { _ = conn.Close() }() // Closing ends a write that is stuck.
		s.discardIncoming(conn)
	}()
	heartbeat := time.NewTicker(s.Limits.Heartbeat)
	defer heartbeat.Stop()

	var sentDigest uint64
	var checkedSignOut int64
	for heartbeatDue := true; ; current = nextFrame() {
		m, err := current.message()
		select {
		case <-s.closing: // The database may have closed during the rendering.
			sendClose(conn, websocket.CloseGoingAway, "the server is stopping")
			return
		default:
		}
		if err != nil {
			s.config.LogError(c, "could not draw a live update", err)
			return
		}
		// Checking every socket's sign-in at every frame would crowd out the queries of pages.
		lastSignOut := s.log.lastSignOut.Load()
		if (heartbeatDue || lastSignOut != checkedSignOut) && !s.config.SignedIn(c.Request()) {
			sendClose(conn, websocket.ClosePolicyViolation, "signed out")
			return
		}
		checkedSignOut = lastSignOut
		if heartbeatDue || m.digest != sentDigest {
			if conn.SetWriteDeadline(s.writeDeadline()) != nil || conn.WritePreparedMessage(m.prepared) != nil {
				return
			}
			sentDigest = m.digest
			heartbeatDue = false
		}
		select {
		case <-current.eventAppended:
		case <-current.progressed:
		case <-heartbeat.C:
			heartbeatDue = true
			if conn.WriteControl(websocket.PingMessage, nil, s.writeDeadline()) != nil {
				return
			}
		case <-gone:
			return
		case <-s.closing:
		}
		select {
		case <-current.expired:
		case <-s.closing:
		}
	}
}

func (s *Server) writeDeadline() time.Time { return time.Now().Add(s.Limits.WriteWait) }

// discardIncoming handles pings, pongs and the client's close, and returns when the client has gone.
func (s *Server) discardIncoming(conn *websocket.Conn) {
	var received int
	minuteStart := time.Now()
	countMessage := func() error {
		if time.Since(minuteStart) > time.Minute {
			received, minuteStart = 0, time.Now()
		}
		received++
		if received <= MaxIncomingAMinute {
			return nil
		}
		reason := fmt.Sprintf("more than %d messages in a minute", MaxIncomingAMinute)
		sendClose(conn, websocket.ClosePolicyViolation, reason)
		return errors.New(reason)
	}
	extendDeadline := func() error { return conn.SetReadDeadline(time.Now().Add(s.Limits.PongWait)) }
	sendPong := conn.PingHandler()
	conn.SetPingHandler(func(data string) error { return errors.Join(sendPong(data), countMessage()) })
	conn.SetPongHandler(func(string) error { return errors.Join(extendDeadline(), countMessage()) })
	conn.SetReadLimit(MaxIncomingBytes)
	err := extendDeadline()
	for err == nil {
		_, _, err = conn.NextReader()
		if err == nil {
			err = countMessage()
		}
	}
}

// sendClose ignores a failure, since the caller closes the connection next either way.
func sendClose(conn *websocket.Conn, code int, reason string) {
	_ = conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, reason), time.Now().Add(time.Second))
}
