package handlers

import (
	"net/http"
	"net/netip"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/reportpage"
)

const reportsPerPage = 20

func (s *Server) showReports(c echo.Context) error { return s.renderReports(c, nil) }

func (s *Server) renderReports(c echo.Context, fault error) (err error) {
	ctx := c.Request().Context()
	var list reportpage.List
	if list.Form, err = refusedForm(c, fault); err != nil {
		return err
	}
	total, err := s.config.Store.ReportCount(ctx)
	if err != nil {
		return err
	}
	list.Pager = newPager("/reports", c.QueryParams(), "page", reportsPerPage, total)
	if list.Entries, err = s.config.Store.ReportEntries(ctx, pageOf(list.Pager)); err != nil {
		return err
	}
	if list.Groups, err = s.config.Store.Groups(ctx); err != nil {
		return err
	}
	return render(c, statusOfForm(list.Form), web.Page{Title: "Reports", Section: web.ReportsSection, Content: reportpage.ListPage(list)})
}

// addReport takes its filter from the address or from the form.
func (s *Server) addReport(c echo.Context) error {
	form, err := readForm(c)
	if err != nil {
		return err
	}
	order := reportOrder{Caption: app.Caption{Title: form.Get("title"), Notes: form.Get("notes")}}
	if order.filter, err = readFilter(form); err != nil {
		return err
	}
	if c.Path() == "/selection/report" && !form.Has("all") {
		if order.IDs, err = s.selected(c); err != nil {
			return err
		}
	}
	if earlier := form.Get("earlier"); earlier != "" {
		order.Earlier = new(parseID(earlier))
	}
	id, err := s.freeze(c.Request().Context(), order)
	if err != nil {
		return s.renderReports(c, err)
	}
	return c.Redirect(http.StatusSeeOther, web.ReportURL(id))
}

func (s *Server) showReport(c echo.Context) error { return s.renderReport(c, nil) }

func (s *Server) renderReport(c echo.Context, fault error) (err error) {
	ctx := c.Request().Context()
	var shown reportpage.Detail
	if shown.Form, err = refusedForm(c, fault); err != nil {
		return err
	}
	if shown.Entry, err = s.config.Store.ReportEntry(ctx, pathID(c)); err != nil {
		return err
	}
	if shown.Report, err = s.config.Store.Report(ctx, pathID(c)); err != nil {
		return err
	}
	host := hostName(c.Request().Host)
	address, _ := netip.ParseAddr(host) // A name gives the zero address, which is not loopback.
	shown.ShareURL, shown.LocalOnly = shareURL(c, shown.Entry), host == "localhost" || address.IsLoopback()
	return render(c, statusOfForm(shown.Form), web.Page{Title: shown.Title, Section: web.ReportsSection, Content: reportpage.DetailPage(shown), ShowsReport: true})
}

func (s *Server) saveCaption(c echo.Context, caption app.Caption) error {
	if err := caption.Validate(); err != nil {
		return err
	}
	return s.config.Store.SaveCaption(c.Request().Context(), pathID(c), caption)
}

func (s *Server) editCaption(c echo.Context) error {
	form, err := readForm(c)
	if err != nil {
		return err
	}
	if err := s.saveCaption(c, app.Caption{Title: form.Get("title"), Notes: form.Get("notes")}); err != nil {
		return s.renderReport(c, err)
	}
	return backToReport(c, nil)
}

func backToReport(c echo.Context, err error) error {
	if err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, web.ReportURL(pathID(c)))
}

func (s *Server) showDeleteReport(c echo.Context) error {
	entry, err := s.config.Store.ReportEntry(c.Request().Context(), pathID(c))
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, web.Page{Title: "Delete " + entry.Title, Section: web.ReportsSection, Content: reportpage.DeletePage(entry)})
}

func (s *Server) deleteReport(c echo.Context) error {
	if err := s.config.Store.DeleteReport(c.Request().Context(), pathID(c)); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, "/reports")
}
