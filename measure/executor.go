package measure

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// Executor has other machines do tasks, each with [Perform].
type Executor interface {
	// Run returns a result for each of at most MaxTasks tasks, and meanwhile tells done how many have
	// finished. It is called from many goroutines. If it fails, the whole count does.
	Run(ctx context.Context, tasks []Task, done func(tasks int)) ([]TaskResult, error)
}

// MaxTasks is the most tasks in one call of [Executor.Run].
const MaxTasks = format.MaxParts

const (
	// Files up to maxBundleBytes go whole, several to a task. These limits keep a task small; see docs/cluster.md.
	maxBundleBytes     = 32 << 20
	maxBundleFiles     = 64
	maxBundlePathBytes = 16 << 10

	// maxConcurrent is how many large files, or calls of Run with bundles, are in flight at once.
	maxConcurrent = 16
)

// executorError is the cause with which a failed Executor cancels the count.
type executorError struct{ error }

// clusterCount is a count whose scanning an Executor does. Listing, detection and the merge stay on this machine.
type clusterCount struct {
	*job
	files   []fileProgress
	results [][]format.Result
	abort   context.CancelCauseFunc
	// folder is the working folder, and realFolder the same with its links resolved. Either is empty
	// if it cannot be found, and the other machines then refuse the relative paths.
	folder, realFolder string
}

func newClusterCount(j *job, files []fileProgress, abort context.CancelCauseFunc) *clusterCount {
	c := &clusterCount{job: j, files: files, results: make([][]format.Result, len(files)), abort: abort}
	c.folder, _ = os.Getwd()
	c.realFolder, _ = filepath.EvalSymlinks(c.folder)
	return c
}

func (c *clusterCount) run(ctx context.Context) [][]format.Result {
	alone, bundles := c.bundle()
	batches := slices.Collect(slices.Chunk(bundles, MaxTasks))
	pool.Parallel(ctx, len(alone)+len(batches), maxConcurrent, func(n int) {
		if n < len(alone) {
			c.countHere(ctx, alone[n], c.countLargeFile)
		} else {
			c.countBundles(ctx, batches[n-len(alone)])
		}
	})
	return c.results
}

// bundle groups the small files, by their indexes. Large files, pipes and failures stay alone.
func (c *clusterCount) bundle() (alone []int, bundles [][]int) {
	var bytes, pathBytes int64
	for i := range c.files {
		f := c.files[i].file
		size := f.Identity.SizeBytes
		if f.Err != nil || f.IsPipe || size > maxBundleBytes {
			alone = append(alone, i)
			continue
		}
		bytes += size
		pathBytes += int64(len(f.Path))
		if len(bundles) == 0 || len(bundles[len(bundles)-1]) == maxBundleFiles || bytes > maxBundleBytes || pathBytes > maxBundlePathBytes {
			bundles = append(bundles, nil)
			bytes, pathBytes = size, int64(len(f.Path))
		}
		bundles[len(bundles)-1] = append(bundles[len(bundles)-1], i)
	}
	return alone, bundles
}

// countHere opens file number i on this machine.
func (c *clusterCount) countHere(ctx context.Context, i int, count counter) {
	c.results[i], _ = c.countFile(ctx, c.files[i].file, &c.files[i], count)
	c.files[i].finish(c.results[i])
}

func (c *clusterCount) countBundles(ctx context.Context, bundles [][]int) {
	tasks := make([]Task, len(bundles))
	for n, bundle := range bundles {
		tasks[n].Density, tasks[n].DDL = c.Density, c.DDL
		for _, i := range bundle {
			f := c.files[i].file
			tasks[n].Files = append(tasks[n].Files, FileTask{c.absolute(f.Path), f.Identity, f.Source.Format})
		}
	}
	results, _ := c.runTasks(ctx, tasks) // A failure has ended the count.
	for n, result := range results {
		for place, i := range bundles[n] {
			if result.TooLarge {
				c.countHere(ctx, i, walkCounting)
				continue
			}
			f := c.files[i].file
			counted, err := result.Files[place].results(f.Identity)
			c.results[i] = label(f, counted, err)
			c.files[i].finish(c.results[i])
		}
	}
}

// countLargeFile divides the file among the machines if its format can, and otherwise gives it to one.
func (c *clusterCount) countLargeFile(ctx context.Context, in *format.Input) ([]format.Result, error) {
	if in.StoredFile() == nil {
		return walkCounting(ctx, in) // Only this machine can read a pipe.
	}
	file := FileTask{c.absolute(in.Name), in.StoredFile().Identity(), in.Settings}
	tables, err := format.Open(ctx, in)
	if err != nil {
		return nil, err
	}
	if _, isQuick := tables.(format.QuickCounter); isQuick {
		return tables.Walk(ctx, format.NewCounter())
	}
	if distributor, ok := tables.(format.Distributor); ok {
		results, err := distributor.CountInParts(ctx, c.partRunner(file))
		if results != nil || err != nil {
			return results, err
		}
	}
	in.ReleaseWorker()
	whole, err := c.runTasks(ctx, []Task{{Files: []FileTask{file}, Density: c.Density, DDL: c.DDL}})
	switch {
	case err != nil:
		return nil, err
	case whole[0].TooLarge:
		return tables.Walk(ctx, format.NewCounter())
	default:
		return whole[0].Files[0].results(file.Identity)
	}
}

func (c *clusterCount) partRunner(file FileTask) format.RunParts {
	return func(ctx context.Context, parts []format.Part) ([]any, error) {
		tasks := make([]Task, len(parts))
		for i := range parts {
			tasks[i] = Task{Files: []FileTask{file}, Part: parts[i]}
		}
		results, err := c.runTasks(ctx, tasks)
		scanned := make([]any, len(results))
		for i, result := range results {
			if !result.TooLarge && result.Files[0].Failure != nil {
				return nil, result.Files[0].Failure
			}
			scanned[i] = result.Part
		}
		return scanned, err
	}
}

// runTasks shows finished tasks as progress until their results are in. If the Executor fails, it ends the whole count.
func (c *clusterCount) runTasks(ctx context.Context, tasks []Task) ([]TaskResult, error) {
	var bytes, shown int64
	for _, task := range tasks {
		bytes += task.bytes()
	}
	show := func(done int) {
		now := bytes * int64(done) / int64(len(tasks))
		c.Progress.bytesDone.Add(now - shown)
		shown = now
	}
	defer show(0)
	results, err := c.Executor.Run(ctx, tasks, show)
	if err != nil {
		if ctx.Err() == nil {
			c.abort(executorError{err})
		}
		return nil, err
	}
	return results, nil
}

// absolute is a path as other machines need it. A leading ".." leaves the real working folder, and not a link that led to it.
func (c *clusterCount) absolute(path string) string {
	switch {
	case storage.IsURL(path) || filepath.IsAbs(path):
		return path
	case filepath.IsLocal(path):
		return filepath.Join(c.folder, path)
	default:
		return filepath.Join(c.realFolder, path)
	}
}
