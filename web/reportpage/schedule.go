package reportpage

import (
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
)

// outcomeBadge says how a schedule's last report went, or that the next is under way.
func outcomeBadge(s app.Schedule) web.Badge {
	switch {
	case s.Running():
		return web.Badge{Label: "Running", Tone: "busy"}
	case s.Last == nil:
		return web.Badge{Label: "Not run yet", Tone: "idle"}
	case s.Last.State == app.ScheduleFailed:
		return web.Badge{Label: "Failed", Tone: "bad"}
	case s.Last.State == app.ScheduleIncomplete:
		return web.Badge{Label: "Incomplete", Tone: "warn"}
	default:
		return web.Badge{Label: "Done", Tone: "good"}
	}
}

func describeChannel(s app.Schedule) string {
	if s.ChannelName == "" {
		return "sent to no channel"
	}
	return "sent to " + s.ChannelName
}
