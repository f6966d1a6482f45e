package pages

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/web/sourceform"
	"github.com/weighbridge/weighbridge/web/sourcepage"
)

// readExpect returns the expectations that a form has filled in.
func readExpect(values url.Values) feed.ExpectText {
	text := feed.ExpectText{}
	for _, name := range feed.ExpectFields {
		if value := values.Get(sourceform.ExpectInput(name)); strings.TrimSpace(value) != "" {
			text[name] = value
		}
	}
	return text
}

// showDueTimes answers a form's script with the next due times.
func showDueTimes(c echo.Context) error {
	values, err := request.Form(c)
	if err != nil {
		return err
	}
	return respond.HTML(c, http.StatusOK, sourceform.DueTimes(readExpect(values), time.Now()))
}

// openExpectSelection leads to a page with an address, which Back and a reload can return to.
func (h Handler) openExpectSelection(c echo.Context) error {
	if _, err := h.selectedIDs(c); err != nil {
		return err
	}
	return redirect(c, "/selection/expect?"+confirmationQuery(c).Encode(), nil)
}

func (h Handler) showExpectSelection(c echo.Context) error {
	return h.renderExpectSelection(c, sourceform.ManyForm{Watch: true})
}

func (h Handler) renderExpectSelection(c echo.Context, form sourceform.ManyForm) error {
	ids, err := h.selectedIDs(c)
	if err != nil {
		return err
	}
	form.Sources, err = h.App.Sources(c.Request().Context(), ids)
	if err != nil {
		return err
	}
	if len(form.Sources) == 0 {
		return respond.Errorf(http.StatusNotFound, "those sources have been deleted")
	}
	form.Action = sourcepage.WithListQuery("/selection/expect/save", c.QueryParam)
	form.BackURL = sourcepage.WithListQuery("/", c.QueryParam)
	return sourcesSection(c, formStatus(form.Form), "Set expectations", sourceform.ManyPage(form))
}

func (h Handler) saveExpectSelection(c echo.Context) error {
	ids, err := h.selectedIDs(c)
	if err != nil {
		return err
	}
	values := c.Request().Form
	form := sourceform.ManyForm{Expect: readExpect(values), Watch: values.Has("watch")}
	change := app.ExpectChange{Fields: readExpect(values), Watch: form.Watch}
	for _, name := range values["clear"] {
		if change.Fields[name] != "" {
			err = &app.InvalidError{Field: sourceform.ExpectInput(name), Message: "give a value or tick Clear, but not both"}
		}
		change.Fields[name] = ""
	}
	var outcome app.ExpectOutcome
	if err == nil {
		outcome, err = h.App.SetExpectations(c.Request().Context(), request.Actor(c), ids, change)
	}
	if err != nil {
		if form.Form, err = invalidForm(c, err); err != nil {
			return err
		}
		return h.renderExpectSelection(c, form)
	}
	h.leaveNotice(c, notice{text: sourceform.ExpectNotice(outcome), undo: outcome.Undo})
	return redirect(c, sourcepage.WithListQuery("/", c.QueryParam), nil)
}
