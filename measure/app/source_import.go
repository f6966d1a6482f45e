package app

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/catalog"
	"github.com/weighbridge/weighbridge/measure/feed"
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
		byName[catalog.NameKey(source.Name)] = source
	}
	proposal.Notes = notes
	for _, entry := range entries {
		entry.Name = fitName(cmp.Or(strings.TrimSpace(entry.Name), filepath.Base(entry.Path)))
		key := catalog.NameKey(entry.Name)
		step := importStep(byName[key], entry)
		if listed[key] {
			step.Action, step.Reason = StepSkip, "an earlier entry has this name"
		} else if err := s.validateSource(step.Source); err != nil && step.Action != StepKeep {
			step.Action, step.Reason = StepSkip, strings.TrimPrefix(err.Error(), entry.Path+": ")
		}
		listed[key] = true
		proposal.Steps = append(proposal.Steps, step)
	}
	s.addWarnings(proposal.Steps, existing)
	s.addListingWarnings(ctx, proposal.Steps)
	addExpectNotes(proposal.Steps)
	return proposal, err
}

// importStep keeps the settings that the entry does not set, since a Spring file has only names and paths.
func importStep(old Source, entry catalog.Source) Step {
	entry.Name = cmp.Or(old.Name, entry.Name)
	entry.Group = strings.TrimSpace(entry.Group)
	merged, err := catalog.Merge(old.catalogEntry(), entry)
	if err != nil {
		return Step{Source: old.withEntry(entry), Action: StepSkip, Reason: err.Error()}
	}
	source := old.withEntry(merged)
	if old.ID == 0 {
		source.Watch = source.Watch || feed.IsDated(source.Path) && !slices.Contains(entry.Cleared, "watch")
		return Step{Source: source, Action: StepAdd}
	}
	changes := DescribeChanges(old, source)
	if changes == "" {
		return Step{Source: old, Action: StepKeep}
	}
	return Step{Source: source, Action: StepUpdate, Reason: changes}
}

// DescribeChanges says, key by key, what saving after in place of before would change. It is "" if nothing.
func DescribeChanges(before, after Source) string {
	return strings.Join(catalog.Changes(before.catalogEntry(), after.catalogEntry()), "; ")
}

func (s Source) catalogEntry() catalog.Source {
	return catalog.Source{
		Name: s.Name, Path: s.Path, Group: s.Group,
		Newest: s.Newest, Watch: s.Watch, Format: s.Format, Landing: s.Landing, Expect: s.Expect,
	}
}

func (s Source) withEntry(entry catalog.Source) Source {
	s.Name, s.Path, s.Group = entry.Name, entry.Path, entry.Group
	s.Newest, s.Watch = entry.Newest, entry.Watch
	s.Format, s.Landing, s.Expect = entry.Format, entry.Landing, entry.Expect
	return s
}

// ExportSources returns the sources that match, in the form that [Service.ProposeImport] reads.
func (s *Service) ExportSources(ctx context.Context, filter Filter) ([]catalog.Source, error) {
	sources, err := s.config.Store.Sources(ctx, filter)
	entries := make([]catalog.Source, len(sources))
	for i, source := range sources {
		entries[i] = source.catalogEntry()
	}
	return entries, err
}
