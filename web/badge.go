package web

import "github.com/weighbridge/weighbridge/measure/app"

// Badge is a status: always a word, and a tone for its colour.
type Badge struct{ Label, Tone string }

func IntervalBadge(c app.Comparison) Badge {
	switch {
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
