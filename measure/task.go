package measure

import (
	"cmp"
	"context"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/listing"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Task is a piece of a count, for any machine that sees the same files: some whole files, or a part
// of one. It is a plain value.
type Task struct {
	Files   []FileTask
	Density bool
	DDL     bool
	// Part, if set, is what to scan of the only file.
	Part format.Part
}

func (t *Task) bytes() (sum int64) {
	if t.Part != nil {
		return t.Part.Bytes()
	}
	for _, f := range t.Files {
		sum += f.Identity.SizeBytes
	}
	return sum
}

// FileTask is a file in the version that the count listed.
type FileTask struct {
	Path     string
	Identity storage.Identity
	Format   dialect.Settings
	Piece    format.Piece
}

// TaskResult has a result for each file of a Task.
type TaskResult struct {
	Files []FileResult
	// Part is what scanning [Task.Part] returned. Only the file's format can interpret it.
	Part any
	// TooLarge says that the Executor could not carry the result back, so the caller must do the task itself.
	TooLarge bool
}

// FileResult has the counts of a file's tables, or its Failure. For a Part it has only a Failure, if any.
type FileResult struct {
	Counts  []weight.FileCount
	Failure *storage.Error
}

// results gives the counts the identity that this machine sees, since a node differs between machines.
func (r *FileResult) results(identity storage.Identity) ([]format.Result, error) {
	if r.Failure != nil {
		return nil, r.Failure
	}
	results := make([]format.Result, len(r.Counts))
	for i, count := range r.Counts {
		count.Identity = identity
		results[i].FileCount = count
	}
	return results, nil
}

// Perform does a Task with the FS and Pool of opts. The error is only for a context that ends.
func Perform(ctx context.Context, task Task, opts Options) (TaskResult, error) {
	j, err := newJob(Options{FS: opts.FS, Pool: opts.Pool, Patience: opts.Patience, Density: task.Density, DDL: task.DDL})
	if err != nil {
		return TaskResult{}, err
	}
	files := make([]listing.File, len(task.Files))
	for i, f := range task.Files {
		files[i] = listing.File{Entry: storage.Entry{Path: f.Path}, Source: &listing.Source{Format: f.Format}, Piece: f.Piece}
	}
	j.suitStorage(files)
	return untilCancelled(ctx, func() TaskResult {
		result := TaskResult{Files: make([]FileResult, len(files))}
		pool.Parallel(ctx, len(files), j.formats.Pool.Threads(), func(i int) {
			err := j.withInput(ctx, &files[i], nil, func(in *format.Input) (err error) {
				if !task.Files[i].isVersion(in.StoredFile().Identity()) {
					return errOtherVersion
				}
				if task.Part != nil {
					result.Part, err = task.Part.Scan(ctx, in)
					return cmp.Or(in.StoredFile().Verify(), err)
				}
				counted, _, err := countInput(ctx, in, walkCounting)
				result.Files[i].Counts = format.Counts(counted)
				return err
			})
			if err != nil {
				result.Files[i] = FileResult{Failure: workerFailure(err)}
			}
		})
		return result
	})
}

var errOtherVersion = storage.Errorf(storage.StatusChanged,
	"a worker sees another version of it; weigh it again when nothing is writing to it, and check that all mount the same storage")

// isVersion compares only what is the same on every machine that mounts the file's storage.
func (f *FileTask) isVersion(seen storage.Identity) bool {
	want := f.Identity
	return seen.SizeBytes == want.SizeBytes && seen.ModifiedNS == want.ModifiedNS &&
		(seen.Version == want.Version || !storage.TraitsOf(f.Path).StableVersion)
}

func workerFailure(err error) *storage.Error {
	outcome := weight.FailedOutcome("", err)
	if outcome.Status == storage.StatusNotServed {
		outcome.Error = "is hidden, or outside the DIRs of the workers; start one with its folder"
	}
	return &storage.Error{Status: outcome.Status, Message: outcome.Error}
}
