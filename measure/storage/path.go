package storage

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// CommonFolder is the deepest folder that holds all of some files. It ends with a separator, or is "".
func CommonFolder(paths []string) (folder string) {
	for i, path := range paths {
		if i == 0 {
			folder, _ = filepath.Split(path)
		}
		for !strings.HasPrefix(path, folder) {
			folder, _ = filepath.Split(folder[:len(folder)-1])
		}
	}
	return folder
}

// Matches reports whether a file at path would belong to a location. The path must be in a folder that a
// listing of the location searched, and may be absolute where the location is relative.
func Matches(location, path string) bool {
	slashed := func(p string) string { return "/" + strings.TrimPrefix(filepath.ToSlash(filepath.Clean(p)), "/") }
	location = slashed(location)
	path = slashed(path)
	if location == "/." || location == "/" || strings.Contains(path+"/", location+"/") {
		return true
	}
	return doublestar.MatchUnvalidated("**"+location, path[1:]) ||
		doublestar.MatchUnvalidated("**"+location+"/**", path[1:])
}

// Clean is filepath.Clean, except that a URL keeps its two slashes.
func Clean(location string) string {
	if !IsURL(location) {
		return filepath.Clean(location)
	}
	scheme := schemeOf(location)
	return scheme + ":/" + path.Clean(filepath.ToSlash(location[len(scheme+":"):]))
}

// RestoreURLs gives back the second slash to each URL in a text. The functions of path/filepath drop it.
func RestoreURLs(text string) string {
	for scheme := range drivers {
		text = strings.ReplaceAll(text, scheme+"://", scheme+":/")
		text = strings.ReplaceAll(text, scheme+":/", scheme+"://")
	}
	return text
}
