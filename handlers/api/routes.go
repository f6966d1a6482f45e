// Package api serves the JSON API that openapi.yaml describes.
package api

import (
	_ "embed"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/measure/app"
)

// OpenAPI is the specification of the API. The tests check every call that they make against it.
//
//go:embed openapi.yaml
var OpenAPI []byte

type handler struct{ app *app.Service }

// Register adds the API's routes, except /api/v1/state, which package live serves.
func Register(e *echo.Echo, service *app.Service) {
	h := handler{service}
	h.registerDownloads(e)
	v1 := e.Group("/api/v1")
	v1.GET("/openapi.yaml", func(c echo.Context) error { return c.Blob(http.StatusOK, yamlType, OpenAPI) })

	v1.GET("/sources", h.listSources)
	v1.POST("/sources", h.addSource)
	v1.GET("/sources/:id", h.getSource)
	v1.PATCH("/sources/:id", h.editSource)
	v1.DELETE("/sources/:id", h.deleteSource)
	v1.POST("/sources/delete", h.deleteSources)
	v1.POST("/sources/group", h.groupSources)
	v1.POST("/sources/expect", h.setExpectations)

	v1.GET("/browse", h.browse)
	v1.POST("/preview", h.preview)
	v1.POST("/sources/bulk", h.addFolder)
	v1.POST("/import", h.importSources)
	v1.GET("/export", h.exportSources)
	v1.POST("/uploads", h.upload)
	v1.POST("/samples", h.addSamples)

	v1.GET("/summary", h.getSummary)
	v1.GET("/groups", h.listGroups)
	v1.GET("/comparisons", h.listComparisons)
	v1.GET("/sources/:id/deliveries", h.listDeliveries)
	v1.POST("/check", h.check, request.NoTimeLimit)

	v1.GET("/incidents", h.listIncidents)
	v1.GET("/incidents/:id", h.getIncident)
	v1.POST("/incidents/:id/acknowledge", h.acknowledgeIncident)
	v1.POST("/incidents/acknowledge", h.acknowledgeIncidents)

	v1.GET("/sources/:id/runs", h.listRuns)
	v1.POST("/sources/:id/runs", h.startRun)
	v1.POST("/runs", h.startRuns)
	v1.GET("/runs/:id", h.getRun)
	v1.GET("/runs/:id/files", h.listFiles)
	v1.POST("/runs/:id/cancel", h.cancelRun)
	v1.POST("/runs/cancel", h.cancelAllRuns)

	v1.GET("/reports", h.listReports)
	v1.POST("/reports", h.createReport, request.NoTimeLimit)
	v1.GET("/reports/:id", h.getReport)
	v1.PATCH("/reports/:id", h.editReport)
	v1.DELETE("/reports/:id", h.deleteReport)
	v1.GET("/reports/:id/download", h.downloadReport)
	v1.POST("/reports/:id/share", h.shareReport)
	v1.DELETE("/reports/:id/share", h.unshareReport)

	v1.GET("/schedules", h.listSchedules)
	v1.POST("/schedules", h.addSchedule)
	v1.GET("/schedules/:id", h.getSchedule)
	v1.PATCH("/schedules/:id", h.editSchedule)
	v1.DELETE("/schedules/:id", h.deleteSchedule)
	v1.POST("/schedules/:id/run", h.runSchedule)
	v1.POST("/schedules/:id/share", h.shareSchedule)
	v1.DELETE("/schedules/:id/share", h.unshareSchedule)

	v1.GET("/sources/:id/columns", h.getColumns, request.NoTimeLimit)
	v1.GET("/sources/:id/keys", h.weighKeys, request.NoTimeLimit)
	v1.GET("/sources/:id/advice", h.adviseBlocks, request.NoTimeLimit)
	v1.GET("/sources/:id/blocks", h.listBlocks, request.NoTimeLimit)

	v1.GET("/plan", h.withSettings(h.getPlan), request.NoTimeLimit)
	v1.GET("/plan/schedule", h.withSettings(h.getLoadSchedule))
	v1.GET("/plan/pace", h.withSettings(getRates))
	v1.PATCH("/plan/pace", h.withSettings(h.editRates))
	v1.GET("/plan/schema", h.withSettings(getSchema))
	v1.PUT("/plan/schema", h.withSettings(h.putSchema))
	v1.DELETE("/plan/schema", h.deleteSchema)
	v1.POST("/plan/reconcile", h.withSettings(h.reconcile), request.NoTimeLimit)

	h.registerChannels(v1)

	v1.GET("/databases", h.listDatabases)
	v1.GET("/plan/trial", h.getTrial)
	v1.POST("/plan/trial", h.startTrial)
	v1.DELETE("/plan/trial", h.deleteTrial)
	v1.POST("/plan/trial/cancel", h.cancelTrial)
}
