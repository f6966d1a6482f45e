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

const noAnswer = "gave no answer in time; check its drive"

// Preview reads the start of the first file of a source, which need not be stored.
func (s *Service) Preview(ctx context.Context, source Source) (measure.Preview, error) {
	if err := s.check(source); err != nil {
		return measure.Preview{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, lookWait)
	defer cancel()
	preview, err := measure.Look(ctx, source.Path, s.options(source))
	if errors.Is(err, context.DeadlineExceeded) {
		return measure.Preview{Outcome: measure.Outcome{
			Path: source.Path, Status: input.StatusTimedOut, Error: noAnswer,
		}}, nil
	}
	return preview, err
}
