package handlers

import (
	"bytes"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/web"
)

func render(c echo.Context, status int, page web.Page) error {
	return renderPart(c, status, web.Layout(page))
}

func renderPart(c echo.Context, status int, part templ.Component) error {
	var html bytes.Buffer
	if err := part.Render(c.Request().Context(), &html); err != nil {
		return err
	}
	return c.HTMLBlob(status, html.Bytes())
}
