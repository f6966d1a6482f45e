package measure

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/listing"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// unwrittenBytes is a longer run of NULs than any binary format ends in.
const unwrittenBytes = 4 << 10

// Endings reads the two ends of each file, for signs of whether it is whole. The paths are those that
// [List] gave. Its errors are those of [Count].
func Endings(ctx context.Context, paths []string, opts Options) ([]format.Ending, error) {
	j, err := newJob(opts)
	if err != nil {
		return nil, err
	}
	source := &listing.Source{Format: j.Format}
	return untilCancelled(ctx, func() []format.Ending {
		files := make([]listing.File, len(paths))
		for i, path := range paths {
			files[i] = listing.File{Entry: storage.Entry{Path: path}, Source: source}
		}
		files = listing.Lister{FS: j.FS}.WithFolders(ctx, files)
		endings := make([]format.Ending, len(files))
		pool.Parallel(ctx, len(files), j.formats.Pool.Threads(), func(i int) {
			e, f := &endings[i], &files[i]
			err := j.withInput(ctx, f, nil, func(in *format.Input) (err error) {
				*e, err = checkEnd(ctx, in)
				return err
			})
			e.Err = err
			if f.Folder != nil {
				_, isStated := f.Folder.Records[f.Piece.Table]
				e.StatesCount = e.StatesCount || isStated
			}
		})
		return endingsByPath(paths, files, endings)
	})
}

// endingsByPath puts the endings of the files in the order of the paths. A file that a dump lacks has no path of its
// own, and is reported with the first file beside it.
func endingsByPath(paths []string, files []listing.File, endings []format.Ending) []format.Ending {
	places, firstInFolder := make(map[string]int, len(paths)), map[string]int{}
	for i, path := range slices.Backward(paths) {
		places[path], firstInFolder[filepath.Dir(path)] = i, i
	}
	ordered := make([]format.Ending, len(paths))
	for i, f := range files {
		place, isGiven := places[f.Path]
		if isGiven {
			ordered[place] = endings[i]
		} else if endings[i].Err != nil {
			failure := f.Failed(endings[i].Err)
			ordered[firstInFolder[filepath.Dir(f.Path)]].Err = storage.Errorf(failure.Status, "%s %s", failure.Path, failure.Error)
		}
	}
	return ordered
}

func checkEnd(ctx context.Context, in *format.Input) (format.Ending, error) {
	tables, err := format.Open(ctx, in)
	checker, ok := tables.(format.EndChecker)
	if !ok {
		return format.Ending{Sealed: err == nil}, err
	}
	ending, err := checker.CheckEnd(ctx)
	// A copy that has not got far is all NULs, and so is refused as binary.
	cause, isNamed := errors.AsType[*storage.Error](err)
	if isNamed && cause.Status == storage.StatusUnsupported && format.EndsInNULs(in.StoredFile(), unwrittenBytes) {
		err = archive.ErrPreallocated
	}
	return ending, err
}
