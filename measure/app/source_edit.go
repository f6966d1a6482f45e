package app

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/feed"
)

// sourceValues is a source as the event log shows it.
type sourceValues struct {
	Name    string            `json:"name"`
	Path    string            `json:"path"`
	Group   string            `json:"group,omitempty"`
	Newest  bool              `json:"newest,omitempty"`
	Watch   bool              `json:"watch,omitempty"`
	Format  dialect.Settings  `json:"format,omitzero"`
	Landing map[string]string `json:"landing,omitempty"`
	Expect  feed.Expect       `json:"expect,omitzero"`
}

func (s Source) values() sourceValues {
	return sourceValues{s.Name, s.Path, s.Group, s.Newest, s.Watch, s.Format, LandingText(s.Landing), s.Expect}
}

func (s Source) subject() Subject { return Subject{Kind: "source", ID: s.ID, Name: s.Name} }

// AddSource stores a new source and returns its ID. Its files need not exist yet.
func (s *Service) AddSource(ctx context.Context, actor Actor, source Source) (int64, error) {
	source.ID = 0
	return s.saveSource(ctx, actor, source)
}

// EditSource changes a source. A new path or format setting cancels its active run, and leaves the
// source unweighed.
func (s *Service) EditSource(ctx context.Context, actor Actor, source Source) error {
	if source.ID == 0 {
		return ErrNotFound
	}
	_, err := s.saveSource(ctx, actor, source)
	return err
}

// saveSource names a source that has no name after the last part of its path or, if that name is
// taken, after the whole path.
func (s *Service) saveSource(ctx context.Context, actor Actor, source Source) (id int64, err error) {
	if err := s.validateSource(source); err != nil {
		return 0, err
	}
	source.Group = strings.TrimSpace(source.Group)
	source.Mount = s.config.FS.Mount(source.Path).Point
	names := []string{source.Name}
	if strings.TrimSpace(source.Name) == "" {
		names = []string{feed.DefaultName(source.Path), source.Path}
	}
	for _, name := range names {
		source.Name = fitName(name)
		err = s.saveSources(ctx, actor, []*Source{&source})
		if !errors.Is(err, ErrNameTaken) {
			break
		}
	}
	return source.ID, err
}

// fitName shortens a name that is too long. It keeps the end, which is what tells paths apart.
func fitName(name string) string {
	letters := []rune(strings.TrimSpace(name))
	return strings.TrimSpace(string(letters[max(0, len(letters)-MaxNameLength):]))
}

// saveSources updates the sources that have an ID, and adds the others and sets their IDs. It stores
// all of them or none.
func (s *Service) saveSources(ctx context.Context, actor Actor, sources []*Source) error {
	if len(sources) == 0 {
		return nil
	}
	for _, source := range sources {
		normalized, err := ChangeExpect(source.Expect, nil)
		if err != nil {
			return err
		}
		source.Expect = normalized
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	stored, err := s.storedVersions(ctx, sources)
	if err != nil {
		return err
	}
	var moves []groupChange
	for _, source := range sources {
		moves = append(moves, groupChange{stored[source.ID].Group, source.Group})
	}
	renames, err := s.findRenames(ctx, moves)
	if err != nil {
		return err
	}
	err = s.commit(ctx, func(tx Tx) (events []Event, err error) {
		events = make([]Event, len(sources))
		for i, source := range sources {
			if source.ID == 0 {
				source.ID, err = tx.AddSource(*source)
				events[i] = newEvent(actor, SourceAdded, source.subject(), nil, source.values())
			} else {
				events[i], err = updateSource(tx, actor, stored[source.ID], *source)
			}
			if err != nil {
				return nil, err
			}
		}
		resolved, err := incidentsAfterEdit(tx, actor, stored, sources)
		if err != nil {
			return nil, err
		}
		followed, err := s.followGroupRenames(ctx, tx, actor, moves)
		if err != nil {
			return nil, err
		}
		moved, err := s.moveSettings(ctx, tx, actor, renames)
		return slices.Concat(events, resolved, followed, moved), err
	})
	if err != nil {
		return err
	}
	for _, source := range sources {
		j := s.jobs[source.ID]
		if j != nil && (!j.run.MatchesSource(*source) || !samePolicy(j.source.Landing, source.Landing)) {
			j.run.ListingDigest = "" // A watch starts again under the new settings.
			err = errors.Join(err, s.endJob(ctx, actor, j, Cancelled, Files{}))
		}
		s.setWatch(*source)
	}
	return err
}

// storedVersions returns, by ID, what the Store has for those of the sources that are not new.
func (s *Service) storedVersions(ctx context.Context, sources []*Source) (map[int64]Source, error) {
	var ids []int64
	for _, source := range sources {
		if source.ID != 0 {
			ids = append(ids, source.ID)
		}
	}
	if ids == nil {
		return nil, nil
	}
	stored, err := s.Sources(ctx, ids)
	return sourcesByID(stored), err
}

func sourcesByID(sources []Source) map[int64]Source {
	byID := make(map[int64]Source, len(sources))
	for _, source := range sources {
		byID[source.ID] = source
	}
	return byID
}

func updateSource(tx SourceWriter, actor Actor, old, source Source) (Event, error) {
	if old.ID != 0 && source.BaseVersion != "" && source.BaseVersion != old.Version() {
		return Event{}, ErrOutdated
	}
	// A source keeps its drive while it keeps its path. Otherwise an edit made while the drive is
	// unmounted would accept the files under the mount point.
	if source.Path == old.Path && old.Mount != "" {
		source.Mount = old.Mount
	}
	if source.Path != old.Path || source.Newest != old.Newest || source.Format != old.Format {
		if err := tx.ClearWeights(source.ID); err != nil {
			return Event{}, err
		}
	}
	return newEvent(actor, SourceEdited, source.subject(), old.values(), source.values()), tx.UpdateSource(source)
}

func (s *Service) validateSource(source Source) error {
	if err := source.validate(); err != nil {
		return err
	}
	if err := s.config.FS.Check(source.Path); err != nil {
		return invalidf("path", "%s: %v", source.Path, err)
	}
	return s.validatePattern(source.Path)
}
