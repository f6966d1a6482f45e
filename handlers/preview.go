package handlers

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/web/sourceform"
)

// showPreview answers the source form's script with the inside of its preview.
func (s *Server) showPreview(c echo.Context) error {
	form, err := readSourceForm(c)
	var shown sourceform.Preview
	if form.Source.Name = ""; err == nil && form.Source.Path != "" {
		shown.FilePreview, err = s.config.App.Preview(c.Request().Context(), form.Source)
	}
	if shown.FormError, err = fieldFault(err); err != nil {
		return err
	}
	return renderPart(c, http.StatusOK, sourceform.PreviewFragment(shown))
}

func (s *Server) apiPreview(c echo.Context) error {
	var fields sourceFields
	source, err := fields.read(c, 0)
	if err != nil {
		return err
	}
	preview, err := s.config.App.Preview(c.Request().Context(), source)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, preview)
}
