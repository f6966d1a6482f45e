package app

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/weighbridge/weighbridge/measure/report"
)

// ShareReport gives a report a share code, unless it has one.
func (s *Service) ShareReport(ctx context.Context, actor Actor, id int64) error {
	return s.setShareCode(ctx, actor, ReportShared, id, rand.Text())
}

// UnshareReport ends a report's share link for good. Sharing the report again gives another link.
func (s *Service) UnshareReport(ctx context.Context, actor Actor, id int64) error {
	return s.setShareCode(ctx, actor, ReportUnshared, id, "")
}

func (s *Service) setShareCode(ctx context.Context, actor Actor, action Action, id int64, code string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	entry, err := s.ReportEntry(ctx, id)
	if err != nil || (entry.ShareCode != "") == (code != "") {
		return err
	}
	return s.commit(ctx, func(tx Tx) ([]Event, error) {
		return []Event{newEvent(actor, action, entry.subject(), nil, nil)}, tx.SetShareCode(id, code)
	})
}

// SharedReport returns the report that has a share code, or the latest of the schedule that has it, without
// paths or file contents.
func (s *Service) SharedReport(ctx context.Context, code string) (report.Report, error) {
	r, err := s.config.Store.ReportByShareCode(ctx, code)
	if errors.Is(err, ErrNotFound) {
		r, err = s.latestScheduledReport(ctx, code)
	}
	if err != nil {
		return report.Report{}, err
	}
	return r.Redacted(), nil
}
