package store

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/report"
)

const entryColumns = `id, title, scope, scope_key, created_ns, tally_json, total_json, coalesce(share_code, ''),
	coalesce(schedule_id, 0)`

func entryFields(e *app.ReportEntry) []any {
	return []any{
		&e.ID, &e.Title, &e.Scope, &e.ScopeKey, asNanos{&e.CreatedAt}, asJSON{&e.Tally}, asJSON{&e.Total}, &e.ShareCode,
		&e.ScheduleID,
	}
}

// ReportEntries returns a page of the list of reports, newest first.
func (s *Store) ReportEntries(ctx context.Context, page app.Page) (list app.List[app.ReportEntry], err error) {
	list.Total, err = s.count(ctx, `reports`)
	if err != nil {
		return list, err
	}
	list.Items, err = all(ctx, s.reader, entryFields, `
		SELECT `+entryColumns+` FROM reports ORDER BY id DESC LIMIT ? OFFSET ?`, page.Limit, page.Within(list.Total).Offset)
	return list, err
}

// ReportEntry returns one item of the list of reports.
func (s *Store) ReportEntry(ctx context.Context, id int64) (app.ReportEntry, error) {
	return first(all(ctx, s.reader, entryFields, `SELECT `+entryColumns+` FROM reports WHERE id = ?`, id))
}

// Report returns a whole report.
func (s *Store) Report(ctx context.Context, id int64) (report.Report, error) {
	return s.report(ctx, `WHERE id = ?`, id)
}

// LastReport returns the newest report that has that scope key.
func (s *Store) LastReport(ctx context.Context, scopeKey string) (report.Report, error) {
	return s.report(ctx, `WHERE scope_key = ? ORDER BY id DESC LIMIT 1`, scopeKey)
}

// ReportByShareCode returns a whole report, not yet redacted.
func (s *Store) ReportByShareCode(ctx context.Context, code string) (report.Report, error) {
	return s.report(ctx, `WHERE share_code = ?`, code)
}

func (s *Store) report(ctx context.Context, clauses string, key any) (report.Report, error) {
	return first(all(ctx, s.reader, jsonColumn[report.Report], `SELECT report_json FROM reports `+clauses, key))
}

func (t transaction) AddReport(r report.Report, scope, scopeKey string) (int64, error) {
	return t.insert(`
		INSERT INTO reports (title, scope, scope_key, created_ns, tally_json, total_json, report_json)
		VALUES (?, ?, ?, ?, ?, ?, ?)`,
		r.Title, scope, scopeKey, asNanos{&r.Time}, asJSON{r.Tally}, asJSON{r.Total}, asJSON{r})
}

func (t transaction) SetCaption(reportID int64, caption app.Caption) error {
	return t.execOne(`
		UPDATE reports SET title = ?1, report_json = json_set(report_json, '$.title', ?1, '$.notes', ?2) WHERE id = ?3`,
		caption.Title, caption.Notes, reportID)
}

func (t transaction) SetShareCode(reportID int64, code string) error {
	return t.execOne(`UPDATE reports SET share_code = nullif(?, '') WHERE id = ?`, code, reportID)
}

func (t transaction) DeleteReport(id int64) error {
	return t.execOne(`DELETE FROM reports WHERE id = ?`, id)
}
