package api

import (
	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/web"
)

// registerDownloads gives the calls that pages link to a second address. Outside /api, a failure is
// a page that says why, and a browser that has been signed out is asked to sign in.
func (h handler) registerDownloads(e *echo.Echo) {
	downloads := e.Group(web.DownloadRoot)
	downloads.GET("/export", h.exportSources)
	downloads.GET("/reports/:id", h.downloadReport)
	downloads.GET("/sources/:id/blocks", h.listBlocks, request.NoTimeLimit)
	downloads.GET("/plan", h.withSettings(h.getPlan), request.NoTimeLimit)
	downloads.GET("/plan/schedule", h.withSettings(h.getLoadSchedule))
}
