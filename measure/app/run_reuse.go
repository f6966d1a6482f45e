package app

import (
	"context"
	"slices"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// withoutUnchanged drops the sources whose files are just those of their last run, a whole count.
func (s *Service) withoutUnchanged(ctx context.Context, ids []int64) ([]int64, error) {
	counted, err := s.config.Store.CountedListings(ctx)
	if err != nil {
		return nil, err
	}
	sources, err := s.config.Store.Sources(ctx, ids)
	if err != nil {
		return nil, err
	}
	changed := make([]int64, len(sources))
	listEach(ctx, len(sources), func(ctx context.Context, i int) {
		if before := counted[sources[i].ID]; before != "" {
			if _, now, _ := s.list(ctx, sources[i]); now == before { // An error is a change.
				return
			}
		}
		changed[i] = sources[i].ID
	})
	return slices.DeleteFunc(changed, func(id int64) bool { return id == 0 }), nil
}

// countInput is the files of a run, just before it reads them.
type countInput struct {
	options       measure.Options
	entries       []storage.Entry
	listingDigest string
	// reused holds, by path, the results of each file that need not be read.
	reused      map[string][]weight.FileCount
	reusedBytes int64
}

func (s *Service) prepareCount(ctx context.Context, j *job, options measure.Options) (found countInput, err error) {
	found.options, found.reused = options, map[string][]weight.FileCount{}
	if j.request.Mode == EstimateOnly {
		return found, nil
	}
	if found.entries, found.listingDigest, err = list(ctx, j.source.Path, options); err != nil || !j.request.Changed {
		return found, err
	}
	counted, err := s.config.Store.PresentFiles(ctx, j.source.ID)
	earlier := byFile(counted)
	for _, entry := range found.entries {
		stale := func(f weight.FileCount) bool { return f.Weight == nil || f.Identity != entry.Identity }
		if results := earlier[entry.Path]; entry.Err == nil && len(results) > 0 && !slices.ContainsFunc(results, stale) {
			found.reused[entry.Path] = results
			found.reusedBytes += weight.SumCounts(results).Bytes
		}
	}
	return found, err
}

// count reads the files that are not kept, and gives all the results in the order of the listing.
func (v countInput) count(ctx context.Context, location string, options measure.Options) ([]weight.FileCount, error) {
	if len(v.reused) == 0 {
		counts, err := measure.Count(ctx, []string{location}, options)
		return counts.Files, err
	}
	var paths []string
	for _, entry := range v.entries {
		// Named on its own, a part would not be compared with its manifest.
		if entry.Err != nil {
			v.reused[entry.Path] = failedCount(entry, entry.Err)
		} else if v.reused[entry.Path] == nil {
			paths = append(paths, entry.Path)
		}
	}
	// The listing has checked the mount, and a link may lead from there to another.
	options.Mount = ""
	counts, err := measure.Count(ctx, paths, options)
	read := byFile(counts.Files)
	var files []weight.FileCount
	for _, entry := range v.entries {
		files = append(append(files, v.reused[entry.Path]...), read[entry.Path]...)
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
	for _, result := range results {
		files[result.File()] = append(files[result.File()], result)
	}
	return files
}
