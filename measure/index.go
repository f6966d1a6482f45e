package measure

import (
	"cmp"
	"context"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// IndexedFile is a counted file, open so that it can be cut between records.
type IndexedFile struct {
	weight.FileCount
	format.Index
	// File must be closed. Its Verify says whether the count and the index still hold.
	File storage.File
}

// OpenIndexed counts the one file that a location names. A file that cannot be weighed or cut gives
// a [*storage.Error].
func OpenIndexed(ctx context.Context, location string, opts Options) (*IndexedFile, error) {
	j, err := newJob(opts)
	if err != nil {
		return nil, err
	}
	j.Stdin = nil
	var failure error
	indexed, err := untilCancelled(ctx, func() (indexed *IndexedFile) {
		indexed, failure = j.openIndexed(ctx, location)
		if failure == nil && ctx.Err() != nil {
			indexed.File.Close()
		}
		return indexed
	})
	if err != nil {
		return nil, err
	}
	return indexed, failure
}

func (j *job) openIndexed(ctx context.Context, location string) (*IndexedFile, error) {
	files := j.list(ctx, location)
	f := &files[0]
	if len(files) > 1 {
		return nil, storage.Errorf(storage.StatusUnsupported, "names %d files; name one", len(files))
	} else if f.Err != nil {
		return nil, f.Err
	}
	file, err := j.FS.Open(ctx, f.Path)
	if err != nil {
		return nil, err
	}
	in := format.NewFileInput(ctx, j.formats, f.Path, file, f.Source.Format, &j.Progress.start(files)[0])
	defer in.Close()
	in.Piece = f.Piece
	indexed := &IndexedFile{File: file}
	results, _, err := countInput(ctx, in, indexed.build)
	if err != nil {
		file.Close()
		return nil, err
	}
	indexed.FileCount = label(f, results, nil)[0].FileCount
	return indexed, nil
}

func (x *IndexedFile) build(ctx context.Context, in *format.Input) ([]format.Result, error) {
	tables, err := format.Open(ctx, in)
	splitter, ok := tables.(format.Splitter)
	if !ok {
		return nil, cmp.Or(err, format.ErrCannotSplit)
	}
	result, index, err := splitter.Index(ctx)
	x.Index = index
	return []format.Result{result}, err
}
