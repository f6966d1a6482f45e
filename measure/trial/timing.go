package trial

import (
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
)

// timing is one run of some rows, in seconds.
type timing struct {
	// indexed and bare are the COPY with indexes and without.
	indexed, checkKeys, bare, addIndexes, addKeys float64
	// whole includes the making of the tables and the round trips.
	whole float64
}

func (t timing) load() float64 { return t.indexed + t.checkKeys }

// stopwatch runs steps until one fails.
type stopwatch struct {
	*session
	err error
}

// time leaves out the round trip, which a real load pays once and not for each sample's worth of rows.
func (w *stopwatch) time(step func() error) float64 {
	if w.err != nil {
		return 0
	}
	start := time.Now()
	w.err = step()
	elapsed := time.Since(start)
	return max(elapsed-w.server.roundTrip, elapsed/100).Seconds()
}

func (w *stopwatch) run(runner func(...string) error, statements []string) float64 {
	if len(statements) == 0 {
		return 0
	}
	return w.time(func() error { return runner(statements...) })
}

// create makes the table as a real load finds it.
func (w *stopwatch) create(own scratch) (t timing) {
	keys := own.keys(true)
	w.run(w.define, slices.Concat(own.createTable(), keys.createParents))
	t.addIndexes = w.run(w.define, own.createIndexes())
	t.addKeys = w.run(w.define, keys.addKeys)
	return t
}

// load loads a table that create has made.
func (w *stopwatch) load(own scratch, data []byte) (t timing) {
	t.indexed = w.time(func() error { return w.copyIn(own.copyStatement(), data) })
	if len(own.definition.ForeignKeys) > 0 {
		w.run(w.exec, own.keys(true).fillParents)
		t.checkKeys = w.run(w.exec, []string{"SET CONSTRAINTS ALL IMMEDIATE", "SET CONSTRAINTS ALL DEFERRED"})
	}
	return t
}

// loadBare loads a table with no index, and then adds its indexes and keys.
func (w *stopwatch) loadBare(own scratch, data []byte, t *timing) {
	keys := own.keys(false)
	w.run(w.define, slices.Concat(own.createTable(), keys.createParents))
	t.bare = w.time(func() error { return w.copyIn(own.copyStatement(), data) })
	t.addIndexes = w.run(w.define, own.createIndexes())
	w.run(w.exec, keys.fillParents)
	t.addKeys = w.run(w.define, keys.addKeys)
}

// timeRows adds a run. Earlier runs of another number of rows are dropped.
func (t *table) timeRows(s *session, rows []*target.Row, deadline time.Time) error {
	start := time.Now()
	data := t.encode(rows)
	var run timing
	err := s.transaction(deadline, func() error {
		w := &stopwatch{session: s}
		own := t.newScratch(s.server)
		empty := w.create(own)
		run = w.load(own, data)
		if found, ok := own.readRefusal(w.err, rows); ok {
			return &rowError{w.err, found, rows[found.line-1]}
		}
		run.bare = run.indexed
		if len(t.definition.Indexes)+len(t.definition.ForeignKeys) > 0 {
			w.loadBare(t.newScratch(s.server), data, &run)
		}
		// What it takes to add them to an empty table does not grow with the rows.
		growing := 1 - float64(len(rows))/float64(max(int64(len(rows)), t.sample.Records))
		run.addIndexes = max(run.addIndexes-growing*empty.addIndexes, run.addIndexes/10)
		run.addKeys = max(run.addKeys-growing*empty.addKeys, run.addKeys/10)
		return w.err
	})
	if err != nil {
		return err
	}
	run.whole = time.Since(start).Seconds()
	if t.result.Records != int64(len(rows)) {
		t.runs = nil
	}
	t.runs = append(t.runs, run)
	t.result.Records = int64(len(rows))
	t.result.Bytes = textBytes(rows)
	t.result.CheckedRecords = max(t.result.CheckedRecords, t.result.Records)
	return nil
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func (t *table) median(part func(timing) float64) float64 {
	values := make([]float64, len(t.runs))
	for i, run := range t.runs {
		values[i] = part(run)
	}
	return median(values)
}

func (t *table) times() plan.TrialTimes {
	indexed := t.median(func(r timing) float64 { return r.indexed })
	bare := min(indexed, t.median(func(r timing) float64 { return r.bare }))
	return plan.TrialTimes{
		CopySeconds:     bare,
		IndexSeconds:    indexed - bare,
		KeySeconds:      t.median(func(r timing) float64 { return r.checkKeys }),
		AddIndexSeconds: t.median(func(r timing) float64 { return r.addIndexes }),
		AddKeySeconds:   t.median(func(r timing) float64 { return r.addKeys }),
	}
}

// agrees reports whether most runs, and at least two, are within a fraction of the median.
func (t *table) agrees(tolerance float64) bool {
	middle := t.median(timing.load)
	near := 0
	for _, run := range t.runs {
		if run.load() >= middle*(1-tolerance) && run.load() <= middle*(1+tolerance) {
			near++
		}
	}
	return near >= 2 && 2*near > len(t.runs)
}

// fullSeconds is about how long the whole table takes, and 0 if it has not been timed.
func (t *table) fullSeconds() float64 {
	if len(t.runs) == 0 {
		return 0
	}
	return t.median(timing.load) * float64(t.sample.Records) / float64(t.result.Records)
}

// rowsWithin is how many rows can be timed in some seconds.
func (t *table) rowsWithin(seconds float64, s *server) int {
	const roundTrips = 13
	fixed := roundTrips * s.roundTrip.Seconds()
	whole := t.median(func(r timing) float64 { return r.whole })
	perRow := max(whole-fixed, t.median(timing.load)) / float64(t.result.Records)
	return int(max(0, min(float64(len(t.rows)), (seconds-fixed)/perRow)))
}
