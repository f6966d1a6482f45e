package api

import (
	"bytes"
	"cmp"
	"math"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
)

// group is the group that a call about a plan names, or "" for all sources.
func group(c echo.Context) string { return c.QueryParam("group") }

// withSettings gives a handler the load settings of the call's group.
func (h handler) withSettings(handle func(echo.Context, app.LoadSettings) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		settings, err := h.app.LoadSettings(c.Request().Context(), group(c))
		if err != nil {
			return err
		}
		return handle(c, settings)
	}
}

// planWithWorkers plans for the number of workers in the address, if it has one.
func (h handler) planWithWorkers(c echo.Context, settings app.LoadSettings) (app.GroupPlan, error) {
	workers, err := request.Number(c, "workers", settings.Rates.Workers, 1, plan.MaxWorkers)
	if err != nil {
		return app.GroupPlan{}, err
	}
	settings.Rates.Workers = workers
	withOffsets, err := queryFlag(c, "offsets")
	if err != nil {
		return app.GroupPlan{}, err
	}
	made, err := h.app.PlanGroup(c.Request().Context(), group(c), settings)
	if err == nil && withOffsets {
		err = h.app.LocateBlocks(c.Request().Context(), made)
	}
	return made, err
}

// sizeIfAsked adds the loaded sizes in the saved target, or in the one that the address names.
func (h handler) sizeIfAsked(c echo.Context, made app.GroupPlan, settings app.LoadSettings) error {
	sized, sizedErr := queryFlag(c, "sized")
	ignoreKeys, keysErr := queryFlag(c, "ignore_keys")
	if err := cmp.Or(sizedErr, keysErr); err != nil || !sized && c.QueryParam("target") == "" {
		return err
	}
	settings.Rates.Target = cmp.Or(c.QueryParam("target"), settings.Rates.Target)
	if err := settings.Rates.Validate(); err != nil {
		return err
	}
	return h.app.SizePlan(c.Request().Context(), made, settings, target.Options{IgnoreKeys: ignoreKeys})
}

func (h handler) getPlan(c echo.Context, settings app.LoadSettings) error {
	made, err := h.planWithWorkers(c, settings)
	if err == nil {
		err = h.sizeIfAsked(c, made, settings)
	}
	if err != nil {
		return err
	}
	answer := struct {
		*plan.Plan
		NoForecast string               `json:"no_forecast,omitempty"`
		Stale      []app.OutdatedSource `json:"stale,omitempty"`
	}{Plan: made.Plan, Stale: app.OutdatedSources(made.Sources)}
	if made.Total == nil {
		answer.NoForecast = "no weighed file is in the plan"
	} else if made.Forecast == nil || made.Forecast.Load == nil {
		answer.NoForecast = plan.ErrNoRate.Error()
	}
	offerDownload(c, group(c)+" plan", "json")
	return c.JSON(http.StatusOK, answer)
}

func (h handler) getLoadSchedule(c echo.Context, settings app.LoadSettings) error {
	ignoreKeys, err := queryFlag(c, "ignore_keys")
	if err != nil {
		return err
	}
	made, err := h.planWithWorkers(c, settings)
	if err != nil {
		return err
	}
	schedule := made.Schedule
	if ignoreKeys {
		schedule = made.WithoutKeys
	}
	var table bytes.Buffer
	if err := schedule.WriteCSV(&table); err != nil {
		return err
	}
	offerDownload(c, group(c)+" schedule", "csv")
	return respond.CSV(c, table.Bytes())
}

func getRates(c echo.Context, settings app.LoadSettings) error {
	settings.Rates.Loads = append([]plan.Load{}, settings.Rates.Loads...) // never null
	settings.Rates.Target = settings.Rates.TargetName()
	return c.JSON(http.StatusOK, settings.Rates)
}

func (h handler) editRates(c echo.Context, settings app.LoadSettings) error {
	// Decoding over the stored loads would leave their fields in the new ones.
	storedLoads := settings.Rates.Loads
	settings.Rates.Loads = nil
	body := struct {
		*app.RateSettings
		PricePerGBMonth any `json:"price_per_gb_month"`
		PricePerHour    any `json:"price_per_hour"`
	}{RateSettings: &settings.Rates}
	if err := readJSON(c, &body); err != nil {
		return err
	}
	err := cmp.Or(
		setPrice(&settings.Rates.PricePerGBMonth, "price_per_gb_month", body.PricePerGBMonth),
		setPrice(&settings.Rates.PricePerHour, "price_per_hour", body.PricePerHour),
	)
	if err != nil {
		return err
	}
	if settings.Rates.Loads == nil {
		settings.Rates.Loads = storedLoads
	}
	if err := h.app.SaveRates(c.Request().Context(), request.Actor(c), group(c), settings.Rates); err != nil {
		return err
	}
	return h.withSettings(getRates)(c)
}

// setPrice stores a JSON string or number as a price's text. It leaves the price as it is for null.
func setPrice(price *string, field string, value any) error {
	switch value := value.(type) {
	case nil:
	case string:
		*price = value
	case float64:
		// A computed price has more decimals than a typed one may, as 0.1 + 0.2 does.
		*price = strconv.FormatFloat(math.Round(value*1e9)/1e9, 'f', -1, 64)
	default:
		return &app.InvalidError{Field: field, Message: field + " must be a number or a string"}
	}
	return nil
}

func getSchema(c echo.Context, settings app.LoadSettings) error {
	if settings.Schema.Empty() {
		return respond.Errorf(http.StatusNotFound, "this plan has no schema")
	}
	return c.JSON(http.StatusOK, settings.Schema)
}

func (h handler) putSchema(c echo.Context, _ app.LoadSettings) error {
	text, err := readBody(c)
	if err != nil {
		return err
	}
	var schema app.Schema
	if err := schema.Add("the schema", bytes.NewReader(text)); err != nil {
		return err
	}
	if err := h.app.SaveSchema(c.Request().Context(), request.Actor(c), group(c), schema); err != nil {
		return err
	}
	return h.withSettings(getSchema)(c)
}

func (h handler) deleteSchema(c echo.Context) error {
	_, err := h.app.RemoveSchema(c.Request().Context(), request.Actor(c), group(c))
	return noContent(c, err)
}

func (h handler) reconcile(c echo.Context, settings app.LoadSettings) error {
	counts, err := readBody(c)
	if err != nil {
		return err
	}
	made, err := h.app.PlanGroup(c.Request().Context(), group(c), settings)
	if err != nil {
		return err
	}
	var result *plan.Reconciliation
	switch {
	case !c.QueryParams().Has("database"):
		result, err = made.Reconcile(bytes.NewReader(counts))
	case len(bytes.TrimSpace(counts)) > 0:
		err = &app.InvalidError{Field: "database", Message: "give either a database or counts"}
	default:
		result, err = h.app.ReconcileDatabase(c.Request().Context(), made, c.QueryParam("database"))
	}
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, result)
}
