package app

import (
	"context"
	"time"
	"unicode/utf8"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// MaxNotesLength is the most characters that a report's notes may have.
const MaxNotesLength = 20_000

// Caption is the part of a report that its author writes.
type Caption struct {
	Title string `json:"title"`
	Notes string `json:"notes"`
}

// Validate names the field that is wrong.
func (c Caption) Validate() error {
	if utf8.RuneCountInString(c.Notes) > MaxNotesLength {
		return invalidf("notes", "the notes are longer than %d characters", MaxNotesLength)
	}
	return checkText("title", c.Title, MaxNameLength)
}

// On gives the report with this title and these notes, and all else as it was.
func (c Caption) On(r report.Report) report.Report {
	written := report.Build(report.Input{Title: c.Title, Notes: c.Notes})
	r.Title, r.Notes = written.Title, written.Notes
	return r
}

// ReportEntry is what a list of reports shows of one.
type ReportEntry struct {
	ID    int64
	Title string
	// Scope says in words which sources were chosen, and ScopeKey is equal for the same choice.
	Scope, ScopeKey string
	CreatedAt       time.Time
	Tally           report.Tally
	Total           *weight.Figures
	// ShareCode is "" unless the report has a share link.
	ShareCode string
}

// Inventory is some sources and their files, as they were at one moment.
type Inventory struct {
	// Standings and Holdings have the same sources in the same order.
	Standings []SourceStatus
	Holdings  []SourceFiles
}

// Freeze builds a report. It lists the sources' files, to tell which weights are stale.
func (s *Service) Freeze(ctx context.Context, of Inventory, settings LoadSettings, earlier *report.Report) (report.Report, error) {
	in := report.Input{
		Time: time.Now(), Sources: make([]report.Source, len(of.Holdings)), Earlier: earlier,
	}
	listEach(ctx, len(of.Holdings), func(ctx context.Context, i int) {
		in.Sources[i] = s.reportSource(ctx, of.Standings[i], of.Holdings[i], in.Time)
	})
	var err error
	if in.Forecast, err = s.forecastAll(ctx, of.Holdings, settings); err != nil {
		return report.Report{}, err
	}
	return report.Build(in), ctx.Err()
}

// forecastAll covers every weighed file, as a report's total does. It is nil while there is no rate.
func (s *Service) forecastAll(ctx context.Context, holdings []SourceFiles, settings LoadSettings) (*plan.Forecast, error) {
	rates, err := settings.Pace.parse()
	if err != nil || rates.IsZero() {
		return nil, err
	}
	made, err := s.PlanLoad(ctx, holdings, settings)
	if err != nil {
		return nil, err
	}
	if len(made.UnmatchedFiles)+len(made.Ambiguous) == 0 {
		return made.Forecast, nil
	}
	made, err = s.PlanLoad(ctx, holdings, LoadSettings{Pace: settings.Pace})
	if err != nil || made.Forecast == nil {
		return nil, err
	}
	made.Forecast.Assumptions = append(made.Forecast.Assumptions,
		"It follows no foreign keys, since the schema has no single table for some of the files.")
	return made.Forecast, nil
}

func (s *Service) reportSource(ctx context.Context, status SourceStatus, files SourceFiles, now time.Time) report.Source {
	facts := status.facts(status.LastRun)
	facts.Overdue = !status.DueAt.IsZero() && now.After(status.DueAt)
	source := report.Source{
		Name: status.Name, Group: status.Group, Path: status.Path,
		Current: s.checkedWeight(ctx, status.Source, facts, files.Results), Files: files.Results, RunID: files.RunID,
	}
	for _, warning := range status.Warnings {
		source.Warnings = append(source.Warnings, weight.Finding{Code: warning.Code, Message: warning.Message})
	}
	return source
}
