package app

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/catalog"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// ProposeFolder proposes a source for each file of the template's folder or glob, with its settings.
// A dump that is a folder stays one source. A file that is a source already is left as it is.
func (s *Service) ProposeFolder(ctx context.Context, template Source) (proposal Proposal, err error) {
	template = Source{
		Path: template.Path, Format: template.Format, Group: strings.TrimSpace(template.Group),
		Watch: template.Watch, Landing: template.Landing, Expect: template.Expect,
	}
	if err := s.validateSource(template); err != nil {
		return proposal, err
	}
	entries, _, err := s.list(ctx, template)
	entries = s.joinDumpFolders(ctx, template, entries)
	switch {
	case err != nil:
		return proposal, pathError(template.Path, err)
	case len(entries) == 1 && entries[0].Err != nil:
		return proposal, pathError(entries[0].Path, entries[0].Err)
	case len(entries) > MaxProposed:
		return proposal, invalidf("path",
			"%s has %d files, and one step adds at most %d; add it as one source, or narrow it with a glob",
			template.Path, len(entries), MaxProposed)
	}
	existing, err := s.config.Store.Sources(ctx, Filter{})
	byPath := s.sourcesByPath(ctx, existing)
	byName := map[string]bool{}
	for _, source := range existing {
		byName[catalog.NameKey(source.Name)] = true
	}
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = entry.Path
	}
	base := storage.CommonFolder(paths)
	for _, entry := range entries {
		step := Step{Source: template, Action: StepAdd, SizeBytes: &entry.Identity.SizeBytes}
		below := strings.TrimPrefix(entry.Path, base)
		names := []string{fitName(below), fitName(filepath.Join(filepath.Base(base), below)), fitName(entry.Path)}
		free := slices.IndexFunc(names, func(name string) bool { return !byName[catalog.NameKey(name)] })
		step.Source.Name, step.Source.Path = names[max(free, 0)], entry.Path
		if source, ok := byPath[entry.Path]; ok {
			step.Source, step.Action = source, StepKeep
		} else if err := cmp.Or(entry.Err, step.Source.validate()); err != nil {
			step.Action, step.Reason = StepSkip, err.Error()
			step.SizeBytes = nil
		} else if free < 0 {
			step.Action, step.Reason = StepSkip, "other sources have its name"
		}
		byName[catalog.NameKey(step.Source.Name)] = true
		proposal.Steps = append(proposal.Steps, step)
	}
	s.addWarnings(proposal.Steps, existing)
	addExpectNotes(proposal.Steps)
	proposal.Notes = datedFolderNotes(template.Path, entries)
	return proposal, err
}

// joinDumpFolders puts one entry for a dump's folder in place of its files, unless those are only some of what
// the folder holds. Sources of single files would not notice that another file of the dump is lost.
func (s *Service) joinDumpFolders(ctx context.Context, template Source, entries []storage.Entry) (joined []storage.Entry) {
	dumps := map[string][]storage.Entry{}
	for _, entry := range entries {
		if entry.FolderVersion != "" {
			dumps[folderOf(entry)] = append(dumps[folderOf(entry)], entry)
		}
	}
	for folder, files := range dumps {
		template.Path = folder
		all, _, err := s.list(ctx, template)
		if err != nil || len(all) != len(files) {
			delete(dumps, folder)
		}
	}
	for _, entry := range entries {
		files := dumps[folderOf(entry)]
		if files == nil {
			joined = append(joined, entry)
		} else if entry.Path == files[0].Path {
			whole := storage.Entry{Path: folderOf(entry)}
			for _, file := range files {
				whole.Identity.SizeBytes += file.Identity.SizeBytes
			}
			joined = append(joined, whole)
		}
	}
	return joined
}

// folderOf is filepath.Dir, but keeps the two slashes of a URL.
func folderOf(entry storage.Entry) string {
	folder, _ := filepath.Split(entry.Path)
	return strings.TrimRightFunc(folder, func(r rune) bool { return r == '/' || r == filepath.Separator })
}

// sourcesByPath indexes sources by path. A source that names a file or a dump's folder by a relative path
// is also listed under the absolute one.
func (s *Service) sourcesByPath(ctx context.Context, sources []Source) map[string]Source {
	paths := make([]string, len(sources))
	listEach(ctx, len(sources), func(ctx context.Context, i int) {
		paths[i] = filepath.Clean(sources[i].Path)
		if filepath.IsAbs(paths[i]) {
			return
		}
		entries, _, _ := s.list(ctx, sources[i]) // After an error, only the relative path is known.
		if len(entries) == 0 {
			return
		}
		first, name := entries[0], filepath.Base(paths[i])
		if len(entries) == 1 && filepath.Base(first.Path) == name {
			paths[i] = first.Path
		} else if first.FolderVersion != "" && filepath.Base(folderOf(first)) == name {
			paths[i] = folderOf(first)
		}
	})
	found := make(map[string]Source, len(sources))
	for i, source := range sources {
		found[source.Path], found[paths[i]] = source, source
	}
	return found
}
