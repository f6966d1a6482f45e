package handlers

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/runs"
	"github.com/weighbridge/weighbridge/web"
)

func (s *Server) showNewSource(c echo.Context) error {
	return s.renderSourceForm(c, http.StatusOK, web.SourceForm{})
}

func (s *Server) showEditSource(c echo.Context) error {
	source, err := s.config.Store.Source(c.Request().Context(), pathID(c))
	if err != nil {
		return err
	}
	return s.renderSourceForm(c, http.StatusOK, web.SourceForm{Source: source})
}

func (s *Server) addSource(c echo.Context) error {
	source, err := readSourceForm(c)
	if err != nil {
		return err
	}
	id, err := s.config.Runs.AddSource(c.Request().Context(), source)
	if err != nil {
		return s.refuseSourceForm(c, source, err)
	}
	// The first page shows the new source beside the others, if it has room for them all.
	if summary, err := s.config.Store.Summary(c.Request().Context()); err == nil && summary.Sources <= sourcesPerPage {
		return c.Redirect(http.StatusSeeOther, "/")
	}
	return c.Redirect(http.StatusSeeOther, web.SourceURL(id))
}

func (s *Server) editSource(c echo.Context) error {
	source, err := readSourceForm(c)
	if err != nil {
		return err
	}
	source.ID = pathID(c)
	if err := s.config.Runs.EditSource(c.Request().Context(), source); err != nil {
		return s.refuseSourceForm(c, source, err)
	}
	return c.Redirect(http.StatusSeeOther, web.SourceURL(source.ID))
}

func (s *Server) showDeleteSource(c echo.Context) error {
	source, err := s.config.Store.Source(c.Request().Context(), pathID(c))
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, web.Page{Title: "Delete " + source.Name, Section: web.SourcesSection, Content: web.DeletePage(source)})
}

func (s *Server) deleteSource(c echo.Context) error {
	if err := s.config.Runs.DeleteSource(c.Request().Context(), pathID(c)); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, "/")
}

func readSourceForm(c echo.Context) (runs.Source, error) {
	form, err := readForm(c)
	source := runs.Source{Name: form.Get("name"), Path: form.Get("path")}
	for _, setting := range dialect.AllSettings {
		*setting.Value(&source.Format) = form.Get(setting.Name)
	}
	return source, err
}

// refuseSourceForm shows the form again, as it was typed, if the error is about one of its fields.
func (s *Server) refuseSourceForm(c echo.Context, source runs.Source, err error) error {
	status, body := explain(err)
	if body.Field == "" {
		return err
	}
	return s.renderSourceForm(c, status, web.SourceForm{Source: source, Invalid: runs.InvalidError{Field: body.Field, Message: body.Error}})
}

func (s *Server) renderSourceForm(c echo.Context, status int, form web.SourceForm) error {
	form.Dirs = s.config.Dirs
	return render(c, status, web.Page{Title: form.Title(), Section: web.SourcesSection, Content: web.SourceFormPage(form)})
}
