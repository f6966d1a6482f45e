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

func (p BulkPreview) changes() int { return p.Count(app.StepAdd) + p.Count(app.StepUpdate) }

func (p BulkPreview) headline() string {
	var parts []string
	for _, kind := range []struct {
		action app.StepAction
		words  string
	}{{app.StepAdd, "new"}, {app.StepUpdate, "to update"}, {app.StepKeep, "already there"}, {app.StepSkip, "skipped"}} {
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
	order := []app.StepAction{app.StepSkip, app.StepUpdate, app.StepAdd, app.StepKeep}
	steps := slices.Clone(p.Steps)
	slices.SortStableFunc(steps, func(a, b app.Step) int { return slices.Index(order, a.Action) - slices.Index(order, b.Action) })
	return steps[:min(len(steps), stepsShown)]
}

func actionBadge(action app.StepAction) web.Badge {
	switch action {
	case app.StepAdd:
		return web.Badge{Label: "New", Tone: "good"}
	case app.StepUpdate:
		return web.Badge{Label: "Update", Tone: "warn"}
	case app.StepKeep:
		return web.Badge{Label: "Already there", Tone: "idle"}
	default:
		return web.Badge{Label: "Skipped", Tone: "bad"}
	}
}
