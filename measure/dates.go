package measure

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// DatedFiles is the data files of one date.
type DatedFiles struct {
	Date feed.Date
	// Location names these files and no others, with no {date} in it. Weighing it does not list the other dates.
	Location string
	Entries  []storage.Entry
}

// ListDates lists a location with {date} in it, oldest date first. It fails if there are no such files, or
// if a name leaves its date in doubt. Every other function takes such a location for its latest date.
func ListDates(ctx context.Context, location string, opts Options) ([]DatedFiles, error) {
	return nil, nil // PENDING(pattern)
}
