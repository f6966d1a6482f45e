package store

import (
	"context"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
)

// runColumns can be read from an outer join that found no run.
const runColumns = `coalesce(r.id, 0), coalesce(r.source_id, 0), coalesce(r.mode, ''), coalesce(r.state, ''),
	coalesce(r.path, ''), coalesce(r.newest, 0), r.settings_json, r.course_json, coalesce(r.error, ''),
	r.queued_ns, r.started_ns, r.finished_ns`

func runFields(r *app.Run) []any {
	return []any{
		&r.ID, &r.SourceID, &r.Mode, &r.State, &r.Path, &r.Newest, asJSON{&r.Format}, asJSON{&r.RunDetails}, &r.Error,
		asNanos{&r.QueuedAt}, asNanos{&r.StartedAt}, asNanos{&r.FinishedAt},
	}
}

// CreateRuns stores new runs, sets their IDs, and makes each the last run of its source.
func (s *Store) CreateRuns(ctx context.Context, created []app.Run) error {
	return s.write(ctx, func(ctx context.Context, tx *database) error {
		for i := range created {
			if err := createRun(ctx, tx, &created[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

func createRun(ctx context.Context, tx *database, run *app.Run) error {
	// A run whose end could not be written, on a full disk say, must not bar its source for ever.
	_, err := tx.ExecContext(ctx, `
		UPDATE runs SET state = 'interrupted', finished_ns = ? WHERE source_id = ? AND finished_ns IS NULL`,
		asNanos{&run.QueuedAt}, run.SourceID)
	if err != nil {
		return err
	}
	err = tx.QueryRowContext(ctx, `
		INSERT INTO runs (source_id, mode, state, path, newest, settings_json, course_json, queued_ns)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
		run.SourceID, run.Mode, run.State, run.Path, run.Newest, asJSON{run.Format}, asJSON{run.RunDetails},
		asNanos{&run.QueuedAt}).Scan(&run.ID)
	if err != nil {
		return err
	}
	return touched(tx.ExecContext(ctx, `UPDATE sources SET last_run_id = ? WHERE id = ?`, run.ID, run.SourceID))
}

// SaveRun stores a run's state and times, and the weights for which files are given.
func (s *Store) SaveRun(ctx context.Context, run app.Run, files app.Files) error {
	sets, _ := s.Prepare(files).Prepared.(fileSets)
	// A restart ends a run that is under way, so its steps need not outlast a power cut.
	return s.transact(ctx, !run.Active(), func(ctx context.Context, tx *database) error {
		err := touched(tx.ExecContext(ctx, `
			UPDATE runs SET state = ?, error = ?, course_json = ?, started_ns = ?, finished_ns = ? WHERE id = ?`,
			run.State, run.Error, asJSON{run.RunDetails}, asNanos{&run.StartedAt}, asNanos{&run.FinishedAt}, run.ID))
		if err == nil && run.State == app.Waiting {
			_, err = tx.ExecContext(ctx, `DELETE FROM estimates WHERE run_id = ?`, run.ID)
		}
		if err == nil && files.Estimated != nil {
			err = saveEstimate(ctx, tx, run.SourceID, *run.Estimate, sets.estimated)
		}
		if err == nil && files.Counted != nil {
			err = saveCount(ctx, tx, run.SourceID, *run.Count, sets.counted)
		}
		if err == nil && files.Counted != nil && run.State == app.Done {
			err = saveDelivery(ctx, tx, run.SourceID, app.NewDelivery(*run.Count, files.Counted))
		}
		if err == nil && !run.Active() {
			_, err = tx.ExecContext(ctx, `
				UPDATE sources SET listing = iif(?1 = 'estimate', listing, ?2), mount = iif(?3 = '', mount, ?3)
				WHERE last_run_id = ?4`, run.Mode, run.ListingDigest, run.Mount, run.ID)
		}
		return err
	})
}

// EndActiveRuns gives every unfinished run that final state.
func (s *Store) EndActiveRuns(ctx context.Context, state app.State, at time.Time) error {
	return s.write(ctx, func(ctx context.Context, tx *database) error {
		_, err := tx.ExecContext(ctx, `UPDATE runs SET state = ?, finished_ns = ? WHERE finished_ns IS NULL`, state, asNanos{&at})
		return err
	})
}

// Run returns one run with its own estimate and count.
func (s *Store) Run(ctx context.Context, id int64) (app.Run, error) {
	return first(s.runs(ctx, `WHERE r.id = ?`, id))
}

// ActiveRuns returns the unfinished runs, the oldest first.
func (s *Store) ActiveRuns(ctx context.Context) ([]app.Run, error) {
	return s.runs(ctx, `WHERE r.finished_ns IS NULL ORDER BY r.id`)
}

// RunCount is the number of runs that a source has had.
func (s *Store) RunCount(ctx context.Context, sourceID int64) (count int, err error) {
	err = s.reader.QueryRowContext(ctx, `SELECT count(*) FROM runs WHERE source_id = ?`, sourceID).Scan(&count)
	return count, err
}

// History returns a page of a source's runs, newest first.
func (s *Store) History(ctx context.Context, sourceID int64, page app.Page) ([]app.Run, error) {
	return s.runs(ctx, `
		WHERE r.id IN (SELECT id FROM runs WHERE source_id = ? ORDER BY id DESC LIMIT ? OFFSET ?) ORDER BY r.id DESC`,
		sourceID, page.Limit, page.Offset)
}

func (s *Store) runs(ctx context.Context, filter string, args ...any) ([]app.Run, error) {
	found, err := all(ctx, s.reader, func(r *app.Run) []any {
		return slices.Concat(runFields(r), weighingFields(&r.Weighing))
	}, `
		SELECT `+runColumns+`, `+weighingColumns+`
		FROM runs r
		LEFT JOIN estimates e ON e.run_id = r.id
		LEFT JOIN counts c ON c.run_id = r.id `+filter, args...)
	for i := range found {
		dropAbsent(&found[i].Weighing)
	}
	return found, err
}
