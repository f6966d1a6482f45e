package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/s3"
)

// servedStorage is what a server or a worker may read: some folders, and some prefixes in object storage.
type servedStorage struct {
	*s3.FS
	folders  *storage.Served
	prefixes []string
}

func newServedStorage(places []string, data storage.DataFolder) (*servedStorage, error) {
	dirs := slices.DeleteFunc(slices.Clone(places), storage.IsRemote)
	s := &servedStorage{prefixes: slices.DeleteFunc(slices.Clone(places), func(place string) bool { return !storage.IsRemote(place) })}
	// Prefixes alone do not bring the working directory with them.
	newServed := storage.NewServed
	if len(dirs) == 0 && len(s.prefixes) > 0 {
		newServed = func(_ []string, data storage.DataFolder) (*storage.Served, error) { return storage.NewServedData(data) }
	}
	var err error
	if s.folders, err = newServed(dirs, data); err != nil {
		return nil, err
	}
	if s.FS, err = s3.NewServed(s.folders, s.prefixes); err != nil {
		return nil, fmt.Errorf("a prefix to serve %w", err)
	}
	return s, nil
}

// places lists the folders, and then the prefixes.
func (s *servedStorage) places() []string { return slices.Concat(s.folders.Dirs(), s.prefixes) }

func (s *servedStorage) Check(location string) error {
	if storage.IsRemote(location) {
		return s.FS.Check(location)
	}
	return s.folders.Check(location)
}

func (s *servedStorage) Mount(location string) storage.Mount {
	if storage.IsRemote(location) {
		return storage.MountOf(location)
	}
	return s.folders.Mount(location)
}

func (s *servedStorage) Browse(ctx context.Context, folder string) ([]storage.Child, error) {
	if storage.IsRemote(folder) {
		return s.FS.Browse(ctx, folder)
	}
	return s.folders.Browse(ctx, folder)
}
