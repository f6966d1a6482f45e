package api

import (
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
)

// Schedule is an [app.Schedule].
type Schedule struct {
	ID int64 `json:"id"`
	app.ScheduleSettings
	When           string               `json:"when"`
	NextAt         time.Time            `json:"next_at,omitzero"`
	Running        bool                 `json:"running"`
	ShareURL       string               `json:"share_url,omitempty"`
	LatestReportID int64                `json:"latest_report_id,omitempty"`
	Problems       []string             `json:"problems,omitempty"`
	Last           *app.ScheduleOutcome `json:"last,omitempty"`
}

func newSchedule(c echo.Context, s app.Schedule) Schedule {
	return Schedule{
		ID: s.ID, ScheduleSettings: s.ScheduleSettings, When: s.When(), NextAt: s.NextAt.UTC(), Running: s.Running(),
		ShareURL: respond.ShareURL(c, s.ShareCode), LatestReportID: s.LatestReportID, Problems: s.Problems(), Last: s.Last,
	}
}

func (h handler) getSchedule(c echo.Context) error {
	return h.sendSchedule(c, http.StatusOK, request.ID(c))
}

func (h handler) sendSchedule(c echo.Context, status int, id int64) error {
	schedule, err := h.app.Schedule(c.Request().Context(), id)
	if err != nil {
		return err
	}
	return c.JSON(status, newSchedule(c, schedule))
}

func (h handler) listSchedules(c echo.Context) error {
	page, err := readPage(c)
	if err != nil {
		return err
	}
	all, err := h.app.Schedules(c.Request().Context())
	if err != nil {
		return err
	}
	listed := convert(app.PageOf(all, page).Items, func(s app.Schedule) Schedule { return newSchedule(c, s) })
	return c.JSON(http.StatusOK, struct {
		Schedules []Schedule `json:"schedules"`
		Paging
	}{listed, newPaging(c, page, len(all))})
}

// scheduleBody refuses a group in the address, where other calls take it. Ignoring it would share every source.
func scheduleBody(c echo.Context) ([]byte, error) {
	if len(c.QueryParams()) > 0 {
		return nil, respond.Errorf(http.StatusBadRequest, "this call takes no parameters; give the group and the other settings in the body")
	}
	return readBody(c)
}

func (h handler) addSchedule(c echo.Context) error {
	var settings app.ScheduleSettings
	body, err := scheduleBody(c)
	if err == nil {
		err = decodeJSON(body, &settings)
	}
	if err != nil {
		return err
	}
	id, err := h.app.AddSchedule(c.Request().Context(), request.Actor(c), settings)
	if err != nil {
		return err
	}
	setLocation(c, "schedules", id)
	return h.sendSchedule(c, http.StatusCreated, id)
}

func (h handler) editSchedule(c echo.Context) error {
	body, err := scheduleBody(c)
	if err != nil {
		return err
	}
	change := func(settings *app.ScheduleSettings) error { return decodeJSON(body, settings) }
	if err := h.app.EditSchedule(c.Request().Context(), request.Actor(c), request.ID(c), change); err != nil {
		return err
	}
	return h.getSchedule(c)
}

func (h handler) runSchedule(c echo.Context) error {
	if err := h.app.RunSchedule(c.Request().Context(), request.Actor(c), request.ID(c)); err != nil {
		return err
	}
	return h.sendSchedule(c, http.StatusAccepted, request.ID(c))
}

func (h handler) shareSchedule(c echo.Context) error {
	if err := h.app.ShareSchedule(c.Request().Context(), request.Actor(c), request.ID(c)); err != nil {
		return err
	}
	return h.getSchedule(c)
}

func (h handler) unshareSchedule(c echo.Context) error {
	return noContent(c, h.app.UnshareSchedule(c.Request().Context(), request.Actor(c), request.ID(c)))
}

func (h handler) deleteSchedule(c echo.Context) error {
	return noContent(c, h.app.DeleteSchedule(c.Request().Context(), request.Actor(c), request.ID(c)))
}
