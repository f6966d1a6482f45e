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

// Polls come often enough to show growth, and seldom enough to leave a slow listing mostly idle.
const (
	minPoll     = 20 * time.Millisecond
	maxPoll     = time.Second
	restPerPoll = 4
)

// Status is what a Watcher knows of a delivery.
type Status struct {
	Landed bool `json:"landed"`
	// Evidence says what Landed rests on, and Reason what stands in its way.
	Evidence []string `json:"evidence,omitempty"`
	Reason   string   `json:"reason,omitempty"`
	// Cause is set if the location itself is missing, unmounted or unreadable.
	Cause storage.Status `json:"cause,omitempty"`
	// Stuck is set if the files have stopped changing, and one of them is not whole.
	Stuck bool `json:"stuck,omitempty"`

	Files int   `json:"files"`
	Bytes int64 `json:"bytes"`
	// BytesPerSecond is the recent growth, temporary files included.
	BytesPerSecond float64 `json:"bytes_per_second,omitempty"`
	// Delivery is the same for the same versions of the same files.
	Delivery string `json:"delivery,omitempty"`
	// Next is how long to leave before the next Check.
	Next time.Duration `json:"-"`
}

// Watcher follows some locations from one poll to the next. It is for one goroutine at a time.
type Watcher struct {
	// Unpack has it count every file, which alone shows that none is refused. That is not needed if a
	// count follows.
	Unpack bool
	// Postpone says that the caller counts the files, and then asks [Watcher.Confirm] and [Watcher.Flaw].
	// The ends of many small files, which take as long to look at as to count, are then passed over.
	Postpone bool
	// Earlier is what another Watcher saw. If the files are still those, they have been quiet since.
	Earlier Sighting

	locations []string
	policy    Policy
	options   measure.Options

	// state is a digest of what was moving at the last poll, and stillSince when it was first so.
	state      string
	stillSince time.Time
	disk       disk
	growth     growth
	// proof is what reading the files showed, and holds while they and their checksums stay the same.
	proof *proof
}

// Sighting says since when some versions of some files have been there.
type Sighting struct {
	state string
	since time.Time
}

// Sighting is that of the last poll.
func (w *Watcher) Sighting() Sighting { return Sighting{w.state, w.stillSince} }

// NewWatcher uses the FS, Pool, Format, Newest and Mount of opts.
func NewWatcher(locations []string, policy Policy, opts measure.Options) *Watcher {
	opts = measure.Options{
		FS: opts.FS, Patience: opts.Patience, Pool: opts.Pool, Format: opts.Format, Newest: opts.Newest, Mount: opts.Mount,
	}
	if opts.FS == nil {
		opts.FS = storage.NewRouter()
	}
	if opts.Pool == nil {
		opts.Pool = measure.NewPool(0)
	}
	return &Watcher{locations: locations, policy: policy, options: opts}
}

// Wait polls until the delivery has landed, telling seen of each poll if it is not nil. If ctx ends
// first, it returns the last status with the context's error.
func (w *Watcher) Wait(ctx context.Context, seen func(Status)) (last Status, err error) {
	for {
		status, err := w.Check(ctx)
		if err != nil {
			return last, err
		}
		if last = status; seen != nil {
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

// Check polls once. The error is only for settings that have no meaning and for a context that ends.
func (w *Watcher) Check(ctx context.Context) (Status, error) {
	status, err := w.check(ctx)
	// The paths of a snapshot have been through filepath.Clean.
	status.Reason = storage.RestoreURLs(status.Reason)
	return status, err
}

func (w *Watcher) check(ctx context.Context) (Status, error) {
	if err := w.policy.Validate(); err != nil {
		return Status{}, err
	}
	// Quiet is reckoned up to the start of a listing and from the end of one, so never overstated.
	began := time.Now()
	s, obstacle, err := w.look(ctx)
	if err != nil {
		return Status{}, err
	}
	moved := w.follow(&s)
	status := Status{
		Files: len(s.data), Bytes: s.bytes, BytesPerSecond: w.growth.rate, Delivery: s.delivery,
		Next: max(min(max(w.quietPeriod()/10, minPoll), maxPoll), restPerPoll*time.Since(began)),
	}
	if obstacle.Err != nil {
		status.Reason, status.Cause = fmt.Sprintf("%s: %v", obstacle.Path, obstacle.Err), storage.StatusUnreadable
		if cause, ok := errors.AsType[*storage.Error](obstacle.Err); ok {
			status.Cause = cause.Status
		}
		// With only a temporary file so far, the data is on its way and not missing.
		if path, found := s.forerunner(obstacle, status.Cause); found && began.Sub(w.stillSince) < w.quietPeriod() {
			status.Reason, status.Cause = path+" is still arriving", ""
		}
		return status, nil
	}

	j := judgement{Watcher: w, snapshot: &s, moved: moved, quietLeft: w.quietPeriod() - began.Sub(w.stillSince)}
	if err := j.judge(ctx, &status); err != nil {
		return Status{}, err
	}
	if j.quietLeft > 0 {
		status.Next = min(status.Next, max(j.quietLeft, minPoll))
	}
	return status, nil
}

func (w *Watcher) quietPeriod() time.Duration {
	if w.disk.network {
		return cmp.Or(w.policy.QuietFor, NetworkQuiet)
	}
	return cmp.Or(w.policy.QuietFor, DefaultQuiet)
}

// follow notes a snapshot, and says whether it differs from an earlier one.
func (w *Watcher) follow(s *snapshot) (moved bool) {
	now, moving := time.Now(), s.moving()
	w.growth.note(now, moving)
	state, first := s.state(), w.state == ""
	if state == w.state {
		return false
	}
	w.state, w.stillSince, w.disk = state, now, diskOf(moving)
	if changed := w.disk.lastChange; first && !changed.IsZero() && changed.Before(now) {
		w.stillSince = changed
	} else if first && state == w.Earlier.state {
		w.stillSince = w.Earlier.since
	}
	return !first
}

// growth smooths the rate at which files grow over the last few seconds.
type growth struct {
	at    time.Time
	bytes int64
	rate  float64
}

func (g *growth) note(now time.Time, entries []storage.Entry) {
	const memory = 2 * time.Second
	var bytes int64
	for _, e := range entries {
		bytes += e.Identity.SizeBytes
	}
	if elapsed := now.Sub(g.at); !g.at.IsZero() && elapsed > 0 {
		latest, weight := float64(max(bytes-g.bytes, 0))/elapsed.Seconds(), min(1, float64(elapsed)/float64(memory))
		if g.rate == 0 {
			weight = 1
		}
		if g.rate += weight * (latest - g.rate); g.rate < 1 {
			g.rate = 0
		}
	}
	g.at, g.bytes = now, bytes
}
