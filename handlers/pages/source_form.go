package pages

import (
	"errors"
	"net/http"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/sourceform"
	"github.com/weighbridge/weighbridge/web/sourcepage"
)

func (h Handler) showNewSource(c echo.Context) error {
	return h.renderSourceForm(c, http.StatusOK, sourceform.SourceForm{Source: app.Source{Path: c.QueryParam("path")}})
}

func (h Handler) showEditSource(c echo.Context) error {
	source, err := h.App.Source(c.Request().Context(), request.ID(c))
	if err != nil {
		return err
	}
	source.BaseVersion = source.Version()
	form := sourceform.SourceForm{Source: source, Landing: app.LandingText(source.Landing), Expect: sourceform.ExpectText(source.Expect)}
	return h.renderSourceForm(c, http.StatusOK, form)
}

func (h Handler) addSource(c echo.Context) error {
	form, err := readSourceForm(c)
	var id int64
	var warnings []string
	if err == nil {
		warnings, err = h.App.Warnings(c.Request().Context(), form.Source)
	}
	if err == nil {
		id, err = h.App.AddSource(c.Request().Context(), request.Actor(c), form.Source)
	}
	if err != nil {
		return h.renderSourceError(c, form, err)
	}
	if note := form.Source.ExpectNote(); note != "" {
		warnings = append(warnings, note)
	}
	if len(warnings) > 0 { // The form may have been sent before its preview showed them.
		h.leaveNotice(c, notice{text: "Added. " + sourceform.Sentences(warnings)})
		return redirect(c, "/", nil)
	}
	// The front page shows the new source beside the others, if it has room for them all.
	summary, err := h.App.Summary(c.Request().Context(), app.Filter{})
	if err == nil && summary.Sources <= SourcesPerPage {
		return redirect(c, "/", nil)
	}
	return redirect(c, web.SourceURL(id), nil)
}

func (h Handler) editSource(c echo.Context) error {
	form, err := readSourceForm(c)
	form.Source.ID = request.ID(c)
	if err == nil {
		err = h.App.EditSource(c.Request().Context(), request.Actor(c), form.Source)
	}
	if errors.Is(err, app.ErrOutdated) {
		return h.renderOutdatedSource(c, form)
	}
	if err != nil {
		return h.renderSourceError(c, form, err)
	}
	return redirect(c, web.SourceURL(form.Source.ID), nil)
}

// renderOutdatedSource shows the form as it was typed, with what saving it would now overwrite.
func (h Handler) renderOutdatedSource(c echo.Context, form sourceform.SourceForm) error {
	stored, err := h.App.Source(c.Request().Context(), form.Source.ID)
	if err != nil {
		return err
	}
	form.Overwrites = app.DescribeChanges(stored, form.Source)
	if form.Overwrites == "" { // The form was sent twice, or someone made the same edit.
		return redirect(c, web.SourceURL(stored.ID), nil)
	}
	form.Source.BaseVersion = stored.Version()
	return h.renderSourceForm(c, http.StatusConflict, form)
}

// showPreview answers the form's script with the first rows of the file that the form names.
func (h Handler) showPreview(c echo.Context) error {
	form, err := readSourceForm(c)
	if invalid, ok := errors.AsType[*app.InvalidError](err); ok && strings.HasPrefix(invalid.Field, sourceform.ExpectInput("")) {
		err = nil // An expectation that is half typed must not hide the file.
	}
	form.Source.ID = request.ParseID(c.FormValue("editing"))
	var shown sourceform.Preview
	if err == nil && form.Source.Path != "" {
		shown.Warnings, err = h.App.Warnings(c.Request().Context(), form.Source)
	}
	if err == nil && form.Source.Path != "" {
		form.Source.Name = "" // A bad name must not hide the preview.
		shown.Preview, err = h.App.Preview(c.Request().Context(), form.Source)
		shown.IsDated = feed.IsDated(form.Source.Path)
		shown.Warnings = app.WithoutRepeats(shown.Warnings, shown.Error)
	}
	if note := form.Source.ExpectNote(); note != "" {
		shown.Warnings = append(shown.Warnings, note)
	}
	shown.FormError, err = invalidMessage(err)
	if err != nil {
		return err
	}
	return respond.HTML(c, http.StatusOK, sourceform.PreviewFragment(shown))
}

func (h Handler) showDeleteSource(c echo.Context) error {
	source, err := h.App.Source(c.Request().Context(), request.ID(c))
	if err != nil {
		return err
	}
	return sourcesSection(c, http.StatusOK, "Delete "+source.Name, sourcepage.DeletePage(source))
}

func (h Handler) deleteSource(c echo.Context) error {
	err := h.App.DeleteSource(c.Request().Context(), request.Actor(c), request.ID(c))
	if err == nil {
		h.leaveNotice(c, notice{text: sourcepage.DeleteNotice(1)})
	}
	return redirect(c, "/", err)
}

// readSourceForm returns what was typed even with an error.
func readSourceForm(c echo.Context) (sourceform.SourceForm, error) {
	values, err := request.Form(c)
	form := sourceform.SourceForm{Landing: map[string]string{}, Source: app.Source{
		Name: values.Get("name"), Path: values.Get("path"), Group: values.Get("group"),
		Newest: values.Get("take") == "newest", Watch: values.Has("watch"), BaseVersion: values.Get(web.VersionField),
	}}
	form.Source.Format = readFormat(values)
	for _, field := range app.LandingFields {
		if values.Get(field.Name) != "" {
			form.Landing[field.Name] = values.Get(field.Name)
		}
	}
	if err == nil {
		form.Source.Landing, err = app.ParseLanding(form.Landing)
	}
	form.Expect = readExpect(values)
	if err == nil {
		form.Source.Expect, err = app.ChangeExpect(feed.Expect{}, form.Expect)
	}
	return form, err
}

// renderSourceError shows the form again, as it was typed, if the error is about one of its fields.
func (h Handler) renderSourceError(c echo.Context, form sourceform.SourceForm, err error) error {
	status, body := respond.Explain(err)
	if body.Field == "" {
		return err
	}
	form.Invalid = app.InvalidError{Field: body.Field, Message: body.Error}
	return h.renderSourceForm(c, status, form)
}

func (h Handler) renderSourceForm(c echo.Context, status int, form sourceform.SourceForm) error {
	if err := h.addChoices(c, &form); err != nil {
		return err
	}
	return sourcesSection(c, status, form.Title(), sourceform.Page(form))
}

// addChoices gives a form the folders and groups that it suggests.
func (h Handler) addChoices(c echo.Context, form *sourceform.SourceForm) (err error) {
	form.Dirs = h.App.ServedFolders()
	form.Groups, err = h.App.Groups(c.Request().Context())
	return err
}

// sourcesSection sends a page that belongs under Sources in the navigation.
func sourcesSection(c echo.Context, status int, title string, content templ.Component) error {
	return respond.Page(c, status, web.Page{Title: title, Section: web.SourcesSection, Content: content})
}
