package handlers

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/web"
)

// showPreview answers the source form's script with the inside of its preview.
func (s *Server) showPreview(c echo.Context) error {
	source, err := readSourceForm(c)
	if err != nil {
		return err
	}
	var shown web.Preview
	if source.Name = ""; source.Path != "" {
		shown.Preview, err = s.config.Runs.Preview(c.Request().Context(), source)
	}
	if err != nil {
		if _, body := explain(err); body.Field == "" {
			return err
		}
		shown.Fault = err.Error()
	}
	return renderPart(c, http.StatusOK, web.PreviewPart(shown))
}

func (s *Server) apiPreview(c echo.Context) error {
	var fields sourceFields
	if err := readJSON(c, &fields); err != nil {
		return err
	}
	preview, err := s.config.Runs.Preview(c.Request().Context(), fields.source(0))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, preview)
}
