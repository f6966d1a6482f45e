package app

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/weighbridge/weighbridge/measure/catalog"
)

// groupChange is the group of a source, or the name of a group, before and after a change.
type groupChange struct{ from, to string }

// groupSizes counts the sources of each group, by its [catalog.NameKey].
func (s *Service) groupSizes(ctx context.Context) (map[string]int, error) {
	groups, err := s.config.Store.Groups(ctx)
	sizes := make(map[string]int, len(groups))
	for _, group := range groups {
		sizes[catalog.NameKey(group.Name)] = group.Sources
	}
	return sizes, err
}

// wholeGroupMoves picks out the groups whose sources all move to one new name. The caller holds s.mu.
func (s *Service) wholeGroupMoves(ctx context.Context, moves []groupChange) (whole []groupChange, err error) {
	sourcesMoved := map[groupChange]int{}
	names := map[groupChange]groupChange{}
	for _, move := range moves {
		key := groupChange{catalog.NameKey(move.from), catalog.NameKey(move.to)}
		if key.from != "" && key.to != "" && key.from != key.to {
			sourcesMoved[key]++
			names[key] = move
		}
	}
	if len(sourcesMoved) == 0 {
		return nil, nil
	}
	sizes, err := s.groupSizes(ctx)
	for key, moved := range sourcesMoved {
		if moved >= sizes[key.from] && sizes[key.to] == 0 {
			whole = append(whole, names[key])
		}
	}
	return whole, err
}

// findRenames picks out the groups with settings whose sources all move to one new name. Where two such groups
// merge, or one joins a group that exists, neither's settings fit the result, so they stay under their names.
// The caller holds s.mu.
func (s *Service) findRenames(ctx context.Context, moves []groupChange) (renames []groupChange, err error) {
	whole, err := s.wholeGroupMoves(ctx, moves)
	if err != nil {
		return nil, err
	}
	byNewName := map[string][]groupChange{}
	for _, move := range whole {
		own, err := s.ownSettings(ctx, catalog.NameKey(move.from))
		if err != nil {
			return nil, err
		}
		if own.exist() {
			byNewName[catalog.NameKey(move.to)] = append(byNewName[catalog.NameKey(move.to)], move)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byNewName)) {
		if len(byNewName[name]) == 1 {
			renames = append(renames, byNewName[name][0])
		}
	}
	return renames, nil
}

// sortSettings names the groups with settings that sources leave: those that are renamed, and the others.
func (s *Service) sortSettings(ctx context.Context, moves, renames []groupChange) (moved, left []string, err error) {
	seen := map[string]bool{"": true} // Sources with no group have only the common settings.
	for _, rename := range renames {
		seen[catalog.NameKey(rename.from)] = true
		moved = append(moved, rename.from)
	}
	for _, move := range moves {
		key := catalog.NameKey(move.from)
		if seen[key] || key == catalog.NameKey(move.to) {
			continue
		}
		seen[key] = true
		own, err := s.ownSettings(ctx, key)
		if err != nil {
			return nil, nil, err
		}
		if own.exist() {
			left = append(left, move.from)
		}
	}
	return moved, left, nil
}

// groupSettings are what was saved for a group, with nothing inherited.
type groupSettings struct {
	rates  *RateSettings
	schema Schema
	trial  *SavedTrial
	// schedules report on the group.
	schedules []Schedule
	// job is the group's last trial since the server started.
	job *trialJob
}

func (g groupSettings) exist() bool {
	return g.rates != nil || !g.schema.Empty() || g.trial != nil || len(g.schedules) > 0 ||
		g.job != nil && g.job.currentStatus().State == TrialRunning
}

// ownSettings needs s.mu.
func (s *Service) ownSettings(ctx context.Context, group string) (groupSettings, error) {
	rates, ratesErr := s.config.Store.Rates(ctx, group)
	schema, schemaErr := s.config.Store.Schema(ctx, group)
	trial, trialErr := s.config.Store.Trial(ctx, group)
	schedules, schedulesErr := s.config.Store.GroupSchedules(ctx, group)
	return groupSettings{rates, schema, trial, schedules, s.trialOf(group)}, cmp.Or(ratesErr, schemaErr, trialErr, schedulesErr)
}

// moveSettings stores each renamed group's settings under its new name, and returns the events of that.
func (s *Service) moveSettings(ctx context.Context, tx Tx, actor Actor, renames []groupChange) (events []Event, err error) {
	for _, rename := range renames {
		own, err := s.ownSettings(ctx, rename.from)
		if err != nil {
			return nil, err
		}
		for _, group := range []string{rename.from, rename.to} {
			if err := tx.DeleteLoadSettings(group); err != nil {
				return nil, err
			}
		}
		saved, err := own.saveAs(tx, actor, rename.to)
		if err != nil {
			return nil, err
		}
		events = append(events, saved...)
		if own.job != nil {
			s.renameTrial(own.job, rename.to)
		}
	}
	return events, nil
}

func (g groupSettings) saveAs(tx Tx, actor Actor, group string) (events []Event, err error) {
	if g.rates != nil {
		err = tx.SaveRates(group, *g.rates)
		events = append(events, newEvent(actor, RatesChanged, planSubject(group), nil, g.rates))
	}
	if err == nil && !g.schema.Empty() {
		err = tx.SaveSchema(group, g.schema)
		events = append(events, newEvent(actor, SchemaChanged, planSubject(group), nil, schemaValues(g.schema)))
	}
	if err == nil && g.trial != nil {
		err = tx.SaveTrial(group, g.trial)
		events = append(events, newEvent(actor, TrialChanged, planSubject(group), nil, g.trial.values()))
	}
	if err != nil {
		return nil, err
	}
	moved, err := moveSchedules(tx, actor, g.schedules, group)
	return append(events, moved...), err
}
