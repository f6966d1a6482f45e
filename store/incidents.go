package store

import (
	"context"
	"reflect"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
)

const (
	// incidentColumns are those that are written.
	incidentColumns = `source_id, kind, state, message, detail, date, run_id, delivery_id, delivery_content,
		opened_ns, acknowledged_ns, note, resolved_ns, resolution`
	incidentPlaceholders = `(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`

	selectIncidents = `SELECT i.id, coalesce(s.name, i.deleted_name, ''), coalesce(s.group_name, ''), s.id IS NULL, ` +
		incidentColumns + ` FROM incidents i LEFT JOIN sources s ON s.id = i.source_id `
)

// incidentValues matches incidentColumns, for reading and for writing.
func incidentValues(i *app.Incident) []any {
	return []any{
		&i.SourceID, &i.Kind, &i.State, &i.Message, &i.Detail, &i.Date, &i.RunID, &i.DeliveryID, &i.DeliveryContent,
		asNanos{&i.OpenedAt}, asNanos{&i.AcknowledgedAt}, &i.Note, asNanos{&i.ResolvedAt}, &i.Resolution,
	}
}

func incidentFields(i *app.Incident) []any {
	return append([]any{&i.ID, &i.SourceName, &i.Group, &i.SourceDeleted}, incidentValues(i)...)
}

func incidentWhere(f app.IncidentFilter) (clause string, args []any) {
	clause = `WHERE TRUE`
	and := func(condition string, conditionArgs ...any) {
		clause += ` AND ` + condition
		args = append(args, conditionArgs...)
	}
	if f.IDs != nil {
		and(`i.id IN (SELECT value FROM json_each(?))`, asJSON{f.IDs})
	}
	if f.SourceID != 0 {
		and(`i.source_id = ?`, f.SourceID)
	}
	if f.Kind != "" {
		and(`i.kind = ?`, f.Kind)
	}
	if f.States != nil {
		and(`i.state IN (SELECT value FROM json_each(?))`, asJSON{f.States})
	}
	if !reflect.ValueOf(f.Sources).IsZero() {
		where, sourceArgs := whereClause(f.Sources)
		and(`i.source_id IN (SELECT s.id FROM sources s `+where+`)`, sourceArgs...)
	}
	return clause, args
}

// Incidents returns a page of the incidents that match, newest first.
func (s *Store) Incidents(ctx context.Context, filter app.IncidentFilter, page app.Page) (list app.List[app.Incident], err error) {
	where, args := incidentWhere(filter)
	list.Total, err = s.count(ctx, `incidents i `+where, args...)
	if err != nil {
		return list, err
	}
	list.Items, err = all(ctx, s.reader, incidentFields,
		selectIncidents+`WHERE i.id IN (SELECT i.id FROM incidents i `+where+` ORDER BY i.id DESC LIMIT ? OFFSET ?) ORDER BY i.id DESC`,
		append(args, page.Limit, page.Within(list.Total).Offset)...)
	return list, err
}

func (t transaction) UnresolvedIncidents(sourceID int64) ([]app.Incident, error) {
	return all(t.ctx, t.db, incidentFields, selectIncidents+`WHERE i.source_id = ? AND i.state <> 'resolved' ORDER BY i.id`, sourceID)
}

func (t transaction) AddIncident(incident app.Incident) (int64, error) {
	return t.insert(`INSERT INTO incidents (`+incidentColumns+`) VALUES `+incidentPlaceholders, incidentValues(&incident)...)
}

func (t transaction) UpdateIncident(incident app.Incident) error {
	return t.execOne(`UPDATE incidents SET (`+incidentColumns+`) = `+incidentPlaceholders+` WHERE id = ?`,
		append(incidentValues(&incident), incident.ID)...)
}

func (t transaction) DetachIncidents(source app.Source) error {
	return t.exec(`UPDATE incidents SET deleted_name = ?, detail = '' WHERE source_id = ?`, source.Name, source.ID)
}

func (t transaction) Source(id int64) (app.Source, error) {
	return first(all(t.ctx, t.db, sourceFields, `SELECT `+sourceColumns+` FROM sources s WHERE s.id = ?`, id))
}

func timeColumn(at *time.Time) []any { return []any{asNanos{at}} }

func (t transaction) ScheduledAt(sourceID int64) (time.Time, error) {
	return first(all(t.ctx, t.db, timeColumn, `SELECT coalesce(scheduled_ns, created_ns) FROM sources WHERE id = ?`, sourceID))
}

func (t transaction) SetScheduledAt(sourceID int64, at time.Time) error {
	return t.execOne(`UPDATE sources SET scheduled_ns = ? WHERE id = ?`, asNanos{&at}, sourceID)
}

func (t transaction) SetDue(sourceID int64, dueAt, checkAt time.Time) error {
	return t.exec(`UPDATE sources SET due_ns = ?1, check_ns = ?2 WHERE id = ?3 AND (due_ns IS NOT ?1 OR check_ns IS NOT ?2)`,
		asNanos{&dueAt}, asNanos{&checkAt}, sourceID)
}

// FeedChecks returns the sources that the clock is to check by now, and the first time after now, or zero.
func (s *Store) FeedChecks(ctx context.Context, now time.Time) (sourceIDs []int64, next time.Time, err error) {
	sourceIDs, err = all(ctx, s.reader, oneColumn[int64], `SELECT id FROM sources WHERE check_ns <= ? ORDER BY check_ns`, now.UnixNano())
	if err != nil {
		return nil, next, err
	}
	next, err = first(all(ctx, s.reader, timeColumn, `SELECT min(check_ns) FROM sources WHERE check_ns > ?`, now.UnixNano()))
	return sourceIDs, next, err
}

// FeedCounts covers the sources that match. A source that is late or failed may have no check ahead.
func (s *Store) FeedCounts(ctx context.Context, filter app.Filter) (app.FeedCounts, error) {
	where, args := whereClause(filter)
	return first(all(ctx, s.reader, func(c *app.FeedCounts) []any { return []any{&c.Timed, &c.Untimed} }, `
		SELECT count(*) FILTER (WHERE s.due_ns IS NOT NULL AND (s.watch OR s.check_ns IS NOT NULL)),
			count(*) FILTER (WHERE s.due_ns IS NULL AND s.watch)
		FROM sources s `+where, args...))
}
