package web

import (
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
)

// stepsShown is enough for a database's tables.
const stepsShown = 300

// Proposal is what a bulk add or an import would do, or the Fault that prevents it.
type Proposal struct {
	app.Proposal
	Fault string
}

func (p Proposal) changes() int { return p.Count(app.Add) + p.Count(app.Update) }

func (p Proposal) headline() string {
	var parts []string
	for _, kind := range []struct {
		action app.Action
		words  string
	}{{app.Add, "new"}, {app.Update, "to update"}, {app.Keep, "already there"}, {app.Skip, "skipped"}} {
		if n := p.Count(kind.action); n > 0 {
			parts = append(parts, number(n)+" "+kind.words)
		}
	}
	var bytes int64
	for _, step := range p.Steps {
		if step.SizeBytes != nil {
			bytes += *step.SizeBytes
		}
	}
	if bytes > 0 {
		parts = append(parts, size(bytes))
	}
	return strings.Join(parts, " · ")
}

// shown puts first what the user most needs to see before going on.
func (p Proposal) shown() []app.Step {
	order := []app.Action{app.Skip, app.Update, app.Add, app.Keep}
	steps := slices.Clone(p.Steps)
	slices.SortStableFunc(steps, func(a, b app.Step) int { return slices.Index(order, a.Action) - slices.Index(order, b.Action) })
	return steps[:min(len(steps), stepsShown)]
}

func actionBadge(action app.Action) badge {
	switch action {
	case app.Add:
		return badge{"New", "good"}
	case app.Update:
		return badge{"Update", "warn"}
	case app.Keep:
		return badge{"Already there", "idle"}
	default:
		return badge{"Skipped", "bad"}
	}
}
