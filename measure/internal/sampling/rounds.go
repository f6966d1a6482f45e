package sampling

import (
	"cmp"
	"context"
	"math"
	"slices"
)

const (
	// However uniform a file looks, it gets firstWindows, and thoroughWindows if they come within
	// thoroughBytes: no run of rows that is longer than two strata can then be missed.
	firstWindows    = 256
	thoroughWindows = 1024
	thoroughBytes   = 2 << 20
	// maxWindows ends an estimate whose windows cost no bytes, having fallen in counted files.
	maxWindows = 1 << 16
	// minFrameWindows is the fewest that show a variance.
	minFrameWindows = 2

	// Slow storage gets fewer windows, since each is a request.
	firstSlowWindows = 96
	maxSlowWindows   = 160

	// A round grows the sample by at least minGrowth, so that there are few chances to stop on luck.
	minGrowth = 1.1
	maxGrowth = 4
	// A round aims at this share of the windows that seem needed, since a small sample can overstate the need.
	aim = 0.9

	// maxDenseEndBytes is how much is read of the short rows at one end of a file.
	maxDenseEndBytes = 1 << 20
)

// sample reads in rounds until the interval is narrow enough or the budget is spent.
func (e *estimator) sample(ctx context.Context) {
	windows, limit := firstWindows, maxWindows
	if e.isSlow {
		windows, limit = firstSlowWindows, maxSlowWindows
	}
	// otherBytes is all that was read apart from windows.
	otherBytes := e.bytesRead.Load()
	canGoOn := e.growTo(ctx, windows)
	afterFirstRound := e.bytesRead.Load()
	e.weighDenseEnds(ctx)
	otherBytes += e.bytesRead.Load() - afterFirstRound

	for ; canGoOn && ctx.Err() == nil; canGoOn = e.growTo(ctx, windows) {
		var read int
		for _, fr := range e.frames {
			read += len(fr.windows)
		}
		windowBytes := float64(e.bytesRead.Load()-otherBytes) / float64(read)
		next := e.windowsNeeded(windows)
		thorough := int(min(thoroughBytes/windowBytes, thoroughWindows))
		if float64(thorough) > minGrowth*float64(windows) {
			next = max(next, thorough)
		}
		if e.isSlow {
			next = min(next, limit)
		}
		e.countCheaperFrames(ctx, float64(next-windows)*windowBytes)
		next = min(next, maxGrowth*windows, limit)
		if next <= windows {
			return
		}
		windows = next
	}
}

// weighDenseEnds comes after the first round, which tells what density is usual in each file.
func (e *estimator) weighDenseEnds(ctx context.Context) {
	maxBytes := min(maxDenseEndBytes, e.bytesLeft()/4/int64(max(len(e.frames), 1)))
	for _, fr := range e.frames {
		f := fr.files[0]
		if len(fr.files) > 1 || !f.isSampled() || len(fr.windows) == 0 {
			continue
		}
		for _, read := range f.sample.DenseEnds(fr.sum().Figures, maxBytes) {
			e.open(ctx, f, fr.budget)
			if f.isSampled() {
				f.fail(read(ctx))
			}
			f.close()
		}
	}
}

// windowsNeeded is how many would meet the target, judging by the sample so far.
func (e *estimator) windowsNeeded(windows int) int {
	var total frameSum
	var seen float64
	for _, f := range e.files {
		if f.isSampled() {
			seen += float64(f.facts().MinRecords)
		} else if !f.hasFailed() {
			total.Records += float64(f.sum.Records)
		}
	}
	for _, fr := range e.frames {
		if fr.isSampled() {
			sum := fr.sum()
			total.Add(sum.Figures, 1)
			total.Records -= fr.counted().Records
			total.spread.Add(sum.spread)
		}
	}
	// More windows do not lessen doubt, so where it is large there is no use in going far below it.
	doubt := (total.DoubtBelow + total.DoubtAbove) / 2
	goal := max(cmp.Or(e.Within, defaultWithin)*max(total.Records, seen)-doubt, doubt, 1)
	ratio := total.spread.HalfWidth() / goal
	if ratio <= 1 {
		return windows
	}
	return int(min(float64(windows)*max(aim*ratio*ratio, minGrowth), math.MaxInt32))
}

// countCheaperFrames counts each frame that is smaller than its share of the bytes that are still to be sampled,
// and each that fits in the budget and would get no interval from more windows.
func (e *estimator) countCheaperFrames(ctx context.Context, bytes float64) {
	var files []*file
	left := e.bytesLeft()
	for _, fr := range e.frames {
		var cost int64
		for _, f := range fr.files {
			if f.isSampled() {
				cost += max(f.size(), minFileCost)
			}
		}
		hasNoInterval := slices.ContainsFunc(stillSampled(fr.files), func(f *file) bool { return f.facts().IsContradicted })
		if cost <= left && (hasNoInterval || float64(cost) <= fr.share*bytes) {
			left -= cost
			files = append(files, fr.files...)
		}
	}
	ctx, cancel := e.untilDeadline(ctx)
	defer cancel()
	e.countFiles(ctx, files)
}
