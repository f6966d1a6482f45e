package app

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/report"
)

func (e ReportEntry) subject() Subject { return Subject{Kind: "report", ID: e.ID, Name: e.Title} }

// values is a report as the event log shows it.
func (e ReportEntry) values() map[string]string {
	return map[string]string{"title": e.Title, "scope": e.Scope}
}

// ReportEntries returns a page of the list of reports, newest first.
func (s *Service) ReportEntries(ctx context.Context, page Page) (List[ReportEntry], error) {
	return s.config.Store.ReportEntries(ctx, page)
}

// ReportEntry returns one item of the list of reports.
func (s *Service) ReportEntry(ctx context.Context, id int64) (ReportEntry, error) {
	return s.config.Store.ReportEntry(ctx, id)
}

// Report returns a whole report, with its paths.
func (s *Service) Report(ctx context.Context, id int64) (report.Report, error) {
	return s.config.Store.Report(ctx, id)
}

// EditReport changes a report's title and notes. Nothing can change its figures.
func (s *Service) EditReport(ctx context.Context, actor Actor, id int64, caption Caption) error {
	if err := caption.Validate(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	old, err := s.Report(ctx, id)
	if err != nil {
		return err
	}
	edited := caption.applyTo(old)
	before := Caption{Title: old.Title, Notes: old.Notes}
	if caption.BaseVersion != "" && caption.BaseVersion != before.Version() {
		return ErrOutdated
	}
	after := Caption{Title: edited.Title, Notes: edited.Notes}
	subject := ReportEntry{ID: id, Title: after.Title}.subject()
	return s.commit(ctx, func(tx Tx) ([]Event, error) {
		return []Event{newEvent(actor, ReportEdited, subject, before, after)}, tx.SetCaption(id, after)
	})
}

// DeleteReport deletes a report, and so ends its share link.
func (s *Service) DeleteReport(ctx context.Context, actor Actor, id int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	entry, err := s.ReportEntry(ctx, id)
	if err != nil {
		return err
	}
	return s.commit(ctx, func(tx Tx) ([]Event, error) {
		return []Event{newEvent(actor, ReportDeleted, entry.subject(), entry.values(), nil)}, tx.DeleteReport(id)
	})
}
