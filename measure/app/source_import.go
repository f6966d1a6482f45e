package app

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/weighbridge/weighbridge/measure/catalog"
	"github.com/weighbridge/weighbridge/measure/landing"
)

// ProposeImport proposes the sources of a YAML list. An entry updates the source of its name, if there is one.
func (s *Service) ProposeImport(ctx context.Context, yaml []byte) (proposal Proposal, err error) {
	entries, notes, err := catalog.Parse(yaml)
	if err != nil {
		return proposal, invalidf("yaml", "%v", err)
	}
	if len(entries) > MaxProposed {
		return proposal, invalidf("yaml", "the list has %d sources, and one step adds at most %d; split it",
			len(entries), MaxProposed)
	}
	existing, err := s.config.Store.Sources(ctx, Filter{})
	byName := map[string]Source{}
	listed := map[string]bool{}
	for _, source := range existing {
		byName[nameKey(source.Name)] = source
	}
	proposal.Notes = notes
	for _, entry := range entries {
		entry.Name = fitName(cmp.Or(strings.TrimSpace(entry.Name), filepath.Base(entry.Path)))
		key := nameKey(entry.Name)
		step := importStep(byName[key], entry)
		if listed[key] {
			step.Action, step.Reason = StepSkip, "an earlier entry has this name"
		} else if err := s.validateSource(step.Source); err != nil && step.Action != StepKeep {
			step.Action, step.Reason = StepSkip, strings.TrimPrefix(err.Error(), entry.Path+": ")
		}
		listed[key] = true
		proposal.Steps = append(proposal.Steps, step)
	}
	return proposal, err
}

// importStep keeps the settings that the entry does not set, since a Spring file has only names and paths.
func importStep(old Source, entry catalog.Source) Step {
	source := old
	source.Name, source.Path = cmp.Or(old.Name, entry.Name), entry.Path
	source.Group = cmp.Or(strings.TrimSpace(entry.Group), old.Group)
	source.Format = cmp.Or(entry.Format, old.Format)
	source.Newest = entry.Newest || old.Newest
	source.Watch = entry.Watch || old.Watch
	if !samePolicy(entry.Landing, landing.Policy{}) {
		source.Landing = entry.Landing
	}
	switch {
	case old.ID == 0:
		return Step{Source: source, Action: StepAdd}
	case source.Path != old.Path:
		return Step{Source: source, Action: StepUpdate, Reason: "its path was " + old.Path}
	case source.Group != old.Group || source.Format != old.Format || source.Newest != old.Newest ||
		source.Watch != old.Watch || !samePolicy(source.Landing, old.Landing):
		return Step{Source: source, Action: StepUpdate, Reason: "its settings differ"}
	default:
		return Step{Source: old, Action: StepKeep}
	}
}

// ExportSources returns the sources that match, in the form that [Service.ProposeImport] reads.
func (s *Service) ExportSources(ctx context.Context, filter Filter) ([]catalog.Source, error) {
	sources, err := s.config.Store.Sources(ctx, filter)
	entries := make([]catalog.Source, len(sources))
	for i, s := range sources {
		entries[i] = catalog.Source{
			Name: s.Name, Path: s.Path, Group: s.Group,
			Newest: s.Newest, Watch: s.Watch, Format: s.Format, Landing: s.Landing,
		}
	}
	return entries, err
}
