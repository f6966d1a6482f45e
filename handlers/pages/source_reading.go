package pages

import (
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/web"
)

func (h Handler) chooseReading(c echo.Context) error {
	form, err := request.Form(c)
	if err != nil {
		return err
	}
	err = h.App.ChooseReading(c.Request().Context(), request.Actor(c), request.ID(c), form.Get("version"), readFormat(form))
	return redirect(c, web.SourceURL(request.ID(c)), err)
}

// readFormat reads the format settings from a form, in which each has a field of its own name.
func readFormat(form url.Values) (settings dialect.Settings) {
	for _, setting := range dialect.AllSettings {
		*setting.Value(&settings) = form.Get(setting.Name)
	}
	return settings
}
