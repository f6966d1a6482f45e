package app

import (
	"context"
	"maps"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/storage"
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
	Total           *report.Weight
	// ShareCode is "" unless the report has a share link.
	ShareCode string
}

// Inventory is some sources and their sum, as they were at one moment.
type Inventory struct {
	// Standings and Holdings have the same sources in the same order.
	Standings []SourceStatus
	Holdings  []SourceFiles
	Summary   Summary
}

// Freeze builds a report. It lists the sources' files, to tell which weights are stale.
func (s *Service) Freeze(ctx context.Context, of Inventory, settings LoadSettings, earlier *report.Report) (report.Report, error) {
	in := report.Input{
		Time: time.Now(), Sources: make([]report.Source, len(of.Holdings)), Earlier: earlier,
		Total: of.Summary.Total, SharedFiles: of.Summary.Shared,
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
	if speed, link, err := settings.Pace.Speeds(); speed == nil && link == nil {
		return nil, err
	}
	made, err := s.PlanLoad(ctx, holdings, settings)
	if err != nil || len(made.UnmatchedFiles)+len(made.Ambiguous) == 0 {
		return made.Forecast, err
	}
	if made, err = s.PlanLoad(ctx, holdings, LoadSettings{Pace: settings.Pace}); made.Forecast != nil {
		made.Forecast.Assumptions = append(made.Forecast.Assumptions, "It follows no foreign keys, since the schema has no single table for some of the files.")
	}
	return made.Forecast, err
}

func (s *Service) reportSource(ctx context.Context, standing SourceStatus, held SourceFiles, now time.Time) report.Source {
	source := report.Source{Name: standing.Name, Group: standing.Group, Path: standing.Path, SameFiles: standing.Comparison() != nil}
	if standing.Count != nil {
		source.Count, source.CountedAt = standing.Count.Total, standing.Count.TakenAt
	}
	// A count in which every file failed has the last word over the estimate before it.
	if standing.Estimate != nil && (standing.Count == nil || standing.Weight() != nil) {
		source.Estimate, source.EstimatedAt = standing.Estimate.Total, standing.Estimate.TakenAt
	}
	source.AddFiles(held.outcomes()...)
	if source.Count.Weight == nil && source.Estimate.Approximation == nil {
		if len(source.Failures) == 0 && standing.LastRun != nil {
			source.Failures = []report.Failure{{Status: statusOf(*standing.LastRun), Message: standing.LastRun.Error}}
		}
		return source
	}
	note := func(code, message string) {
		source.Findings = append(source.Findings, report.Finding{Finding: weight.Finding{Code: code, Message: message}})
	}
	for _, warning := range standing.Warnings {
		note(warning.Code, warning.Message)
	}
	switch entries, _, err := s.list(ctx, standing.Source); {
	case standing.LastRun != nil && standing.LastRun.State == Failed && len(source.Failures) == 0:
		source.Stale = report.LastRunFailed
	case err == nil && !held.hasJust(entries):
		source.Stale = report.FilesChanged
	case !standing.DueAt.IsZero() && now.After(standing.DueAt):
		source.Stale = report.Overdue
	case err != nil:
		note("not_checked", "its files could not be listed in time, so they may have changed since it was weighed")
	}
	return source
}

func statusOf(run Run) storage.Status {
	switch {
	case run.NotLanded || run.State == Waiting:
		return report.StatusNotLanded
	case run.Active():
		return report.StatusUnfinished
	default:
		return storage.Status(run.State)
	}
}

func (h SourceFiles) outcomes() (outcomes []weight.Outcome) {
	for _, file := range h.Counted {
		outcomes = append(outcomes, file.Outcome)
	}
	for _, file := range h.Estimated {
		outcomes = append(outcomes, file.Outcome)
	}
	return outcomes
}

// hasJust reports whether a listing has the versions of the files that were weighed, and no new ones.
func (h SourceFiles) hasJust(entries []storage.Entry) bool {
	weighed, tried := map[string]storage.Identity{}, map[string]bool{}
	for _, file := range h.outcomes() {
		if tried[file.File()] = true; file.Status == storage.StatusOK {
			weighed[file.File()] = file.Identity
		}
	}
	present := map[string]storage.Identity{}
	for _, entry := range entries {
		if _, known := weighed[entry.Path]; known && entry.Err == nil {
			present[entry.Path] = entry.Identity
		}
	}
	return maps.Equal(weighed, present) && !slices.ContainsFunc(entries, func(e storage.Entry) bool { return !tried[e.Path] })
}
