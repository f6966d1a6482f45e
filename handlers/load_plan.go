package handlers

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/planpage"
)

const (
	schemaPath       = "/plan/schema"
	apiSchemaPath    = "/api/v1/plan/schema"
	reconcilePath    = "/plan/reconcile"
	apiReconcilePath = "/api/v1/plan/reconcile"

	maxSchemaBytes = 32 << 20
	maxCountsBytes = 8 << 20
	tablesPerPage  = 50
)

// planScope is the sources that the address names: a group, or all.
type planScope struct {
	group string
	app.LoadSettings
}

func (s *Server) readScope(c echo.Context) (scope planScope, err error) {
	ctx := c.Request().Context()
	scope.group = c.QueryParam("group")
	if scope.group != "" {
		ids, err := s.config.Store.SourceIDs(ctx, app.Filter{Group: scope.group})
		if err != nil {
			return scope, err
		}
		if len(ids) == 0 {
			return scope, refusal(http.StatusNotFound, "no source is in a group called %q", scope.group)
		}
	}
	scope.LoadSettings, err = s.config.Store.LoadSettings(ctx, scope.group)
	return scope, err
}

func (s *Server) planLoad(c echo.Context, scope planScope) (app.LoadPlan, []app.SourceFiles, error) {
	holdings, err := s.config.Store.Holdings(c.Request().Context(), app.Filter{Group: scope.group})
	if err != nil {
		return app.LoadPlan{}, nil, err
	}
	made, err := s.config.App.PlanLoad(c.Request().Context(), holdings, scope.LoadSettings)
	return made, holdings, err
}

func (s *Server) loadPlanning(c echo.Context) (planpage.View, error) {
	scope, err := s.readScope(c)
	if err != nil {
		return planpage.View{}, err
	}
	p := planpage.View{Group: scope.group, Settings: scope.LoadSettings, IgnoreKeys: c.QueryParam("keys") == "ignore"}
	if p.LoadPlan, p.Sources, err = s.planLoad(c, scope); err != nil {
		return p, err
	}
	p.Pager = newPager("/plan", c.QueryParams(), "page", tablesPerPage, len(p.Tables))
	p.Groups, err = s.config.Store.Groups(c.Request().Context())
	return p, err
}

// renderPlanning puts an error that is about a field beside that field.
func renderPlanning(c echo.Context, p planpage.View, tab func(planpage.View) templ.Component, fault error) (err error) {
	if fault != nil {
		if p.Form, err = refusedForm(c, fault); err != nil {
			return err
		}
	}
	if len(p.Sources) == 0 {
		tab = planpage.EmptyPage
	}
	return render(c, statusOfForm(p.Form), web.Page{Title: "Plan", Section: web.PlanSection, Content: tab(p)})
}

func (s *Server) showPlanning(tab func(planpage.View) templ.Component) echo.HandlerFunc {
	return func(c echo.Context) error {
		p, err := s.loadPlanning(c)
		if err != nil {
			return err
		}
		return renderPlanning(c, p, tab, nil)
	}
}

// changePlanning makes the handler of a form, which leads on to next or is shown again as it was typed.
func (s *Server) changePlanning(tab func(planpage.View) templ.Component, next string, change func(echo.Context, planScope) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		if _, err := readForm(c); err != nil {
			return err
		}
		scope, err := s.readScope(c)
		if err != nil {
			return err
		}
		fault := change(c, scope)
		if fault == nil {
			return c.Redirect(http.StatusSeeOther, strings.TrimSuffix(next+"?"+c.QueryParams().Encode(), "?"))
		}
		p, err := s.loadPlanning(c)
		if err != nil {
			return err
		}
		return renderPlanning(c, p, tab, fault)
	}
}

func (s *Server) savePace(c echo.Context, scope planScope) error {
	if err := scope.Pace.Validate(); err != nil {
		return err
	}
	return s.config.Store.SavePace(c.Request().Context(), scope.group, scope.Pace)
}

func (s *Server) changeWorkers(c echo.Context, scope planScope) error {
	scope.Pace.Workers, _ = strconv.Atoi(strings.TrimSpace(c.FormValue("workers"))) // Anything else gives 0, which is refused.
	return s.savePace(c, scope)
}

func (s *Server) changePace(c echo.Context, scope planScope) (err error) {
	scope.Pace = app.Pace{Rate: c.FormValue("rate"), Transfer: c.FormValue("transfer")}
	if loads := c.FormValue("loads"); strings.TrimSpace(loads) != "" {
		if scope.Pace.Loads, err = plan.ParseLoads(strings.NewReader(loads)); err != nil {
			return &app.InvalidError{Field: "loads", Message: err.Error()}
		}
	}
	return s.changeWorkers(c, scope)
}

func (s *Server) changeSchema(c echo.Context, scope planScope) error {
	var schema app.Schema
	if parts := c.Request().MultipartForm; parts != nil {
		for _, part := range parts.File["file"] {
			file, err := part.Open()
			if err != nil {
				return err
			}
			if err := cmp.Or(schema.Add(part.Filename, file), file.Close()); err != nil {
				return err
			}
		}
	}
	if pasted := c.FormValue("schema"); strings.TrimSpace(pasted) != "" {
		if err := schema.Add("the pasted text", strings.NewReader(pasted)); err != nil {
			return err
		}
	}
	return s.saveSchema(c, scope, schema)
}

func (s *Server) saveSchema(c echo.Context, scope planScope, schema app.Schema) error {
	if schema.Empty() {
		return &app.InvalidError{Field: "schema", Message: "no table or foreign key was found; give CREATE TABLE statements, or child,parent rows"}
	}
	// One that cannot be planned would leave no page on which to replace it.
	if _, err := plan.New(nil, &schema.Schema, plan.Options{}); err != nil {
		return &app.InvalidError{Field: "schema", Message: err.Error()}
	}
	schema.SavedAt = time.Now().UTC()
	return s.config.Store.SaveSchema(c.Request().Context(), scope.group, schema)
}

func (s *Server) removeSchema(c echo.Context, scope planScope) error {
	return s.config.Store.SaveSchema(c.Request().Context(), scope.group, app.Schema{})
}

func (s *Server) showReconciliation(c echo.Context) error {
	typed, err := readForm(c)
	if err != nil {
		return err
	}
	p, err := s.loadPlanning(c)
	if err != nil {
		return err
	}
	p.Values = typed
	p.Reconciliation, err = s.config.App.Reconcile(c.Request().Context(), p.LoadPlan, p.Sources, strings.NewReader(typed.Get("counts")))
	return renderPlanning(c, p, planpage.ReconcileTab, err)
}
