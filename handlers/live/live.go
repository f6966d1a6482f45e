// Package live keeps open pages and scripts up to date, over a websocket or by polling.
//
// Each message is a whole state, so a slow client can skip some. A message goes out of date when the
// event log grows or when the progress of a run changes.
package live

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
)

// SocketPath is the route of the websocket.
const SocketPath = "/ws"

// Config is the parts of a Server.
type Config struct {
	App *app.Service
	// View loads the page that a query describes.
	View func(ctx context.Context, query url.Values) (web.Page, error)
	// SignedIn reports whether the credentials of a request still hold.
	SignedIn func(r *http.Request) bool
	// LogError logs a failure that no response can report.
	LogError func(c echo.Context, message string, err error)
}

// Limits protect the server from clients that are too many, or that have gone.
type Limits struct {
	Sockets int64
	// Heartbeat is the longest gap between two pings. Each comes with a message, since a page's script
	// cannot see pings.
	Heartbeat           time.Duration
	PongWait, WriteWait time.Duration
}

// Server serves the websocket and /api/v1/state.
type Server struct {
	// Limits may be changed while no socket is open.
	Limits Limits

	config  Config
	log     *logReader
	frames  *frameCache
	sockets atomic.Int64
	closing chan struct{}
	// Close ends the websockets, which [http.Server.Shutdown] leaves open.
	Close func()
}

// New makes a Server that reads the event log from its present end.
func New(ctx context.Context, config Config) (*Server, error) {
	cursor, err := config.App.LastEventID(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the event log: %w", err)
	}
	s := &Server{
		Limits:  Limits{Sockets: 1000, Heartbeat: 20 * time.Second, PongWait: time.Minute, WriteWait: 10 * time.Second},
		config:  config,
		log:     &logReader{app: config.App, cursor: cursor},
		closing: make(chan struct{}),
	}
	s.frames = newFrameCache(config.App, s.OpenSockets)
	s.Close = sync.OnceFunc(func() { close(s.closing) })
	return s, nil
}

// Register adds the routes.
func (s *Server) Register(e *echo.Echo) {
	e.GET(SocketPath, s.serveSocket)
	e.GET("/api/v1/state", s.serveState)
}

// OpenSockets is the number of websockets that are open.
func (s *Server) OpenSockets() int { return int(s.sockets.Load()) }
