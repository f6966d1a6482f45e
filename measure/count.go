package measure

import (
	"context"
)

// Count weighs every file that the locations name, exactly. A file that fails does not stop the
// others; the error is only for settings that have no meaning and for a cancelled context.
func Count(ctx context.Context, locations []string, opts Options) (Counts, error) {
	j, err := newJob(opts)
	if err != nil {
		return Counts{}, err
	}
	return untilCancelled(ctx, func() Counts { return j.countAll(ctx, locations) })
}

func (j *job) countAll(ctx context.Context, locations []string) Counts {
	targets := j.list(ctx, locations)
	progress := j.Progress.start(targets)
	files := make([]FileCount, len(targets))
	inParallel(ctx, len(targets), j.Pool.threads(), func(i int) {
		files[i] = j.countTarget(ctx, &targets[i], &progress[i])
	})
	return Counts{Files: files, Total: SumCounts(files)}
}

func (j *job) countTarget(ctx context.Context, t *target, progress *fileProgress) FileCount {
	var count FileCount
	err := t.Err
	switch {
	case t.stdin:
		count, err = j.countStream(ctx, t.Path, j.Stdin, progress)
	case err == nil:
		count, err = j.countFile(ctx, t.Path, progress)
	}
	if err != nil {
		progress.finish(t.Identity.SizeBytes, 0)
		return FileCount{Outcome: t.outcome(Outcome{}, err)}
	}
	progress.finish(count.Bytes, count.Records)
	count.Outcome, count.Exact = t.outcome(count.Outcome, nil), true
	return count
}

// SumCounts totals the files that have a weight, and says how many have none.
func SumCounts(files []FileCount) CountTotal {
	total := CountTotal{Files: len(files)}
	var sum Weight
	var lines LineCount
	allHaveLines := true
	for _, file := range files {
		if file.Weight == nil {
			total.Failed++
			continue
		}
		sum.Bytes += file.Bytes
		sum.Records += file.Records
		if allHaveLines = allHaveLines && file.LineCount != nil; allHaveLines {
			lines = LineCount{lines.Lines + file.Lines, lines.OtherLines.Plus(file.OtherLines)}
		}
	}
	if allHaveLines {
		sum.LineCount = &lines
	}
	if total.Failed < total.Files {
		total.Weight, total.Exact = &sum, true
	}
	return total
}
