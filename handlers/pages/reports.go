package pages

import (
	"cmp"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/reportpage"
)

var reportsPage = pageParam{"page", 20}

// maxEarlierReports is how many reports the form offers to compare with. Schedules may have made thousands.
const maxEarlierReports = 1000

func (h Handler) showReports(c echo.Context) error { return h.renderReports(c, nil) }

// renderReports shows the list of reports, with formErr in the form for a new one.
func (h Handler) renderReports(c echo.Context, formErr error) error {
	form, err := invalidForm(c, formErr)
	if err != nil {
		return err
	}
	entries, entriesErr := h.App.ReportEntries(c.Request().Context(), reportsPage.page(c.QueryParams()))
	all, allErr := h.App.ReportEntries(c.Request().Context(), app.Page{Limit: maxEarlierReports})
	groups, groupsErr := h.App.Groups(c.Request().Context())
	schedules, schedulesErr := h.App.Schedules(c.Request().Context())
	if err := cmp.Or(entriesErr, allErr, groupsErr, schedulesErr); err != nil {
		return err
	}
	list := reportpage.List{
		Form: form, Entries: entries.Items, All: all.Items, Groups: groups, Schedules: schedules,
		Pager: reportsPage.pager("/reports", c.QueryParams(), entries.Total),
	}
	page := web.Page{Title: "Reports", Section: web.ReportsSection, Content: reportpage.ListPage(list)}
	return respond.Page(c, formStatus(form), page)
}

func readCaption(form url.Values) app.Caption {
	return app.Caption{Title: form.Get("title"), Notes: form.Get("notes"), BaseVersion: form.Get(web.VersionField)}
}

// createReport takes its filter from the address or from the form.
func (h Handler) createReport(c echo.Context) error {
	form, err := request.Form(c)
	if err != nil {
		return err
	}
	wanted := app.ReportRequest{Caption: readCaption(form)}
	wanted.Filter, err = request.Filter(form)
	if err == nil && c.Path() == "/selection/report" && !form.Has("all") {
		wanted.IDs, err = h.selectedIDs(c)
	}
	if err != nil {
		return err
	}
	if form.Get("earlier") != "" {
		wanted.Earlier = new(request.ParseID(form.Get("earlier")))
	}
	id, err := h.App.CreateReport(c.Request().Context(), request.Actor(c), wanted)
	if err != nil {
		return h.renderReports(c, err)
	}
	return redirect(c, web.ReportURL(id), nil)
}

func (h Handler) showReport(c echo.Context) error { return h.renderReport(c, nil) }

// renderReport shows one report, with formErr in the form for its title and notes.
func (h Handler) renderReport(c echo.Context, formErr error) error {
	form, err := invalidForm(c, formErr)
	if err != nil {
		return err
	}
	entry, entryErr := h.App.ReportEntry(c.Request().Context(), request.ID(c))
	whole, wholeErr := h.App.Report(c.Request().Context(), request.ID(c))
	if err := cmp.Or(entryErr, wholeErr); err != nil {
		return err
	}
	link := reportpage.ShareLink{Origin: respond.Origin(c), Code: entry.ShareCode}
	shown := reportpage.Detail{Form: form, Entry: entry, Report: whole, Share: link}
	page := web.Page{Title: whole.Title, Section: web.ReportsSection, Content: reportpage.DetailPage(shown), ShowsReport: true}
	return respond.Page(c, formStatus(form), page)
}

func (h Handler) editReport(c echo.Context) error {
	form, err := request.Form(c)
	if err != nil {
		return err
	}
	if err := h.App.EditReport(c.Request().Context(), request.Actor(c), request.ID(c), readCaption(form)); err != nil {
		return h.renderReport(c, err)
	}
	return redirect(c, web.ReportURL(request.ID(c)), nil)
}

func (h Handler) showDeleteReport(c echo.Context) error {
	entry, err := h.App.ReportEntry(c.Request().Context(), request.ID(c))
	if err != nil {
		return err
	}
	page := web.Page{Title: "Delete " + entry.Title, Section: web.ReportsSection, Content: reportpage.DeletePage(entry)}
	return respond.Page(c, http.StatusOK, page)
}

func (h Handler) deleteReport(c echo.Context) error {
	return redirect(c, "/reports", h.App.DeleteReport(c.Request().Context(), request.Actor(c), request.ID(c)))
}
