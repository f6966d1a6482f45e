package app

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/catalog"
)

// followGroupRenames puts a renamed group's new name in each filter that has the old one, which would otherwise
// match nothing. The caller holds s.mu.
func (s *Service) followGroupRenames(ctx context.Context, tx Tx, actor Actor, moves []groupChange) (events []Event, err error) {
	renames, err := s.wholeGroupMoves(ctx, moves)
	if err != nil || len(renames) == 0 {
		return nil, err
	}
	channels, err := s.config.Store.ChannelFilters(ctx)
	if err != nil {
		return nil, err
	}
	for _, old := range channels {
		edited := old.withGroupsRenamed(renames)
		if edited.Version() == old.Version() {
			continue
		}
		_, secrets, err := s.config.Store.ChannelSettings(ctx, old.ID)
		if err == nil {
			err = tx.UpdateChannel(edited, secrets)
		}
		if err != nil {
			return nil, err
		}
		events = append(events, newEvent(actor, ChannelEdited, old.subject(), old.values(), edited.values()))
	}
	return events, nil
}

func (c Channel) withGroupsRenamed(renames []groupChange) Channel {
	groups := c.Groups
	c.Groups = []string{}
	for _, group := range groups {
		for _, rename := range renames {
			if catalog.NameKey(rename.from) == catalog.NameKey(group) {
				group = rename.to
				break
			}
		}
		if !c.HasGroup(group) {
			c.Groups = append(c.Groups, group)
		}
	}
	return c
}
