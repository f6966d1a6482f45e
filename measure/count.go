package measure

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/parquet"
	"github.com/weighbridge/weighbridge/measure/internal/listing"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Counts is the result of [Count].
type Counts struct {
	Files []weight.FileCount `json:"files"`
	Total weight.CountTotal  `json:"total"`
}

// Count weighs every file that the locations name, exactly. A file that fails does not stop the
// others; the error is only for settings that have no meaning, a cancelled context and an Executor
// that fails.
func Count(ctx context.Context, locations []string, opts Options) (Counts, error) {
	j, err := newJob(opts)
	if err != nil {
		return Counts{}, err
	}
	results, err := j.count(ctx, locations)
	if err != nil {
		return Counts{}, err
	}
	if j.namesTables() {
		format.DropRepeatedTables(results)
	}
	var tables int
	for _, ofFile := range results {
		tables += len(ofFile)
	}
	files := slices.Grow([]weight.FileCount(nil), tables)
	for _, ofFile := range results {
		for i := range ofFile {
			files = append(files, ofFile[i].FileCount)
		}
	}
	return Counts{Files: files, Total: weight.SumCounts(files)}, nil
}

// count returns the labelled results of each listed file.
func (j *job) count(ctx context.Context, locations []string) ([][]format.Result, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	results, err := untilCancelled(ctx, func() [][]format.Result {
		files := j.list(ctx, locations...)
		progress := j.Progress.start(files)
		j.announceDownload(files)
		if j.Executor != nil {
			return newClusterCount(j, progress, abort).run(ctx)
		}
		results := make([][]format.Result, len(files))
		pool.Parallel(ctx, len(files), j.formats.Pool.Threads(), func(i int) {
			results[i], _ = j.countFile(ctx, &files[i], &progress[i], walkCounting)
			progress[i].finish(results[i])
		})
		return results
	})
	if failure, ok := errors.AsType[executorError](context.Cause(ctx)); ok {
		return nil, failure.error
	}
	return results, err
}

// announceDownload tells the caller what the count is about to fetch from slow storage.
func (j *job) announceDownload(files []listing.File) {
	var objects int
	var bytes int64
	for _, f := range files {
		if f.IsSlow() && !parquet.HasUsualName(f.Path) { // Of Parquet only the footer is fetched.
			objects++
			bytes += f.Identity.SizeBytes
		}
	}
	if objects > 0 && j.Downloading != nil {
		j.Downloading(objects, bytes)
	}
}

// counter counts the tables of an open file or pipe.
type counter func(ctx context.Context, in *format.Input) ([]format.Result, error)

func walkCounting(ctx context.Context, in *format.Input) ([]format.Result, error) {
	return format.Walk(ctx, in, format.NewCounter())
}

// countFile gives a labelled result for each table of a file, or one for the file if it fails. progress may be nil.
func (j *job) countFile(ctx context.Context, f *listing.File, progress format.Progress, count counter,
) (results []format.Result, bytesRead int64) {
	err := j.withInput(ctx, f, progress, func(in *format.Input) (err error) {
		results, bytesRead, err = countInput(ctx, in, count)
		return err
	})
	return label(f, results, err), bytesRead
}

// countInput also checks that a file did not change under the count.
func countInput(ctx context.Context, in *format.Input, count counter) (results []format.Result, bytesRead int64, err error) {
	file := in.StoredFile()
	results, bytesRead, err = in.Complete(count(ctx, in))
	if file == nil {
		return results, bytesRead, err
	}
	// A change under the read explains whatever else went wrong.
	if err := cmp.Or(file.Verify(), err); err != nil {
		return nil, bytesRead, err
	}
	for i := range results {
		results[i].Identity = file.Identity()
	}
	return results, bytesRead, nil
}

// label completes a file's results, or replaces them by its failure.
func label(f *listing.File, results []format.Result, err error) []format.Result {
	if err != nil {
		return []format.Result{format.NewResult(f.Failed(err), nil)}
	}
	for i := range results {
		r := &results[i]
		r.Outcome = f.Label(r.Outcome)
		r.Exact = r.Weight != nil && !r.IsExtrapolated
	}
	return results
}
