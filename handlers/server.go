// Package handlers speaks HTTP. It guards every request, signs browsers in, and passes the request on
// to package pages, api, live or metrics. All of them reach the data through package app.
package handlers

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/klauspost/compress/gzhttp"
	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/api"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/handlers/live"
	"github.com/weighbridge/weighbridge/handlers/metrics"
	"github.com/weighbridge/weighbridge/handlers/pages"
	"github.com/weighbridge/weighbridge/measure/app"
)

// Config is the parts and settings of a Server.
type Config struct {
	App *app.Service
	Log *slog.Logger
	// Hosts are the names, besides localhost and IP addresses, by which the server may be reached.
	Hosts []string
	// PublicURL is what share links start with, or "" for the address of each request.
	PublicURL string
	// MaxUploadBytes is the size of the largest file that may be uploaded.
	MaxUploadBytes int64

	// Token is the server's token, which the Server keeps out of its log.
	Token string
	// TokenFile is where the user can find Token, or "" if it came from the environment.
	TokenFile string
	// Instance tells this server's cookie from that of another server on the same host.
	Instance string
}

// Server is the whole web app, as an http.Handler.
type Server struct {
	config     Config
	echo       *echo.Echo
	compressed http.Handler
	live       *live.Server
}

// New makes a Server.
func New(ctx context.Context, config Config) (*Server, error) {
	e := echo.New()
	s := &Server{config: config, echo: e, compressed: gzhttp.GzipHandler(e)}
	site := pages.Handler{App: config.App, MaxUploadBytes: config.MaxUploadBytes}
	var err error
	s.live, err = live.New(ctx, live.Config{App: config.App, View: site.View, SignedIn: s.signedIn, LogError: s.logError})
	if err != nil {
		return nil, err
	}
	// X-Forwarded-Proto is trusted from any address, since a client that lies misleads only itself.
	e.SchemeExtractor = echo.LegacySchemeExtractor()
	e.HTTPErrorHandler = s.sendError
	e.Use(recoverPanic, secureHeaders, s.checkHost, refuseCrossSite(), s.requireSignIn, s.limitBody, respond.WithPublicURL(config.PublicURL))

	e.GET(healthPath, func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	e.GET(assetsPath, serveAsset)
	e.GET(signInPath, s.showSignIn)
	e.POST(signInPath, s.signIn)
	e.POST("/signout", s.signOut)
	site.Register(e)
	api.Register(e, config.App)
	metrics.Register(e, config.App)
	s.live.Register(e)
	return s, nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Only net/http's own writer closes the connection after a body that is over its limit, so a request
	// that may have a body does not go through the compressor.
	if r.Method == http.MethodGet && r.URL.Path != live.SocketPath {
		s.compressed.ServeHTTP(w, r)
	} else {
		s.echo.ServeHTTP(w, r)
	}
}

// Close ends the websockets, which [http.Server.Shutdown] leaves open.
func (s *Server) Close() { s.live.Close() }
