package sampling

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format"
)

// What limits the estimate of packed files is the time to unpack them. That is budgeted as work, by
// [archive.Work], and not by the clock, so that a seed gives the same result on any machine.

// workPerThread is what one thread can do within MaxTime, with some to spare. Tests lower it to sample small files.
var workPerThread = MaxTime * 3 / 4

// maxCountWork is the most for the count of one stream, which has one thread.
func maxCountWork() time.Duration { return workPerThread * 6 / 5 }

const (
	// With a seed, the budget is that of seededThreads.
	seededThreads  = 2
	maxWorkThreads = 16
	// slowByteWork is added for each byte from slow storage, so that the budget pays for about MaxBytes of them.
	slowByteWork = 45 * time.Nanosecond

	// usualExpansion is assumed of a file until some of it has been unpacked.
	usualExpansion = 6
	// minUnits is the fewest blocks or whole files from which an interval is given. A file that
	// is a larger share of the packed bytes than one of these is weighed by itself.
	minUnits = 8
)

func (e *estimator) workBudget() time.Duration {
	if e.Seed != 0 || e.isSlow {
		return seededThreads * workPerThread
	}
	return time.Duration(min(e.Threads, maxWorkThreads)) * workPerThread
}

// expandedBytes is the best guess so far at the size of a packed file when it is unpacked.
func (f *file) expandedBytes() int64 {
	var bytes int64
	for _, r := range f.prefix {
		if r.Weight != nil {
			bytes += r.UnpackedBytes()
		}
	}
	switch {
	case bytes > 0:
		return bytes
	case f.member != nil && f.member.Compression != archive.None:
		return f.member.ExpandedBytes
	case f.blocks != nil:
		facts := f.blocks.BlockFacts()
		return format.Round(float64(facts.ExpandedBytes) / facts.Share)
	case f.packing == archive.Tar:
		return f.size()
	default:
		return usualExpansion * f.size()
	}
}

// work is what it takes to unpack some of a file.
func (e *estimator) work(f *file, storedBytes, expandedBytes int64) time.Duration {
	work := archive.Work(f.packing, storedBytes, expandedBytes)
	if e.isSlow {
		work += time.Duration(storedBytes) * slowByteWork
	}
	return work + archive.Work(archive.None, 0, 8*minFileCost)
}

// countWork is what counting those of the files that are still sampled would take.
func (e *estimator) countWork(files ...*file) (work time.Duration) {
	for _, f := range files {
		if f.isSampled() {
			work = min(work+e.work(f, f.size(), f.expandedBytes()), 1<<60)
		}
	}
	return work
}

// spentWork is what has gone into some files.
func (e *estimator) spentWork(files ...*file) (work time.Duration) {
	for _, f := range files {
		work += f.countedWork
		if f.blocks != nil {
			work += f.blocks.BlockFacts().Work
		}
		if e.isSlow && f.blocks != nil {
			work += time.Duration(f.bytesRead.Load()) * slowByteWork
		}
	}
	return work
}

// countPrefix counts a packed file as far as prefixBytes. If that is not all of it, the file stays sampled.
func (e *estimator) countPrefix(ctx context.Context, f *file, prefixBytes int64) {
	if !f.isSampled() {
		return
	}
	readBefore := f.bytesRead.Load()
	e.countUpTo(ctx, f, prefixBytes, false)
	expandedBytes := prefixBytes
	if f.sum != nil {
		expandedBytes = min(f.sum.UnpackedBytes(), prefixBytes)
	}
	f.countedWork += e.work(f, f.bytesRead.Load()-readBefore, expandedBytes)
	f.setPrefixAside()
}

// countWithin stops if the file turns out to need more than some work.
func (e *estimator) countWithin(ctx context.Context, f *file, work time.Duration) {
	if f.isSampled() {
		share := float64(work) / float64(e.countWork(f))
		e.countPrefix(ctx, f, max(format.Round(min(share*float64(f.expandedBytes()), 1<<50)), e.prefixBytes()))
	}
}

// setPrefixAside takes back the results of a packed file that were scaled up, since more may be done for it.
func (f *file) setPrefixAside() {
	if f.packing != archive.None && format.AnyExtrapolated(f.results) {
		f.prefix, f.results, f.sum = f.results, nil, nil
	}
}

// readPrefix counts the start of a file, unless that has been done.
func (e *estimator) readPrefix(ctx context.Context, f *file) {
	if f.prefix == nil {
		e.countPrefix(ctx, f, e.prefixBytes())
	}
}

// settleForPrefix gives a file that can be neither counted nor sampled a figure with no interval.
func (e *estimator) settleForPrefix(ctx context.Context, f *file) {
	e.readPrefix(ctx, f)
	if f.isSampled() && f.prefix != nil {
		f.setResults(f.prefix...)
	}
}

// openBlocks leaves the file open, with a sample if it has blocks.
func (e *estimator) openBlocks(ctx context.Context, f *file) {
	isDeflated := f.member != nil && f.member.Compression != archive.None
	if !f.isSampled() || isDeflated || !e.openHandle(ctx, f) || f.blocks != nil {
		return
	}
	budget := e.newFileBudget(maxOwnFrames)
	f.fail(e.withTables(ctx, f, budget, func(_ *format.Input, tables format.Tables) (err error) {
		if packed, ok := tables.(format.Packed); ok {
			f.blocks, err = packed.NewBlockSample(ctx, budget.SampleLimits)
			f.sample = f.blocks
		}
		return err
	}))
}

// weighPacked counts the packed files that it can afford to, and samples the others by their blocks, or as whole files.
func (e *estimator) weighPacked(ctx context.Context, files []*file) {
	budget := e.workBudget()
	if work := e.countWork(files...); work <= budget/minUnits {
		e.forEachPacked(ctx, files, func(f *file) {
			e.countWithin(ctx, f, time.Duration(float64(budget/4)*float64(e.countWork(f))/float64(work)))
		})
	}
	large, pooled := splitByShare(stillSampled(files), minUnits)
	e.forEachPacked(ctx, large, func(f *file) {
		e.openBlocks(ctx, f)
		f.close()
		if f.blocks == nil {
			e.readPrefix(ctx, f)
		}
	})

	// A sample stops at about firstWindows, and so may cost far less than a count.
	toCount := slices.DeleteFunc(stillSampled(large), func(f *file) bool {
		return f.blocks != nil && e.countWork(f) > firstWindows*f.blocks.BlockFacts().Work
	})
	forCounts := budget - e.spentWork(files...)
	if len(pooled) > 0 || len(toCount) < len(stillSampled(large)) {
		forCounts -= budget / 3
	}
	e.countAffordable(ctx, toCount, forCounts)

	var frames []*frame
	for _, f := range stillSampled(large) {
		if f.blocks == nil {
			e.settleForPrefix(ctx, f)
		} else {
			frames = append(frames, e.addFrame(fileBudget{}, f))
		}
	}
	if len(pooled) > 0 {
		frames = append(frames, e.addFrame(fileBudget{}, pooled...))
	}
	e.samplePacked(ctx, frames, max(budget-e.spentWork(files...), budget/3))
}

// countAffordable counts the cheapest of some files, as many as fit in some work and in the time that is left.
func (e *estimator) countAffordable(ctx context.Context, files []*file, work time.Duration) {
	slices.SortStableFunc(files, func(a, b *file) int { return cmp.Compare(e.countWork(a), e.countWork(b)) })
	var planned time.Duration
	for i, f := range files {
		if e.countWork(f) > maxCountWork() || planned+e.countWork(f) > work {
			files = files[:i]
			break
		}
		planned += e.countWork(f)
	}
	ctx, cancel := e.untilDeadline(ctx)
	defer cancel()
	e.forEachPacked(ctx, files, func(f *file) {
		// The guess may be low, and a count that stops just short is wasted.
		e.countWithin(ctx, f, min(time.Duration(1.5*float64(work)*float64(e.countWork(f))/float64(planned)), maxCountWork()*4/3))
	})
}
