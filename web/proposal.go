package web

import (
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/runs"
)

// stepsShown is enough for a database's tables.
const stepsShown = 300

// Proposal is what a bulk add or an import would do, or the Fault that prevents it.
type Proposal struct {
	runs.Proposal
	Fault string
}

func (p Proposal) changes() int { return p.Count(runs.Add) + p.Count(runs.Update) }

func (p Proposal) headline() string {
	var parts []string
	for _, kind := range []struct {
		action runs.Action
		words  string
	}{{runs.Add, "new"}, {runs.Update, "to update"}, {runs.Keep, "already there"}, {runs.Skip, "skipped"}} {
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
func (p Proposal) shown() []runs.Step {
	order := []runs.Action{runs.Skip, runs.Update, runs.Add, runs.Keep}
	steps := slices.Clone(p.Steps)
	slices.SortStableFunc(steps, func(a, b runs.Step) int { return slices.Index(order, a.Action) - slices.Index(order, b.Action) })
	return steps[:min(len(steps), stepsShown)]
}

func actionBadge(action runs.Action) badge {
	switch action {
	case runs.Add:
		return badge{"New", "good"}
	case runs.Update:
		return badge{"Update", "warn"}
	case runs.Keep:
		return badge{"Already there", "idle"}
	default:
		return badge{"Skipped", "bad"}
	}
}
