package measure

import (
	"context"
	"io"
	"time"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// StdinPath is the location that stands for [Options.Stdin].
const StdinPath = "-"

// Source is a named location, with its own values for the [Options] of the same names.
type Source struct {
	Name, Location string
	Format         dialect.Settings
	Newest         bool
	Mount          string
}

// Options adjust [Count] and [Estimate]. The zero value is ready to use.
type Options struct {
	// Format overrides detection for every file.
	Format dialect.Settings
	// Newest weighs only the most recently modified file of each location.
	Newest bool
	// Touched has, by path, the files that Newest is to rank by the time that they had before.
	Touched map[string]Touch
	// Mount, if set, is a mount point without which the locations are unmounted, whatever lies there.
	Mount string
	// Sources are weighed after the locations, each by its own settings.
	Sources []Source
	// Exclude has the paths of local files that are no data, such as the schema of a plan.
	Exclude []string

	// FS finds and opens files; nil means local files and every registered storage.
	FS storage.FS
	// Patience is how long FS may give no answer; 0 means [storage.DefaultTimeout].
	Patience time.Duration
	// Stdin, if set, is read for the location "-".
	Stdin io.Reader
	// Pool bounds parallel work and may be shared between calls; nil means one thread a core.
	Pool *Pool
	// Progress, if set, is kept up to date by Count.
	Progress *Progress
	// Downloading, if set, is told how much Count will fetch from object storage, before it begins.
	Downloading func(objects int, bytes int64)
	// Executor, if set, does the scanning of a Count.
	Executor Executor
	// Density asks Count for [weight.FileCount.Density], and for the names of the columns.
	Density bool
	// DDL asks Count for [weight.FileCount.DDL].
	DDL bool

	// Within is the half-width that Estimate aims for, as a fraction; 0 means 0.01.
	Within float64
	// Seed, unless 0, makes Estimate repeatable and lifts its time cap.
	Seed uint64
}

// Pool bounds the threads of all the calls that share it, and so their memory. They take turns a chunk at a
// time, so a small job waits neither for a large one to end nor for a mount that hangs.
type Pool struct{ workers *pool.Pool }

// NewPool makes a pool of that many threads; 0 means one for each core.
func NewPool(threads int) *Pool { return &Pool{pool.New(threads)} }

// Each calls work for each number below n, on the pool's threads, until ctx is done. The buffer is
// work's own until it returns.
func (p *Pool) Each(ctx context.Context, n int, work func(i int, buffer []byte)) error {
	pool.Parallel(ctx, n, p.workers.Threads(), func(i int) {
		_ = p.workers.Do(ctx, func(w *pool.Worker) error { // It fails only with ctx.
			work(i, w.Buffer)
			return nil
		})
	})
	return ctx.Err()
}
