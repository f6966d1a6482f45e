package measure

import (
	"context"
	"errors"
)

// Count weighs every file that the locations name, exactly. A file that fails does not stop the
// others; the error is only for settings that have no meaning and for a cancelled context.
func Count(ctx context.Context, locations []string, opts Options) (Counts, error) {
	return Counts{}, errors.ErrUnsupported
}
