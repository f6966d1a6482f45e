package app

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/catalog"
)

// Move is the outcome of [Service.SetGroup].
type Move struct {
	// Sources counts those that were not in the group already.
	Sources int
	// SettingsMoved and SettingsLeft name the earlier groups whose own schema, rates or schedules went with the sources,
	// and those whose did not.
	SettingsMoved, SettingsLeft []string
	// Undo returns each source to its earlier group. It is nil if no source moved.
	Undo Undo
}

// SetGroup moves sources to a group, or out of any group if that is "". A group that moves whole to a new name
// takes its schema, rates and schedules with it.
func (s *Service) SetGroup(ctx context.Context, actor Actor, ids []int64, group string) (Move, error) {
	if err := checkText("group", group, MaxNameLength); err != nil {
		return Move{}, err
	}
	group = strings.TrimSpace(group)
	s.mu.Lock()
	defer s.mu.Unlock()
	sources, err := s.Sources(ctx, ids)
	if err != nil {
		return Move{}, err
	}
	sources = slices.DeleteFunc(sources, func(source Source) bool { return source.Group == group })
	earlierGroups := make(map[int64]string, len(sources))
	moves := make([]groupChange, len(sources))
	for i, source := range sources {
		earlierGroups[source.ID] = source.Group
		moves[i] = groupChange{source.Group, group}
	}
	renames, err := s.findRenames(ctx, moves)
	if err != nil {
		return Move{}, err
	}
	move := Move{Sources: len(sources)}
	move.SettingsMoved, move.SettingsLeft, err = s.sortSettings(ctx, moves, renames)
	if err != nil {
		return Move{}, err
	}
	err = s.regroup(ctx, actor, sources, func(Source) string { return group }, renames)
	if err != nil || len(sources) == 0 {
		return Move{}, err
	}
	move.Undo = func(ctx context.Context, actor Actor) error {
		return s.moveBack(ctx, actor, group, earlierGroups, renames)
	}
	return move, nil
}

// moveBack returns sources from a group to their earlier ones, unless any has left that group since.
func (s *Service) moveBack(ctx context.Context, actor Actor, from string, earlierGroups map[int64]string, renames []groupChange) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	sources, err := s.Sources(ctx, slices.Collect(maps.Keys(earlierGroups)))
	if err != nil {
		return err
	}
	if slices.ContainsFunc(sources, func(source Source) bool { return source.Group != from }) {
		return ErrChangedSince
	}
	sizes, err := s.groupSizes(ctx)
	if err != nil {
		return err
	}
	var reversed []groupChange
	for _, rename := range renames {
		// Returning the settings would take them from a source that has joined since, or replace a later group's.
		if sizes[catalog.NameKey(rename.to)] > len(sources) || sizes[catalog.NameKey(rename.from)] > 0 {
			return ErrChangedSince
		}
		reversed = append(reversed, groupChange{rename.to, rename.from})
	}
	return s.regroup(ctx, actor, sources, func(source Source) string { return earlierGroups[source.ID] }, reversed)
}

// regroup stores a new group for each source. The caller holds s.mu.
func (s *Service) regroup(ctx context.Context, actor Actor, sources []Source, groupOf func(Source) string, renames []groupChange) error {
	if len(sources) == 0 {
		return nil
	}
	return s.commit(ctx, func(tx Tx) (events []Event, err error) {
		events = make([]Event, len(sources))
		moves := make([]groupChange, len(sources))
		for i, old := range sources {
			moved := old
			moved.Group = groupOf(old)
			moves[i] = groupChange{old.Group, moved.Group}
			events[i], err = updateSource(tx, actor, old, moved)
			if err != nil {
				return nil, err
			}
		}
		followed, err := s.followGroupRenames(ctx, tx, actor, moves)
		if err != nil {
			return nil, err
		}
		moved, err := s.moveSettings(ctx, tx, actor, renames)
		return slices.Concat(events, followed, moved), err
	})
}
