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
	// PartsNote says how several files, or a file and pasted text, were joined.
	PartsNote string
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
	var bytes, warned int64
	for _, step := range p.Steps {
		if len(step.Warnings) > 0 {
			warned++
		}
		if step.SizeBytes != nil {
			bytes += *step.SizeBytes
		}
	}
	if warned > 0 {
		parts = append(parts, wording.Number(warned)+" to check")
	}
	if bytes > 0 {
		parts = append(parts, wording.Size(bytes))
	}
	return strings.Join(parts, " · ")
}

// visibleSteps lists first the sources that are skipped, have warnings or are updated, since the user most needs to check those.
func (p BulkPreview) visibleSteps() []app.Step {
	order := []app.StepAction{app.StepSkip, app.StepUpdate, app.StepAdd, app.StepKeep}
	rank := func(step app.Step) int {
		if len(step.Warnings) > 0 {
			return 1
		}
		return 2 * slices.Index(order, step.Action)
	}
	steps := slices.Clone(p.Steps)
	slices.SortStableFunc(steps, func(a, b app.Step) int { return rank(a) - rank(b) })
	return steps[:min(len(steps), maxStepsShown)]
}

// Sentences joins a source's warnings into one text.
func Sentences(warnings []string) string {
	sentences := make([]string, len(warnings))
	for i, warning := range warnings {
		sentences[i] = wording.Sentence(warning)
		if !strings.HasSuffix(warning, "?") {
			sentences[i] += "."
		}
	}
	return strings.Join(sentences, " ")
}

func stepBadge(step app.Step) web.Badge {
	switch step.Action {
	case app.StepAdd:
		if len(step.Warnings) > 0 {
			return web.Badge{Label: "To check", Tone: "warn"}
		}
		return web.Badge{Label: "New", Tone: "good"}
	case app.StepUpdate:
		return web.Badge{Label: "Update", Tone: "warn"}
	case app.StepKeep:
		return web.Badge{Label: "Already there", Tone: "idle"}
	default:
		return web.Badge{Label: "Skipped", Tone: "bad"}
	}
}
