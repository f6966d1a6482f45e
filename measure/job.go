package measure

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/input"
)

// job is one call of Count or Estimate, with the defaults filled in.
type job struct {
	Options
	// chunkBytes, unless 0, replaces the usual size of a chunk. Tests set it.
	chunkBytes int64
	// prefixBytes, unless 0, is how much to unpack of what cannot be sampled, before extrapolating.
	prefixBytes int64
	// look, if set, sees the start of each stream, and may end the weighing with an error.
	look func(c *content, head []byte, reading *dialect.Reading) error
}

func newJob(opts Options) (*job, error) {
	if opts.FS == nil {
		opts.FS = input.Local{}
	}
	if opts.Pool == nil {
		opts.Pool = NewPool(0)
	}
	if opts.Progress == nil {
		opts.Progress = new(Progress)
	}
	return &job{Options: opts}, opts.Format.Validate()
}

// target is a file to weigh.
type target struct {
	input.Entry
	stdin bool
	// aliases are the other paths by which the locations reach it.
	aliases []string
}

// list expands the locations, keeping each file once.
func (j *job) list(ctx context.Context, locations []string) []target {
	var targets []target
	seen := map[string]int{}
	for _, location := range locations {
		stdin := location == StdinPath && j.Stdin != nil
		entries := []input.Entry{{Path: location}}
		if !stdin {
			entries = j.FS.List(ctx, location)
		}
		for _, entry := range entries {
			key := entry.Identity.Node
			if key == "" {
				key = "\x00" + entry.Path
			}
			if first, again := seen[key]; !again {
				seen[key] = len(targets)
				targets = append(targets, target{Entry: entry, stdin: stdin})
			} else if entry.Path != targets[first].Path {
				targets[first].aliases = append(targets[first].aliases, entry.Path)
			}
		}
	}
	return targets
}

// outcome completes the outcome of a target that was weighed, or that failed with err.
func (t *target) outcome(o Outcome, err error) Outcome {
	if err != nil {
		o = failure(o.Member, err)
		o.Identity = t.Identity
	}
	if o.Path = t.Path; o.Member != "" {
		o.Path += "/" + o.Member
	}
	if o.Error != "" {
		return o
	}
	o.Status = input.StatusOK
	if o.Findings == nil {
		o.Findings = []dialect.Finding{}
	}
	if len(t.aliases) > 0 {
		o.Findings = append(o.Findings, dialect.Finding{
			Code: "same_file", Total: int64(len(t.aliases)),
			Message: fmt.Sprintf("The same file is also reached as %s; it is weighed once.", t.aliases[0]),
		})
	}
	return o
}

func failure(member string, err error) Outcome {
	failed := Outcome{Member: member, Status: input.StatusUnreadable, Error: err.Error()}
	if cause, named := errors.AsType[*input.Error](err); named {
		failed.Status = cause.Status
	}
	return failed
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
	return none, ctx.Err()
}
