package app

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// ProposeFolder proposes a source for each file of the model's folder or glob, with the model's settings.
// A file that is a source already is left as it is.
func (s *Service) ProposeFolder(ctx context.Context, model Source) (proposal Proposal, err error) {
	model = Source{Path: model.Path, Format: model.Format, Group: strings.TrimSpace(model.Group), Watch: model.Watch, Landing: model.Landing}
	if err := s.validateSource(model); err != nil {
		return proposal, err
	}
	entries, _, err := s.list(ctx, model)
	switch {
	case err != nil:
		return proposal, pathError(model.Path, err)
	case len(entries) == 1 && entries[0].Err != nil:
		return proposal, pathError(entries[0].Path, entries[0].Err)
	case len(entries) > MaxProposed:
		return proposal, invalidf("path", "%s has %d files, and one step adds at most %d; add it as one source, or narrow it with a glob",
			model.Path, len(entries), MaxProposed)
	}
	existing, err := s.config.Store.Sources(ctx, Filter{})
	byName, byPath := map[string]bool{}, s.sourcesByPath(ctx, existing)
	for _, source := range existing {
		byName[nameKey(source.Name)] = true
	}
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = entry.Path
	}
	base := storage.CommonFolder(paths)
	for _, entry := range entries {
		step := Step{Source: model, Action: StepAdd, SizeBytes: &entry.Identity.SizeBytes}
		below := strings.TrimPrefix(entry.Path, base)
		names := []string{fitName(below), fitName(filepath.Join(filepath.Base(base), below)), fitName(entry.Path)}
		free := slices.IndexFunc(names, func(name string) bool { return !byName[nameKey(name)] })
		step.Source.Name, step.Source.Path = names[max(free, 0)], entry.Path
		if source, known := byPath[entry.Path]; known {
			step.Source, step.Action = source, StepKeep
		} else if fault := cmp.Or(entry.Err, step.Source.validate()); fault != nil {
			step.Action, step.Reason, step.SizeBytes = StepSkip, fault.Error(), nil
		} else if free < 0 {
			step.Action, step.Reason = StepSkip, "other sources have its name"
		}
		byName[nameKey(step.Source.Name)] = true
		proposal.Steps = append(proposal.Steps, step)
	}
	return proposal, err
}

// sourcesByPath gives each source by its path. One that names a file by a relative path is under the full path.
func (s *Service) sourcesByPath(ctx context.Context, sources []Source) map[string]Source {
	paths := make([]string, len(sources))
	listEach(ctx, len(sources), func(ctx context.Context, i int) {
		if paths[i] = filepath.Clean(sources[i].Path); filepath.IsAbs(paths[i]) {
			return
		}
		entries, _, _ := s.list(ctx, sources[i]) // One that cannot be listed keeps its path.
		if len(entries) == 1 && filepath.Base(entries[0].Path) == filepath.Base(paths[i]) {
			paths[i] = entries[0].Path
		}
	})
	found := make(map[string]Source, len(sources))
	for i, source := range sources {
		found[source.Path], found[paths[i]] = source, source
	}
	return found
}
