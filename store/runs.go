package store

import (
	"context"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
)

// runColumns give the zero Run where an outer join finds no run.
const runColumns = `coalesce(r.id, 0), coalesce(r.source_id, 0), coalesce(r.mode, ''), coalesce(r.state, ''),
	coalesce(r.path, ''), coalesce(r.newest, 0), r.settings_json, r.course_json, coalesce(r.error, ''),
	r.queued_ns, r.started_ns, r.finished_ns`

func runFields(r *app.Run) []any {
	return []any{
		&r.ID, &r.SourceID, &r.Mode, &r.State, &r.Path, &r.Newest, asJSON{&r.Format}, asJSON{&r.RunDetails}, &r.Error,
		asNanos{&r.QueuedAt}, asNanos{&r.StartedAt}, asNanos{&r.FinishedAt},
	}
}

// Run returns one run with its own estimate and count.
func (s *Store) Run(ctx context.Context, id int64) (app.Run, error) {
	return first(s.runs(ctx, `WHERE r.id = ?`, id))
}

// ActiveRuns returns the runs that have not ended, oldest first.
func (s *Store) ActiveRuns(ctx context.Context) ([]app.Run, error) {
	return s.runs(ctx, `WHERE r.finished_ns IS NULL ORDER BY r.id`)
}

// Runs returns a page of a source's runs, newest first.
func (s *Store) Runs(ctx context.Context, sourceID int64, page app.Page) (list app.List[app.Run], err error) {
	list.Total, err = s.count(ctx, `runs WHERE source_id = ?`, sourceID)
	if err != nil {
		return list, err
	}
	list.Items, err = s.runs(ctx, `
		WHERE r.id IN (SELECT id FROM runs WHERE source_id = ? ORDER BY id DESC LIMIT ? OFFSET ?) ORDER BY r.id DESC`,
		sourceID, page.Limit, page.Within(list.Total).Offset)
	return list, err
}

func (s *Store) runs(ctx context.Context, clauses string, args ...any) ([]app.Run, error) {
	fields := func(r *app.Run) []any { return slices.Concat(runFields(r), weightsFields(&r.Weights)) }
	runs, err := all(ctx, s.reader, fields, `
		SELECT `+runColumns+`, `+weightsColumns+`
		FROM runs r
		LEFT JOIN estimates e ON e.run_id = r.id
		LEFT JOIN counts c ON c.run_id = r.id `+clauses, args...)
	for i := range runs {
		dropAbsent(&runs[i].Weights)
	}
	return runs, err
}

func (t transaction) AddRun(run app.Run) (int64, error) {
	id, err := t.insert(`
		INSERT INTO runs (source_id, mode, state, path, newest, settings_json, course_json, queued_ns)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		run.SourceID, run.Mode, run.State, run.Path, run.Newest, asJSON{run.Format}, asJSON{run.RunDetails},
		run.QueuedAt.UnixNano())
	if err != nil {
		return 0, err
	}
	return id, t.execOne(`UPDATE sources SET last_run_id = ? WHERE id = ?`, id, run.SourceID)
}

func (t transaction) UpdateRun(run app.Run) error {
	return t.execOne(`UPDATE runs SET state = ?, error = ?, course_json = ?, started_ns = ?, finished_ns = ? WHERE id = ?`,
		run.State, run.Error, asJSON{run.RunDetails}, asNanos{&run.StartedAt}, asNanos{&run.FinishedAt}, run.ID)
}

func (t transaction) EndActiveRuns(state app.State, at time.Time) error {
	return t.exec(`UPDATE runs SET state = ?, finished_ns = ? WHERE finished_ns IS NULL`, state, at.UnixNano())
}

func (t transaction) SetLastSeen(runID int64, listingDigest, mount *string) error {
	return t.exec(`UPDATE sources SET listing = coalesce(?, listing), mount = coalesce(?, mount) WHERE last_run_id = ?`,
		listingDigest, mount, runID)
}
