package handlers

import (
	"crypto/rand"
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/reportpage"
)

// These routes need no token. Their only way to a report is [store.Store.SharedReport], which redacts it.
const (
	sharedPath         = "/shared/:code"
	sharedDownloadPath = "/shared/:code/download"
)

// shareURL is "" for a report that is not shared.
func shareURL(c echo.Context, entry app.ReportEntry) string {
	if entry.ShareCode == "" {
		return ""
	}
	return c.Scheme() + "://" + c.Request().Host + "/shared/" + entry.ShareCode
}

func (s *Server) share(c echo.Context) error {
	return s.config.Store.ShareReport(c.Request().Context(), pathID(c), rand.Text())
}

func (s *Server) unshare(c echo.Context) error {
	return s.config.Store.UnshareReport(c.Request().Context(), pathID(c))
}

// shared makes the handler of a share link. One that was revoked answers as one that never was.
func (s *Server) shared(send func(echo.Context, report.Report) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Response().Header().Set("X-Robots-Tag", "noindex")
		r, err := s.config.Store.SharedReport(c.Request().Context(), c.Param("code"))
		if errors.Is(err, app.ErrNotFound) {
			return render(c, http.StatusNotFound, web.Page{Title: "No report here", Content: reportpage.NotSharedPage()})
		} else if err != nil {
			return err
		}
		return send(c, r)
	}
}

func showShared(c echo.Context, r report.Report) error {
	return render(c, http.StatusOK, web.Page{Title: r.Title, Content: reportpage.SharedPage(r, "/shared/"+c.Param("code")+"/download"), ShowsReport: true})
}
