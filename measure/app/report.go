package app

import (
	"cmp"
	"context"
	"time"
	"unicode/utf8"

	"github.com/weighbridge/weighbridge/measure/growth"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// MaxNotesLength is the most characters that a report's notes may have.
const MaxNotesLength = 20_000

// Caption is the part of a report that its author writes.
type Caption struct {
	Title string `json:"title"`
	Notes string `json:"notes"`
	// BaseVersion, if set, makes an edit fail with [ErrOutdated] unless the stored caption has that [Caption.Version].
	BaseVersion string `json:"-"`
}

// Validate returns an [InvalidError] that names the first field that is wrong.
func (c Caption) Validate() error {
	if utf8.RuneCountInString(c.Notes) > MaxNotesLength {
		return invalidf("notes", "the notes are longer than %d characters", MaxNotesLength)
	}
	return checkText("title", c.Title, MaxNameLength)
}

// applyTo returns the report with this title and these notes, escaped as [report.Build] escapes them.
func (c Caption) applyTo(r report.Report) report.Report {
	written := report.Build(report.Input{Title: c.Title, Notes: c.Notes})
	r.Title, r.Notes = written.Title, written.Notes
	return r
}

// ReportEntry is one row in the list of reports.
type ReportEntry struct {
	ID    int64
	Title string
	// Scope says in words which sources were chosen, and ScopeKey is equal for reports of the same choice.
	Scope, ScopeKey string
	CreatedAt       time.Time
	Tally           report.Tally
	Total           *weight.Figures
	// ShareCode is "" unless the report has a share link.
	ShareCode string
	// ScheduleID is the schedule that made it, which may have been deleted, or 0.
	ScheduleID int64
}

// Inventory is some sources and their files, as they were at one moment.
type Inventory struct {
	// Statuses and Files have the same sources in the same order.
	Statuses []SourceStatus
	Files    []SourceFiles
	// Deliveries are by the ID of their source.
	Deliveries map[int64][]growth.Delivery
}

// buildReport builds a report. It lists the sources' files, to tell which weights are stale.
func (s *Service) buildReport(ctx context.Context, inventory Inventory, settings LoadSettings, earlier *report.Report) (report.Report, error) {
	in := report.Input{
		Time: time.Now(), Sources: make([]report.Source, len(inventory.Files)), Earlier: earlier,
	}
	listEach(ctx, len(inventory.Files), func(ctx context.Context, i int) {
		in.Sources[i] = s.reportSource(ctx, inventory.Statuses[i], inventory.Files[i], in.Time)
	})
	for i, status := range inventory.Statuses {
		in.Sources[i].Deliveries = inventory.Deliveries[status.ID]
	}
	var monthErr, hourErr, planErr error
	in.Prices.GBMonth, monthErr = report.ParsePrice(settings.Rates.PricePerGBMonth)
	in.Prices.Hour, hourErr = report.ParsePrice(settings.Rates.PricePerHour)
	in.Plan, planErr = s.planEveryFile(ctx, inventory.Files, settings)
	if err := cmp.Or(monthErr, hourErr, planErr, ctx.Err()); err != nil {
		return report.Report{}, err
	}
	return report.Build(in), nil
}

// planEveryFile plans and sizes the load of every weighed file, to match a report's total.
func (s *Service) planEveryFile(ctx context.Context, sources []SourceFiles, settings LoadSettings) (*plan.Plan, error) {
	settings.keepCopies = true
	made, err := s.planLoad(ctx, sources, settings)
	if err != nil {
		return nil, err
	}
	return made, s.SizePlan(ctx, GroupPlan{Plan: made, Sources: sources}, settings, target.Options{})
}

func (s *Service) reportSource(ctx context.Context, status SourceStatus, files SourceFiles, now time.Time) report.Source {
	facts := status.factsAt(now)
	source := report.Source{
		Name: status.Name, Group: status.Group, Path: status.Path,
		Current: s.checkedWeight(ctx, status.Source, facts, files.Results), Files: files.Results, RunID: files.RunID,
	}
	for _, warning := range status.Warnings {
		source.Warnings = append(source.Warnings, weight.Finding{Code: warning.Code, Message: warning.Text()})
	}
	// Files that are as they were, but too old to have landed, do not make a weight stale.
	if status.LastRun != nil && status.LastRun.State == Waiting && source.Current.Stale == "" {
		source.Warnings = append(source.Warnings, weight.Finding{Code: report.Awaited, Message: "a run is waiting for the files to land"})
	}
	return source
}
