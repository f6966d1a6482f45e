package app

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// checkedWeight decides a source's weight after listing its files, and records whether they have changed.
func (s *Service) checkedWeight(ctx context.Context, source Source, facts weight.Facts, files weight.Results) weight.Current {
	facts.Outcomes = files.Outcomes()
	facts.ChangeSeen = source.FilesChanged
	// A source with no weight cannot be stale, so listing it would only cost time.
	current := weight.Decide(facts)
	if current.Figures == nil {
		return current
	}
	entries, _, err := s.list(ctx, source)
	facts.Listing = &weight.Listing{Entries: entries, Err: err}
	if err == nil && ctx.Err() == nil {
		s.setFilesChanged(ctx, source, weight.ListingDiffers(facts.Outcomes, entries))
	}
	return weight.Decide(facts)
}

// recordListing compares a listing with the files of a source's weight, and records whether they differ.
// The source must have been read before the listing was made, or by the job that alone can replace its weight.
func (s *Service) recordListing(ctx context.Context, source Source, entries []storage.Entry, digest string) error {
	if source.WeightRunID == 0 {
		return nil
	}
	weighing, err := s.Run(ctx, source.WeightRunID)
	if err != nil {
		return err
	}
	// Equal digests spare the loading of each file's result.
	if weighing.Count != nil && weighing.Count.ListingDigest == digest {
		s.setFilesChanged(ctx, source, false)
		return nil
	}
	// So does a folder that has more files than the count has results.
	if weighing.Count != nil && len(entries) > weighing.Count.Total.Files {
		s.setFilesChanged(ctx, source, true)
		return nil
	}
	files, err := s.currentResults(ctx, source.ID)
	if err != nil {
		return err
	}
	s.setFilesChanged(ctx, source, weight.ListingDiffers(files.Outcomes(), entries))
	return nil
}

// currentResults asks first for a count's results, which the Store has ready for the run that will reuse them.
func (s *Service) currentResults(ctx context.Context, sourceID int64) (weight.Results, error) {
	counted, err := s.config.Store.CurrentCountedFiles(ctx, sourceID)
	if err != nil || len(counted) > 0 {
		return weight.Results{Counted: counted}, err
	}
	found, err := s.config.Store.SourceFiles(ctx, Filter{IDs: []int64{sourceID}})
	if err != nil || len(found) == 0 {
		return weight.Results{}, err
	}
	return found[0].Results, nil
}

// recordJobListing is recordListing for a listing that a job has made. An error does not stop the job.
func (s *Service) recordJobListing(ctx context.Context, j *job, entries []storage.Entry, digest string) {
	source, err := s.Source(ctx, j.source.ID)
	if err == nil && ctx.Err() == nil {
		err = s.recordListing(ctx, source, entries, digest)
	}
	if err != nil && ctx.Err() == nil {
		s.config.Log.Error("compare the files with the last weight", "run", j.id, "error", err)
	}
}

// setFilesChanged stores [Source.FilesChanged] and updates the open pages. It only logs an error, since
// the caller's own work does not depend on the mark.
func (s *Service) setFilesChanged(ctx context.Context, source Source, changed bool) {
	if changed == source.FilesChanged {
		return
	}
	err := s.config.Store.UpdateProgress(ctx, func(tx ProgressWriter) error {
		return tx.SetFilesChanged(source.ID, source.WeightRunID, changed)
	})
	if err != nil {
		s.config.Log.Error("record whether the files have changed", "source", source.ID, "error", err)
		return
	}
	s.progress.change(func(*Snapshot) {})
}

// checkFreshness lists the files of the sources, and sets [SourceFiles.Outdated] in each.
func (s *Service) checkFreshness(ctx context.Context, sources []SourceFiles) error {
	all, err := s.config.Store.Sources(ctx, Filter{})
	if err != nil {
		return err
	}
	byID := sourcesByID(all)
	listEach(ctx, len(sources), func(ctx context.Context, i int) {
		files := &sources[i]
		source := byID[files.SourceID]
		source.WeightRunID = files.RunID // A run may have ended since the files were loaded.
		current := s.checkedWeight(ctx, source, files.facts(), files.Results)
		files.Outdated = current.Stale.Reason()
		switch {
		case current.Stale == weight.LastRunFailed:
			files.Outdated += ": " + files.LastError
		case current.Stale == "" && current.Unchecked:
			files.Outdated = weight.UncheckedReason
		}
	})
	return ctx.Err()
}

// OutdatedSource is a source whose figures a plan uses though they may be out of date.
type OutdatedSource struct {
	ID     int64  `json:"id"`
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// OutdatedSources picks from the sources of a [GroupPlan] those whose figures may be out of date.
func OutdatedSources(sources []SourceFiles) (outdated []OutdatedSource) {
	for _, source := range sources {
		if source.Outdated != "" {
			outdated = append(outdated, OutdatedSource{source.SourceID, source.Name, source.Outdated})
		}
	}
	return outdated
}
