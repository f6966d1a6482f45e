package storage

import (
	"context"
	"path/filepath"
	"slices"
)

// Browse lists one folder in the order of its names, and gives only data files and subfolders.
func (s *servedFolders) Browse(ctx context.Context, folder string) ([]Child, error) {
	return withTimeout(DefaultTimeout, folder, nil, func() ([]Child, error) {
		path, err := s.locate(folder)
		if err == nil {
			err = readFstab().check(path)
		}
		if err != nil {
			return nil, err
		}
		l := lister{volume: s}
		found, err := l.read(ctx, path, l.pattern.start())
		if err != nil {
			return nil, err
		}
		children := make([]Child, 0, len(found))
		for _, c := range found {
			below := filepath.Join(path, c.name)
			if c.meta.IsLink() {
				c.meta, c.err = s.stat(below)
			}
			isFolder := c.meta.Kind.IsDir() && c.asFolder != nil && !s.hides(c.meta)
			if c.err == nil && (isFolder || c.meta.Kind.IsRegular() && c.asFile) {
				children = append(children, Child{
					Name: c.name, Path: below, Folder: isFolder,
					SizeBytes: c.meta.Identity.SizeBytes, ModifiedNS: c.meta.Identity.ModifiedNS,
				})
			}
		}
		return children, nil
	}, nil)
}

// Mount finds the filesystem that holds a location. It is the zero value if that cannot be told.
func (s *servedFolders) Mount(location string) Mount {
	m, _ := withTimeout(DefaultTimeout, location, nil, func() (Mount, error) {
		path, err := s.locate(location)
		if err != nil {
			return Mount{}, err
		}
		return MountOf(path), nil
	}, nil)
	return m
}

// locate picks the served folder in which a relative path, or the folder of a glob, exists.
func (s *servedFolders) locate(location string) (string, error) {
	paths, err := s.candidates(location)
	if err != nil {
		return "", err
	}
	existing := slices.IndexFunc(paths, func(path string) bool {
		_, err := s.stat(path)
		if err != nil && hasGlob(path) {
			base, _ := splitGlob(s, path)
			_, err = s.stat(base)
		}
		return err == nil
	})
	return paths[max(0, existing)], nil
}
