// Package trial loads a sample of each table into a PostgreSQL server, to time the load and to find rows that the
// server rejects. It works only in tables of its own, inside transactions that it rolls back.
package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// DefaultTimeLimit is the time limit when [Options] gives none.
const DefaultTimeLimit = 60 * time.Second

// Budget is how much to sample for a trial.
var Budget = target.Budget{TableBytes: 8 << 20, TotalBytes: 64 << 20}

// Database makes connections to the server.
type Database interface {
	Connect(ctx context.Context) (*pgconn.PgConn, error)
}

// Options adjust [Run]. The zero value is ready to use.
type Options struct {
	// Workers is the most connections to measure together. It is [plan.DefaultWorkers] if 0.
	Workers   int
	TimeLimit time.Duration
	// Files are the options that the files were sampled with, to find the lines of rejected rows.
	Files measure.Options
	// Progress, unless nil, is told in a few words what the trial starts to do.
	Progress func(step string)
}

// The shares of the time that is left which each stage may take.
const (
	// workShare leaves time for the last rollback.
	workShare    = 0.95
	roundShare   = 0.4
	scalingShare = 0.6
)

const (
	// A first run has up to pilotBytes. It finds how many rows fit in the time.
	pilotBytes = 64 << 10
	maxRepeats = 4
	// Runs are repeated until they agree to within wanted, and are called noisy if not even within noisy.
	wanted = 0.08
	noisy  = 0.25
	// The times of less than 1/leastPart of a sample count as noisy too.
	leastPart = 16
	// A table that takes less than minorSeconds, or minorShare of the whole load, is not worth repeating.
	minorSeconds = 0.02
	minorShare   = 0.005
)

type trial struct {
	db       Database
	opts     Options
	server   *server
	session  *session
	tables   []*table
	result   *plan.Trial
	deadline time.Time
}

// Run tries the tables, which [target.Sample] drew with [Budget]. Rejected rows are part of the result. So is a table
// that there was no time for, unless that is true of all.
func Run(ctx context.Context, db Database, tables []*target.Table, opts Options) (*plan.Trial, error) {
	opts.Workers = cmp.Or(opts.Workers, plan.DefaultWorkers)
	opts.TimeLimit = cmp.Or(opts.TimeLimit, DefaultTimeLimit)
	start := time.Now()
	t := &trial{
		db: db, opts: opts, server: new(server), deadline: start.Add(time.Duration(workShare * float64(opts.TimeLimit))),
		result: &plan.Trial{StartedAt: start.UTC().Truncate(time.Second), Scaling: []plan.Speedup{}, Rejections: []plan.Rejection{}, Notes: []string{}},
	}
	for _, sample := range tables {
		t.tables = append(t.tables, newTable(sample))
	}
	limited, cancel := context.WithTimeout(ctx, opts.TimeLimit)
	defer cancel()
	err := t.run(limited)
	isLate := err != nil && (limited.Err() != nil || errors.Is(err, errOutOfTime))
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && !isLate:
		return nil, err
	case !slices.ContainsFunc(t.tables, (*table).wasTried) && slices.ContainsFunc(t.tables, (*table).hasRows):
		return nil, fmt.Errorf("the server loaded no table within the time limit of %s", opts.TimeLimit)
	case isLate:
		t.note("The time limit cut the trial short while it waited for the server.")
	}
	t.result.Seconds = time.Since(start).Seconds()
	return t.result, t.finish(ctx)
}

func (t *table) hasRows() bool  { return len(t.sample.Rows) > 0 }
func (t *table) wasTried() bool { return len(t.runs)+len(t.rejections) > 0 }

func (t *trial) note(format string, args ...any) {
	t.result.Notes = append(t.result.Notes, fmt.Sprintf(format, args...))
}

func (t *trial) progress(step string) {
	if t.opts.Progress != nil {
		t.opts.Progress(step)
	}
}

// within is the end of a share of the time that is left.
func (t *trial) within(share float64) time.Time {
	return time.Now().Add(time.Duration(share * float64(time.Until(t.deadline))))
}

func (t *trial) run(ctx context.Context) (err error) {
	t.progress("connecting")
	start := time.Now()
	t.session, err = connect(ctx, t.db, t.server)
	if err != nil {
		return err
	}
	defer t.session.close()
	t.result.ConnectSeconds = time.Since(start).Seconds()
	if err := t.session.inspect(t.deadline, t.result); err != nil {
		return err
	}
	if err := t.pilot(ctx); err != nil {
		return err
	}
	if err := t.round(); err != nil {
		return err
	}
	if t.opts.Workers > 1 && t.totalSeconds() > 0 {
		if err := t.measureScaling(ctx, t.within(scalingShare)); err != nil {
			return err
		}
	}
	if err := t.measureWAL(t.within(roundShare)); err != nil && !errors.Is(err, errOutOfTime) {
		return err
	}
	for range maxRepeats {
		if err := t.round(); err != nil {
			return err
		}
	}
	return nil
}

// pilot times a few rows of each table, the largest first.
func (t *trial) pilot(ctx context.Context) error {
	tables := slices.DeleteFunc(slices.Clone(t.tables), func(table *table) bool { return !table.hasRows() })
	slices.SortStableFunc(tables, func(a, b *table) int { return cmp.Compare(b.sample.TextBytes, a.sample.TextBytes) })
	for i, table := range tables {
		if time.Now().After(t.deadline) {
			break
		}
		if err := table.prepare(ctx, t.server); err != nil {
			return err
		}
		err := table.dropRefusedIndexes(t.session, t.deadline)
		if err == nil {
			err = t.try(table, table.rowsOf(pilotBytes), t.deadline, len(tables)-i)
		}
		if err != nil && !errors.Is(err, errOutOfTime) {
			return err
		}
	}
	return nil
}

// try times some rows of a table. If the server rejects one, it first finds the others.
func (t *trial) try(table *table, rows int, deadline time.Time, tablesLeft int) error {
	t.progress("loading " + table.sample.Name)
	err := table.timeRows(t.session, spread(table.rows, rows), deadline)
	if first, ok := errors.AsType[*rowError](err); ok && !table.isScreened {
		t.progress("finding the rejected rows of " + table.sample.Name)
		// Finding a failing load is worth more than an even share.
		err = table.screen(t.session, first, t.within(1/float64(2+min(tablesLeft, 8))))
		if err == nil && len(table.rows) > 0 {
			err = table.timeRows(t.session, spread(table.rows, rows), t.deadline)
		}
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && isRefusal(err) {
		table.rejectTable(failure)
		return nil
	}
	if err != nil {
		return fmt.Errorf("load a sample of %s: %w", table.sample.Name, err)
	}
	return nil
}

func (t *trial) totalSeconds() (seconds float64) {
	for _, table := range t.tables {
		seconds += table.fullSeconds()
	}
	return seconds
}

func (t *table) isMinor(totalSeconds float64) bool {
	return t.fullSeconds() < max(minorSeconds, minorShare*totalSeconds)
}

// round times again each table that has more rows to try, or runs that disagree. The quickest go first, and leave
// the time that they do not need to the others.
func (t *trial) round() error {
	total := t.totalSeconds()
	tables := slices.DeleteFunc(slices.Clone(t.tables), func(table *table) bool {
		return len(table.runs) == 0 || len(table.rows) == 0 ||
			int(table.result.Records) >= len(table.rows) && (table.isMinor(total) || table.agrees(wanted))
	})
	need := func(table *table) float64 {
		return table.runs[0].whole * float64(len(table.rows)) / float64(table.result.Records)
	}
	slices.SortStableFunc(tables, func(a, b *table) int { return cmp.Compare(need(a), need(b)) })
	end := t.within(roundShare)
	for i, table := range tables {
		share := time.Until(end) / time.Duration(len(tables)-i)
		rows, last := table.rowsWithin(share.Seconds(), t.server), int(table.result.Records)
		if rows < len(table.rows) && rows < 2*last {
			// A few more rows are worth less than a second run of the same, which may take more than an even share.
			rows = last
			if table.agrees(wanted) || table.rowsWithin(time.Until(t.within(roundShare)).Seconds(), t.server) < last {
				continue
			}
		}
		if err := t.try(table, rows, t.within(0.75), len(tables)-i); err != nil && !errors.Is(err, errOutOfTime) {
			return err
		}
	}
	return nil
}

// finish fills the result. It reads the files, and not the server.
func (t *trial) finish(ctx context.Context) error {
	total := t.totalSeconds()
	var sampled, checked int64
	for _, table := range t.tables {
		r := &table.result
		switch {
		case len(table.runs) > 0:
			r.TrialTimes = table.times()
			r.Runs = len(table.runs)
			r.Noisy = !table.isMinor(total) && (r.Runs > 1 && !table.agrees(noisy) || r.Records*leastPart < int64(len(table.rows)))
		case !table.hasRows() || r.Untimed != "":
		case len(table.rejections) > 0 && len(table.rows) == 0:
			r.Untimed = "the server accepted no row that was tried"
		default:
			r.Untimed = "the time ran out"
		}
		if err := table.findLines(ctx, t.opts.Files); err != nil {
			return fmt.Errorf("find the lines of the rows that the server rejected in %s: %w", r.Name, err)
		}
		for _, rejection := range table.rejections {
			t.result.Rejections = append(t.result.Rejections, rejection.Rejection)
		}
		if len(table.rejections) == 0 {
			sampled += int64(len(table.sample.Rows))
			checked += r.CheckedRecords
		}
		t.result.Tables = append(t.result.Tables, *r)
	}
	if checked < sampled {
		t.note("Within its limit of %s, the trial tried only %s of %s.", t.opts.TimeLimit, wording.Number(checked), wording.Plural(sampled, "sampled record"))
	}
	return nil
}
