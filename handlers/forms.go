package handlers

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
)

func readForm(c echo.Context) (url.Values, error) {
	form, err := c.FormParams()
	if err != nil {
		return nil, unreadableBody("form", err)
	}
	return form, nil
}

// fieldFault gives the message of an error that is about a field of a form, and any other error back.
func fieldFault(err error) (string, error) {
	if invalid, ok := errors.AsType[*app.InvalidError](err); ok {
		return invalid.Message, nil
	}
	return "", err
}

// refusedForm gives the form to show again if the error is about one of its fields, and any other error back.
func refusedForm(c echo.Context, err error) (web.Form, error) {
	invalid, ok := errors.AsType[*app.InvalidError](err)
	if !ok {
		return web.Form{}, err
	}
	typed, err := readForm(c)
	return web.Form{Values: typed, Invalid: *invalid}, err
}

func statusOfForm(form web.Form) int {
	if form.Invalid.Message != "" {
		return http.StatusBadRequest
	}
	return http.StatusOK
}
