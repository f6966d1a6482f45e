package pages

import (
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/planpage"
)

func (h Handler) reconcile(c echo.Context) error {
	form, err := request.Form(c)
	if err != nil {
		return err
	}
	view, err := h.loadPlan(c, reconcileTab)
	if err != nil {
		return err
	}
	view.Values = form
	view.Reconciliation, err = view.Reconcile(strings.NewReader(form.Get("counts")))
	return renderPlan(c, view, reconcileTab, err)
}

func (h Handler) reconcileDatabase(c echo.Context) error {
	view, err := h.loadPlan(c, reconcileTab)
	if err != nil {
		return err
	}
	result, err := h.App.ReconcileDatabase(c.Request().Context(), view.GroupPlan, c.QueryParam("database"))
	return renderInspection(c, "Files against target", web.PlanSection, planpage.Reconciliation(result), err)
}
