package store

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/report"
)

const entryColumns = `id, title, scope, scope_key, created_ns, tally_json, total_json, coalesce(share_code, '')`

func entryFields(e *app.ReportEntry) []any {
	return []any{&e.ID, &e.Title, &e.Scope, &e.ScopeKey, asNanos{&e.CreatedAt}, asJSON{&e.Tally}, asJSON{&e.Total}, &e.ShareCode}
}

func wholeReport(r *report.Report) []any { return []any{asJSON{r}} }

// AddReport stores a report under the words and the key of its scope, and returns its ID.
func (s *Store) AddReport(ctx context.Context, r report.Report, scope, scopeKey string) (id int64, err error) {
	err = s.write(ctx, func(ctx context.Context, tx *database) error {
		return tx.QueryRowContext(ctx, `
			INSERT INTO reports (title, scope, scope_key, created_ns, tally_json, total_json, report_json)
			VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id`,
			r.Title, scope, scopeKey, asNanos{&r.Time}, asJSON{r.Tally}, asJSON{r.Total}, asJSON{r}).Scan(&id)
	})
	return id, err
}

// SaveCaption stores a report's title and notes. Nothing changes its figures.
func (s *Store) SaveCaption(ctx context.Context, id int64, caption app.Caption) error {
	written := caption.On(report.Report{})
	return s.exec(ctx, `UPDATE reports SET title = ?1, report_json = json_set(report_json, '$.title', ?1, '$.notes', ?2) WHERE id = ?3`,
		written.Title, written.Notes, id)
}

// ReportCount is the number of reports.
func (s *Store) ReportCount(ctx context.Context) (int, error) {
	return first(all(ctx, s.reader, oneColumn[int], `SELECT count(*) FROM reports`))
}

// ReportEntries returns a page of the reports, newest first.
func (s *Store) ReportEntries(ctx context.Context, page app.Page) ([]app.ReportEntry, error) {
	return all(ctx, s.reader, entryFields, `SELECT `+entryColumns+` FROM reports ORDER BY id DESC LIMIT ? OFFSET ?`, page.Limit, page.Offset)
}

// ReportEntry returns one report's entry.
func (s *Store) ReportEntry(ctx context.Context, id int64) (app.ReportEntry, error) {
	return first(all(ctx, s.reader, entryFields, `SELECT `+entryColumns+` FROM reports WHERE id = ?`, id))
}

// Report returns a whole report.
func (s *Store) Report(ctx context.Context, id int64) (report.Report, error) {
	return first(all(ctx, s.reader, wholeReport, `SELECT report_json FROM reports WHERE id = ?`, id))
}

// LastReport returns the newest report of that scope.
func (s *Store) LastReport(ctx context.Context, scopeKey string) (report.Report, error) {
	return first(all(ctx, s.reader, wholeReport, `SELECT report_json FROM reports WHERE scope_key = ? ORDER BY id DESC LIMIT 1`, scopeKey))
}

// SharedReport returns the report that has that share code, already redacted.
func (s *Store) SharedReport(ctx context.Context, code string) (report.Report, error) {
	r, err := first(all(ctx, s.reader, wholeReport, `SELECT report_json FROM reports WHERE share_code = ?`, code))
	if err != nil {
		return report.Report{}, err
	}
	return r.Redacted(), nil
}

// ShareReport gives a report that code, unless it has one.
func (s *Store) ShareReport(ctx context.Context, id int64, code string) error {
	return s.exec(ctx, `UPDATE reports SET share_code = coalesce(share_code, ?) WHERE id = ?`, code, id)
}

// UnshareReport ends a report's share link for good.
func (s *Store) UnshareReport(ctx context.Context, id int64) error {
	return s.exec(ctx, `UPDATE reports SET share_code = NULL WHERE id = ?`, id)
}

// DeleteReport also ends its share link.
func (s *Store) DeleteReport(ctx context.Context, id int64) error {
	return s.exec(ctx, `DELETE FROM reports WHERE id = ?`, id)
}
