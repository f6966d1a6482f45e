package measure

import (
	"context"
	"fmt"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/listing"
	"github.com/weighbridge/weighbridge/measure/internal/sampling"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Estimates is the result of [Estimate].
type Estimates struct {
	Files []weight.FileEstimate `json:"files"`
	Total weight.EstimateTotal  `json:"total"`

	profiles sampling.Profiles
}

// Estimate weighs the same files as [Count] from a sample of their bytes. A file that fails does not
// stop the others; the error is only for settings that have no meaning and for a cancelled context.
func Estimate(ctx context.Context, locations []string, opts Options) (Estimates, error) {
	opts.Executor = nil
	j, err := newJob(opts)
	if err != nil {
		return Estimates{}, err
	}
	if !(opts.Within >= 0 && opts.Within <= 1) {
		return Estimates{}, fmt.Errorf("the interval to aim for must be between 0 and 100%%, not %g%%", 100*opts.Within)
	}
	return untilCancelled(ctx, func() Estimates {
		result := sampling.Estimate(ctx, j.list(ctx, locations...), sampling.Config{
			Job: j.formats, Threads: j.Pool.workers.Threads(), Within: j.Within, Seed: j.Seed, MayRepeatTables: j.namesTables(),
			Count: func(ctx context.Context, f *listing.File, count sampling.Counter) ([]format.Result, int64) {
				return j.countFile(ctx, f, nil, count)
			},
		})
		return Estimates{Files: result.Files, Total: result.Total, profiles: result.Profiles}
	})
}

// Tighten returns the total while a [Count] of the same locations runs with p. The part scanned is
// exact and only the rest is estimated, so the interval closes on the count. It is cheap, and safe to
// call from any goroutine.
//
// A file that is new, has changed or had failed is taken to be as dense as the others, and until it
// is counted the total has no interval.
func (e Estimates) Tighten(p *Progress) weight.EstimateTotal {
	files := p.byFile.Load()
	if files == nil {
		return e.Total
	}
	return e.profiles.Tighten(e.Total.Approximation, func(yield func(*listing.File, sampling.FilePosition) bool) {
		for i := range *files {
			f := &(*files)[i]
			if !yield(f.file, f.position()) {
				return
			}
		}
	})
}
