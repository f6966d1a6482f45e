package pages

import (
	"net/http"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/planpage"
	"github.com/weighbridge/weighbridge/web/sourcepage"
)

func (h Handler) showColumns(c echo.Context) error {
	found, err := h.App.Columns(c.Request().Context(), request.ID(c), c.QueryParam("file"))
	shown := sourcepage.ColumnWeights{SourceColumns: found, SourceID: request.ID(c), All: c.QueryParam("all") != ""}
	result := sourcepage.ColumnsPage(shown)
	if request.WantsJSON(c.Request()) {
		result = sourcepage.ColumnChart(shown)
	}
	return renderInspection(c, "Weight by column", web.SourcesSection, result, err)
}

func (h Handler) showKeys(c echo.Context) error {
	weights, err := h.App.WeighKeys(c.Request().Context(), request.ID(c), c.QueryParam("column"), request.DefaultKeys)
	return renderInspection(c, "Weight by key", web.SourcesSection, sourcepage.KeyChart(weights), err)
}

func (h Handler) showAdvice(c echo.Context) error {
	id, file, _ := strings.Cut(c.QueryParam("of"), ":")
	shown := planpage.BlockAdvice{SourceID: request.ParseID(id), File: file}
	budget, err := request.Budget(c)
	if err == nil {
		shown.Advice, err = h.App.AdviseBlocks(c.Request().Context(), shown.SourceID, file, budget)
	}
	if err == nil {
		shown.Warning, err = h.App.LandingWarning(c.Request().Context(), shown.SourceID)
	}
	return renderInspection(c, "Blocks", web.PlanSection, planpage.BlockAdviceTable(shown), err)
}

// renderInspection sends a script the bare result, and a browser without scripts a whole page. An
// error in the input, the files or a database takes the result's place.
func renderInspection(c echo.Context, title string, section web.Section, result templ.Component, err error) error {
	if err != nil {
		status, body := respond.Explain(err)
		if status != http.StatusBadRequest && status != http.StatusUnprocessableEntity && status != http.StatusBadGateway {
			return err
		}
		result = web.ErrorMessage(body.Error)
	}
	if request.WantsJSON(c.Request()) {
		return respond.HTML(c, http.StatusOK, result)
	}
	return respond.Page(c, http.StatusOK, web.Page{Title: title, Section: section, Content: web.ResultPage(title, result)})
}
