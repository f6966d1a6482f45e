package storage

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// DataFolder is where a server keeps its own files.
type DataFolder struct {
	// Path is made if it is missing. Empty means that there is no such folder.
	Path string
	// Open names the subfolders that may be read. They need not exist yet.
	Open []string
}

// servedFolders is the part of the local filesystem that a server may read: what lies below its
// folders, other than hidden names and its data folder, and the open subfolders of that data folder.
// Relative paths are looked for in each served folder; the paths of entries are absolute.
type servedFolders struct {
	// named holds the rules under the names that the user gave, real under those with no links.
	named, real rules
	dataNode    string
	plain       plainFolders
}

func (s *servedFolders) setDataFolder(data DataFolder) (err error) {
	if err := os.MkdirAll(data.Path, 0o700); err != nil {
		return err
	}
	var meta metadata
	if s.named.data, s.real.data, meta, err = locateFolder(data.Path); err != nil {
		return err
	}
	s.dataNode = meta.identity.Node
	for _, name := range data.Open {
		if below, ok := relative(s.named.data, name); ok {
			name = below
		}
		if !filepath.IsLocal(name) || filepath.Clean(name) == "." {
			return fmt.Errorf("%s is not one of its subfolders", name)
		}
		s.named.open = append(s.named.open, filepath.Join(s.named.data, name))
		s.real.open = append(s.real.open, filepath.Join(s.real.data, name))
	}
	return nil
}

func (s *servedFolders) addDir(dir string) error {
	named, resolved, _, err := locateFolder(dir)
	if err != nil || slices.Contains(s.real.dirs, resolved) {
		return err
	}
	s.named.dirs = append(s.named.dirs, named)
	s.real.dirs = append(s.real.dirs, resolved)
	if _, _, ok := s.real.rootOf(resolved); !ok {
		return Errorf(StatusNotServed, "it is in the data folder, which is private; choose another folder with --data")
	}
	return nil
}

func locateFolder(path string) (absolute, resolved string, meta metadata, err error) {
	if absolute, err = filepath.Abs(path); err != nil {
		return "", "", meta, err
	}
	if resolved, err = filepath.EvalSymlinks(absolute); err != nil {
		return "", "", meta, err
	}
	if meta, err = stat(resolved); err == nil && !meta.kind.IsDir() {
		err = Errorf(StatusNotRegular, "it is not a folder")
	}
	return absolute, resolved, meta, err
}

// List implements [FS].
func (s *servedFolders) List(ctx context.Context, location string) []Entry {
	return s.list(ctx, location, false)
}

// ListAll implements [FS]. It gives the names and sizes of hidden temporary files, which Open refuses.
func (s *servedFolders) ListAll(ctx context.Context, location string) []Entry {
	return s.list(ctx, location, true)
}

func (s *servedFolders) list(ctx context.Context, location string, companions bool) []Entry {
	paths, err := s.candidates(location)
	if err != nil {
		return []Entry{{Path: location, Err: err}}
	}
	var entries []Entry
	var foundAt string
	for _, path := range paths {
		here := list(ctx, s, path, companions)
		switch absent := here[0].Path == path && HasStatus(here[0].Err, StatusMissing, StatusNoMatch); {
		case ctx.Err() != nil:
			return []Entry{{Path: location, Err: ctx.Err()}}
		case !absent && foundAt != "":
			return []Entry{{Path: location, Err: Errorf(StatusUnsupported, "could be %s or %s; give the full path", foundAt, path)}}
		case !absent:
			entries, foundAt = here, path
		case entries == nil:
			entries = here
		}
	}
	return entries
}

// Open implements [FS].
func (s *servedFolders) Open(ctx context.Context, path string) (File, error) {
	if !filepath.IsAbs(path) {
		var err error
		if path, err = s.locate(path); err != nil {
			return nil, err
		}
	}
	if short, found := s.shortcutTo(filepath.Clean(path)); found {
		// A link fails here, and the long way then follows it or names the cause.
		if file, err := openFile(ctx, short, filepath.Clean(path)); err == nil {
			return file, nil
		}
	}
	return openFile(ctx, s, path)
}

// candidates are the absolute paths in bounds that a location may stand for.
func (s *servedFolders) candidates(location string) (paths []string, refusal error) {
	if location == "" {
		return nil, Errorf(StatusNotServed, "the path is empty; name a file, a folder or a glob")
	}
	bases := s.named.dirs
	if filepath.IsAbs(location) {
		bases = []string{""}
	}
	if len(bases) == 0 {
		return nil, Errorf(StatusNotServed, "is no %s:// location, and no folder is served", strings.Join(Schemes(), ":// or "))
	}
	mayExist := false
	for _, base := range bases {
		path := filepath.Join(base, location)
		if _, _, err := s.resolve(path); HasStatus(err, StatusNotServed) {
			refusal = cmp.Or(refusal, err)
		} else if !slices.Contains(paths, path) {
			paths = append(paths, path)
			mayExist = mayExist || !isMissing(err) || hasGlob(location)
		}
	}
	if refusal != nil && !mayExist {
		return nil, refusal
	}
	return paths, nil
}

// stat and open first work out where the links lead, and then go there by a way that follows
// none. A link that is swapped in between makes them fail.
func (s *servedFolders) stat(path string) (metadata, error) {
	root, below, err := s.resolve(path)
	if err != nil {
		return metadata{}, err
	}
	return statDirect(root, below)
}

func (s *servedFolders) open(path string) (*handle, error) {
	root, below, err := s.resolve(path)
	if err != nil {
		return nil, err
	}
	return openDirect(root, below)
}

func (s *servedFolders) hides(folder metadata) bool { return folder.identity.Node == s.dataNode }
