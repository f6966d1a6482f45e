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

func (s *Service) list(ctx context.Context, source Source) (entries []storage.Entry, listing string, err error) {
	return list(ctx, source.Path, s.options(source))
}

// list also gives a digest that changes when any of the files does.
func list(ctx context.Context, location string, options measure.Options) (entries []storage.Entry, listing string, err error) {
	if entries, err = measure.List(ctx, []string{location}, options); err != nil {
		return nil, "", err
	}
	d := newDigest()
	for _, entry := range entries {
		id, fault := entry.Identity, "<nil>"
		if entry.Err != nil {
			fault = entry.Err.Error()
		}
		d.quoted(entry.Path).text(" {").number(id.SizeBytes).text(" ").number(id.ModifiedNS).text(" ", id.Node, " ", id.Version, "} ", fault).endLine()
	}
	return entries, d.String(), nil
}

// listEach calls list for each of n sources, several at a time, with a context that ends after listWait.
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
