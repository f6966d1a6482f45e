package measure

import (
	"context"
	"slices"
	"sync"

	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Executor has other machines do tasks, each with [Perform].
type Executor interface {
	// Run returns a result for each of at most MaxFarmTasks tasks, and tells done how many have
	// finished meanwhile. It is called from many goroutines. If it fails, the whole count does.
	Run(ctx context.Context, tasks []Task, done func(tasks int)) ([]TaskResult, error)
}

const (
	// MaxTasks and the sizes below keep what one Run carries small; see docs/cluster.md.
	MaxTasks      = 32
	maxTaskChunks = 128
	// A file has minFileTasks, so that every worker gets a share, unless they would cost more to queue than to do.
	minFileTasks = 64
	minTaskBytes = 4 << 20

	// Files up to maxBundledBytes go whole, several to a task.
	maxBundledBytes    = 32 << 20
	maxBundleFiles     = 64
	maxBundlePathBytes = 16 << 10

	// So many Runs are under way for each large file, and so many large files or runs of bundles at once.
	runsAhead   = 4
	filesAtOnce = 16
)

type farmError struct{ error }

// farmAll fills in each target's counts. Listing, detection and the merge stay on this machine.
func (j *job) farmAll(ctx context.Context, targets []target, progress []fileProgress, each [][]weight.FileCount) {
	var alone []int
	var bundles [][]int
	var bytes, pathBytes int64
	for i, t := range targets {
		size := t.Identity.SizeBytes
		if t.Err != nil || t.stdin || size > maxBundledBytes {
			alone = append(alone, i)
			continue
		}
		bytes, pathBytes = bytes+size, pathBytes+int64(len(t.Path))
		if n := len(bundles); n == 0 || len(bundles[n-1]) == maxBundleFiles || bytes > maxBundledBytes || pathBytes > maxBundlePathBytes {
			bundles, bytes, pathBytes = append(bundles, nil), size, int64(len(t.Path))
		}
		bundles[len(bundles)-1] = append(bundles[len(bundles)-1], i)
	}
	runs := slices.Collect(slices.Chunk(bundles, MaxTasks))
	countHere := func(i int) { each[i] = j.countTarget(ctx, &targets[i], &progress[i]) }

	inParallel(ctx, len(alone)+len(runs), filesAtOnce, func(n int) {
		if n < len(alone) {
			countHere(alone[n])
			return
		}
		run := runs[n-len(alone)]
		tasks := make([]Task, len(run))
		for k, bundle := range run {
			tasks[k].Density = j.Density
			for _, i := range bundle {
				tasks[k].Files = append(tasks[k].Files, j.newFileTask(&targets[i], targets[i].Identity))
			}
		}
		for k, result := range j.runTasks(ctx, tasks) {
			for place, i := range run[k] {
				if result.TooLarge {
					home := *j
					home.Executor = nil
					each[i] = home.countTarget(ctx, &targets[i], &progress[i])
					continue
				}
				counts, err := result.Files[place].unpack(targets[i].Identity)
				each[i] = targets[i].complete(counts, err, &progress[i])
			}
		}
	})
}

func (r *FileResult) unpack(identity storage.Identity) ([]weight.FileCount, error) {
	if r.Failure != nil {
		return nil, r.Failure
	}
	for i := range r.Counts {
		r.Counts[i].Identity = identity
	}
	return r.Counts, nil
}

// runTasks shows finished tasks as progress until their results are in. It returns none if the Farm
// fails, having ended the count.
func (j *job) runTasks(ctx context.Context, tasks []Task) []TaskResult {
	var bytes, shown int64
	for _, task := range tasks {
		if task.Chunks != nil {
			bytes += task.Chunks.Cuts[len(task.Chunks.Cuts)-1] - task.Chunks.Cuts[0]
			continue
		}
		for _, f := range task.Files {
			bytes += f.Identity.SizeBytes
		}
	}
	show := func(done int) {
		now := bytes * int64(done) / int64(len(tasks))
		j.Progress.bytesDone.Add(now - shown)
		shown = now
	}
	defer show(0)
	results, err := j.Executor.Run(ctx, tasks, show)
	if err != nil {
		if ctx.Err() == nil {
			j.abort(farmError{err})
		}
		return nil
	}
	return results
}

// farmWhole has one worker count a large file that cannot be cut.
func (j *job) farmWhole(ctx context.Context, of *target, file storage.File, progress *fileProgress) ([]weight.FileCount, error) {
	switch results := j.runTasks(ctx, []Task{{Files: []FileTask{j.newFileTask(of, file.Identity())}, Density: j.Density}}); {
	case results == nil:
		return nil, ctx.Err()
	case results[0].TooLarge:
		return j.unpackFile(ctx, of, file, progress)
	default:
		return results[0].Files[0].unpack(file.Identity())
	}
}

// farmChunks is startChunks on a Farm. The chunks are the same, and so is all that the merge makes of them.
func (j *job) farmChunks(ctx context.Context, b *body, chunks chan<- *chunk, running *sync.WaitGroup) {
	ahead := make(chan chan []*chunk, runsAhead-1)
	running.Go(func() {
		defer close(ahead)
		for tasks := range b.tasks(j.chunkBytes) {
			scanned := make(chan []*chunk, 1)
			select {
			case ahead <- scanned:
				running.Go(func() { scanned <- chunksOf(ctx, tasks, j.runTasks(ctx, tasks)) })
			case <-ctx.Done():
				return
			}
		}
	})
	for scanned := range ahead {
		for _, c := range <-scanned {
			select {
			case chunks <- c:
			case <-ctx.Done():
				return
			}
		}
	}
}

// tasks yields the tasks of each Run.
func (b *body) tasks(chunkBytes int64) func(yield func([]Task) bool) {
	return func(yield func([]Task) bool) {
		var run []Task
		var perTask int
		for from, to := range b.cuts(chunkBytes) {
			if perTask == 0 {
				perTask = int(min(max(max((b.end-b.start)/minFileTasks, minTaskBytes)/to, 1), maxTaskChunks))
			}
			if len(run) == 0 || len(run[len(run)-1].Chunks.Cuts) > perTask {
				if len(run) == MaxTasks {
					if !yield(run) {
						return
					}
					run = nil
				}
				run = append(run, Task{Files: []FileTask{*b.of}, Chunks: &ChunksTask{b.syntax, b.start, b.end, []int64{from}}})
			}
			last := run[len(run)-1].Chunks
			last.Cuts = append(last.Cuts, to)
		}
		if len(run) > 0 {
			yield(run)
		}
	}
}

// chunksOf leaves a chunk that has no result as not whole, for the merge to scan.
func chunksOf(ctx context.Context, tasks []Task, results []TaskResult) (chunks []*chunk) {
	done := make(chan struct{})
	close(done)
	if results == nil {
		return []*chunk{{err: context.Cause(ctx), done: done}}
	}
	for k, task := range tasks {
		result := &results[k]
		if !result.TooLarge && result.Files[0].Failure != nil {
			return append(chunks, &chunk{err: result.Files[0].Failure, done: done})
		}
		for i := range len(task.Chunks.Cuts) - 1 {
			c := &chunk{from: task.Chunks.Cuts[i], to: task.Chunks.Cuts[i+1], done: done}
			if i < len(result.Chunks) {
				c.summary, c.whole = result.Chunks[i].Summary, result.Chunks[i].Whole
			}
			chunks = append(chunks, c)
		}
	}
	return chunks
}
