package measure

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Task is part of a count, for any machine that sees the same files: some whole files, or some chunks
// of one. It is a plain value.
type Task struct {
	Files   []FileTask
	Density bool
	// Chunks, if set, is the part of the only file to scan.
	Chunks *ChunksTask
}

// FileTask is a file in the version that the count listed.
type FileTask struct {
	Path     string
	Identity storage.Identity
	Format   dialect.Settings
}

// ChunksTask is consecutive chunks of a body, by the offsets of their cuts.
type ChunksTask struct {
	Syntax     scan.Syntax
	Start, End int64
	Cuts       []int64
}

// TaskResult has a result for each file of a Task, or for each of its chunks.
type TaskResult struct {
	Files  []FileResult
	Chunks []ChunkResult
	// TooLarge says that a Farm could not carry the result, so the task has to be done at home.
	TooLarge bool
}

// FileResult has the file's counts, or its Failure. That of chunks has only a Failure, if any.
type FileResult struct {
	Counts  []weight.FileCount
	Failure *storage.Error
}

// ChunkResult is the scan of one chunk, from a guess that the merge will check.
type ChunkResult struct {
	Summary scan.Summary
	Whole   bool
}

func (j *job) newFileTask(t *target, identity storage.Identity) FileTask {
	return FileTask{j.pathForWorkers(t.Path), identity, t.source.Format}
}

// pathForWorkers is absolute. A leading ".." leaves the real working folder, not a link that led to it.
func (j *job) pathForWorkers(path string) string {
	if storage.IsURL(path) || filepath.IsAbs(path) {
		return path
	}
	folder, resolved := j.workingFolder()
	if !filepath.IsLocal(path) {
		folder = resolved
	}
	return filepath.Join(folder, path)
}

// workingFolder leaves empty what it cannot find, and the workers then refuse the relative paths.
func workingFolder() (folder, resolved string) {
	folder, _ = os.Getwd()
	resolved, _ = filepath.EvalSymlinks(folder)
	return folder, resolved
}

// matches leaves out what differs between two machines that mount the same filesystem.
func (f *FileTask) matches(seen storage.Identity) bool {
	want := f.Identity
	return seen.SizeBytes == want.SizeBytes && seen.ModifiedNS == want.ModifiedNS && (seen.Version == want.Version || !storage.TraitsOf(f.Path).StableVersion)
}

var errOtherVersion = storage.Errorf(storage.StatusChanged,
	"a worker sees another version of it; weigh it again when nothing is writing to it, and check that all mount the same storage")

// Perform does a Task with the FS and Pool of opts. The error is only for a context that ends.
func Perform(ctx context.Context, task Task, opts Options) (TaskResult, error) {
	j, err := newJob(Options{FS: opts.FS, Pool: opts.Pool, Patience: opts.Patience, Density: task.Density})
	if err != nil {
		return TaskResult{}, err
	}
	targets := make([]target, len(task.Files))
	for i, f := range task.Files {
		targets[i] = target{Entry: storage.Entry{Path: f.Path, Identity: f.Identity}, source: &Source{Format: f.Format}}
	}
	j.widenFor(targets)
	return untilCancelled(ctx, func() TaskResult {
		result := TaskResult{Files: make([]FileResult, len(targets))}
		progress := j.Progress.start(targets)
		inParallel(ctx, len(targets), j.Pool.threads(), func(i int) {
			var err error
			if task.Chunks != nil {
				result.Chunks, err = j.performChunks(ctx, &task.Files[i], task.Chunks)
			} else if result.Files[i].Counts, err = j.countFile(ctx, &targets[i], &progress[i]); err == nil && !task.Files[i].matches(result.Files[i].Counts[0].Identity) {
				err = errOtherVersion
			}
			if err != nil {
				result.Files[i] = FileResult{Failure: workerFailure(err)}
			}
		})
		return result
	})
}

func workerFailure(err error) *storage.Error {
	outcome := failure("", err)
	if outcome.Status == storage.StatusNotServed {
		outcome.Error = "is hidden, or outside the DIRs of the workers; start one with its folder"
	}
	return &storage.Error{Status: outcome.Status, Message: outcome.Error}
}

func (j *job) performChunks(ctx context.Context, of *FileTask, task *ChunksTask) (results []ChunkResult, err error) {
	file, err := j.FS.Open(ctx, of.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if !of.matches(file.Identity()) {
		return nil, errOtherVersion
	}
	t := &text{name: of.Path, file: file, size: file.Identity().SizeBytes}
	head, err := t.read(make([]byte, len("\xff\xfe\x00\x00")), 0, t.size)
	if err != nil {
		return nil, err
	}
	if t.units = findEncoding(head, of.Format).codeUnits(file, t.size, of.Format); t.units != nil {
		t.file, t.size = t.units, t.units.count
	}

	var running sync.WaitGroup
	chunks := make(chan *chunk, len(task.Cuts))
	j.startChunks(ctx, &body{text: t, syntax: task.Syntax, start: task.Start, end: task.End}, task.bounds, chunks, &running)
	running.Wait()
	close(chunks)
	for c := range chunks {
		results, err = append(results, ChunkResult{c.summary, c.whole}), errors.Join(err, c.err)
	}
	if changed := file.Verify(); changed != nil {
		return nil, changed
	}
	if cause, named := errors.AsType[*storage.Error](err); named {
		return nil, cause
	}
	return results, err
}

func (t *ChunksTask) bounds(yield func(from, to int64) bool) {
	for i := 1; i < len(t.Cuts); i++ {
		if !yield(t.Cuts[i-1], t.Cuts[i]) {
			return
		}
	}
}
