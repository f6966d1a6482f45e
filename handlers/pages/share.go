package pages

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/reportpage"
)

// The routes of a share link need no token. They reach a report only through
// [app.Service.SharedReport], which redacts it.
const (
	SharedPath         = "/shared/:code"
	SharedDownloadPath = "/shared/:code/download"
	// SharedRoot and SharedOtherPath catch a link that was cut short or mangled.
	SharedRoot      = "/shared"
	SharedOtherPath = "/shared/*"
)

func (h Handler) shareReport(c echo.Context) error {
	id := request.ID(c)
	return redirect(c, web.ReportURL(id), h.App.ShareReport(c.Request().Context(), request.Actor(c), id))
}

func (h Handler) unshareReport(c echo.Context) error {
	id := request.ID(c)
	return redirect(c, web.ReportURL(id), h.App.UnshareReport(c.Request().Context(), request.Actor(c), id))
}

// withSharedReport gives a handler the report of a share link. A revoked link gets the same answer as
// one that never existed.
func (h Handler) withSharedReport(send func(echo.Context, report.Report) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Response().Header().Set("X-Robots-Tag", "noindex")
		r, err := h.App.SharedReport(c.Request().Context(), c.Param("code"))
		switch {
		case errors.Is(err, app.ErrNotFound):
			return showNotShared(c)
		case errors.Is(err, app.ErrNoReportYet):
			return respond.Page(c, http.StatusNotFound, web.Page{Title: "No report yet", Content: reportpage.NoReportYetPage(), Shared: true})
		case err != nil:
			return err
		default:
			return send(c, r)
		}
	}
}

func showSharedReport(c echo.Context, r report.Report) error {
	content := reportpage.SharedPage(r, web.SharedURL(c.Param("code"))+"/download")
	return respond.Page(c, http.StatusOK, web.Page{Title: r.Title, Content: content, ShowsReport: true, Shared: true})
}

func showNotShared(c echo.Context) error {
	return respond.Page(c, http.StatusNotFound, web.Page{Title: "No report here", Content: reportpage.NotSharedPage(), Shared: true})
}
