package measure

import (
	"context"
	"errors"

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
		endings := make([]format.Ending, len(paths))
		pool.Parallel(ctx, len(paths), j.formats.Pool.Threads(), func(i int) {
			e := &endings[i]
			f := &listing.File{Entry: storage.Entry{Path: paths[i]}, Source: source}
			err := j.withInput(ctx, f, nil, func(in *format.Input) (err error) {
				*e, err = checkEnd(ctx, in)
				return err
			})
			e.Err = err
		})
		return endings
	})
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
