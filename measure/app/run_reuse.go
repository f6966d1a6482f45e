package app

import (
	"context"
	"slices"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// changedSources leaves out each source whose last run is a whole count of the files that it has now.
func (s *Service) changedSources(ctx context.Context, ids []int64, skipLanding bool) ([]int64, error) {
	counted, err := s.config.Store.CountedListings(ctx)
	if err != nil {
		return nil, err
	}
	sources, err := s.Sources(ctx, ids)
	if err != nil {
		return nil, err
	}
	changed := make([]int64, len(sources))
	listEach(ctx, len(sources), func(ctx context.Context, i int) {
		if before, ok := counted[sources[i].ID]; ok {
			_, now, _ := s.list(ctx, sources[i]) // After an error there is no digest, which is a change.
			if now == before || skipLanding && unconfirmedPrefix+now == before {
				return
			}
		}
		changed[i] = sources[i].ID
	})
	return slices.DeleteFunc(changed, func(id int64) bool { return id == 0 }), nil
}

// countInput is the listing of the files that a run is about to weigh.
type countInput struct {
	options       measure.Options
	entries       []storage.Entry
	listingDigest string
	// known has, by path, the results of the files that need not be read.
	known      map[string][]weight.FileCount
	knownBytes int64
}

// prepareCount lists a job's files and, for [RunRequest.Changed], finds the earlier results that still hold.
func (s *Service) prepareCount(ctx context.Context, j *job, options measure.Options) (input countInput, err error) {
	input = countInput{options: options, known: map[string][]weight.FileCount{}}
	input.entries, input.listingDigest, err = list(ctx, j.target.Path, options)
	if err != nil || !j.request.Changed || j.request.Mode == EstimateOnly {
		return input, err
	}
	counted, err := s.config.Store.CurrentCountedFiles(ctx, j.source.ID)
	earlier := byFile(counted)
	input.known = make(map[string][]weight.FileCount, len(earlier))
	for _, entry := range input.entries {
		results := earlier[entry.Path]
		stale := func(f weight.FileCount) bool {
			return f.Weight == nil || f.Identity != entry.Identity || f.FolderVersion != entry.FolderVersion
		}
		if entry.Err == nil && len(results) > 0 && !slices.ContainsFunc(results, stale) {
			input.known[entry.Path] = results
			input.knownBytes += weight.SumCounts(results).Bytes
		}
	}
	return input, err
}

// count reads the files whose results are not known, and returns all the results in the order of the listing.
func (in countInput) count(ctx context.Context, location string, options measure.Options) ([]weight.FileCount, error) {
	if len(in.known) == 0 {
		counts, err := measure.Count(ctx, []string{location}, options)
		return counts.Files, err
	}
	var paths []string
	for _, entry := range in.entries {
		// Counting a part by its own path would lose the error that its manifest gave it.
		if entry.Err != nil {
			in.known[entry.Path] = failedCount(entry, entry.Err)
			in.known[entry.Path][0].FolderVersion = entry.FolderVersion
		} else if in.known[entry.Path] == nil {
			paths = append(paths, entry.Path)
		}
	}
	// The listing has checked the mount already, and a listed path may follow a link to another drive.
	options.Mount = ""
	counts, err := measure.Count(ctx, paths, options)
	read := byFile(counts.Files)
	files := make([]weight.FileCount, 0, len(in.entries))
	for _, entry := range in.entries {
		// A file that a dump lacks is found missing by both the listing and the count.
		if known := in.known[entry.Path]; known != nil {
			files = append(files, known...)
		} else {
			files = append(files, read[entry.Path]...)
		}
		delete(read, entry.Path)
	}
	// A result under another path, as of a file that has just become a folder, must not be lost.
	for _, file := range counts.Files {
		if read[file.File()] != nil {
			files = append(files, file)
		}
	}
	return files, err
}

func byFile(results []weight.FileCount) map[string][]weight.FileCount {
	files := make(map[string][]weight.FileCount, len(results))
	for i := range results {
		path := results[i].File()
		if earlier := files[path]; earlier != nil {
			files[path] = append(earlier, results[i])
		} else {
			files[path] = results[i : i+1 : i+1] // Most files have one result, which then needs no copy.
		}
	}
	return files
}
