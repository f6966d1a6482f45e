package landing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// Polls come often enough to show growth. After each one a Watcher idles idlePerPoll times as long as the
// poll took, so that slow listings do not run back to back.
const (
	minPoll     = 20 * time.Millisecond
	maxPoll     = time.Second
	idlePerPoll = 4
)

// Status is what a Watcher knows of a delivery.
type Status struct {
	Landed bool `json:"landed"`
	// Evidence says why the delivery counts as landed, and Reason why it does not.
	Evidence []string `json:"evidence,omitempty"`
	Reason   string   `json:"reason,omitempty"`
	// Cause is set if the location, or an entry in it, is missing, unmounted or unreadable.
	Cause storage.Status `json:"cause,omitempty"`
	// Stuck is set if the files have stopped changing, and one of them is not whole or cannot be read.
	Stuck bool `json:"stuck,omitempty"`
	// Quiet is set if the files have stayed the same for the quiet period, whatever else they lack.
	Quiet bool `json:"-"`

	Files int   `json:"files"`
	Bytes int64 `json:"bytes"`
	// BytesPerSecond is the recent growth, temporary files included.
	BytesPerSecond float64 `json:"bytes_per_second,omitempty"`
	// Delivery is a digest of the data files' paths and versions.
	Delivery string `json:"delivery,omitempty"`
	// Next is how long to wait before the next Check.
	Next time.Duration `json:"-"`
}

// Watcher polls some locations until their delivery has landed. It is for one goroutine at a time.
type Watcher struct {
	// CountFiles makes Check count every file, which is the only way to show that each is readable to its
	// end. A caller that counts the files itself sets CallerCounts instead.
	CountFiles bool
	// CallerCounts says that the caller will count the files, and then call [Watcher.Confirm] and
	// [Watcher.Defect]. Check then skips the ends of many small files, which take as long to check as to
	// count.
	CallerCounts bool
	// Earlier is what a previous Watcher saw. If the files are still the same, their quiet period began
	// then.
	Earlier Observation
	// KeepsOldFiles, if set, reports whether the data includes earlier deliveries. [Policy.MaxAge] then holds only
	// for the newest file.
	KeepsOldFiles func(data []storage.Entry) bool

	locations []string
	policy    Policy
	options   measure.Options

	// state is a digest of the data and temporary files at the last poll, and unchangedSince is when they
	// were first seen in that state.
	state          string
	unchangedSince time.Time
	mounts         mounts
	growth         growth
	// verification is the result of reading the files. It holds until they or their companions change.
	verification *verification
}

// Observation records since when a set of files has been unchanged.
type Observation struct {
	state string
	since time.Time
}

// Observation gives what the last poll saw, for [Watcher.Earlier] of a later Watcher.
func (w *Watcher) Observation() Observation { return Observation{w.state, w.unchangedSince} }

// NewWatcher uses the FS, Pool, Format, Newest, Touched and Mount of opts.
func NewWatcher(locations []string, policy Policy, opts measure.Options) *Watcher {
	opts = measure.Options{
		FS: opts.FS, Patience: opts.Patience, Pool: opts.Pool, Format: opts.Format, Newest: opts.Newest, Mount: opts.Mount,
		Touched: opts.Touched,
	}
	if opts.FS == nil {
		opts.FS = storage.NewRouter()
	}
	if opts.Pool == nil {
		opts.Pool = measure.NewPool(0)
	}
	return &Watcher{locations: locations, policy: policy, options: opts}
}

// Wait polls until the delivery has landed, and passes each status to seen unless that is nil. If ctx ends
// first, it returns the last status with the context's error.
func (w *Watcher) Wait(ctx context.Context, seen func(Status)) (last Status, err error) {
	for {
		status, err := w.Check(ctx)
		if err != nil {
			return last, err
		}
		last = status
		if seen != nil {
			seen(status)
		}
		if status.Landed {
			return status, nil
		}
		select {
		case <-ctx.Done():
			return last, ctx.Err()
		case <-time.After(status.Next):
		}
	}
}

// Check polls once. It returns an error only for invalid settings or a context that has ended.
func (w *Watcher) Check(ctx context.Context) (Status, error) {
	status, err := w.check(ctx)
	// The paths of a snapshot have been through filepath.Clean.
	status.Reason = storage.RestoreURLs(status.Reason)
	for i, evidence := range status.Evidence {
		status.Evidence[i] = storage.RestoreURLs(evidence)
	}
	return status, err
}

func (w *Watcher) check(ctx context.Context) (Status, error) {
	if err := w.policy.Validate(); err != nil {
		return Status{}, err
	}
	// Quiet time runs from the end of one listing to the start of a later one, so it is never overstated.
	began := time.Now()
	s, failure, err := w.takeSnapshot(ctx)
	if err != nil {
		return Status{}, err
	}
	changed := w.observe(&s)
	status := Status{
		Files: len(s.data), Bytes: s.bytes, BytesPerSecond: w.growth.rate, Delivery: s.delivery,
		Next:  max(min(max(w.quietPeriod()/10, minPoll), maxPoll), idlePerPoll*time.Since(began)),
		Quiet: began.Sub(w.unchangedSince) >= w.quietPeriod(),
	}
	if failure.Err != nil {
		status.Reason = fmt.Sprintf("%s: %v", failure.Path, failure.Err)
		status.Cause = storage.StatusUnreadable
		if cause, ok := errors.AsType[*storage.Error](failure.Err); ok {
			status.Cause = cause.Status
		}
		// With only a temporary file so far, the data is on its way and not missing.
		path, found := s.temporaryFileFor(failure, status.Cause)
		if found && !status.Quiet {
			status.Reason = path + " is still arriving"
			status.Cause = ""
		}
		status.Stuck = s.hasDataEverywhere() && status.Quiet
		return status, nil
	}

	ev := evaluation{Watcher: w, snapshot: &s, changed: changed, quietLeft: w.quietPeriod() - began.Sub(w.unchangedSince)}
	if err := ev.evaluate(ctx, &status); err != nil {
		return Status{}, err
	}
	if ev.quietLeft > 0 {
		status.Next = min(status.Next, max(ev.quietLeft, minPoll))
	}
	return status, nil
}

func (w *Watcher) quietPeriod() time.Duration {
	if w.mounts.network {
		return cmp.Or(w.policy.QuietFor, NetworkQuiet)
	}
	return cmp.Or(w.policy.QuietFor, DefaultQuiet)
}

// observe records a snapshot, and reports whether it differs from that of an earlier poll.
func (w *Watcher) observe(s *snapshot) (changed bool) {
	now := time.Now()
	files := s.dataAndTemporary()
	w.growth.update(now, files)
	state := s.state()
	if state == w.state {
		return false
	}
	isFirst := w.state == ""
	w.state = state
	w.mounts = describeMounts(files)
	switch {
	case isFirst && !w.mounts.lastChange.IsZero() && w.mounts.lastChange.Before(now):
		w.unchangedSince = w.mounts.lastChange
	case isFirst && state == w.Earlier.state:
		w.unchangedSince = w.Earlier.since
	default:
		w.unchangedSince = now
	}
	return !isFirst
}

// growth is a moving average of the rate at which files grow, in bytes a second.
type growth struct {
	at    time.Time
	bytes int64
	rate  float64
}

func (g *growth) update(now time.Time, entries []storage.Entry) {
	const window = 2 * time.Second
	var bytes int64
	for _, e := range entries {
		bytes += e.Identity.SizeBytes
	}
	elapsed := now.Sub(g.at)
	if !g.at.IsZero() && elapsed > 0 {
		latest := float64(max(bytes-g.bytes, 0)) / elapsed.Seconds()
		weight := min(1, float64(elapsed)/float64(window))
		if g.rate == 0 {
			weight = 1
		}
		g.rate += weight * (latest - g.rate)
		if g.rate < 1 {
			g.rate = 0
		}
	}
	g.at, g.bytes = now, bytes
}
