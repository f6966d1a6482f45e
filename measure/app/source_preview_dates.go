package app

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// previewDates is how many dates a preview shows one by one.
const previewDates = 5

// DatedPath is what a path with {date} finds.
type DatedPath struct {
	Path  string    `json:"path"`
	Dates int       `json:"dates"`
	Files int       `json:"files"`
	First feed.Date `json:"first"`
	Last  feed.Date `json:"last"`
	// Latest has the last few dates, the latest first.
	Latest []DateSize `json:"latest"`
}

// DateSize is the stored size of one date's files.
type DateSize struct {
	Date      feed.Date `json:"date"`
	Files     int       `json:"files"`
	SizeBytes int64     `json:"size_bytes"`
}

func newDatedPath(path string, dates []measure.DatedFiles) DatedPath {
	p := DatedPath{Path: path, Dates: len(dates), First: dates[0].Date, Last: dates[len(dates)-1].Date}
	for _, d := range slices.Backward(dates) {
		p.Files += len(d.Entries)
		if len(p.Latest) < previewDates {
			size := DateSize{Date: d.Date, Files: len(d.Entries)}
			for _, e := range d.Entries {
				size.SizeBytes += e.Identity.SizeBytes
			}
			p.Latest = append(p.Latest, size)
		}
	}
	return p
}

// findDates gives the dates of a source's own path, and the dated paths that could take its place. The preview
// of the first file says why a listing fails.
func (s *Service) findDates(ctx context.Context, source Source) (own *DatedPath, suggestions []DatedPath) {
	options := s.options(source)
	dates, err := measure.ListDates(ctx, source.Path, options)
	if !errors.Is(err, measure.ErrNotDated) {
		if err == nil {
			own = new(newDatedPath(source.Path, dates))
		}
		return own, spellOut(ctx, dates, err, options)
	}
	options.Newest = false // Taking a suggestion turns it off.
	entries, _ := measure.List(ctx, []string{source.Path}, options)
	for _, path := range suggestDatedPaths(source.Path, entries) {
		dates, err := measure.ListDates(ctx, path, options)
		found := spellOut(ctx, dates, err, options)
		if err == nil && len(found) == 0 {
			found = []DatedPath{newDatedPath(path, dates)}
		}
		suggestions = append(suggestions, found...)
	}
	return nil, suggestions
}

// spellOut takes the outcome of ListDates, and gives the paths that leave no doubt about the order of day and month.
func spellOut(ctx context.Context, dates []measure.DatedFiles, err error, options measure.Options) (paths []DatedPath) {
	if err == nil && dates[0].Spelled != "" {
		return []DatedPath{newDatedPath(dates[0].Spelled, dates)}
	}
	if doubt, ok := errors.AsType[*feed.AmbiguousError](err); ok {
		for _, choice := range doubt.Choices {
			if dates, err := measure.ListDates(ctx, choice, options); err == nil {
				paths = append(paths, newDatedPath(choice, dates))
			}
		}
	}
	return paths
}

func suggestDatedPaths(location string, entries []storage.Entry) []string {
	var paths []string
	for _, e := range entries {
		if below, err := filepath.Rel(e.Root, e.Path); e.Root != "" && err == nil {
			e.Path = below
		}
		if e.Err == nil {
			paths = append(paths, e.Path)
		}
	}
	return feed.Suggest(location, paths)
}

// datedFolderNotes tells someone who is about to add a source for each file that one source could have them all.
func datedFolderNotes(location string, entries []storage.Entry) []string {
	suggestions := suggestDatedPaths(location, entries)
	if len(suggestions) == 0 || len(entries) < 2 {
		return nil
	}
	return []string{"These names have dates. To keep them as the deliveries of one source, add " + suggestions[0] + " under One source."}
}

// validatePattern refuses a {date} whose spelling cannot be read, unless a real file has it in its name.
func (s *Service) validatePattern(path string) error {
	if _, err := feed.ParsePattern(path); err != nil && feed.IsDated(path) {
		_, err := measure.ListDates(s.background, path, s.options(Source{}))
		if !errors.Is(err, measure.ErrNotDated) {
			return pathError(path, err)
		}
	}
	return nil
}
