package app

import (
	"context"
	"errors"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// LocateBlocks is [plan.Plan.LocateBlocks]. It fails if a file that is cut has changed since it was weighed.
func (s *Service) LocateBlocks(ctx context.Context, p GroupPlan) error {
	sourceIDs := sourcesByPath(p.Sources)
	return p.LocateBlocks(func(file weight.Outcome, counts []int) (map[int][]weight.Segment, error) {
		return inspect(ctx, s, sourceIDs[file.Path], func(ctx context.Context, source Source) (map[int][]weight.Segment, error) {
			cuts, err := plan.Cut(ctx, file, counts, s.options(source))
			if errors.As(err, new(plan.ChangedError)) {
				return nil, invalidf("offsets", "%v; weigh %s again", err, source.Name)
			}
			return cuts, err
		})
	})
}
