package storage

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// DefaultTimeout is longer than a disk takes to spin up, or a file server to fail over.
const DefaultTimeout = 30 * time.Second

// ErrStalled is the failure of a request that a server has left unanswered for DefaultTimeout.
var ErrStalled = Errorf(StatusTimedOut, "the store gave no answer in %v", DefaultTimeout)

// TimeoutFS fails a call to FS with StatusTimedOut once it has made no progress for Limit. A system call
// cannot be cancelled, so it is abandoned and left to end by itself.
type TimeoutFS struct {
	FS
	Limit time.Duration
}

// List implements [FS].
func (t TimeoutFS) List(ctx context.Context, location string) []Entry {
	return t.list(ctx, location, t.FS.List)
}

// ListAll implements [FS].
func (t TimeoutFS) ListAll(ctx context.Context, location string) []Entry {
	return t.list(ctx, location, t.FS.ListAll)
}

func (t TimeoutFS) list(ctx context.Context, location string, list func(context.Context, string) []Entry) []Entry {
	heartbeats := new(atomic.Int64)
	ctx = context.WithValue(ctx, heartbeatKey{}, heartbeats)
	entries, err := withTimeout(t.Limit, location, heartbeats, func() ([]Entry, error) { return list(ctx, location), nil }, nil)
	if err != nil {
		return []Entry{{Path: location, Err: err}}
	}
	return entries
}

// Open implements [FS].
func (t TimeoutFS) Open(ctx context.Context, path string) (File, error) {
	closeLate := func(f File) { f.Close() }
	f, err := withTimeout(t.Limit, path, nil, func() (File, error) { return t.FS.Open(ctx, path) }, closeLate)
	if err != nil {
		return nil, err
	}
	// A timeout on reads costs a copy of each, so files on a local disk go without.
	_, timesOut := f.(RangeFile)
	local, isLocal := f.(*localFile)
	if timesOut || isLocal && local.onLocalDisk {
		return f, nil
	}
	return &timeoutFile{f, t.Limit, path}, nil
}

type heartbeatKey struct{}

// Heartbeat tells [TimeoutFS] that a long listing is making progress. An FS calls it at each step. It
// returns the context's error.
func Heartbeat(ctx context.Context) error {
	if heartbeats, ok := ctx.Value(heartbeatKey{}).(*atomic.Int64); ok {
		heartbeats.Add(1)
	}
	if trace := traceOf(ctx); trace != nil {
		trace.steps.Add(1)
	}
	return ctx.Err()
}

// timeoutFile puts a timeout on every call to a File.
type timeoutFile struct {
	File
	limit time.Duration
	path  string
}

// readBuffers receive the reads in place of the caller's buffer, since an abandoned read may still write.
var readBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (f *timeoutFile) ReadAt(p []byte, offset int64) (int, error) {
	buffer, _ := readBuffers.Get().(*[]byte)
	if cap(*buffer) < len(p) {
		*buffer = make([]byte, len(p))
	}
	n, err := withTimeout(f.limit, f.path, nil, func() (int, error) { return f.File.ReadAt((*buffer)[:len(p)], offset) }, nil)
	if !HasStatus(err, StatusTimedOut) {
		copy(p, (*buffer)[:n])
		readBuffers.Put(buffer)
	}
	return n, err
}

func (f *timeoutFile) AdviseSequential() {
	if advised, ok := f.File.(ReadAheadFile); ok {
		// If the advice times out, the next read reports the timeout.
		_, _ = withTimeout(f.limit, f.path, nil, func() (bool, error) {
			advised.AdviseSequential()
			return true, nil
		}, nil)
	}
}

func (f *timeoutFile) Verify() error {
	_, err := withTimeout(f.limit, f.path, nil, func() (bool, error) { return true, f.File.Verify() }, nil)
	return err
}

func (f *timeoutFile) Close() error {
	closeOnce := sync.OnceValue(f.File.Close)
	_, err := withTimeout(f.limit, f.path, nil, func() (bool, error) { return true, closeOnce() }, nil)
	if HasStatus(err, StatusTimedOut) {
		go func() { _ = closeOnce() }()
	}
	return err
}

// withTimeout runs call, and abandons it once limit passes with no new heartbeat. If an abandoned call
// succeeds later, its result goes to onLate. heartbeats and onLate may be nil.
func withTimeout[T any](
	limit time.Duration, path string, heartbeats *atomic.Int64, call func() (T, error), onLate func(T),
) (T, error) {
	var result, none T
	var err error
	if hung.blocks(path) {
		return none, timedOut(path, limit)
	}
	done := make(chan struct{})
	go func() {
		result, err = call()
		close(done)
	}()
	timer := time.NewTimer(limit)
	defer timer.Stop()
	for seen := int64(0); ; timer.Reset(limit) {
		select {
		case <-done:
			return result, err
		case <-timer.C:
		}
		if heartbeats == nil || heartbeats.Load() == seen {
			break
		}
		seen = heartbeats.Load()
	}
	forget := hung.add(path)
	go func() {
		<-done
		forget()
		if err == nil && onLate != nil {
			onLate(result)
		}
	}()
	return none, timedOut(path, limit)
}

func timedOut(path string, limit time.Duration) error {
	what := "its filesystem"
	m := mountAt(absolute(path))
	if IsURL(path) {
		what = "the store"
	} else if m.Point != "" {
		what = "the " + m.Type + " mount " + m.Point
	}
	return Errorf(StatusTimedOut, "%s gave no answer in %v; check the drive or the file server", what, limit)
}

// hung counts the abandoned calls that have not ended, by hangScope. New calls in the same scope fail at
// once, since each would only tie up another thread.
var hung hungCalls

type hungCalls struct {
	mu    sync.Mutex
	calls map[string]int
}

// hangScope names what counts as stuck when a call on a path hangs: the whole mount if it is remote, and
// otherwise only the path.
func hangScope(path string) string {
	m := mountAt(absolute(path))
	if m.Remote && !IsURL(path) {
		return m.Point
	}
	return path
}

func (h *hungCalls) blocks(path string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.calls) > 0 && h.calls[hangScope(path)] > 0
}

func (h *hungCalls) add(path string) (forget func()) {
	scope := hangScope(path)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.calls == nil {
		h.calls = map[string]int{}
	}
	h.calls[scope]++
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.calls[scope]--
		if h.calls[scope] == 0 {
			delete(h.calls, scope)
		}
	}
}
