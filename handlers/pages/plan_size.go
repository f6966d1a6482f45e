package pages

import (
	"context"
	"errors"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/web/planpage"
)

// longestWait is how long a request is held for pending sizes. It is below the time limit of common proxies.
const longestWait = 20 * time.Second

// addSizes gives the view its loaded sizes, or marks them as pending.
func (h Handler) addSizes(c echo.Context, view *planpage.View) (err error) {
	ctx := c.Request().Context()
	opts := target.Options{IgnoreKeys: view.IgnoreKeys}
	if !c.QueryParams().Has(planpage.WaitParam) {
		view.SizesPending, err = h.App.SizePlanSoon(ctx, view.GroupPlan, view.Settings, opts)
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	err = h.App.SizePlan(ctx, view.GroupPlan, view.Settings, opts)
	view.SizesPending = errors.Is(err, context.DeadlineExceeded)
	if view.SizesPending {
		return nil
	}
	return err
}

// addSizedTables is addSizes for the tab that lists only the tables with a size.
func (h Handler) addSizedTables(c echo.Context, view *planpage.View) error {
	err := h.addSizes(c, view)
	view.Pager = planPager(c, "/plan/size", len(view.Tables))
	if !view.SizesPending {
		view.Pager = planPager(c, "/plan/size", len(view.SizedTables()))
	}
	return err
}

func (h Handler) saveTarget(c echo.Context, group string) error {
	settings, err := h.App.LoadSettings(c.Request().Context(), group)
	if err != nil {
		return err
	}
	settings.Rates.Target = c.FormValue("target")
	return h.App.SaveRates(c.Request().Context(), request.Actor(c), group, settings.Rates)
}
