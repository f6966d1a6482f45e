package storage

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Served is the FS of a server or a worker. It reads only below its roots, which are local folders
// and URL prefixes, and in the open subfolders of its data folder. It never opens a hidden name.
type Served struct {
	router
	folders *servedFolders
	// urls are the served prefixes as the user wrote them.
	urls []string
}

// NewServed fails unless each of roots is a folder or a URL prefix. No roots means the working directory.
func NewServed(roots []string, data DataFolder) (*Served, error) {
	s, err := NewServedData(data)
	if err != nil {
		return nil, err
	}
	if len(roots) == 0 {
		roots = []string{"."}
	}
	for _, root := range roots {
		if _, isPrefix := DriverOf(root); isPrefix {
			s.urls = append(s.urls, root)
		} else if err := s.folders.addDir(root); err != nil {
			return nil, fmt.Errorf("cannot serve %s: %w", root, classify(err))
		}
	}
	for _, url := range s.urls {
		prefix, err := s.normalize(url)
		if err != nil {
			return nil, fmt.Errorf("a prefix to serve %w", err)
		}
		s.prefixes = append(s.prefixes, asFolder(prefix))
	}
	return s, nil
}

// NewServedData serves nothing but the open subfolders of the data folder.
func NewServedData(data DataFolder) (*Served, error) {
	folders := &servedFolders{}
	if data.Path != "" {
		if err := folders.setDataFolder(data); err != nil {
			return nil, fmt.Errorf("data folder %s: %w", data.Path, withoutPath(err))
		}
	}
	return &Served{router: router{local: folders, restricted: true}, folders: folders}, nil
}

// Dirs lists the served local folders, as absolute paths.
func (s *Served) Dirs() []string { return slices.Clone(s.folders.named.dirs) }

// Roots lists the served folders, and then the served prefixes.
func (s *Served) Roots() []string { return slices.Concat(s.Dirs(), s.urls) }

// Check fails with StatusNotServed if a location may not be read. The location need not exist.
func (s *Served) Check(location string) error {
	if s.backendOf(location) != nil {
		_, err := s.admit(location)
		return err
	}
	_, err := s.folders.candidates(location)
	return err
}

// Browse lists the data files and subfolders of one folder, in the order of their names.
func (s *Served) Browse(ctx context.Context, folder string) ([]Child, error) {
	backend := s.backendOf(folder)
	if backend == nil {
		return s.folders.Browse(ctx, folder)
	}
	normal, err := s.admit(folder)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, DefaultTimeout, ErrStalled)
	defer cancel()
	children, err := backend.Browse(ctx, normal)
	slices.SortFunc(children, func(a, b Child) int { return strings.Compare(a.Name, b.Name) })
	return children, err
}

// Mount finds the filesystem that holds a location. It is the zero value if that cannot be told.
func (s *Served) Mount(location string) Mount {
	if s.backendOf(location) != nil {
		return MountOf(location)
	}
	return s.folders.Mount(location)
}
