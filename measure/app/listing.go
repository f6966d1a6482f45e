package app

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	// listTimeout keeps a hung mount from holding up a request about many sources.
	listTimeout = 3 * time.Second
	listWorkers = 16
)

// list gives a dated source the files of its latest date, and a digest of all dates.
func (s *Service) list(ctx context.Context, source Source) (entries []storage.Entry, digest string, err error) {
	dates, _ := s.listDates(ctx, source)
	return s.listWithDates(ctx, source, dates)
}

// listWithDates is [Service.list] for a caller that has listed the dates. They are nil if the source has none.
func (s *Service) listWithDates(ctx context.Context, source Source, dates dateListing) ([]storage.Entry, string, error) {
	if dates == nil {
		return list(ctx, source.Path, s.options(source))
	}
	entries, err := measure.List(ctx, []string{dates.latest().Location}, s.options(source))
	if err != nil {
		return nil, "", err
	}
	return entries, dates.digest(), nil
}

// list returns a location's files, and a digest that changes when any of them does.
func list(ctx context.Context, location string, options measure.Options) (entries []storage.Entry, digest string, err error) {
	entries, err = measure.List(ctx, []string{location}, options)
	if err != nil {
		return nil, "", err
	}
	return entries, newDigest().entries(entries).String(), nil
}

func (d *digest) entries(entries []storage.Entry) *digest {
	for _, entry := range entries {
		failure := "<nil>"
		if entry.Err != nil {
			failure = entry.Err.Error()
		}
		id := entry.Identity
		d.quoted(entry.Path).text(" {").number(id.SizeBytes).text(" ").number(id.ModifiedNS)
		d.text(" ", id.Node, " ", id.Version, "} ", failure, entry.FolderVersion).endLine()
	}
	return d
}

// listEach calls list for each of n sources, several at a time, with a context that ends after listTimeout.
func listEach(ctx context.Context, n int, list func(ctx context.Context, i int)) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	var next atomic.Int64
	var group sync.WaitGroup
	for range listWorkers {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				list(ctx, i)
			}
		})
	}
	group.Wait()
}
