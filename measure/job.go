package measure

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/listing"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// job is one call into this package, with the defaults of its options filled in.
type job struct {
	Options
	// formats is what the formats see of the job.
	formats *format.Job
}

func newJob(opts Options) (*job, error) {
	for _, source := range opts.Sources {
		if err := source.Format.Validate(); err != nil {
			return nil, fmt.Errorf("source %q: %w", source.Name, err)
		}
	}
	if err := opts.Format.Validate(); err != nil {
		return nil, err
	}
	if opts.FS == nil {
		opts.FS = storage.NewRouter()
	}
	// Input that was redirected from a file is read as that file, unless other machines would have to open it.
	redirected := storage.RedirectedFile(opts.Stdin)
	if redirected != nil && opts.Executor == nil {
		opts.FS = storage.WithFile(opts.FS, StdinPath, redirected)
		opts.Stdin = nil
	}
	opts.FS = storage.TimeoutFS{FS: opts.FS, Limit: cmp.Or(opts.Patience, storage.DefaultTimeout)}
	if opts.Pool == nil {
		opts.Pool = NewPool(0)
	}
	if opts.Progress == nil {
		opts.Progress = new(Progress)
	}
	j := &job{Options: opts, formats: format.NewJob(opts.FS, opts.Pool.workers)}
	j.formats.Density, j.formats.DDL = opts.Density, opts.DDL
	return j, nil
}

func (j *job) source(location string) listing.Source {
	return listing.Source{Location: location, Format: j.Format, Newest: j.Newest, Mount: j.Mount}
}

// list expands the locations, and then the sources of the options.
func (j *job) list(ctx context.Context, locations ...string) []listing.File {
	var sources []listing.Source
	for _, location := range locations {
		sources = append(sources, j.source(location))
	}
	for _, source := range j.Sources {
		sources = append(sources, listing.Source(source))
	}
	files := j.lister().Files(ctx, sources)
	j.suitStorage(files)
	return files
}

func (j *job) lister() listing.Lister {
	lister := listing.Lister{FS: j.FS, Exclude: j.Exclude, DDL: j.DDL, Touched: j.Touched}
	if j.Stdin != nil {
		lister.PipePath = StdinPath
	}
	return lister
}

// namesTables reports whether a source picks one table of a file, which another source may weigh too.
func (j *job) namesTables() bool {
	return slices.ContainsFunc(j.Sources, func(s Source) bool { return s.Format.Sheet != "" || s.Format.JSONKey != "" })
}

// suitStorage lets the job have more reads in flight if any of its files is on slow storage.
func (j *job) suitStorage(files []listing.File) {
	if slices.ContainsFunc(files, listing.File.IsSlow) {
		j.formats.Pool = j.formats.Pool.ForSlowStorage()
		j.formats.Chunks = j.formats.Pool.NewChunks()
	}
}

// withInput opens a listed file or pipe for use. progress may be nil.
func (j *job) withInput(ctx context.Context, f *listing.File, progress format.Progress, use func(*format.Input) error) error {
	if f.Err != nil {
		return f.Err
	}
	var in *format.Input
	if f.IsPipe {
		in = format.NewPipeInput(ctx, j.formats, f.Path, j.Stdin, f.Source.Format, progress)
	} else {
		file, err := j.FS.Open(ctx, f.Path)
		if err != nil {
			return err
		}
		defer file.Close()
		in = format.NewFileInput(ctx, j.formats, f.Path, file, f.Source.Format, progress)
	}
	defer in.Close()
	in.Piece = f.Piece
	return use(in)
}

// visitInOrder hands the tables of a listed file to a visitor that reads their rows.
func (j *job) visitInOrder(ctx context.Context, f *listing.File, v *format.Visitor) (results []format.Result, err error) {
	j.formats.InOrder = true
	defer func() { j.formats.InOrder = false }()
	err = j.withInput(ctx, f, nil, func(in *format.Input) (err error) {
		results, _, err = in.Complete(format.Walk(ctx, in, v))
		return err
	})
	return results, err
}

// untilCancelled returns as soon as ctx is done, since nothing can interrupt a read from a silent
// pipe or a hung mount. work then ends by itself when the read returns.
func untilCancelled[T any](ctx context.Context, work func() T) (T, error) {
	done := make(chan T, 1)
	go func() { done <- work() }()
	select {
	case result := <-done:
		if ctx.Err() == nil {
			return result, nil
		}
	case <-ctx.Done():
	}
	var none T
	return none, ctx.Err()
}
