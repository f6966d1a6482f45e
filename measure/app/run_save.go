package app

import "context"

// saveProgress stores an active run and, if files are given, its estimate. The caller holds s.mu.
func (s *Service) saveProgress(ctx context.Context, run Run, files Files) error {
	files = s.config.Store.Prepare(files)
	return s.config.Store.UpdateProgress(ctx, func(tx ProgressWriter) error { return saveRun(tx, run, files) })
}

// saveEnd stores a run that has ended, with its weights, its deliveries and its event. The caller holds s.mu.
func (s *Service) saveEnd(ctx context.Context, actor Actor, j *job, files Files) error {
	run := j.run
	files = s.config.Store.Prepare(files)
	return s.commit(ctx, func(tx Tx) ([]Event, error) {
		weights := files
		if j.isCountSaved {
			weights = Files{}
		}
		if err := saveRun(tx, run, weights); err != nil {
			return nil, err
		}
		judged, err := j.changes.save(tx, run.SourceID)
		if err != nil {
			return nil, err
		}
		values := RunValues{RunID: run.ID, State: run.State}
		if run.State == Done && run.Weight() != nil {
			values.Records = &run.Weight().Records
		}
		for _, delivery := range judged {
			for _, warning := range delivery.Warnings {
				values.Warnings = append(values.Warnings, warning.Code)
			}
		}
		incidents, err := incidentsAfterRun(tx, run, files, judged)
		if err != nil {
			return nil, err
		}
		return append([]Event{newEvent(actor, RunEnded, j.source.subject(), nil, values)}, incidents...), rememberFiles(tx, run)
	})
}

// saveRun stores a run and, if files are given, the weight that they belong to.
func saveRun(tx ProgressWriter, run Run, files Files) error {
	if err := tx.UpdateRun(run); err != nil {
		return err
	}
	switch {
	case run.State == Waiting: // Any estimate was of files that have changed since.
		return tx.DeleteEstimate(run.ID)
	case files.Estimated != nil:
		return saveEstimate(tx, run, files)
	case files.Counted != nil:
		return saveCount(tx, run, files)
	default:
		return nil
	}
}

// saveEstimate makes a run's estimate the source's own. The source keeps its count only if that is of
// the same files. A count that failed on these files stands, and the estimate then stays with its run.
func saveEstimate(tx ProgressWriter, run Run, files Files) error {
	current, err := tx.CurrentWeights(run.SourceID)
	if err != nil {
		return err
	}
	if err := tx.AddEstimate(run.SourceID, *run.Estimate, files); err != nil {
		return err
	}
	count := current.Count
	if count != nil && count.Fingerprint == run.Estimate.Fingerprint {
		return tx.SetCurrentWeights(run.SourceID, run.ID, count.RunID)
	}
	if count.failedOn(run.ListingDigest) {
		return nil
	}
	if err := tx.SetCurrentTables(run.SourceID, files); err != nil {
		return err
	}
	return tx.SetCurrentWeights(run.SourceID, run.ID, 0)
}

// saveCount makes a run's count the source's own. The source keeps its estimate only if that is of the
// same files.
func saveCount(tx ProgressWriter, run Run, files Files) error {
	current, err := tx.CurrentWeights(run.SourceID)
	if err != nil {
		return err
	}
	var estimateRunID int64
	if current.Estimate != nil && current.Estimate.Fingerprint == run.Count.Fingerprint {
		estimateRunID = current.Estimate.RunID
	}
	if err := tx.AddCount(run.SourceID, *run.Count, files); err != nil {
		return err
	}
	if err := tx.SetCurrentTables(run.SourceID, files); err != nil {
		return err
	}
	return tx.SetCurrentWeights(run.SourceID, estimateRunID, run.ID)
}

// rememberFiles tells a source which files its run saw, and on which drive.
func rememberFiles(tx RunWriter, run Run) error {
	var listingDigest, mount *string
	// After only an estimate, a watch must still count the files.
	if run.Mode != EstimateOnly {
		listingDigest = &run.ListingDigest
		// Files that have not landed may yet do so without changing, as when their marker comes.
		if run.NotLanded || run.LandingDigest != "" || run.ListingDigest == "" {
			listingDigest = &run.LandingDigest
		}
	}
	if run.Mount != "" {
		mount = &run.Mount
	}
	return tx.SetLastSeen(run.ID, listingDigest, mount)
}
