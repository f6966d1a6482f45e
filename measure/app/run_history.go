package app

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// Run returns one run with its own estimate and count.
func (s *Service) Run(ctx context.Context, id int64) (Run, error) { return s.config.Store.Run(ctx, id) }

// Runs returns a page of a source's runs, newest first.
func (s *Service) Runs(ctx context.Context, sourceID int64, page Page) (List[Run], error) {
	runs, err := s.config.Store.Runs(ctx, sourceID, page)
	if err == nil && runs.Total == 0 {
		_, err = s.Source(ctx, sourceID) // Tell a source with no runs from one that does not exist.
	}
	return runs, err
}

// FileList is a page of the files of a count or of an estimate: failures first, then files with
// findings, then the rest. At most one of its lists is set.
type FileList struct {
	Counted   []weight.FileCount
	Estimated []weight.FileEstimate
	// Total is the number of files on all pages.
	Total int
}

// FilesOf returns a page of the files of the count or, if there is no count, of the estimate.
func (s *Service) FilesOf(ctx context.Context, weights Weights, page Page) (files FileList, err error) {
	switch {
	case weights.Count != nil:
		files.Total = weights.Count.Total.Files
		files.Counted, err = s.config.Store.CountedFiles(ctx, weights.Count.RunID, page.Within(files.Total))
	case weights.Estimate != nil:
		files.Total = weights.Estimate.Total.Files
		files.Estimated, err = s.config.Store.EstimatedFiles(ctx, weights.Estimate.RunID, page.Within(files.Total))
	}
	return files, err
}

// RunFiles is [Service.FilesOf] for a run. ExactOnly or EstimateOnly chooses one of its weights, and
// "" the better one.
func (s *Service) RunFiles(ctx context.Context, runID int64, which Mode, page Page) (FileList, error) {
	run, err := s.Run(ctx, runID)
	if err != nil {
		return FileList{}, err
	}
	switch which {
	case "":
	case ExactOnly:
		run.Estimate = nil
	case EstimateOnly:
		run.Count = nil
	default:
		return FileList{}, invalidf("weight", "weight must be exact or estimate")
	}
	return s.FilesOf(ctx, run.Weights, page)
}
