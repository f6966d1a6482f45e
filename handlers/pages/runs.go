package pages

import (
	"errors"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/sourcepage"
)

func readRunForm(c echo.Context) (app.RunRequest, error) {
	form, err := request.Form(c)
	if err != nil {
		return app.RunRequest{}, err
	}
	options := app.RunRequest{SkipLanding: form.Has("skip_landing"), Changed: form.Has("changed")}
	if form.Has("seen") {
		options.Seen = new(request.ParseID(form.Get("seen")))
	}
	options.Mode, err = app.ParseMode(form.Get("mode"))
	return options, err
}

func (h Handler) startRun(c echo.Context) error {
	options, err := readRunForm(c)
	if err != nil {
		return err
	}
	_, err = h.App.StartRun(c.Request().Context(), request.Actor(c), request.ID(c), options)
	return stayOnPage(c, err)
}

// startRuns makes the handler of a button that weighs the sources which chosenIDs returns.
func (h Handler) startRuns(chosenIDs func(echo.Context) ([]int64, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		options, err := readRunForm(c)
		if err != nil {
			return err
		}
		ids, err := chosenIDs(c)
		if err != nil {
			return err
		}
		free := h.App.WithoutBusy(ids, options.Mode)
		started, err := h.App.StartRuns(c.Request().Context(), request.Actor(c), free, options)
		if err != nil {
			return err
		}
		return h.stayWithNotice(c, notice{text: sourcepage.RunsNotice(options, len(started), len(ids)-len(free), len(ids))})
	}
}

func (h Handler) repeatRun(c echo.Context) error {
	options, err := readRunForm(c)
	if err != nil {
		return err
	}
	id, err := h.App.RepeatRun(c.Request().Context(), request.Actor(c), request.ID(c), options)
	return redirect(c, web.RunURL(id), err)
}

func (h Handler) cancelRun(c echo.Context) error {
	err := h.App.CancelRun(c.Request().Context(), request.Actor(c), request.ID(c))
	if errors.Is(err, app.ErrEnded) { // The next live update shows how the run ended.
		err = nil
	}
	return stayOnPage(c, err)
}

func (h Handler) cancelAllRuns(c echo.Context) error {
	if err := h.App.CancelAllRuns(c.Request().Context(), request.Actor(c)); err != nil {
		return err
	}
	return h.stayWithNotice(c, notice{text: "Cancelled every active run."})
}
