// Package pages serves the HTML pages and their forms. A handler reads the request, calls package app,
// and renders a component of package web.
package pages

import (
	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
)

// Handler serves the pages.
type Handler struct {
	App *app.Service
	// MaxUploadBytes is shown to the user. Package handlers enforces it.
	MaxUploadBytes int64

	notices *noticeList
}

// Register adds the routes of the pages.
func (h Handler) Register(e *echo.Echo) {
	h.notices = new(noticeList)
	e.POST("/undo", h.undo)

	e.GET("/", h.showView(sourcesView), h.showsNotice, h.checksFiles(h.listedIDs))
	e.GET("/sources/:id", h.showView(sourceView), h.checksFiles(addressedID))
	e.GET("/runs/:id", h.showView(runView))
	e.GET("/compare", h.showView(compareView), h.checksFiles(h.comparedIDs))

	e.GET("/incidents", h.showView(incidentsView), h.showsNotice)
	e.GET("/incidents/:id", h.showView(incidentView))
	e.POST("/incidents/:id/acknowledge", h.acknowledgeIncident)
	e.POST("/incidents/acknowledge", h.acknowledgeSelection)

	e.GET("/sources/new", h.showNewSource)
	e.POST("/sources", h.addSource)
	e.POST("/sources/preview", h.showPreview)
	e.POST("/sources/due-times", showDueTimes)
	e.GET("/sources/:id/edit", h.showEditSource)
	e.POST("/sources/:id", h.editSource)
	e.GET("/sources/:id/delete", h.showDeleteSource)
	e.POST("/sources/:id/delete", h.deleteSource)

	e.GET("/browse", h.showBrowse)
	e.GET("/sources/bulk", h.showAddFolder)
	e.POST("/sources/bulk", h.addFolder)
	e.POST("/sources/bulk/preview", h.previewFolder)
	e.GET("/sources/import", showImport)
	e.POST("/sources/import", h.importSources)
	e.POST("/sources/import/preview", h.previewImport)
	e.GET("/sources/upload", h.showUpload)
	e.POST("/samples", h.addSamples)

	e.POST("/sources/:id/reading", h.chooseReading)
	e.POST("/sources/:id/runs", h.startRun)
	e.POST("/runs", h.startRuns(h.matchingIDs))
	e.POST("/runs/:id/repeat", h.repeatRun)
	e.POST("/runs/:id/cancel", h.cancelRun)
	e.POST("/runs/cancel", h.cancelAllRuns)

	e.POST("/selection/runs", h.startRuns(h.selectedIDs))
	e.POST("/selection/group", h.groupSelection)
	e.POST("/selection/expect", h.openExpectSelection)
	e.GET("/selection/expect", h.showExpectSelection)
	e.POST("/selection/expect/save", h.saveExpectSelection)
	e.GET("/selection/delete", h.showDeleteSelection)
	e.POST("/selection/delete", h.deleteSelection)
	e.POST("/selection/report", h.createReport, request.NoTimeLimit)

	e.GET("/sources/:id/columns", h.showColumns, request.NoTimeLimit)
	e.GET("/sources/:id/keys", h.showKeys, request.NoTimeLimit)
	e.GET("/plan/advice", h.showAdvice, request.NoTimeLimit)

	e.GET("/plan", h.showPlan(orderTab), h.showsNotice)
	e.POST("/plan", h.planForm(orderTab, "/plan", h.saveWorkers))
	e.GET("/plan/schema", h.showPlan(schemaTab), h.showsNotice)
	e.POST("/plan/schema", h.planForm(schemaTab, "/plan", h.saveSchema))
	e.POST("/plan/schema/delete", h.planForm(schemaTab, "/plan/schema", h.removeSchema))
	e.GET("/plan/size", h.showPlan(sizeTab))
	e.POST("/plan/size", h.planForm(sizeTab, "/plan/size", h.saveTarget))
	e.GET("/plan/forecast", h.showPlan(forecastTab), h.showsNotice)
	e.POST("/plan/forecast", h.planForm(forecastTab, "/plan/forecast", h.saveRates))
	e.GET("/plan/trial", h.showTrial)
	e.POST("/plan/trial", h.planForm(trialTab, "/plan/trial", h.startTrial))
	e.POST("/plan/trial/cancel", h.planForm(trialTab, "/plan/trial", h.cancelTrial))
	e.POST("/plan/trial/delete", h.planForm(trialTab, "/plan/forecast", h.removeTrial))
	e.GET("/plan/blocks", h.showPlan(blocksTab))
	e.GET("/plan/reconcile", h.showPlan(reconcileTab))
	e.POST("/plan/reconcile", h.reconcile)
	e.GET("/plan/reconcile/database", h.reconcileDatabase, request.NoTimeLimit)

	h.registerChannels(e)

	e.GET("/reports", h.showReports)
	e.POST("/reports", h.createReport, request.NoTimeLimit)
	e.GET("/reports/:id", h.showReport)
	e.POST("/reports/:id", h.editReport)
	e.POST("/reports/:id/share", h.shareReport)
	e.POST("/reports/:id/unshare", h.unshareReport)
	e.GET("/reports/:id/delete", h.showDeleteReport)
	e.POST("/reports/:id/delete", h.deleteReport)

	e.GET("/schedules/new", h.showNewSchedule)
	e.POST("/schedules", h.addSchedule)
	e.GET("/schedules/:id", h.showView(scheduleView))
	e.GET("/schedules/:id/edit", h.showEditSchedule)
	e.POST("/schedules/:id", h.editSchedule)
	e.POST("/schedules/:id/run", scheduleButton(h.App.RunSchedule))
	e.POST("/schedules/:id/pause", scheduleButton(h.setPaused(true)))
	e.POST("/schedules/:id/resume", scheduleButton(h.setPaused(false)))
	e.POST("/schedules/:id/share", scheduleButton(h.App.ShareSchedule))
	e.POST("/schedules/:id/unshare", scheduleButton(h.App.UnshareSchedule))
	e.GET("/schedules/:id/delete", h.showDeleteSchedule)
	e.POST("/schedules/:id/delete", h.deleteSchedule)

	e.GET(SharedPath, h.withSharedReport(showSharedReport))
	e.GET(SharedDownloadPath, h.withSharedReport(respond.Report))
	e.GET(SharedRoot, showNotShared)
	e.GET(SharedOtherPath, showNotShared)
}
