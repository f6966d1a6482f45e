package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/wording"
)

const (
	// maxConnections is the most that load together.
	maxConnections = 64
	// mixTables is how many of the slowest tables stand for the load, and mixSeconds is their time on one connection.
	mixTables  = 4
	mixSeconds = 0.3
	// scalingRounds is how often each number of connections is measured, if there is time.
	scalingRounds = 3
	// leastGain is what twice the connections must gain for more to be worth trying.
	leastGain = 1.1
)

// portion is some rows of a table, ready to send.
type portion struct {
	table *table
	data  []byte
}

// newMix gives each of the slowest tables the share of some seconds that it has of the whole load.
func newMix(tables []*table, seconds float64) []portion {
	tables = slices.DeleteFunc(slices.Clone(tables), func(t *table) bool { return len(t.runs) == 0 || len(t.rows) == 0 })
	slices.SortFunc(tables, func(a, b *table) int { return cmp.Compare(b.fullSeconds(), a.fullSeconds()) })
	tables = tables[:min(len(tables), mixTables)]
	var total float64
	for _, t := range tables {
		total += t.fullSeconds()
	}
	mix := make([]portion, len(tables))
	for i, t := range tables {
		// Only rows that were timed are known to pass.
		rows := spread(t.rows, int(t.result.Records))
		mix[i] = portion{t, t.encode(spread(rows, max(1, int(seconds/total*float64(t.sample.Records)))))}
	}
	return mix
}

// scaling measures connections that load the same mix at once, each into tables of its own.
type scaling struct {
	*trial
	mix      []portion
	sessions []*session
	deadline time.Time
}

// measureScaling gives up with a note if further connections fail, since the time for one worker stands without them.
func (t *trial) measureScaling(ctx context.Context, deadline time.Time) error {
	// Further connections are cut at the deadline, so that one that hangs leaves time for the rest of the trial.
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	sc := &scaling{trial: t, mix: newMix(t.tables, min(mixSeconds, time.Until(deadline).Seconds()/20)), deadline: deadline}
	sc.sessions = []*session{t.session}
	most := min(t.opts.Workers, maxConnections, 1+t.server.spareConnections)
	if most < min(t.opts.Workers, maxConnections) {
		t.note("The server has few free connections, so the trial took no more than %s.", wording.Plural(most, "connection"))
	}
	speedups := map[int][]float64{}
	var err error
	for round := 0; round < scalingRounds && err == nil && most > 1; round++ {
		most, err = sc.round(ctx, most, speedups)
	}
	for _, s := range sc.sessions[1:] {
		s.close()
	}
	for connections, factors := range speedups {
		t.result.Scaling = append(t.result.Scaling, plan.Speedup{Connections: connections, Factor: min(float64(connections), median(factors))})
	}
	slices.SortFunc(t.result.Scaling, func(a, b plan.Speedup) int { return cmp.Compare(a.Connections, b.Connections) })
	switch {
	case err == nil:
	case t.session.conn.IsClosed():
		return err
	case ctx.Err() == nil && !errors.Is(err, errOutOfTime):
		// The cause may name the host, and a note may be shown to anyone.
		t.note("The server refused a further connection, or kept it waiting, so fewer were measured.")
	}
	return nil
}

// round doubles the connections until they gain no more, and returns how many it reached.
func (sc *scaling) round(ctx context.Context, most int, speedups map[int][]float64) (int, error) {
	alone, err := sc.together(ctx, 1)
	if err != nil {
		return 0, err
	}
	before := 1.0
	for connections := 2; ; connections = min(2*connections, most) {
		sc.progress(fmt.Sprintf("loading on %d connections", connections))
		seconds, err := sc.together(ctx, connections)
		if err != nil {
			return 0, err
		}
		factor := float64(connections) * alone / seconds
		speedups[connections] = append(speedups[connections], factor)
		isFirstRound := len(speedups[connections]) == 1
		if connections == most || isFirstRound && connections > 4 && factor < leastGain*before {
			return connections, nil
		}
		before = factor
	}
}

// together is the time that some connections take for the mix, from a common start.
func (sc *scaling) together(ctx context.Context, connections int) (float64, error) {
	for len(sc.sessions) < connections {
		s, err := connect(ctx, sc.db, sc.server)
		if err != nil {
			return 0, err
		}
		sc.sessions = append(sc.sessions, s)
	}
	start := newBarrier(connections)
	seconds := make([]float64, connections)
	var group errgroup.Group
	for i, s := range sc.sessions[:connections] {
		group.Go(func() error {
			return s.transaction(sc.deadline, func() (err error) {
				seconds[i], err = sc.loadMix(s, start)
				return err
			})
		})
	}
	err := group.Wait()
	return slices.Max(seconds), err
}

func (sc *scaling) loadMix(s *session, start *barrier) (seconds float64, err error) {
	w := &stopwatch{session: s}
	tables := make([]scratch, len(sc.mix))
	began := time.Now()
	for i, portion := range sc.mix {
		tables[i] = portion.table.newScratch(sc.server)
		w.create(tables[i])
	}
	// A pooler with fewer connections than these keeps the others out, and its own clients too, until this one leaves.
	began, ok := start.wait(time.Second + 4*time.Since(began))
	if !ok {
		return 0, errors.New("the other connections did not start")
	}
	var roundTrips time.Duration
	for i, portion := range sc.mix {
		w.load(tables[i], portion.data)
		roundTrips += sc.server.roundTrip
		if len(portion.table.definition.ForeignKeys) > 0 {
			roundTrips += 2 * sc.server.roundTrip
		}
	}
	elapsed := time.Since(began)
	return max(elapsed-roundTrips, elapsed/10).Seconds(), w.err
}

// barrier lets some goroutines start together.
type barrier struct {
	missing atomic.Int32
	open    chan struct{}
	once    sync.Once
	// openedAt stays zero if one of them gave up.
	openedAt time.Time
}

func newBarrier(goroutines int) *barrier {
	b := &barrier{open: make(chan struct{})}
	b.missing.Store(int32(goroutines))
	return b
}

func (b *barrier) wait(patience time.Duration) (openedAt time.Time, ok bool) {
	if b.missing.Add(-1) == 0 {
		b.once.Do(func() {
			b.openedAt = time.Now()
			close(b.open)
		})
	}
	select {
	case <-b.open:
	case <-time.After(patience):
		b.once.Do(func() { close(b.open) })
	}
	return b.openedAt, !b.openedAt.IsZero()
}
