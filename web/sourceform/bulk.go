package sourceform

import (
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

// stepsShown is enough for a database's tables.
const stepsShown = 300

// BulkPreview is what a bulk add or an import would do, or the Error that prevents it.
type BulkPreview struct {
	app.Proposal
	Error string
}

func (p BulkPreview) changes() int { return p.Count(app.Add) + p.Count(app.Update) }

func (p BulkPreview) headline() string {
	var parts []string
	for _, kind := range []struct {
		action app.Action
		words  string
	}{{app.Add, "new"}, {app.Update, "to update"}, {app.Keep, "already there"}, {app.Skip, "skipped"}} {
		if n := p.Count(kind.action); n > 0 {
			parts = append(parts, wording.Number(n)+" "+kind.words)
		}
	}
	var bytes int64
	for _, step := range p.Steps {
		if step.SizeBytes != nil {
			bytes += *step.SizeBytes
		}
	}
	if bytes > 0 {
		parts = append(parts, wording.Size(bytes))
	}
	return strings.Join(parts, " · ")
}

// shown puts first what the user most needs to see before going on.
func (p BulkPreview) shown() []app.Step {
	order := []app.Action{app.Skip, app.Update, app.Add, app.Keep}
	steps := slices.Clone(p.Steps)
	slices.SortStableFunc(steps, func(a, b app.Step) int { return slices.Index(order, a.Action) - slices.Index(order, b.Action) })
	return steps[:min(len(steps), stepsShown)]
}

func actionBadge(action app.Action) web.Badge {
	switch action {
	case app.Add:
		return web.Badge{Label: "New", Tone: "good"}
	case app.Update:
		return web.Badge{Label: "Update", Tone: "warn"}
	case app.Keep:
		return web.Badge{Label: "Already there", Tone: "idle"}
	default:
		return web.Badge{Label: "Skipped", Tone: "bad"}
	}
}
