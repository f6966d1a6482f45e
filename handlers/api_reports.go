package handlers

import (
	"bytes"
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/export"
)

type reportJSON struct {
	ID        int64           `json:"id"`
	Title     string          `json:"title"`
	Scope     string          `json:"scope"`
	CreatedAt time.Time       `json:"created_at"`
	Tally     report.Tally    `json:"tally"`
	Total     *weight.Figures `json:"total,omitempty"`
	ShareURL  string          `json:"share_url,omitempty"`
}

func newReportJSON(c echo.Context, e app.ReportEntry) reportJSON {
	return reportJSON{e.ID, e.Title, e.Scope, e.CreatedAt.UTC(), e.Tally, e.Total, shareURL(c, e)}
}

func (s *Server) sendReport(c echo.Context, status int, id int64) error {
	entry, err := s.config.Store.ReportEntry(c.Request().Context(), id)
	if err != nil {
		return err
	}
	return c.JSON(status, newReportJSON(c, entry))
}

func (s *Server) apiReport(c echo.Context) error { return s.sendReport(c, http.StatusOK, pathID(c)) }

func (s *Server) apiListReports(c echo.Context) error {
	page, err := readPage(c)
	if err != nil {
		return err
	}
	total, err := s.config.Store.ReportCount(c.Request().Context())
	if err != nil {
		return err
	}
	entries, err := s.config.Store.ReportEntries(c.Request().Context(), page)
	if err != nil {
		return err
	}
	reports := make([]reportJSON, len(entries))
	for i, entry := range entries {
		reports[i] = newReportJSON(c, entry)
	}
	return c.JSON(http.StatusOK, struct {
		Reports []reportJSON `json:"reports"`
		listing
	}{reports, newListing(c, page, total)})
}

func (s *Server) apiAddReport(c echo.Context) error {
	// A mistyped filter must not give a report of every source, which may then be shared.
	if err := onlyParameters(c, "q", "group", "status"); err != nil {
		return err
	}
	filter, err := readFilter(c.QueryParams())
	order := reportOrder{filter: filter}
	if err := cmp.Or(err, readJSON(c, &order)); err != nil {
		return err
	}
	id, err := s.freeze(c.Request().Context(), order)
	if err != nil {
		return err
	}
	c.Response().Header().Set("Location", "/api/v1"+web.ReportURL(id))
	return s.sendReport(c, http.StatusCreated, id)
}

func (s *Server) apiEditReport(c echo.Context) error {
	r, err := s.config.Store.Report(c.Request().Context(), pathID(c))
	if err != nil {
		return err
	}
	caption := app.Caption{Title: r.Title, Notes: r.Notes}
	if err := readJSON(c, &caption); err != nil {
		return err
	}
	if err := s.saveCaption(c, caption); err != nil {
		return err
	}
	return s.apiReport(c)
}

func (s *Server) apiShareReport(c echo.Context) error {
	if err := s.share(c); err != nil {
		return err
	}
	return s.apiReport(c)
}

func (s *Server) apiDeleteReport(c echo.Context) error {
	return noContent(c, s.config.Store.DeleteReport(c.Request().Context(), pathID(c)))
}

func (s *Server) apiDownloadReport(c echo.Context) error {
	redact, err := queryFlag(c, "redacted")
	// A mistyped "redacted" must not give the paths.
	if err := cmp.Or(err, onlyParameters(c, "format", "redacted")); err != nil {
		return err
	}
	r, err := s.config.Store.Report(c.Request().Context(), pathID(c))
	if err != nil {
		return err
	}
	if redact {
		r = r.Redacted()
	}
	return downloadReport(c, r)
}

func downloadReport(c echo.Context, r report.Report) error {
	format, known := export.Lookup(cmp.Or(c.QueryParam("format"), "json"))
	if !known {
		var names []string
		for _, f := range export.Formats {
			names = append(names, f.Name)
		}
		return &app.InvalidError{Field: "format", Message: "format must be one of " + strings.Join(names, ", ")}
	}
	var file bytes.Buffer
	if err := export.Write(&file, format.Name, r); err != nil {
		return err
	}
	attach(c, format.FileName(r))
	return c.Blob(http.StatusOK, format.MediaType, file.Bytes())
}
