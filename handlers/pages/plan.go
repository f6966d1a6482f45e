package pages

import (
	"cmp"
	"mime/multipart"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/planpage"
)

var tablesPage = pageParam{"page", 50}

// planTab is one tab of the Plan page.
type planTab struct {
	draw func(planpage.View) templ.Component
	// complete, unless nil, adds to the view what only this tab shows.
	complete func(Handler, echo.Context, *planpage.View) error
}

var (
	orderTab     = planTab{draw: planpage.OrderTab, complete: Handler.addSizes}
	schemaTab    = planTab{draw: planpage.SchemaTab}
	sizeTab      = planTab{draw: planpage.SizeTab, complete: Handler.addSizedTables}
	forecastTab  = planTab{draw: planpage.ForecastTab}
	trialTab     = planTab{draw: planpage.TrialTab, complete: pageTimedTables}
	blocksTab    = planTab{draw: planpage.BlocksTab}
	reconcileTab = planTab{draw: planpage.ReconcileTab}
)

func (h Handler) loadPlan(c echo.Context, tab planTab) (view planpage.View, err error) {
	ctx := c.Request().Context()
	view = planpage.View{Group: c.QueryParam("group"), IgnoreKeys: c.QueryParam("keys") == "ignore", Databases: h.App.Databases()}
	view.TrialStatus = h.App.TrialStatus(ctx, view.Group, 0)
	view.Settings, err = h.App.LoadSettings(ctx, view.Group)
	if err != nil {
		return view, err
	}
	view.GroupPlan, err = h.App.PlanGroup(ctx, view.Group, view.Settings)
	if err != nil {
		return view, err
	}
	view.Pager = planPager(c, "/plan", len(view.Tables))
	view.Groups, err = h.App.Groups(ctx)
	if err == nil && tab.complete != nil {
		err = tab.complete(h, c, &view)
	}
	return view, err
}

func planPager(c echo.Context, path string, tables int) web.Pager {
	query := c.Request().URL.Query()
	query.Del(planpage.WaitParam)
	return tablesPage.pager(path, query, tables)
}

// renderPlan shows formErr, if there is one, beside its field.
func renderPlan(c echo.Context, view planpage.View, tab planTab, formErr error) (err error) {
	if formErr != nil {
		view.Form, err = invalidForm(c, formErr)
		if err != nil {
			return err
		}
	}
	if len(view.Sources) == 0 {
		tab.draw = planpage.EmptyPage
	}
	return respond.Page(c, formStatus(view.Form), web.Page{Title: "Plan", Section: web.PlanSection, Content: tab.draw(view)})
}

func (h Handler) showPlan(tab planTab) echo.HandlerFunc {
	return func(c echo.Context) error {
		view, err := h.loadPlan(c, tab)
		if err != nil {
			return err
		}
		return renderPlan(c, view, tab, nil)
	}
}

// planForm makes the handler of a form on a tab. It redirects to next once save succeeds, and otherwise
// shows the tab again with what was typed.
func (h Handler) planForm(tab planTab, next string, save func(c echo.Context, group string) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		if _, err := request.Form(c); err != nil {
			return err
		}
		formErr := save(c, c.QueryParam("group"))
		if formErr == nil {
			return redirect(c, strings.TrimSuffix(next+"?"+c.QueryParams().Encode(), "?"), nil)
		}
		view, err := h.loadPlan(c, tab)
		if err != nil {
			return err
		}
		return renderPlan(c, view, tab, formErr)
	}
}

func readWorkers(c echo.Context) int {
	workers, _ := strconv.Atoi(strings.TrimSpace(c.FormValue("workers"))) // Other text gives 0, which app refuses.
	return workers
}

func (h Handler) saveWorkers(c echo.Context, group string) error {
	settings, err := h.App.LoadSettings(c.Request().Context(), group)
	if err != nil {
		return err
	}
	settings.Rates.Workers = readWorkers(c)
	return h.App.SaveRates(c.Request().Context(), request.Actor(c), group, settings.Rates)
}

func (h Handler) saveRates(c echo.Context, group string) error {
	settings, err := h.App.LoadSettings(c.Request().Context(), group)
	if err != nil {
		return err
	}
	rates := app.RateSettings{
		Workers: readWorkers(c), Rate: c.FormValue("rate"), Transfer: c.FormValue("transfer"), Target: settings.Rates.Target,
		PricePerGBMonth: c.FormValue("price_per_gb_month"), PricePerHour: c.FormValue("price_per_hour"),
		BaseVersion: c.FormValue(web.VersionField),
	}
	loads := c.FormValue("loads")
	if strings.TrimSpace(loads) != "" {
		rates.Loads, err = plan.ParseLoads(strings.NewReader(loads))
		if err != nil {
			return &app.InvalidError{Field: "loads", Message: err.Error()}
		}
	}
	return h.App.SaveRates(c.Request().Context(), request.Actor(c), group, rates)
}

func (h Handler) saveSchema(c echo.Context, group string) error {
	var schema app.Schema
	var parts []*multipart.FileHeader
	if c.Request().MultipartForm != nil {
		parts = c.Request().MultipartForm.File["file"]
	}
	for _, part := range parts {
		file, err := part.Open()
		if err != nil {
			return err
		}
		if err := cmp.Or(schema.Add(part.Filename, file), file.Close()); err != nil {
			return err
		}
	}
	pasted := c.FormValue("schema")
	if strings.TrimSpace(pasted) != "" {
		if err := schema.Add("the pasted text", strings.NewReader(pasted)); err != nil {
			return err
		}
	}
	undo, err := h.App.ReviseSchema(c.Request().Context(), request.Actor(c), group, schema)
	if err == nil {
		h.leaveNotice(c, notice{text: "Saved the schema.", undo: undo})
	}
	return err
}

func (h Handler) removeSchema(c echo.Context, group string) error {
	undo, err := h.App.RemoveSchema(c.Request().Context(), request.Actor(c), group)
	if err == nil {
		h.leaveNotice(c, notice{text: "Removed the schema.", undo: undo})
	}
	return err
}
