// Package handlers speaks HTTP: the pages, the JSON API, the websocket and signing in.
package handlers

import (
	_ "embed"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/gzhttp"
	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/store"
	"github.com/weighbridge/weighbridge/web/planpage"
)

//go:embed openapi.yaml
var openAPI []byte

// Config is what a Server works with.
type Config struct {
	App   *app.Service
	Store *store.Store
	Log   *slog.Logger
	// Dirs are the served folders, for showing to the user.
	Dirs []string
	// Hosts are the names, besides localhost and IP addresses, by which the server may be reached.
	Hosts []string

	// MaxUploadBytes is the size of the largest file that may be uploaded.
	MaxUploadBytes int64

	Token string
	// TokenFile is where the user can find Token, or "" if it came from the environment.
	TokenFile string
	// Instance tells this server's cookie from that of another on the same host.
	Instance string
}

// Server is the whole web app, as an http.Handler.
type Server struct {
	config     Config
	echo       *echo.Echo
	compressed http.Handler
	link       signInLink
	signOuts   atomic.Uint64
	feed       *feed
	times      socketTimes
	sockets    chan struct{}
	closing    chan struct{}
	closeOnce  sync.Once
}

// New makes a Server.
func New(config Config) *Server {
	s := &Server{config: config, echo: echo.New(), sockets: make(chan struct{}, maxSockets), closing: make(chan struct{})}
	s.feed, s.times = newFeed(func() int { return len(s.sockets) }, config.App.Changed), usualSocketTimes()
	e := s.echo
	s.compressed = gzhttp.GzipHandler(e)
	// A proxy on a public address is believed too: a client that lies misleads only itself.
	e.SchemeExtractor = echo.LegacySchemeExtractor()
	e.HTTPErrorHandler = s.showError
	e.Use(recoverPanic, secureHeaders, s.checkHost, refuseCrossSite(), s.requireToken, s.limitBody)

	e.GET(healthPath, func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	e.GET(assetsPath, serveAsset)
	e.GET(signInPath, s.showSignIn)
	e.POST(signInPath, s.signIn)
	e.POST("/signout", s.signOut)
	e.GET(sharedPath, s.shared(showShared))
	e.GET(sharedDownloadPath, s.shared(downloadReport))
	s.routePages(e)
	s.routeAPI(e)
	return s
}

func (s *Server) routePages(e *echo.Echo) {
	e.GET("/", s.showView(dashboardView))
	e.GET("/compare", s.showView(compareView))
	e.GET("/sources/new", s.showNewSource)
	e.POST("/sources", s.addSource)
	e.POST("/sources/preview", s.showPreview)
	e.GET("/sources/:id", s.showView(sourceView))
	e.GET("/sources/:id/edit", s.showEditSource)
	e.POST("/sources/:id", s.editSource)
	e.GET("/sources/:id/delete", s.showDeleteSource)
	e.POST("/sources/:id/delete", s.deleteSource)
	e.POST("/sources/:id/runs", s.weighSource)
	e.POST("/runs", s.weighMany(s.matching))
	e.POST("/runs/cancel", s.cancelAll)
	e.GET("/runs/:id", s.showView(runView))
	e.POST("/runs/:id/cancel", s.cancelRun)
	e.POST("/runs/:id/repeat", s.repeatRun)
	e.POST("/samples", s.addSamples)
	e.POST("/selection/runs", s.weighMany(s.selected))
	e.POST("/selection/group", s.groupSelection)
	e.POST("/selection/delete", s.deleteSelection)
	e.GET("/browse", s.showBrowse)
	e.GET("/sources/bulk", s.showBulk)
	e.POST("/sources/bulk", s.addBulk)
	e.POST("/sources/bulk/preview", s.previewBulk)
	e.GET("/sources/upload", s.showUpload)
	e.GET(importPath, s.showImport)
	e.POST(importPath, s.importSources)
	e.POST(importPreviewPath, s.previewImport)
	e.GET("/sources/:id/keys", s.showKeys, patient)

	e.GET("/plan", s.showPlanning(planpage.OrderTab))
	e.POST("/plan", s.changePlanning(planpage.OrderTab, "/plan", s.changeWorkers))
	e.GET(schemaPath, s.showPlanning(planpage.SchemaTab))
	e.POST(schemaPath, s.changePlanning(planpage.SchemaTab, "/plan", s.changeSchema))
	e.POST("/plan/schema/delete", s.changePlanning(planpage.SchemaTab, schemaPath, s.removeSchema))
	e.GET("/plan/forecast", s.showPlanning(planpage.ForecastTab))
	e.POST("/plan/forecast", s.changePlanning(planpage.ForecastTab, "/plan/forecast", s.changePace))
	e.GET("/plan/blocks", s.showPlanning(planpage.BlocksTab))
	e.GET("/plan/advice", s.showAdvice, patient)
	e.GET(reconcilePath, s.showPlanning(planpage.ReconcileTab))
	e.POST(reconcilePath, s.showReconciliation)

	e.GET("/reports", s.showReports)
	e.POST("/reports", s.addReport)
	e.POST("/selection/report", s.addReport)
	e.GET("/reports/:id", s.showReport)
	e.POST("/reports/:id", s.editCaption)
	e.POST("/reports/:id/share", func(c echo.Context) error { return backToReport(c, s.share(c)) })
	e.POST("/reports/:id/unshare", func(c echo.Context) error { return backToReport(c, s.unshare(c)) })
	e.GET("/reports/:id/delete", s.showDeleteReport)
	e.POST("/reports/:id/delete", s.deleteReport)
}

func (s *Server) routeAPI(e *echo.Echo) {
	e.GET(socketPath, s.serveSocket)
	e.GET("/api/v1/state", s.apiState)
	e.POST("/api/v1/preview", s.apiPreview)
	e.GET("/api/v1/sources", s.apiListSources)
	e.POST("/api/v1/sources", s.apiAddSource)
	e.POST("/api/v1/sources/bulk", s.apiBulk)
	e.POST("/api/v1/sources/delete", s.apiDeleteSources)
	e.GET("/api/v1/summary", s.apiSummary)
	e.GET("/api/v1/groups", s.apiGroups)
	e.GET("/api/v1/browse", s.apiBrowse)
	e.POST(uploadPath, s.apiUpload)
	e.POST(apiImportPath, s.apiImport)
	e.GET("/api/v1/export", s.apiExport)
	e.GET("/api/v1/sources/:id/deliveries", s.apiListDeliveries)
	e.GET("/api/v1/sources/:id", s.apiSource)
	e.PATCH("/api/v1/sources/:id", s.apiEditSource)
	e.DELETE("/api/v1/sources/:id", s.apiDeleteSource)
	e.GET("/api/v1/sources/:id/runs", s.apiListRuns)
	e.POST("/api/v1/sources/:id/runs", s.apiWeighSource)
	e.POST("/api/v1/runs", s.apiWeighMany)
	e.GET("/api/v1/runs/:id", s.apiRun)
	e.GET("/api/v1/runs/:id/files", s.apiListFiles)
	e.POST("/api/v1/runs/:id/cancel", s.apiCancelRun)
	e.POST("/api/v1/runs/cancel", s.apiCancelAll)
	e.POST("/api/v1/sources/group", s.apiGroupSources)
	e.POST("/api/v1/samples", s.apiAddSamples)
	e.GET("/api/v1/comparisons", s.apiComparisons)
	e.GET("/api/v1/openapi.yaml", func(c echo.Context) error { return c.Blob(http.StatusOK, "application/yaml", openAPI) })

	e.GET("/api/v1/reports", s.apiListReports)
	e.POST("/api/v1/reports", s.apiAddReport)
	e.GET("/api/v1/reports/:id", s.apiReport)
	e.PATCH("/api/v1/reports/:id", s.apiEditReport)
	e.DELETE("/api/v1/reports/:id", s.apiDeleteReport)
	e.GET("/api/v1/reports/:id/download", s.apiDownloadReport)
	e.POST("/api/v1/reports/:id/share", s.apiShareReport)
	e.DELETE("/api/v1/reports/:id/share", func(c echo.Context) error { return noContent(c, s.unshare(c)) })

	e.GET("/api/v1/sources/:id/keys", s.apiKeys, patient)
	e.GET("/api/v1/sources/:id/advice", s.apiAdvice, patient)
	e.GET("/api/v1/sources/:id/blocks", s.apiBlocks, patient)
	e.GET("/api/v1/plan", s.scoped(s.apiPlan))
	e.GET("/api/v1/plan/schedule", s.scoped(s.apiSchedule))
	e.GET("/api/v1/plan/pace", s.scoped(apiPace))
	e.PATCH("/api/v1/plan/pace", s.scoped(s.apiEditPace))
	e.GET(apiSchemaPath, s.scoped(apiSchema))
	e.PUT(apiSchemaPath, s.scoped(s.apiPutSchema))
	e.DELETE(apiSchemaPath, s.scoped(s.apiDeleteSchema))
	e.POST(apiReconcilePath, s.scoped(s.apiReconcile))
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// A body that is over its limit must meet the server's own writer, which then closes the connection.
	if r.Method == http.MethodGet && r.URL.Path != socketPath {
		s.compressed.ServeHTTP(w, r)
	} else {
		s.echo.ServeHTTP(w, r)
	}
}

// Close ends the websockets, which [http.Server.Shutdown] leaves alone.
func (s *Server) Close() { s.closeOnce.Do(func() { close(s.closing) }) }
