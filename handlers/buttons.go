package handlers

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
)

func (s *Server) weighSource(c echo.Context) error {
	request, err := readRunForm(c)
	if err != nil {
		return err
	}
	_, err = s.config.App.StartRun(c.Request().Context(), pathID(c), request)
	return pressed(c, err)
}

// repeatRun weighs a run's source again, as the source is now, and shows the new run.
func (s *Server) repeatRun(c echo.Context) error {
	request, err := readRunForm(c)
	if err != nil {
		return err
	}
	run, err := s.config.Store.Run(c.Request().Context(), pathID(c))
	if err != nil {
		return err
	}
	request.Mode = run.Mode
	id, err := s.config.App.StartRun(c.Request().Context(), run.SourceID, request)
	if err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, web.RunURL(id))
}

func (s *Server) cancelRun(c echo.Context) error {
	err := s.config.App.CancelRun(c.Request().Context(), pathID(c))
	if errors.Is(err, app.ErrEnded) { // The page is about to show how.
		err = nil
	}
	return pressed(c, err)
}

func (s *Server) cancelAll(c echo.Context) error {
	return pressed(c, s.config.App.CancelAllRuns(c.Request().Context()))
}

func (s *Server) addSamples(c echo.Context) error {
	return pressed(c, s.config.App.AddSamples(c.Request().Context()))
}

func readRunForm(c echo.Context) (request app.RunRequest, err error) {
	form, err := readForm(c)
	if err != nil {
		return request, err
	}
	if form.Has("seen") {
		request.Seen = new(parseID(form.Get("seen")))
	}
	request.SkipLanding, request.Changed = form.Has("skip_landing"), form.Has("changed")
	request.Mode, err = app.ParseMode(form.Get("mode"))
	return request, err
}

// pressed answers a button whose effect the page shows by itself. With no script, it reloads the page.
func pressed(c echo.Context, err error) error {
	if err != nil {
		return err
	}
	if wantsJSON(c.Request()) {
		return c.NoContent(http.StatusNoContent)
	}
	back := "/"
	if referer, err := url.Parse(c.Request().Referer()); err == nil {
		back = localPath(referer.RequestURI())
	}
	return c.Redirect(http.StatusSeeOther, back)
}
