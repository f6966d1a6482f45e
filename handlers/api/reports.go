package api

import (
	"cmp"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Report is an [app.ReportEntry]. The report itself is a download.
type Report struct {
	ID         int64           `json:"id"`
	Title      string          `json:"title"`
	Scope      string          `json:"scope"`
	CreatedAt  time.Time       `json:"created_at"`
	Tally      report.Tally    `json:"tally"`
	Total      *weight.Figures `json:"total,omitempty"`
	ShareURL   string          `json:"share_url,omitempty"`
	ScheduleID int64           `json:"schedule_id,omitempty"`
}

func newReport(c echo.Context, e app.ReportEntry) Report {
	return Report{e.ID, e.Title, e.Scope, e.CreatedAt.UTC(), e.Tally, e.Total, respond.ShareURL(c, e.ShareCode), e.ScheduleID}
}

func (h handler) getReport(c echo.Context) error {
	return h.sendReport(c, http.StatusOK, request.ID(c))
}

func (h handler) sendReport(c echo.Context, status int, id int64) error {
	entry, err := h.app.ReportEntry(c.Request().Context(), id)
	if err != nil {
		return err
	}
	return c.JSON(status, newReport(c, entry))
}

func (h handler) listReports(c echo.Context) error {
	page, err := readPage(c)
	if err != nil {
		return err
	}
	entries, err := h.app.ReportEntries(c.Request().Context(), page)
	if err != nil {
		return err
	}
	listed := convert(entries.Items, func(entry app.ReportEntry) Report { return newReport(c, entry) })
	return c.JSON(http.StatusOK, struct {
		Reports []Report `json:"reports"`
		Paging
	}{listed, newPaging(c, page, entries.Total)})
}

func (h handler) createReport(c echo.Context) error {
	// A mistyped filter must not give a report of every source, which may then be shared.
	if err := onlyParameters(c, "q", "group", "status"); err != nil {
		return err
	}
	filter, err := request.Filter(c.QueryParams())
	wanted := app.ReportRequest{Filter: filter}
	if err := cmp.Or(err, readJSON(c, &wanted)); err != nil {
		return err
	}
	id, err := h.app.CreateReport(c.Request().Context(), request.Actor(c), wanted)
	if err != nil {
		return err
	}
	setLocation(c, "reports", id)
	return h.sendReport(c, http.StatusCreated, id)
}

func (h handler) editReport(c echo.Context) error {
	stored, err := h.app.Report(c.Request().Context(), request.ID(c))
	if err != nil {
		return err
	}
	caption := app.Caption{Title: stored.Title, Notes: stored.Notes}
	if err := readJSON(c, &caption); err != nil {
		return err
	}
	if err := h.app.EditReport(c.Request().Context(), request.Actor(c), request.ID(c), caption); err != nil {
		return err
	}
	return h.getReport(c)
}

func (h handler) shareReport(c echo.Context) error {
	if err := h.app.ShareReport(c.Request().Context(), request.Actor(c), request.ID(c)); err != nil {
		return err
	}
	return h.getReport(c)
}

func (h handler) unshareReport(c echo.Context) error {
	return noContent(c, h.app.UnshareReport(c.Request().Context(), request.Actor(c), request.ID(c)))
}

func (h handler) deleteReport(c echo.Context) error {
	return noContent(c, h.app.DeleteReport(c.Request().Context(), request.Actor(c), request.ID(c)))
}

func (h handler) downloadReport(c echo.Context) error {
	redact, err := queryFlag(c, "redacted")
	// A mistyped "redacted" must not give away the paths.
	if err := cmp.Or(err, onlyParameters(c, "format", "redacted")); err != nil {
		return err
	}
	r, err := h.app.Report(c.Request().Context(), request.ID(c))
	if err != nil {
		return err
	}
	if redact {
		r = r.Redacted()
	}
	return respond.Report(c, r)
}
