package app

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
)

// AddSource stores a new source and returns its ID. Its files need not exist yet.
func (s *Service) AddSource(ctx context.Context, source Source) (int64, error) {
	source.ID = 0
	return s.saveNamed(ctx, source)
}

// EditSource changes a source. A new path or setting cancels its active run, and leaves the source
// unweighed. Only a new path makes it forget its mount point.
func (s *Service) EditSource(ctx context.Context, source Source) error {
	if source.ID == 0 {
		return ErrNotFound
	}
	_, err := s.saveNamed(ctx, source)
	return err
}

// saveNamed gives a source with no name the last part of its path or, if that is taken, all of it.
func (s *Service) saveNamed(ctx context.Context, source Source) (id int64, err error) {
	if err := s.validateSource(source); err != nil {
		return 0, err
	}
	source.Group, source.Mount = strings.TrimSpace(source.Group), s.config.FS.Mount(source.Path).Point
	names := []string{source.Name}
	if strings.TrimSpace(source.Name) == "" {
		names = []string{filepath.Base(source.Path), source.Path}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range names {
		source.Name = fitName(name)
		saved := []Source{source}
		if err = s.save(ctx, saved); !errors.Is(err, ErrNameTaken) {
			return saved[0].ID, err
		}
	}
	return 0, err
}

// fitName keeps the end of a name that is too long, as that tells paths apart.
func fitName(name string) string {
	letters := []rune(strings.TrimSpace(name))
	return string(letters[max(0, len(letters)-MaxNameLength):])
}

// save needs s.mu.
func (s *Service) save(ctx context.Context, sources []Source) (err error) {
	if err := s.config.Store.SaveSources(ctx, sources); err != nil {
		return err
	}
	defer s.progress.publish()
	for _, source := range sources {
		j := s.jobs[source.ID]
		if j != nil && (!j.run.MatchesSource(source) || !samePolicy(j.source.Landing, source.Landing)) {
			j.run.ListingDigest = "" // A watch starts again under the new settings.
			err = errors.Join(err, s.end(ctx, j, Cancelled, Files{}))
		}
		s.setWatch(source)
	}
	return err
}

// SetGroup moves sources to a group, or out of any if it is "".
func (s *Service) SetGroup(ctx context.Context, ids []int64, group string) error {
	if err := checkText("group", group, MaxNameLength); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	sources, err := s.config.Store.Sources(ctx, ids)
	if err != nil {
		return err
	}
	for i := range sources {
		sources[i].Group = strings.TrimSpace(group)
	}
	defer s.progress.publish()
	return s.config.Store.SaveSources(ctx, sources)
}

// DeleteSources deletes sources with their runs, samples and uploads, and returns how many there were.
func (s *Service) DeleteSources(ctx context.Context, ids []int64) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sources, err := s.config.Store.Sources(ctx, ids)
	if err != nil {
		return 0, err
	}
	if err := s.deleteFromStore(ctx, ids, sources); err != nil {
		return 0, err
	}
	for _, source := range sources {
		s.setWatch(Source{ID: source.ID})
		s.lastLanded.Delete(source.ID)
		if j := s.jobs[source.ID]; j != nil {
			s.drop(j, Cancelled)
		}
		if source.ManagedFile != "" {
			s.removeManaged(source.ManagedFile)
		}
	}
	s.progress.publish()
	return len(sources), nil
}

func (s *Service) validateSource(source Source) error {
	if err := source.validate(); err != nil {
		return err
	}
	if err := s.config.FS.Check(source.Path); err != nil {
		return invalidf("path", "%s: %v", source.Path, err)
	}
	return nil
}
