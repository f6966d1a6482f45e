package storage

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/storage/internal/osfile"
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
	// named has the rules with paths as the user gave them, and real with their links resolved.
	named, real rules
	// dataNode is the Identity.Node of the data folder.
	dataNode  string
	shortcuts shortcutCache
}

func (s *servedFolders) setDataFolder(data DataFolder) (err error) {
	if err := os.MkdirAll(data.Path, 0o700); err != nil {
		return err
	}
	var meta osfile.Metadata
	s.named.data, s.real.data, meta, err = locateFolder(data.Path)
	if err != nil {
		return err
	}
	s.dataNode = meta.Identity.Node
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

func locateFolder(path string) (absolute, resolved string, meta osfile.Metadata, err error) {
	absolute, err = filepath.Abs(path)
	if err != nil {
		return "", "", meta, err
	}
	resolved, err = filepath.EvalSymlinks(absolute)
	if err != nil {
		return "", "", meta, err
	}
	meta, err = osfile.Stat(resolved)
	if err == nil && !meta.Kind.IsDir() {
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

func (s *servedFolders) list(ctx context.Context, location string, allCompanions bool) []Entry {
	paths, err := s.candidates(location)
	if err != nil {
		return []Entry{{Path: location, Err: err}}
	}
	var entries []Entry
	var foundAt string
	for _, path := range paths {
		here := list(ctx, s, path, allCompanions)
		absent := here[0].Path == path && HasStatus(here[0].Err, StatusMissing, StatusNoMatch)
		switch {
		case ctx.Err() != nil:
			return []Entry{{Path: location, Err: ctx.Err()}}
		case !absent && foundAt != "":
			err := Errorf(StatusUnsupported, "could be %s or %s; give the full path", foundAt, path)
			return []Entry{{Path: location, Err: err}}
		case !absent:
			entries, foundAt = here, path
			s.setRoot(entries, location, path)
		case entries == nil:
			entries = here
		}
	}
	return entries
}

// setRoot notes under which served folder a relative location became path.
func (s *servedFolders) setRoot(entries []Entry, location, path string) {
	root := slices.IndexFunc(s.named.dirs, func(dir string) bool { return filepath.Join(dir, location) == path })
	if root < 0 || filepath.IsAbs(location) {
		return
	}
	for i := range entries {
		entries[i].Root = s.named.dirs[root]
	}
}

// Open implements [FS].
func (s *servedFolders) Open(ctx context.Context, path string) (File, error) {
	if !filepath.IsAbs(path) {
		var err error
		path, err = s.locate(path)
		if err != nil {
			return nil, err
		}
	}
	if short, found := s.shortcutTo(filepath.Clean(path)); found {
		// The shortcut fails for a link, which the full check below then follows or refuses.
		if file, err := openFile(ctx, short, filepath.Clean(path)); err == nil {
			return file, nil
		}
	}
	return openFile(ctx, s, path)
}

// candidates lists the served absolute paths that a location may stand for: one for each served folder, if
// the location is relative.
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
		_, _, err := s.resolve(path)
		if HasStatus(err, StatusNotServed) {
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

// stat resolves the links in a path, and then reaches the result without following any, so that a link
// swapped in meanwhile makes it fail. open does the same.
func (s *servedFolders) stat(path string) (osfile.Metadata, error) {
	root, below, err := s.resolve(path)
	if err != nil {
		return osfile.Metadata{}, err
	}
	return osfile.StatDirect(root, below)
}

func (s *servedFolders) open(path string) (*osfile.Handle, error) {
	root, below, err := s.resolve(path)
	if err != nil {
		return nil, err
	}
	return osfile.OpenDirect(root, below)
}

func (s *servedFolders) hides(folder osfile.Metadata) bool { return folder.Identity.Node == s.dataNode }
