package reportpage

import (
	"strconv"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
)

// ScheduleForm is the data of the form that adds a schedule, or edits Stored if that has an ID.
type ScheduleForm struct {
	web.Form
	Stored   app.Schedule
	Groups   []app.Group
	Channels []app.Channel
}

// Title is that of the page.
func (f ScheduleForm) Title() string {
	if f.Stored.ID == 0 {
		return "Schedule a report"
	}
	return "Edit " + f.Stored.Name()
}

func (f ScheduleForm) action() string {
	if f.Stored.ID == 0 {
		return "/schedules"
	}
	return web.ScheduleURL(f.Stored.ID)
}

func (f ScheduleForm) cancelURL() string {
	if f.Stored.ID == 0 {
		return "/reports"
	}
	return f.action()
}

// selections is the form with the stored choices in its selects, unless others were submitted.
func (f ScheduleForm) selections() web.Form {
	form := f.Form
	form.Values = map[string][]string{
		"group":      {f.Value("group", f.Stored.Group)},
		"channel_id": {f.Value("channel_id", strconv.FormatInt(f.Stored.ChannelID, 10))},
	}
	return form
}

func (f ScheduleForm) channelOptions() []web.SelectOption {
	options := []web.SelectOption{{Value: "0", Label: "No channel"}}
	for _, channel := range f.Channels {
		options = append(options, web.SelectOption{Value: strconv.FormatInt(channel.ID, 10), Label: channel.Name})
	}
	return options
}
