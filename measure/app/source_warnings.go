package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/tidy"
)

// AbsenceNote is what to tell someone who is about to save a source whose path failed with that status.
// It is "" unless files that come later would mend the failure.
func AbsenceNote(status storage.Status) string {
	if status != storage.StatusMissing && status != storage.StatusNoMatch {
		return ""
	}
	return "it can be saved all the same, and weighed once its files are there"
}

// Warnings says what may be a mistake in a source that is about to be saved, as far as shows without
// looking for its files.
func (s *Service) Warnings(ctx context.Context, source Source) ([]string, error) {
	existing, err := s.config.Store.Sources(ctx, s.mayHavePath(source.Path))
	others := slices.DeleteFunc(existing, func(other Source) bool { return other.ID == source.ID })
	return s.indexPaths(others).warnings(source), err
}

// mayHavePath chooses at least the sources with that path, so that a script which adds thousands does not load
// them all each time. Every spelling of a path holds its last part, unless it is a served folder, which "." names.
func (s *Service) mayHavePath(path string) Filter {
	last := filepath.Base(storage.Clean(path))
	isRootName := func(root string) bool { return filepath.Base(root) == last }
	if last == "." || last == ".." || slices.ContainsFunc(s.ServedFolders(), isRootName) {
		return Filter{}
	}
	return Filter{Search: last}
}

// WithoutRepeats drops the warning of an invisible character if the failure of the path names that already.
func WithoutRepeats(warnings []string, failure string) []string {
	return slices.DeleteFunc(warnings, func(warning string) bool {
		return strings.Contains(failure, strings.TrimPrefix(warning, "the path "))
	})
}

// addWarnings gives each step that adds or updates a source its [Service.Warnings]. An earlier step counts
// as another source.
func (s *Service) addWarnings(steps []Step, existing []Source) {
	isUpdated := map[int64]bool{}
	for _, step := range steps {
		isUpdated[step.Source.ID] = isUpdated[step.Source.ID] || step.Action == StepUpdate
	}
	index := s.indexPaths(slices.DeleteFunc(existing, func(source Source) bool { return isUpdated[source.ID] }))
	for i, step := range steps {
		if step.saves() {
			steps[i].Warnings = index.warnings(step.Source)
			index.add(step.Source)
		}
	}
}

// addListingWarnings looks for the files of each step that adds or updates a source.
func (s *Service) addListingWarnings(ctx context.Context, steps []Step) {
	listEach(ctx, len(steps), func(ctx context.Context, i int) {
		if steps[i].saves() {
			listed := s.listingWarnings(ctx, steps[i].Source)
			steps[i].Warnings = slices.Concat(listed, WithoutRepeats(steps[i].Warnings, strings.Join(listed, "\n")))
		}
	})
}

func (s *Service) listingWarnings(ctx context.Context, source Source) (warnings []string) {
	source.Mount = "" // It may be that of the source's earlier path.
	entries, found, err := measure.ListWithCompanions(ctx, source.Path, s.options(source))
	if err != nil {
		return []string{"there was no time to check that its files are there"}
	}
	if dates, err := measure.ListDates(ctx, source.Path, s.options(source)); err == nil {
		for _, finding := range dates[len(dates)-1].Findings {
			warnings = append(warnings, strings.TrimSuffix(finding.Message, "."))
		}
	} else if found != source.Path && errors.Is(err, measure.ErrNotDated) {
		warnings = append(warnings, fmt.Sprintf("does not exist as given, and will be read as %q", found))
	}
	i := slices.IndexFunc(entries, func(e storage.Entry) bool { return e.Err != nil })
	switch {
	case i < 0:
		return warnings
	case entries[i].Path != source.Path && slices.ContainsFunc(entries, isReadableData):
		return append(warnings, entries[i].Path+": "+entries[i].Err.Error())
	}
	warnings = append(warnings, entries[i].Err.Error())
	note := AbsenceNote(failedCount(entries[i], entries[i].Err)[0].Status)
	if note != "" {
		warnings = append(warnings, note)
	}
	return warnings
}

func isReadableData(e storage.Entry) bool { return e.Err == nil && e.Role == storage.Data }

// pathKey is equal for sources that weigh the same tables by the same path.
type pathKey struct {
	path, sheet, jsonKey string
	newest               bool
}

// pathIndex finds a source's name by its path, however that is spelt, without touching a drive.
type pathIndex struct {
	roots []string
	names map[pathKey]string
}

func (s *Service) indexPaths(sources []Source) pathIndex {
	index := pathIndex{slices.DeleteFunc(s.ServedFolders(), storage.IsURL), make(map[pathKey]string, len(sources))}
	for _, source := range sources {
		index.add(source)
	}
	return index
}

// keys has one key for each served folder if the path is relative, since it is looked for in each.
func (x pathIndex) keys(source Source) (keys []pathKey) {
	key := pathKey{storage.Clean(source.Path), source.Format.Sheet, source.Format.JSONKey, source.Newest}
	if filepath.IsAbs(source.Path) || storage.IsURL(source.Path) {
		return []pathKey{key}
	}
	for _, root := range x.roots {
		key.path = filepath.Join(root, source.Path)
		keys = append(keys, key)
	}
	return keys
}

func (x pathIndex) add(source Source) {
	for _, key := range x.keys(source) {
		x.names[key] = source.Name
	}
}

func (x pathIndex) warnings(source Source) (warnings []string) {
	for _, field := range [][2]string{{"path", source.Path}, {"name", source.Name}, {"group", source.Group}} {
		invisible := tidy.FindInvisible(field[1])
		if invisible != "" {
			warnings = append(warnings, "the "+field[0]+" has "+invisible)
			break // A name or a group is often taken from the path.
		}
	}
	for _, key := range x.keys(source) {
		if name, ok := x.names[key]; ok {
			return append(warnings, fmt.Sprintf("the source %q has the same path; totals count its files once", name))
		}
	}
	return warnings
}
