package storage

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const anyDepth = "**"

// glob is a pattern below a folder, one segment a level. Matching level by level lets a listing
// pass over folders that cannot match, and report those that could but cannot be read.
type glob []string

// places are the segments that the next name may match, in order. len(glob) stands for a path that
// has matched in full, so that everything below it is taken.
type places []int

func hasGlob(path string) bool { return strings.ContainsAny(path, "*?[{") }

// splitGlob parts a location into the folder to search, which is empty or ends in a separator, and
// the pattern below it. A folder that exists is taken literally, whatever characters its name has.
func splitGlob(v volume, location string) (base string, pattern glob) {
	segments := strings.Split(filepath.ToSlash(location), "/")
	for len(segments) > 1 {
		folder := location[:len(base)+len(segments[0])+1]
		if hasGlob(segments[0]) {
			if _, err := v.stat(folder); err != nil {
				break
			}
		}
		base, segments = folder, segments[1:]
	}
	// Matching a folder takes all that it holds, so "a/**" is "a/*" and "*/" is "*/*".
	if last := &segments[len(segments)-1]; *last == "" || *last == anyDepth {
		*last = "*"
	}
	return base, slices.DeleteFunc(segments, func(s string) bool { return s == "" || s == "." })
}

func (g glob) valid() bool {
	return !slices.ContainsFunc(g, func(segment string) bool { return !doublestar.ValidatePattern(segment) })
}

func (g glob) start() places { return g.including(nil, 0) }

func (g glob) matched(at places) bool { return slices.Contains(at, len(g)) }

// advance steps over one name. A name that is not data passes only a segment that spells out what
// marks it so: "*.tmp" takes a.tmp, but "*" does not.
func (g glob) advance(at places, name string, isData func(string) bool) places {
	data := isData(name)
	if g.matched(at) {
		if data {
			return at
		}
		return nil
	}
	var next places
	for _, i := range at {
		switch segment := g[i]; {
		case !data && isData(segment):
		case segment == anyDepth:
			next = g.including(next, i)
		case segment == name || doublestar.MatchUnvalidated(segment, name):
			next = g.including(next, i+1)
		}
	}
	if g.matched(next) {
		return places{len(g)}
	}
	return next
}

// including adds place i and, since ** may match no folder at all, the places that follow from it.
func (g glob) including(at places, i int) places {
	for ; !slices.Contains(at, i); i++ {
		at = append(at, i)
		if i == len(g) || g[i] != anyDepth {
			break
		}
	}
	return at
}

// Matches reports whether a location would take a file at a path in one of the folders that were listed
// for it. The path may be absolute where the location is not.
func Matches(location, path string) bool {
	slashed := func(p string) string { return "/" + strings.TrimPrefix(filepath.ToSlash(filepath.Clean(p)), "/") }
	location, path = slashed(location), slashed(path)
	if location == "/." || location == "/" || strings.Contains(path+"/", location+"/") {
		return true
	}
	return doublestar.MatchUnvalidated("**"+location, path[1:]) || doublestar.MatchUnvalidated("**"+location+"/**", path[1:])
}
