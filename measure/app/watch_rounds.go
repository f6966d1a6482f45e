package app

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weighbridge/weighbridge/measure/storage"
)

const defaultWatchEvery = 5 * time.Second

// pace is how often the watches on one kind of storage may list their files. Each listing has a cost, and the
// costs of a round add up to about roundBudget, so more files mean rarer listings and not more work.
type pace struct {
	// A step is that of [storage.Trace].
	perListing, perStep int64
	// probes says that a file's or a folder's metadata is cheap to ask for, and likely to show a change.
	probes bool
}

const roundBudget = 20_000

var (
	// BenchmarkIdleFeeds in cmd/weighbridge chose localPace.
	localPace   = pace{perListing: 60, perStep: 1, probes: true}
	networkPace = pace{perListing: 100, perStep: 2, probes: true}
	// A store charges for requests, so it gets 50 a round. A FUSE mount often has a store behind it.
	storePace = pace{perListing: roundBudget / 50, perStep: roundBudget / 50}
	fusePace  = pace{perListing: roundBudget / 25, perStep: 2}
)

func paceOf(mount storage.Mount) pace {
	switch {
	case mount.Point == "" && mount.Type != "":
		return storePace
	case strings.Contains(mount.Type, "fuse"):
		return fusePace
	case mount.Remote:
		return networkPace
	default:
		return localPace
	}
}

// idleWatch is a watch with no poll under way, and the result of its last.
type idleWatch struct {
	*watch
	*pollResult
}

// rounds is what one round of the watches leaves for the next.
type rounds struct {
	// debt is what earlier rounds spent beyond their budgets.
	debt map[pace]int64
	// probing has the mount points whose probes have not ended.
	probing sync.Map
}

// makeRounds decides, until ctx ends, which watches poll. One timer for all costs far less than one for each.
func (s *Service) makeRounds(ctx context.Context) {
	r := rounds{debt: map[pace]int64{}}
	for {
		sleep(ctx, cmp.Or(s.config.WatchEvery, defaultWatchEvery))
		if ctx.Err() != nil {
			return
		}
		s.makeRound(&r)
	}
}

// makeRound polls the watches that have waited longest, as far as the budget goes, and probes the others.
func (s *Service) makeRound(r *rounds) {
	now := time.Now()
	for p, debt := range r.debt {
		r.debt[p] = max(debt-roundBudget, 0)
	}
	idle := s.retryWatches(now)
	slices.SortFunc(idle, func(a, b idleWatch) int { return a.asOf.Compare(b.asOf) })
	toProbe := map[string][]idleWatch{}
	for _, w := range idle {
		p := paceOf(w.mount)
		if r.debt[p] < roundBudget {
			r.debt[p] += p.perListing + p.perStep*w.trace.Steps()
			s.startPoll(w.watch, now)
		} else if p.probes {
			toProbe[w.mount.Point] = append(toProbe[w.mount.Point], w)
		}
	}
	// Each mount has its own goroutine, since one that hangs must not stop the probes of the others.
	for point, watches := range toProbe {
		if _, busy := r.probing.LoadOrStore(point, true); !busy {
			s.backgroundTasks.Go(func() {
				defer r.probing.Delete(point)
				s.probe(watches, now)
			})
		}
	}
}

// retryWatches starts the polls that had to be put off, and returns the other watches that are idle.
func (s *Service) retryWatches(now time.Time) []idleWatch {
	s.mu.Lock()
	defer s.mu.Unlock()
	idle := make([]idleWatch, 0, len(s.watches))
	for _, w := range s.watches {
		polling, last := w.polling.Load(), w.last.Load()
		switch {
		case polling || last == nil:
		case last.retry && s.jobs[w.sourceID] == nil:
			s.startPoll(w, now)
		default:
			idle = append(idle, idleWatch{w, last})
		}
	}
	return idle
}

func (s *Service) probe(watches []idleWatch, now time.Time) {
	for _, w := range watches {
		// A watch that waits to retry knows already that its files have changed.
		if !w.retry && w.ctx.Err() == nil && w.trace.Changed(now) {
			s.startPoll(w.watch, now)
		}
	}
}
