package runs

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
)

// AddSource stores a new source and returns its ID. Its files need not exist yet.
func (s *Service) AddSource(ctx context.Context, source Source) (int64, error) {
	if err := s.check(source); err != nil {
		return 0, err
	}
	var id int64
	err := saveNamed(source, func(named Source) (err error) {
		id, err = s.config.Store.CreateSource(ctx, named)
		return err
	})
	s.board.publish()
	return id, err
}

// EditSource changes a source's name, path and settings. A new path or setting cancels its active
// run, and leaves the source unweighed.
func (s *Service) EditSource(ctx context.Context, source Source) error {
	if err := s.check(source); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.board.publish()
	err := saveNamed(source, func(named Source) error { return s.config.Store.UpdateSource(ctx, named) })
	if err != nil {
		return err
	}
	if j := s.jobs[source.ID]; j != nil && (j.run.Path != source.Path || j.run.Format != source.Format) {
		return s.end(ctx, j, Cancelled, Files{})
	}
	return nil
}

// DeleteSource deletes a source with its runs, and its file if that is a generated sample.
func (s *Service) DeleteSource(ctx context.Context, id int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	source, err := s.config.Store.Source(ctx, id)
	if err != nil {
		return err
	}
	if err := s.config.Store.DeleteSource(ctx, id); err != nil {
		return err
	}
	if j := s.jobs[id]; j != nil {
		s.drop(j, Cancelled)
	}
	if source.SampleFile != "" {
		s.removeSample(source.SampleFile)
	}
	s.board.publish()
	return nil
}

func (s *Service) check(source Source) error {
	if err := source.validate(); err != nil {
		return err
	}
	if err := s.config.FS.Check(source.Path); err != nil {
		return invalidf("path", "%s: %v", source.Path, err)
	}
	return nil
}

// saveNamed gives a source with no name the last part of its path or, if that is taken, all of it.
func saveNamed(source Source, save func(Source) error) error {
	if source.Name = strings.TrimSpace(source.Name); source.Name != "" {
		return save(source)
	}
	var err error
	for _, name := range []string{filepath.Base(source.Path), source.Path} {
		letters := []rune(strings.TrimSpace(name))
		source.Name = string(letters[max(0, len(letters)-MaxNameLength):])
		if err = save(source); !errors.Is(err, ErrNameTaken) {
			break
		}
	}
	return err
}
