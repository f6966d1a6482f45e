package pages

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
)

// invalidMessage returns the message of an [app.InvalidError], and any other error as an error.
func invalidMessage(err error) (string, error) {
	if invalid, ok := errors.AsType[*app.InvalidError](err); ok {
		return invalid.Message, nil
	}
	return "", err
}

// invalidForm returns the form to show again after an [app.InvalidError] or [app.ErrOutdated], and any
// other error as an error.
func invalidForm(c echo.Context, err error) (web.Form, error) {
	if errors.Is(err, app.ErrOutdated) {
		err = &app.InvalidError{Field: web.VersionField, Message: err.Error()}
	}
	invalid, ok := errors.AsType[*app.InvalidError](err)
	if !ok {
		return web.Form{}, err
	}
	values, err := request.Form(c)
	return web.Form{Values: values, Invalid: *invalid}, err
}

func formStatus(form web.Form) int {
	if form.Invalid.Message != "" {
		return http.StatusBadRequest
	}
	return http.StatusOK
}

// redirect sends the browser to path, unless there is an error to show.
func redirect(c echo.Context, path string, err error) error {
	if err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, path)
}

// stayOnPage answers a button whose effect a live update will show. Without a script, it reloads the page.
func stayOnPage(c echo.Context, err error) error {
	if err != nil {
		return err
	}
	if request.WantsJSON(c.Request()) {
		return c.NoContent(http.StatusNoContent)
	}
	referer, err := url.Parse(c.Request().Referer())
	if err != nil {
		return redirect(c, "/", nil)
	}
	return redirect(c, request.LocalPath(referer.RequestURI()), nil)
}
