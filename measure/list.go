package measure

import (
	"cmp"
	"context"

	"github.com/weighbridge/weighbridge/measure/internal/listing"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// List gives the files that [Count] would weigh, and the causes that it would report in place of
// files. Its errors are those of Count.
func List(ctx context.Context, locations []string, opts Options) ([]storage.Entry, error) {
	j, err := newJob(opts)
	if err != nil {
		return nil, err
	}
	return untilCancelled(ctx, func() []storage.Entry {
		files := j.list(ctx, locations...)
		entries := make([]storage.Entry, len(files))
		for i := range files {
			entries[i] = files[i].Entry
		}
		return entries
	})
}

// ListWithCompanions is [List] for one location, followed by the markers, checksums and manifests that
// come with its data. It also returns the location as it was understood, with no {date} in it.
func ListWithCompanions(ctx context.Context, location string, opts Options) (entries []storage.Entry, understood string, err error) {
	j, err := newJob(opts)
	if err != nil {
		return nil, "", err
	}
	type listed struct {
		entries  []storage.Entry
		location string
	}
	found, err := untilCancelled(ctx, func() (l listed) {
		l.entries, l.location = listing.Lister{FS: j.FS, Touched: j.Touched}.WithCompanions(ctx, new(j.source(location)))
		return l
	})
	return found.entries, found.location, err
}

// Touch is a change of a file's modification time, and of nothing else.
type Touch = listing.Touch

// DatedFiles is the data files of one date.
type DatedFiles = listing.DatedFiles

// ErrNotDated says that a location has no {date}, or that a real file or folder has those letters in its name.
var ErrNotDated = listing.ErrNotDated

// ListDates lists a location with {date} in it, oldest date first. It fails if there are no such files, or
// if a name leaves its date in doubt. Every other function takes such a location for its latest date.
// Its errors are ErrNotDated, those of [Count], and a *[storage.Error].
func ListDates(ctx context.Context, location string, opts Options) ([]DatedFiles, error) {
	j, err := newJob(opts)
	if err != nil {
		return nil, err
	}
	type listed struct {
		dates []DatedFiles
		err   error
	}
	found, err := untilCancelled(ctx, func() (l listed) {
		l.dates, l.err = j.lister().Dates(ctx, new(j.source(location)))
		return l
	})
	return found.dates, cmp.Or(err, found.err)
}
