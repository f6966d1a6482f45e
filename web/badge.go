package web

import (
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Badge is a status as a page shows it. Tone is the CSS class of its colour: good, warn, bad, idle, busy or sampled.
type Badge struct{ Label, Tone string }

// IntervalBadge says whether an estimate's interval contained the exact count, unless both are stale.
func IntervalBadge(c app.Comparison, stale weight.Staleness) Badge {
	switch {
	case stale != "":
		return Badge{Label: "stale", Tone: "warn"}
	case c.Estimate.Exact:
		return Badge{Label: "not sampled", Tone: "idle"}
	case !c.Tested():
		return Badge{Label: "no interval", Tone: "idle"}
	case c.Held():
		return Badge{Label: "interval held", Tone: "good"}
	default:
		return Badge{Label: "interval missed", Tone: "warn"}
	}
}
