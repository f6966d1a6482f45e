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

// globStates are the indexes of the glob segments that the next name may match. len(glob) means that the
// path has matched in full, so that everything below it is included.
type globStates []int

func hasGlob(path string) bool { return strings.ContainsAny(path, "*?[{") }

// splitGlob divides a location into the folder to search, which is empty or ends in a separator, and the
// pattern below it. A folder that exists is taken literally, whatever characters its name has.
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
	last := &segments[len(segments)-1]
	if *last == "" || *last == anyDepth {
		*last = "*"
	}
	return base, slices.DeleteFunc(segments, func(s string) bool { return s == "" || s == "." })
}

func (g glob) valid() bool {
	return !slices.ContainsFunc(g, func(segment string) bool { return !doublestar.ValidatePattern(segment) })
}

func (g glob) start() globStates { return g.withPosition(nil, 0) }

func (g glob) matched(at globStates) bool { return slices.Contains(at, len(g)) }

// advance gives the positions after one more name. A hidden, temporary or companion name matches only a
// segment that asks for such a name: "*.tmp" matches a.tmp, but "*" does not.
func (g glob) advance(at globStates, name string, isData func(string) bool) globStates {
	data := isData(name)
	if g.matched(at) {
		if data {
			return at
		}
		return nil
	}
	var next globStates
	for _, i := range at {
		segment := g[i]
		switch {
		case !data && isData(segment):
		case segment == anyDepth:
			next = g.withPosition(next, i)
		case segment == name || doublestar.MatchUnvalidated(segment, name):
			next = g.withPosition(next, i+1)
		}
	}
	if g.matched(next) {
		return globStates{len(g)}
	}
	return next
}

// withPosition adds position i. If segment i is **, which may match no folder at all, it adds the next
// too.
func (g glob) withPosition(at globStates, i int) globStates {
	for ; !slices.Contains(at, i); i++ {
		at = append(at, i)
		if i == len(g) || g[i] != anyDepth {
			break
		}
	}
	return at
}
