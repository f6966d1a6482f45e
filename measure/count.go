package measure

import (
	"context"
	"slices"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// Count weighs every file that the locations name, exactly. A file that fails does not stop the
// others; the error is only for settings that have no meaning, a cancelled context and a Farm
// that fails.
func Count(ctx context.Context, locations []string, opts Options) (Counts, error) {
	j, err := newJob(opts)
	if err != nil {
		return Counts{}, err
	}
	ctx, j.abort = context.WithCancelCause(ctx)
	defer j.abort(nil)
	return untilCancelled(ctx, func() Counts { return j.countAll(ctx, locations) })
}

func (j *job) countAll(ctx context.Context, locations []string) Counts {
	targets := j.list(ctx, locations)
	progress := j.Progress.start(targets)
	each := make([][]weight.FileCount, len(targets))
	j.announce(targets)
	if j.Executor != nil {
		j.farmAll(ctx, targets, progress, each)
	} else {
		inParallel(ctx, len(targets), j.Pool.threads(), func(i int) { each[i] = j.countTarget(ctx, &targets[i], &progress[i]) })
	}
	files := slices.Concat(each...)
	return Counts{Files: files, Total: weight.SumCounts(files)}
}

// countTarget gives one result, or one for each member of an archive or sheet of a workbook.
func (j *job) countTarget(ctx context.Context, t *target, progress *fileProgress) []weight.FileCount {
	var counts []weight.FileCount
	err := t.Err
	switch {
	case t.stdin:
		counts, err = j.unpackPipe(ctx, t, progress)
	case err == nil:
		counts, err = j.countFile(ctx, t, progress)
	}
	return t.complete(counts, err, progress)
}

// complete labels what came of a target.
func (t *target) complete(counts []weight.FileCount, err error, progress *fileProgress) []weight.FileCount {
	if err != nil {
		progress.fail()
		return []weight.FileCount{{Outcome: t.outcome(weight.Outcome{}, err)}}
	}
	var bytes, records int64
	for i := range counts {
		c := &counts[i]
		c.Outcome, c.Exact = t.outcome(c.Outcome, nil), c.Weight != nil && !c.Extrapolated
		if c.Weight != nil {
			bytes, records = bytes+c.Bytes, records+c.Records
		}
	}
	progress.finish(max(bytes, t.Identity.SizeBytes), records)
	return counts
}

// Counts is the result of [Count].
type Counts struct {
	Files []weight.FileCount `json:"files"`
	Total weight.CountTotal  `json:"total"`
}
