package handlers

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/sourceform"
	"github.com/weighbridge/weighbridge/web/sourcepage"
)

func (s *Server) showNewSource(c echo.Context) error {
	return s.renderSourceForm(c, http.StatusOK, sourceform.SourceForm{Source: app.Source{Path: c.QueryParam("path")}})
}

func (s *Server) showEditSource(c echo.Context) error {
	source, err := s.config.Store.Source(c.Request().Context(), pathID(c))
	if err != nil {
		return err
	}
	return s.renderSourceForm(c, http.StatusOK, sourceform.SourceForm{Source: source, Landing: app.LandingText(source.Landing)})
}

func (s *Server) addSource(c echo.Context) error {
	form, err := readSourceForm(c)
	var id int64
	if err == nil {
		id, err = s.config.App.AddSource(c.Request().Context(), form.Source)
	}
	if err != nil {
		return s.refuseSourceForm(c, form, err)
	}
	// The first page shows the new source beside the others, if it has room for them all.
	if summary, err := s.config.App.Summary(c.Request().Context(), app.Filter{}); err == nil && summary.Sources <= sourcesPerPage {
		return c.Redirect(http.StatusSeeOther, "/")
	}
	return c.Redirect(http.StatusSeeOther, web.SourceURL(id))
}

func (s *Server) editSource(c echo.Context) error {
	form, err := readSourceForm(c)
	if form.Source.ID = pathID(c); err == nil {
		err = s.config.App.EditSource(c.Request().Context(), form.Source)
	}
	if err != nil {
		return s.refuseSourceForm(c, form, err)
	}
	return c.Redirect(http.StatusSeeOther, web.SourceURL(form.Source.ID))
}

func (s *Server) showDeleteSource(c echo.Context) error {
	source, err := s.config.Store.Source(c.Request().Context(), pathID(c))
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, web.Page{Title: "Delete " + source.Name, Section: web.SourcesSection, Content: sourcepage.DeletePage(source)})
}

func (s *Server) deleteSource(c echo.Context) error {
	if err := s.deleteOne(c.Request().Context(), pathID(c)); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, "/")
}

// readSourceForm returns what was typed even with an error.
func readSourceForm(c echo.Context) (sourceform.SourceForm, error) {
	values, err := readForm(c)
	form := sourceform.SourceForm{Landing: map[string]string{}, Source: app.Source{
		Name: values.Get("name"), Path: values.Get("path"), Group: values.Get("group"),
		Newest: values.Get("take") == "newest", Watch: values.Has("watch"),
	}}
	for _, setting := range dialect.AllSettings {
		*setting.Value(&form.Source.Format) = values.Get(setting.Name)
	}
	for _, field := range app.LandingFields {
		if text := values.Get(field.Name); text != "" {
			form.Landing[field.Name] = text
		}
	}
	if err == nil {
		form.Source.Landing, err = app.ParseLanding(form.Landing)
	}
	return form, err
}

// refuseSourceForm shows the form again, as it was typed, if the error is about one of its fields.
func (s *Server) refuseSourceForm(c echo.Context, form sourceform.SourceForm, err error) error {
	status, body := explain(err)
	if body.Field == "" {
		return err
	}
	form.Invalid = app.InvalidError{Field: body.Field, Message: body.Error}
	return s.renderSourceForm(c, status, form)
}

func (s *Server) renderSourceForm(c echo.Context, status int, form sourceform.SourceForm) error {
	if err := s.completeForm(c, &form); err != nil {
		return err
	}
	return render(c, status, web.Page{Title: form.Title(), Section: web.SourcesSection, Content: sourceform.Page(form)})
}

func (s *Server) completeForm(c echo.Context, form *sourceform.SourceForm) (err error) {
	form.Dirs = s.config.Dirs
	form.Groups, err = s.config.Store.Groups(c.Request().Context())
	return err
}
