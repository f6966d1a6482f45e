package app

import (
	"context"
	"slices"

	"github.com/weighbridge/weighbridge/measure/catalog"
	"github.com/weighbridge/weighbridge/measure/plan"
)

// SavedTrial is the result of a group's last trial load. It gives the forecast in place of the load rate. Like a
// schema, it is never inherited.
type SavedTrial struct {
	// Database is the name that the server knew it by, and URL has no password.
	Database string      `json:"database"`
	URL      string      `json:"url"`
	Trial    *plan.Trial `json:"trial"`
	// LeftOut are the tables that could not be sampled.
	LeftOut []plan.Unchecked `json:"left_out,omitempty"`
	// Versions has the tableVersion of each table at the time, by its name.
	Versions map[string]string `json:"versions,omitempty"`
}

// tableVersion changes with a table's definition and files.
func tableVersion(t plan.Table) string {
	parts := []any{t.Definition}
	for _, file := range t.Weighed {
		parts = append(parts, file.Path, file.Outcome().Identity, file.Outcome().Format)
	}
	return versionOf(parts)
}

// ChangedTables names the plan's tables whose files or definitions are not those that were tried.
func (t *SavedTrial) ChangedTables(p GroupPlan) (names []string) {
	outdated := p.outdatedPaths()
	isOutdated := func(path string) bool { return outdated[path] }
	for _, table := range p.Tables {
		if len(table.Weighed) > 0 && (t.Versions[table.Name] != tableVersion(table) || slices.ContainsFunc(table.Files, isOutdated)) {
			names = append(names, table.Name)
		}
	}
	return names
}

// withoutReasons is a trial for a report, which outlasts the files that the reasons quote.
func withoutReasons(trial plan.Trial) *plan.Trial {
	trial.Rejections = slices.Clone(trial.Rejections)
	for i := range trial.Rejections {
		r := &trial.Rejections[i]
		r.Examples = slices.Clone(r.Examples)
		for j := range r.Examples {
			r.Examples[j].Reason = "SQLSTATE " + r.Code + "; the Plan page has the reason"
		}
	}
	return &trial
}

// trialValues is a trial as the event log shows it. Reasons and errors stay out, since they may quote the files.
type trialValues struct {
	Database string     `json:"database"`
	State    TrialState `json:"state,omitempty"`
}

func (t *SavedTrial) values() any {
	if t == nil {
		return nil
	}
	return trialValues{Database: t.Database}
}

// RemoveTrial makes a group's forecast follow its load rate again.
func (s *Service) RemoveTrial(ctx context.Context, actor Actor, group string) (Undo, error) {
	removed, err := s.replaceTrial(ctx, actor, group, nil)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, actor Actor) error {
		_, err := s.replaceTrial(ctx, actor, group, removed)
		return err
	}, nil
}

// replaceTrial either removes a trial, or restores one where there is none. It returns the one that was stored.
func (s *Service) replaceTrial(ctx context.Context, actor Actor, group string, trial *SavedTrial) (*SavedTrial, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	old, err := s.LoadSettings(ctx, group)
	switch {
	case err != nil:
		return nil, err
	case trial == nil && old.Trial == nil:
		return nil, ErrNotFound
	case trial != nil && old.Trial != nil:
		return nil, ErrChangedSince
	}
	event := newEvent(actor, TrialChanged, planSubject(group), old.Trial.values(), trial.values())
	err = s.commit(ctx, func(tx Tx) ([]Event, error) { return []Event{event}, tx.SaveTrial(group, trial) })
	return old.Trial, err
}

// orphanedTrials lists the groups whose trials must go with the sources: a trial describes files and may
// quote them, so it does not outlast the last of its group's. The caller holds s.mu.
func (s *Service) orphanedTrials(ctx context.Context, deleted []Source) (groups []string, err error) {
	left, err := s.groupSizes(ctx)
	if err != nil {
		return nil, err
	}
	var emptied []string
	for _, source := range deleted {
		key := catalog.NameKey(source.Group)
		left[key]--
		if left[key] == 0 && key != "" {
			emptied = append(emptied, source.Group)
		}
	}
	ids, err := s.SourceIDs(ctx, Filter{})
	if err != nil {
		return nil, err
	}
	if len(ids) == len(deleted) {
		emptied = append(emptied, "")
	}
	for _, group := range emptied {
		trial, err := s.config.Store.Trial(ctx, group)
		if err != nil {
			return nil, err
		}
		if trial != nil {
			groups = append(groups, group)
		}
	}
	return groups, nil
}
