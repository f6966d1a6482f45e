package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// job is one call of Count or Estimate, with the defaults filled in.
type job struct {
	Options
	scanning chunkSlots
	// pace holds a pace.
	pace *atomic.Int32
	// chunkBytes, unless 0, replaces the usual size of a chunk. Tests set it.
	chunkBytes int64
	// prefixBytes, unless 0, is how much to unpack of what cannot be sampled, before extrapolating.
	prefixBytes int64
	// abort ends a count whose Farm has failed.
	abort context.CancelCauseFunc
	// workingFolder is asked once, and only for a Farm.
	workingFolder func() (folder, resolved string)
	// marking has a count note where rows end along the file.
	marking bool
	// look, if set, sees the start of each stream, and may end the weighing with an error.
	look func(c *content, head []byte, reading *detect.Reading) error
}

func newJob(opts Options) (*job, error) {
	if opts.FS == nil {
		opts.FS = storage.NewRouter()
	}
	// Workers elsewhere could not open it.
	if file := storage.RedirectedFile(opts.Stdin); file != nil && opts.Executor == nil {
		opts.FS, opts.Stdin = storage.WithFile(opts.FS, StdinPath, file), nil
	}
	if opts.Pool == nil {
		opts.Pool = NewPool(0)
	}
	if opts.Progress == nil {
		opts.Progress = new(Progress)
	}
	opts.FS = storage.TimeoutFS{FS: opts.FS, Limit: cmp.Or(opts.Patience, storage.DefaultTimeout)}
	for _, source := range opts.Sources {
		if err := source.Format.Validate(); err != nil {
			return nil, fmt.Errorf("source %q: %w", source.Name, err)
		}
	}
	return &job{Options: opts, scanning: opts.Pool.newChunkSlots(), pace: new(atomic.Int32), workingFolder: sync.OnceValues(workingFolder)}, opts.Format.Validate()
}

// inParallel calls work for each number below n, from at most limit goroutines, until ctx is done.
func inParallel(ctx context.Context, n, limit int, work func(i int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(n, limit) {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	group.Wait()
}

// untilCancelled returns as soon as ctx is done, since nothing can interrupt a read from a silent
// pipe or a hung mount. work then winds up by itself when the read returns.
func untilCancelled[T any](ctx context.Context, work func() T) (T, error) {
	done := make(chan T, 1)
	go func() { done <- work() }()
	var none T
	select {
	case result := <-done:
		if ctx.Err() == nil {
			return result, nil
		}
	case <-ctx.Done():
	}
	return none, cause(ctx)
}

// cause is the context's error, unless a Farm ended it. A signal's own cause would hide the cancelling.
func cause(ctx context.Context) error {
	if failure, ok := errors.AsType[farmError](context.Cause(ctx)); ok {
		return failure.error
	}
	return ctx.Err()
}
