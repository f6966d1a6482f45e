package pages

import (
	"cmp"
	"context"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/reportpage"
)

func (h Handler) scheduleView(ctx context.Context, query url.Values) (web.Page, error) {
	schedule, err := h.App.Schedule(ctx, request.ParseID(query.Get("id")))
	content := reportpage.SchedulePage(schedule, reportpage.ShareLink{Origin: query.Get("origin"), Code: schedule.ShareCode})
	return web.Page{Title: schedule.Name(), Section: web.ReportsSection, Content: content}, err
}

func (h Handler) showNewSchedule(c echo.Context) error {
	return h.renderScheduleForm(c, app.Schedule{}, nil)
}

func (h Handler) showEditSchedule(c echo.Context) error { return h.renderEditSchedule(c, nil) }

func (h Handler) renderEditSchedule(c echo.Context, formErr error) error {
	stored, err := h.App.Schedule(c.Request().Context(), request.ID(c))
	if err != nil {
		return err
	}
	return h.renderScheduleForm(c, stored, formErr)
}

func (h Handler) renderScheduleForm(c echo.Context, stored app.Schedule, formErr error) error {
	form, err := invalidForm(c, formErr)
	groups, groupsErr := h.App.Groups(c.Request().Context())
	channels, channelsErr := h.App.Channels(c.Request().Context())
	if err := cmp.Or(err, groupsErr, channelsErr); err != nil {
		return err
	}
	shown := reportpage.ScheduleForm{Form: form, Stored: stored, Groups: groups, Channels: channels}
	page := web.Page{Title: shown.Title(), Section: web.ReportsSection, Content: reportpage.ScheduleFormPage(shown)}
	return respond.Page(c, formStatus(form), page)
}

func readSchedule(form url.Values, paused bool) app.ScheduleSettings {
	return app.ScheduleSettings{
		Caption: readCaption(form), Group: form.Get("group"), Cron: form.Get("cron"), Zone: form.Get("zone"),
		Wait: form.Get("wait"), ChannelID: request.ParseID(form.Get("channel_id")), Paused: paused,
	}
}

func (h Handler) addSchedule(c echo.Context) error {
	form, err := request.Form(c)
	if err != nil {
		return err
	}
	id, err := h.App.AddSchedule(c.Request().Context(), request.Actor(c), readSchedule(form, false))
	if err != nil {
		return h.renderScheduleForm(c, app.Schedule{}, err)
	}
	return redirect(c, web.ScheduleURL(id), nil)
}

func (h Handler) editSchedule(c echo.Context) error {
	form, err := request.Form(c)
	if err != nil {
		return err
	}
	err = h.App.EditSchedule(c.Request().Context(), request.Actor(c), request.ID(c), func(settings *app.ScheduleSettings) error {
		*settings = readSchedule(form, settings.Paused)
		return nil
	})
	if err != nil {
		return h.renderEditSchedule(c, err)
	}
	return redirect(c, web.ScheduleURL(request.ID(c)), nil)
}

type scheduleAction func(ctx context.Context, actor app.Actor, id int64) error

// scheduleButton carries out an action, and shows the schedule's page.
func scheduleButton(act scheduleAction) echo.HandlerFunc {
	return func(c echo.Context) error {
		return redirect(c, web.ScheduleURL(request.ID(c)), act(c.Request().Context(), request.Actor(c), request.ID(c)))
	}
}

func (h Handler) setPaused(paused bool) scheduleAction {
	return func(ctx context.Context, actor app.Actor, id int64) error {
		return h.App.EditSchedule(ctx, actor, id, func(settings *app.ScheduleSettings) error {
			settings.Paused = paused
			return nil
		})
	}
}

func (h Handler) showDeleteSchedule(c echo.Context) error {
	schedule, err := h.App.Schedule(c.Request().Context(), request.ID(c))
	if err != nil {
		return err
	}
	page := web.Page{Title: "Delete " + schedule.Name(), Section: web.ReportsSection, Content: reportpage.DeleteSchedulePage(schedule)}
	return respond.Page(c, http.StatusOK, page)
}

func (h Handler) deleteSchedule(c echo.Context) error {
	return redirect(c, "/reports", h.App.DeleteSchedule(c.Request().Context(), request.Actor(c), request.ID(c)))
}
