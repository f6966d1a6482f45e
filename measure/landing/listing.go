package landing

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

// listing is the files that one poll found at one location.
type listing struct {
	location string
	data     []storage.Entry
	// base is the deepest folder that contains all that the location can match.
	base string
	// isFolder says that the location includes everything below base.
	isFolder bool
	// isSingle says that the location stands for one file: the newest, or the one that it names.
	isSingle bool
	// isFile says that the location names one file.
	isFile bool
	// named has every entry by its clean path. sums are the checksum lists.
	named           map[string]storage.Entry
	sums, manifests []storage.Entry
}

// classify sets base and the kind of the location. It goes by the data's paths, which may be absolute
// where the location is relative.
func (l *listing) classify(newest bool) {
	location := filepath.Clean(l.location)
	first := l.data[0].Path
	l.base = filepath.Dir(first)
	if len(l.data) == 1 && location != "." && endsWith(first, location) {
		l.isSingle, l.isFile = true, true
		return
	}
	literal := location
	for strings.ContainsAny(literal, "*?[{") && !strings.Contains(first, literal) {
		literal = filepath.Dir(literal)
	}
	l.isFolder = literal == location && !newest
	l.isSingle = newest
	containsAll := func() bool {
		return !slices.ContainsFunc(l.data, func(e storage.Entry) bool { return !l.contains(e.Path) })
	}
	for l.base != filepath.Dir(l.base) && (!endsWith(l.base, literal) || !containsAll()) {
		l.base = filepath.Dir(l.base)
	}
}

// endsWith reports whether path equals tail, or is tail with folders put in front.
func endsWith(path, tail string) bool {
	return tail == "." || path == tail || strings.HasSuffix(path, string(filepath.Separator)+tail)
}

func (l *listing) contains(path string) bool {
	rest, found := strings.CutPrefix(path, l.base)
	if found && filepath.IsAbs(path) && rest != "" && os.IsPathSeparator(rest[0]) {
		return true // Both paths are clean, which spares the slower filepath.Rel.
	}
	below, err := filepath.Rel(l.base, path)
	return err == nil && filepath.IsLocal(below)
}

// matches reports whether the location includes a path. The path must be in a folder that was listed.
func (l *listing) matches(path string) bool {
	return l.isFolder || storage.Matches(l.location, path)
}

// separateCompanions removes from the data, and returns, any marker or checksum list that the policy names
// but whose name looks like data. It also fills in sums and manifests.
func (l *listing) separateCompanions(policy Policy) (companions []storage.Entry) {
	isCompanion := map[string]bool{}
	for _, e := range l.data {
		for _, path := range l.markerPaths(policy.Marker, e.Path) {
			isCompanion[path] = true
		}
	}
	list := policy.checksumFile()
	if list != "" {
		for _, e := range l.data {
			isCompanion[e.Path] = isCompanion[e.Path] || endsWith(e.Path, filepath.Clean(list))
		}
	}
	l.data = slices.DeleteFunc(l.data, func(e storage.Entry) bool {
		if isCompanion[e.Path] {
			companions = append(companions, e)
		}
		return isCompanion[e.Path]
	})
	for _, e := range l.named {
		switch e.Role {
		case storage.Checksums:
			l.sums = append(l.sums, e)
		case storage.Manifest:
			l.manifests = append(l.manifests, e)
		default:
		}
	}
	byPath := func(a, b storage.Entry) int { return strings.Compare(a.Path, b.Path) }
	slices.SortFunc(l.sums, byPath)
	slices.SortFunc(l.manifests, byPath)
	return companions
}

// has reports whether the listing found a file, data or not.
func (l *listing) has(path string) bool {
	e, found := l.named[path]
	return found && e.Err == nil
}

// wouldInclude reports whether an absent file would be part of the delivery if it arrived.
func (l *listing) wouldInclude(path string) bool {
	below, err := filepath.Rel(l.base, path)
	if l.has(path) || err != nil || !filepath.IsLocal(below) || l.isSingle || !filename.IsData(filepath.ToSlash(below)) {
		return false
	}
	return l.matches(path)
}
