package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weighbridge/weighbridge/measure/feed"
)

// ChangeExpect is [feed.Expect.With], with an [InvalidError] for a field such as "expect.due".
func ChangeExpect(old feed.Expect, change feed.ExpectText) (feed.Expect, error) {
	changed, err := old.With(change)
	if invalid, ok := errors.AsType[*feed.FieldError](err); ok {
		return old, invalidf("expect."+invalid.Field, "%v", invalid.Err)
	}
	return changed, err
}

// ExpectNote says when the expectations of a source that is not watched are checked. It is "" for other sources.
func (s Source) ExpectNote() string {
	switch {
	case s.Watch || s.Expect.IsZero():
		return ""
	case s.Expect.Due != "":
		return "this source is not watched, so its files are checked only at each due time and when it is weighed"
	default:
		return "this source is not watched and has no due time, so its expectations are checked only when it is weighed"
	}
}

func addExpectNotes(steps []Step) {
	for i, step := range steps {
		if note := step.Source.ExpectNote(); note != "" && step.saves() {
			steps[i].Warnings = append(steps[i].Warnings, note)
		}
	}
}

// ExpectChange is one change to the expectations of many sources.
type ExpectChange struct {
	Fields feed.ExpectText
	// Watch starts to watch those that are not watched.
	Watch bool
}

// ExpectOutcome is what [Service.SetExpectations] did.
type ExpectOutcome struct {
	// Changed counts the sources that were not so already, and Unwatched those that have expectations and no watch.
	Changed, Unwatched int
	// Undo is nil if none changed.
	Undo Undo
}

// SetExpectations changes the given fields of all the sources, or of none if any would be left invalid.
func (s *Service) SetExpectations(ctx context.Context, actor Actor, ids []int64, change ExpectChange) (ExpectOutcome, error) {
	if _, err := ChangeExpect(feed.Expect{}, change.Fields); err != nil {
		return ExpectOutcome{}, err
	}
	sources, err := s.Sources(ctx, ids)
	if err != nil {
		return ExpectOutcome{}, err
	}
	found := sourcesByID(sources)
	if i := slices.IndexFunc(ids, func(id int64) bool { return found[id].ID == 0 }); i >= 0 {
		return ExpectOutcome{}, invalidf("ids", "there is no source %d, so nothing was changed", ids[i])
	}
	var outcome ExpectOutcome
	var changed, earlier []*Source
	for _, old := range sources {
		source := old
		source.Watch = old.Watch || change.Watch
		source.Expect, err = ChangeExpect(old.Expect, change.Fields)
		if invalid, ok := errors.AsType[*InvalidError](err); ok {
			invalid.Message = fmt.Sprintf("for %q, %s", old.Name, invalid.Message)
		}
		if err != nil {
			return ExpectOutcome{}, err
		}
		if source.ExpectNote() != "" {
			outcome.Unwatched++
		}
		if source.Watch != old.Watch || !source.Expect.Equal(old.Expect) {
			source.BaseVersion, old.BaseVersion = old.Version(), source.Version()
			changed, earlier = append(changed, &source), append(earlier, &old)
		}
	}
	outcome.Changed = len(changed)
	if len(changed) > 0 {
		outcome.Undo = func(ctx context.Context, actor Actor) error {
			err := s.saveSources(ctx, actor, earlier)
			if errors.Is(err, ErrOutdated) || errors.Is(err, ErrNotFound) {
				return ErrChangedSince
			}
			return err
		}
	}
	return outcome, s.saveSources(ctx, actor, changed)
}
