package runs

import (
	"context"
	"errors"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/input"
)

// lookWait is as long as someone at a form will wait for a preview.
const lookWait = 10 * time.Second

// Preview reads the start of the first file of a source, which need not be stored.
func (s *Service) Preview(ctx context.Context, source Source) (measure.Preview, error) {
	if err := s.check(source); err != nil {
		return measure.Preview{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, lookWait)
	defer cancel()
	preview, err := measure.Look(ctx, source.Path, s.options(Run{Format: source.Format}))
	if errors.Is(err, context.DeadlineExceeded) {
		return measure.Preview{Outcome: measure.Outcome{
			Path: source.Path, Status: input.StatusUnreadable, Error: "gave no answer in " + lookWait.String() + "; check its drive",
		}}, nil
	}
	return preview, err
}
