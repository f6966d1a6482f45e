package storage

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// DefaultTimeout is longer than a disk takes to spin up, or a file server to fail over.
const DefaultTimeout = 30 * time.Second

// TimeoutFS gives up on any call to FS that has shown no sign of life for Limit, with StatusTimedOut.
// No system call can be called off, so the call is left behind to end when it will.
type TimeoutFS struct {
	FS
	Limit time.Duration
}

// List implements [FS].
func (p TimeoutFS) List(ctx context.Context, location string) []Entry {
	return p.list(ctx, location, p.FS.List)
}

// ListAll implements [FS].
func (p TimeoutFS) ListAll(ctx context.Context, location string) []Entry {
	return p.list(ctx, location, p.FS.ListAll)
}

func (p TimeoutFS) list(ctx context.Context, location string, list func(context.Context, string) []Entry) []Entry {
	pulse := new(atomic.Int64)
	ctx = context.WithValue(ctx, pulseKey{}, pulse)
	entries, err := await(p.Limit, location, pulse, func() ([]Entry, error) { return list(ctx, location), nil }, nil)
	if err != nil {
		return []Entry{{Path: location, Err: err}}
	}
	return entries
}

// Open implements [FS].
func (p TimeoutFS) Open(ctx context.Context, path string) (File, error) {
	f, err := await(p.Limit, path, nil, func() (File, error) { return p.FS.Open(ctx, path) }, func(late File) { late.Close() })
	if err != nil {
		return nil, err
	}
	// Watching over a read costs a copy, which a local disk is spared.
	_, timesOut := f.(RangeFile)
	if direct, ok := f.(*file); timesOut || ok && direct.local {
		return f, nil
	}
	return &patientFile{f, p.Limit, path}, nil
}

type pulseKey struct{}

// Heartbeat is for an FS to call at each step of a listing, so that a long one is not taken to hang. It
// returns the context's error.
func Heartbeat(ctx context.Context) error {
	if pulse, ok := ctx.Value(pulseKey{}).(*atomic.Int64); ok {
		pulse.Add(1)
	}
	return ctx.Err()
}

type patientFile struct {
	File
	limit time.Duration
	path  string
}

// spareBuffers take the reads, since one that is left behind may still write to its buffer.
var spareBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (f *patientFile) ReadAt(p []byte, offset int64) (int, error) {
	buffer, _ := spareBuffers.Get().(*[]byte)
	if cap(*buffer) < len(p) {
		*buffer = make([]byte, len(p))
	}
	n, err := await(f.limit, f.path, nil, func() (int, error) { return f.File.ReadAt((*buffer)[:len(p)], offset) }, nil)
	if !HasStatus(err, StatusTimedOut) {
		copy(p, (*buffer)[:n])
		spareBuffers.Put(buffer)
	}
	return n, err
}

func (f *patientFile) Advise(from, to int64, fetch bool) {
	if advised, ok := f.File.(ReadAheadFile); ok {
		// If this hangs, the next read says so.
		_, _ = await(f.limit, f.path, nil, func() (bool, error) {
			advised.Advise(from, to, fetch)
			return true, nil
		}, nil)
	}
}

func (f *patientFile) Verify() error {
	_, err := await(f.limit, f.path, nil, func() (bool, error) { return true, f.File.Verify() }, nil)
	return err
}

func (f *patientFile) Close() error {
	closeOnce := sync.OnceValue(f.File.Close)
	_, err := await(f.limit, f.path, nil, func() (bool, error) { return true, closeOnce() }, nil)
	if HasStatus(err, StatusTimedOut) {
		go func() { _ = closeOnce() }()
	}
	return err
}

// await runs call. If it gives up, a result that comes after all goes to late.
func await[T any](limit time.Duration, path string, pulse *atomic.Int64, call func() (T, error), late func(T)) (T, error) {
	var result, none T
	var err error
	if hung.holds(path) {
		return none, timedOut(path, limit)
	}
	done := make(chan struct{})
	go func() {
		result, err = call()
		close(done)
	}()
	timer := time.NewTimer(limit)
	defer timer.Stop()
	for beats := int64(0); ; timer.Reset(limit) {
		select {
		case <-done:
			return result, err
		case <-timer.C:
		}
		if pulse == nil || pulse.Load() == beats {
			break
		}
		beats = pulse.Load()
	}
	forget := hung.add(path)
	go func() {
		<-done
		if forget(); err == nil && late != nil {
			late(result)
		}
	}()
	return none, timedOut(path, limit)
}

func timedOut(path string, limit time.Duration) error {
	what := "its filesystem"
	if IsURL(path) {
		what = "the store"
	} else if m := mountAt(absolute(path)); m.Point != "" {
		what = "the " + m.Type + " mount " + m.Point
	}
	return Errorf(StatusTimedOut, "%s gave no answer in %v; check the drive or the file server", what, limit)
}

// hung has the places where a call has been left behind. Others there fail at once until it ends,
// since each would only take up another thread.
var hung hungPlaces

type hungPlaces struct {
	mu    sync.Mutex
	calls map[string]int
}

func placeOf(path string) string {
	if m := mountAt(absolute(path)); m.Remote && !IsURL(path) {
		return m.Point
	}
	return path
}

func (h *hungPlaces) holds(path string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.calls) > 0 && h.calls[placeOf(path)] > 0
}

func (h *hungPlaces) add(path string) (forget func()) {
	place := placeOf(path)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.calls == nil {
		h.calls = map[string]int{}
	}
	h.calls[place]++
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.calls[place]--; h.calls[place] == 0 {
			delete(h.calls, place)
		}
	}
}
