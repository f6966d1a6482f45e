package sourceform

import (
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

// maxStepsShown limits the sources that a bulk preview lists. It is enough for a typical database's tables.
const maxStepsShown = 300

// BulkPreview holds the changes that a bulk add or an import would make, or the Error that prevents it.
type BulkPreview struct {
	app.Proposal
	Error string
	// Outdated is set if the form was refused because it did not match the preview that the user saw.
	Outdated bool
}

func (p BulkPreview) changes() int { return p.Count(app.StepAdd) + p.Count(app.StepUpdate) }

func (p BulkPreview) summary() string {
	var parts []string
	for _, kind := range []struct {
		action app.StepAction
		words  string
	}{{app.StepAdd, "new"}, {app.StepUpdate, "to update"}, {app.StepKeep, "already there"}, {app.StepSkip, "skipped"}} {
		n := p.Count(kind.action)
		if n > 0 {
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

// visibleSteps lists skipped and updated sources first, since the user most needs to check those.
func (p BulkPreview) visibleSteps() []app.Step {
	order := []app.StepAction{app.StepSkip, app.StepUpdate, app.StepAdd, app.StepKeep}
	steps := slices.Clone(p.Steps)
	slices.SortStableFunc(steps, func(a, b app.Step) int { return slices.Index(order, a.Action) - slices.Index(order, b.Action) })
	return steps[:min(len(steps), maxStepsShown)]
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
