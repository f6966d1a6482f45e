package app

import (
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

// findRenames picks out the groups with settings whose sources all move to one new name. Where two such groups
// merge, or one joins a group that exists, neither's settings fit the result, so they stay under their names.
// The caller holds s.mu.
func (s *Service) findRenames(ctx context.Context, moves []groupChange) (renames []groupChange, err error) {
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
	if err != nil {
		return nil, err
	}
	byNewName := map[string][]groupChange{}
	for key, moved := range sourcesMoved {
		if moved < sizes[key.from] || sizes[key.to] > 0 {
			continue
		}
		rates, schema, err := s.ownSettings(ctx, key.from)
		if err != nil {
			return nil, err
		}
		if rates != nil || !schema.Empty() {
			byNewName[key.to] = append(byNewName[key.to], names[key])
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
		rates, schema, err := s.ownSettings(ctx, key)
		if err != nil {
			return nil, nil, err
		}
		if rates != nil || !schema.Empty() {
			left = append(left, move.from)
		}
	}
	return moved, left, nil
}

// ownSettings returns what was saved for a group, with nothing inherited.
func (s *Service) ownSettings(ctx context.Context, group string) (*RateSettings, Schema, error) {
	rates, err := s.config.Store.Rates(ctx, group)
	if err != nil {
		return nil, Schema{}, err
	}
	schema, err := s.config.Store.Schema(ctx, group)
	return rates, schema, err
}

// moveSettings stores each renamed group's rates and schema under its new name, and returns the events of that.
func (s *Service) moveSettings(ctx context.Context, tx Tx, actor Actor, renames []groupChange) (events []Event, err error) {
	for _, rename := range renames {
		rates, schema, err := s.ownSettings(ctx, rename.from)
		if err != nil {
			return nil, err
		}
		for _, group := range []string{rename.from, rename.to} {
			if err := tx.DeleteLoadSettings(group); err != nil {
				return nil, err
			}
		}
		if rates != nil {
			if err := tx.SaveRates(rename.to, *rates); err != nil {
				return nil, err
			}
			events = append(events, newEvent(actor, RatesChanged, planSubject(rename.to), nil, rates))
		}
		if !schema.Empty() {
			if err := tx.SaveSchema(rename.to, schema); err != nil {
				return nil, err
			}
			events = append(events, newEvent(actor, SchemaChanged, planSubject(rename.to), nil, schemaValues(schema)))
		}
	}
	return events, nil
}
