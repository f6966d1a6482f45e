package sampling

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
)

const (
	maxOpenFiles = 256
	// maxBufferBytes bounds the windows in flight when rows are very long.
	maxBufferBytes = 16 << 20
)

// plannedRead is a window that is still to be read.
type plannedRead struct {
	*window
	frame *frame
	// Reading in order of rank gives each frame its share of the windows wherever the sample is cut short.
	// A frame's first windows have rank 0 and are read whatever the budget, or it would have no estimate.
	rank float64

	isDone bool
	add    func()
	err    error
}

// growTo grows the sample to about that many windows. It returns false if the budget ran out first,
// or if no file is left to sample.
func (e *estimator) growTo(ctx context.Context, windows int) bool {
	var plan []plannedRead
	for _, fr := range e.frames {
		if !fr.isSampled() {
			continue
		}
		wanted := max(int(math.Round(fr.share*float64(windows))), fr.budget.minWindows)
		for n := len(fr.windows); n < wanted; n++ {
			plan = append(plan, plannedRead{window: fr.draw(n), frame: fr, rank: float64(max(n+1-minFrameWindows, 0)) / fr.share})
		}
	}
	plan = sortedByRank(plan)
	for len(plan) > 0 {
		n := e.readBatch(ctx, plan)
		if n == 0 {
			return false
		}
		plan = plan[n:]
	}
	return slices.ContainsFunc(e.frames, (*frame).isSampled)
}

func sortedByRank(plan []plannedRead) []plannedRead {
	slices.SortStableFunc(plan, func(a, b plannedRead) int { return cmp.Compare(a.rank, b.rank) })
	return plan
}

// nextBatch takes as many reads as fit the budget even if each reads all that it can, with their
// files and the size of the largest.
func (e *estimator) nextBatch(plan []plannedRead) (batch []plannedRead, files []*file, largest int64) {
	isInBatch := map[*file]bool{}
	left := e.bytesLeft()
	for n, read := range plan {
		f := read.file
		var cost int64
		switch {
		case !f.isSampled():
			continue
		case f.sample == nil:
			cost = read.frame.budget.maxFirstWindowBytes()
		default:
			cost = f.facts().Window.MaxBytes()
		}
		left -= cost
		if left < 0 && read.rank > 0 || len(files) == maxOpenFiles && !isInBatch[f] {
			return plan[:n], files, largest
		}
		largest = max(largest, cost)
		if !isInBatch[f] {
			isInBatch[f] = true
			files = append(files, f)
		}
	}
	return plan, files, largest
}

// readBatch reads the first windows of a plan, and returns how many.
func (e *estimator) readBatch(ctx context.Context, plan []plannedRead) int {
	batch, files, largest := e.nextBatch(plan)
	if len(batch) == 0 || e.isTooLateFor(&batch[0]) {
		return 0
	}
	// Only the files of the pooled frame can be unopened here, and that frame comes last.
	last := e.frames[len(e.frames)-1]
	e.forEach(ctx, files, func(f *file) {
		if f.sample != nil || !e.isOutOfTime() || len(last.windows) < minFrameWindows {
			e.open(ctx, f, last.budget)
			if f.packing != archive.None { // Its name gave no sign of that.
				e.count(ctx, f)
			}
		}
	})
	// The files must be closed even if ctx has ended.
	defer e.forEach(context.WithoutCancel(ctx), files, (*file).close)

	pool.Parallel(ctx, len(batch), min(e.readers.Threads(), int(maxBufferBytes/max(largest, 1))), func(i int) {
		read := &batch[i]
		f := read.file
		if !f.isSampled() {
			read.isDone = true
		} else if f.handle != nil && f.sample != nil && !e.isTooLateFor(read) {
			read.add, read.err = f.sample.Read(ctx, read.fraction)
			read.isDone = true
		}
	})
	done := addToSamples(batch)
	e.followUp(ctx, files)
	return done
}

// addToSamples stops at the first read that was not done, and returns how many came before it.
func addToSamples(reads []plannedRead) (done int) {
	for ; done < len(reads) && reads[done].isDone; done++ {
		reads[done].addToSample()
	}
	return done
}

func (r *plannedRead) addToSample() {
	r.frame.windows = append(r.frame.windows, r.window)
	f := r.file
	if f.isSampled() {
		r.add()
		r.index = f.windows
		f.windows++
		f.fail(r.err)
	}
}

func (e *estimator) isTooLateFor(read *plannedRead) bool { return read.rank > 0 && e.isOutOfTime() }

// followUp makes the further reads that the samples of some open files ask for, while the budget allows any.
func (e *estimator) followUp(ctx context.Context, files []*file) {
	type task struct {
		format.FollowUp
		file *file
		add  func()
		err  error
	}
	for ctx.Err() == nil && !e.isOutOfTime() {
		var tasks []task
		left := e.bytesLeft()
		for _, f := range files {
			if !f.isSampled() || f.sample == nil {
				continue
			}
			for _, followUp := range f.sample.FollowUps() {
				if followUp.MaxBytes <= left {
					left -= followUp.MaxBytes
					tasks = append(tasks, task{FollowUp: followUp, file: f})
				}
			}
		}
		if len(tasks) == 0 {
			return
		}
		pool.Parallel(ctx, len(tasks), e.readers.Threads(), func(i int) {
			t := &tasks[i]
			t.err = e.readers.Do(ctx, func(w *pool.Worker) (err error) {
				t.add, err = t.Run(ctx, w)
				return err
			})
		})
		for _, t := range tasks {
			if t.add != nil {
				t.add()
			}
			t.file.fail(t.err)
		}
	}
}
