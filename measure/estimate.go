package measure

import (
	"context"
	"errors"
)

// Estimate weighs the same files as [Count] from a sample of their bytes.
func Estimate(ctx context.Context, locations []string, opts Options) (Estimates, error) {
	return Estimates{}, errors.ErrUnsupported
}
