package sampling

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/weighbridge/weighbridge/measure/internal/pool"
)

const (
	// maxPackedWindows ends a sample whose windows cost nothing, having fallen in blocks that are known.
	maxPackedWindows = 4096
	// maxSlowPackedWindows is fewer than for text, since finding the ends of a block can take a second request.
	maxSlowPackedWindows = 80
	// roughWindows is enough for a frame that will have no interval anyway.
	roughWindows = 64
	// maxBlockBytesInFlight bounds the memory of the blocks that are being decoded.
	maxBlockBytesInFlight = 128 << 20
)

// packedFrame is a frame whose windows are blocks or whole files, with its share of the work.
type packedFrame struct {
	*frame
	// work is its budget, and spentBefore what had gone into its files before it was sampled.
	work, spentBefore time.Duration
}

// samplePacked reads in rounds until the interval is narrow enough or the work or the time is spent.
func (e *estimator) samplePacked(ctx context.Context, frames []*frame, work time.Duration) {
	var bytes float64
	for _, fr := range frames {
		bytes += fr.bytes()
	}
	packed := make([]packedFrame, len(frames))
	for i, fr := range frames {
		// Half of the work is shared equally, so that a frame beside a far larger one can still afford its units.
		fr.isPacked, fr.share = true, (fr.bytes()/bytes+1/float64(len(frames)))/2
		packed[i] = packedFrame{fr, time.Duration(fr.share * float64(work)), e.spentWork(fr.files...)}
	}
	for ctx.Err() == nil {
		var plan []plannedRead
		for _, fr := range packed {
			for n, wanted := len(fr.windows), e.nextWindows(fr); n < wanted; n++ {
				plan = append(plan, plannedRead{window: fr.draw(n), frame: fr.frame, rank: float64(max(n+1-minUnits, 0)) / fr.share})
			}
		}
		if len(plan) == 0 {
			break
		}
		isDone := e.readPacked(ctx, sortedByRank(plan), work)
		for _, fr := range frames {
			e.dropUnsound(ctx, fr)
		}
		if !isDone {
			return
		}
		if len(plan[0].frame.windows) >= minIntervalWindows && e.windowsNeeded(maxWindows) == maxWindows {
			return
		}
	}
	// The sample can get no better, but what is left of the work may pay for a count.
	for _, fr := range packed {
		if left := e.workLeft(fr); e.countWork(fr.files...) <= left {
			e.countAffordable(ctx, stillSampled(fr.files), left)
		}
	}
}

func (e *estimator) workLeft(fr packedFrame) time.Duration {
	return fr.work + fr.spentBefore - e.spentWork(fr.files...)
}

// nextWindows is how many a frame should have after the next round, which takes at most half of the work that is left.
func (e *estimator) nextWindows(fr packedFrame) int {
	windows, limit := len(fr.windows), maxPackedWindows
	switch {
	case !fr.isSampled():
		return 0
	case windows < minUnits:
		return minUnits
	case fr.isRough():
		limit = roughWindows
	case e.isSlow:
		limit = int(fr.share * maxSlowPackedWindows)
	}
	left := e.workLeft(fr)
	affordable := int(left / max((fr.work-left)/time.Duration(windows), 1))
	return min(windows+min((affordable+1)/2, max(windows/4, minUnits), maxOpenFiles/minUnits), limit)
}

// readPacked reads the windows of a plan in order, and reports whether there was time for all.
func (e *estimator) readPacked(ctx context.Context, plan []plannedRead, work time.Duration) bool {
	var files []*file
	prepare := map[*file]func(){}
	threads := e.Job.Pool.Threads()
	for _, read := range plan {
		f := read.file
		if prepare[f] != nil {
			continue
		}
		fileWork := time.Duration(read.frame.share * float64(work) / minUnits)
		if read.frame.isRough() {
			fileWork = 0
		}
		files, prepare[f] = append(files, f), sync.OnceFunc(func() { e.prepareWindow(ctx, f, min(fileWork, maxCountWork()/2)) })
		if f.blocks != nil {
			facts := f.blocks.BlockFacts()
			threads = min(threads, max(int(maxBlockBytesInFlight*int64(facts.Blocks)/max(facts.ExpandedBytes, 1)), 1))
		}
	}
	defer e.forEach(context.WithoutCancel(ctx), files, (*file).close)

	pool.Parallel(ctx, len(plan), threads, func(i int) {
		read := &plan[i]
		if e.isTooLateFor(read) {
			return
		}
		prepare[read.file]()
		if read.file.isSampled() && read.file.sample == nil {
			return // The estimate was cancelled.
		}
		if read.file.isSampled() {
			read.add, read.err = read.file.sample.Read(ctx, read.fraction)
		}
		read.isDone = true
	})
	return addToSamples(plan) == len(plan)
}

// prepareWindow counts the file that a window has fallen in, or else opens its blocks. It may spend about work.
func (e *estimator) prepareWindow(ctx context.Context, f *file, work time.Duration) {
	if f.blocks == nil && f.prefix == nil && e.countWork(f) <= work/4 {
		e.countWithin(ctx, f, work)
	}
	if work > 0 || f.blocks != nil {
		e.openBlocks(ctx, f)
	}
	if f.blocks != nil {
		return
	}
	if e.countWork(f) > work {
		e.readPrefix(ctx, f) // It may expand less than was guessed.
	}
	if e.countWork(f) <= work {
		e.countWithin(ctx, f, 2*work)
	}
	e.settleForPrefix(ctx, f)
}

// dropUnsound weighs a file from its start after all if its blocks were not understood. Once one of a few
// files has no interval, there is more to gain from the start of each than from the sample.
func (e *estimator) dropUnsound(ctx context.Context, fr *frame) {
	unsound := slices.DeleteFunc(stillSampled(fr.files), func(f *file) bool { return !f.facts().IsContradicted })
	if len(fr.files) == 1 {
		e.countAffordable(ctx, unsound, maxCountWork())
	}
	e.forEachPacked(ctx, unsound, func(f *file) { e.settleForPrefix(ctx, f) })
	if len(fr.files) <= e.ownFrames() && fr.isRough() {
		e.forEachPacked(ctx, fr.files, func(f *file) { e.settleForPrefix(ctx, f) })
	}
}

// forEachPacked works on no more files than there are threads, so that none waits with its memory held.
func (e *estimator) forEachPacked(ctx context.Context, files []*file, work func(*file)) {
	pool.Parallel(ctx, len(files), e.Job.Pool.Threads(), func(i int) { work(files[i]) })
}
