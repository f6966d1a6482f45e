package format

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
)

// lease is the worker and the decompression memory of one goroutine. An input shares its lease with the
// inputs inside it, since it is read only as they are.
type lease struct {
	// owner is the outermost input with this lease, and the only one that may end it.
	owner *Input
	// worker and resources are each taken when first needed.
	worker    *pool.Worker
	resources archive.Resources
	// freeMemory is nil until resources is set.
	freeMemory func()
}

// Worker returns the input's worker, and waits for one from the pool if it has none yet.
func (in *Input) Worker(ctx context.Context) (w *pool.Worker, err error) {
	l := in.lease
	if l.worker == nil {
		l.worker, err = in.Pool.Acquire(ctx)
	}
	return l.worker, err
}

// HasWorker reports whether the input holds a worker, and so must not wait for the pool.
func (in *Input) HasWorker() bool { return in.lease.worker != nil }

// ReleaseWorker gives up the worker and any decompression memory, so that the caller can use all the
// threads of the pool. It does nothing inside a stream, whose decoders still need them.
func (in *Input) ReleaseWorker() {
	l := in.lease
	if l.owner != in && in.File == nil {
		return
	}
	in.head, l.owner.head = nil, nil
	l.end()
}

func (l *lease) end() {
	if l.freeMemory != nil {
		l.freeMemory()
	}
	if l.worker != nil {
		l.worker.Release()
	}
	*l = lease{owner: l.owner}
}

// Resources are for the input's decoders. A worker frees its CPU slot while a decoder waits for memory.
func (in *Input) Resources(ctx context.Context) archive.Resources {
	l := in.lease
	if l.freeMemory == nil {
		account := in.Pool.Memory.NewAccount(ctx, func(wait func()) error {
			if l.worker == nil {
				wait()
				return nil
			}
			return l.worker.YieldDuring(ctx, wait)
		})
		l.resources = archive.Resources{TryGo: in.Pool.TryGo, Memory: account, CheckExpansion: in.CheckExpansion}
		l.freeMemory = account.Scope()
	}
	return l.resources
}

// Each calls work for n parts of the input, such as the members of a zip, and stops at the first error or
// when the visitor does. work gets a copy of the input that holds a worker. The parts run in parallel,
// unless the input lies inside a stream or has to be read in order.
func (in *Input) Each(ctx context.Context, v *Visitor, n int, work func(in *Input, i int) error) error {
	if in.HasWorker() {
		in.ReleaseWorker()
	}
	threads := 1
	if !in.HasWorker() && !in.InOrder && !in.IsSlow() {
		threads = in.Pool.Threads()
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	pool.Parallel(ctx, n, threads, func(i int) {
		if v.Stopped() {
			return
		}
		part := *in
		part.head = nil
		if in.PrefixBytes > 0 {
			part.PrefixBytes = max(in.PrefixBytes/int64(n), MinPrefixBytes)
		}
		if !in.HasWorker() {
			part.lease = &lease{owner: &part}
			defer part.lease.end()
		}
		_, err := part.Worker(ctx)
		if err == nil {
			defer part.Resources(ctx).Memory.Scope()()
			err = work(&part, i)
		}
		if err != nil {
			fail(err)
		}
	})
	return context.Cause(ctx)
}
