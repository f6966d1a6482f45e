package handlers

import (
	"bytes"
	"cmp"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/plan"
)

// scoped makes the handler of a call about the plan of a group, or of all sources.
func (s *Server) scoped(handle func(echo.Context, planScope) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		scope, err := s.readScope(c)
		if err != nil {
			return err
		}
		return handle(c, scope)
	}
}

func (s *Server) askedPlan(c echo.Context, scope planScope) (made app.LoadPlan, err error) {
	if scope.Pace.Workers, err = queryNumber(c, "workers", scope.Pace.Workers, 1, plan.MaxWorkers); err == nil {
		made, _, err = s.planLoad(c, scope)
	}
	return made, err
}

func (s *Server) apiPlan(c echo.Context, scope planScope) error {
	made, err := s.askedPlan(c, scope)
	if err != nil {
		return err
	}
	answer := struct {
		app.LoadPlan
		NoForecast string `json:"no_forecast,omitempty"`
	}{LoadPlan: made}
	if made.Total == nil {
		answer.NoForecast = "no weighed file is in the plan"
	} else if made.Forecast == nil || made.Forecast.Load == nil {
		answer.NoForecast = plan.ErrNoRate.Error()
	}
	offerDownload(c, scope.group+" plan", "json")
	return c.JSON(http.StatusOK, answer)
}

func (s *Server) apiSchedule(c echo.Context, scope planScope) error {
	ignoreKeys, unread := queryFlag(c, "ignore_keys")
	made, err := s.askedPlan(c, scope)
	if err := cmp.Or(unread, err); err != nil {
		return err
	}
	if ignoreKeys {
		made.Schedule = made.WithoutKeys
	}
	var table bytes.Buffer
	if err := made.Schedule.WriteCSV(&table); err != nil {
		return err
	}
	offerDownload(c, scope.group+" schedule", "csv")
	return c.Blob(http.StatusOK, csvType, table.Bytes())
}

func apiPace(c echo.Context, scope planScope) error {
	scope.Pace.Loads = append([]plan.Load{}, scope.Pace.Loads...)
	return c.JSON(http.StatusOK, scope.Pace)
}

func (s *Server) apiEditPace(c echo.Context, scope planScope) error {
	// Decoding over the stored loads would leave their fields in the new ones.
	stored := scope.Pace.Loads
	scope.Pace.Loads = nil
	if err := readJSON(c, &scope.Pace); err != nil {
		return err
	}
	if scope.Pace.Loads == nil {
		scope.Pace.Loads = stored
	}
	if err := s.savePace(c, scope); err != nil {
		return err
	}
	return apiPace(c, scope)
}

func apiSchema(c echo.Context, scope planScope) error {
	if scope.Schema.Empty() {
		return refusal(http.StatusNotFound, "this plan has no schema")
	}
	return c.JSON(http.StatusOK, scope.Schema)
}

func (s *Server) apiPutSchema(c echo.Context, scope planScope) error {
	text, err := readBody(c)
	if err != nil {
		return err
	}
	var schema app.Schema
	if err := schema.Add("the schema", bytes.NewReader(text)); err != nil {
		return err
	}
	if err := s.saveSchema(c, scope, schema); err != nil {
		return err
	}
	return s.scoped(apiSchema)(c)
}

func (s *Server) apiDeleteSchema(c echo.Context, scope planScope) error {
	return noContent(c, s.removeSchema(c, scope))
}

func (s *Server) apiReconcile(c echo.Context, scope planScope) error {
	counts, err := readBody(c)
	if err != nil {
		return err
	}
	made, holdings, err := s.planLoad(c, scope)
	if err != nil {
		return err
	}
	r, err := s.config.App.Reconcile(c.Request().Context(), made, holdings, bytes.NewReader(counts))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, r)
}
