package storage

import (
	"context"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"

	"github.com/weighbridge/weighbridge/measure/storage/filename"
	"github.com/weighbridge/weighbridge/measure/storage/internal/osfile"
)

const (
	// minCachedNames leaves out the folders that take under a millisecond to read.
	minCachedNames = 1000
	maxCachedNames = 2_000_000
)

// folderNames is the sorted names in one version of a folder. Listings share it, and must not change it.
type folderNames struct {
	all []string
	// companions are the names that have a role, and partLists those of them that list the parts of a delivery.
	companions, partLists func() []string
	// identity is the folder's from before readAt, when the reading began.
	identity osfile.Identity
	readAt   time.Time
	// isStable says that the names hold for as long as the identity does, which only a local disk promises.
	isStable bool

	kindsOnce sync.Once
	irregular map[string]bool
}

func readNames(folder *osfile.Handle, meta osfile.Metadata) (*folderNames, error) {
	names := &folderNames{identity: meta.Identity, readAt: time.Now(), isStable: isSettled(meta)}
	all, err := folder.Names(osfile.AllNames)
	slices.Sort(all)
	having := func(test func(string) bool) func() []string {
		return sync.OnceValue(func() (found []string) {
			for _, name := range all {
				if test(name) && roleOf(name) != Data {
					found = append(found, name)
				}
			}
			return found
		})
	}
	names.all, names.companions, names.partLists = all, having(func(string) bool { return true }), having(filename.ListsParts)
	return names, err
}

// nameFilter is literal text of a glob, which rules out most names far sooner than matching them would.
// The zero value passes every name.
type nameFilter struct {
	prefix, inner string
	// ending is asked only of the names that are known to be files.
	ending string
}

type endingKey struct{}

// WithNameEnding says that a glob's own folder has no wanted files but those whose names end so. Listing a
// large folder may then leave the others out. It is for patterns that say more than a glob can.
func WithNameEnding(ctx context.Context, ending string) context.Context {
	return context.WithValue(ctx, endingKey{}, ending)
}

// filter passes at least the names that the glob can match next.
func (g glob) filter(at globStates) (f nameFilter) {
	if len(at) != 1 || g.matched(at) {
		return f
	}
	// A name that is the segment itself matches too, and holds all of this text.
	rest := g[at[0]]
	for isFirst := true; rest != ""; isFirst = false {
		end := strings.IndexAny(rest, `*?[{\`)
		if end < 0 {
			end = len(rest)
		}
		if isFirst {
			f.prefix = rest[:end]
		} else if end > len(f.inner) {
			f.inner = rest[:end]
		}
		rest = afterWildcard(rest[end:])
	}
	return f
}

// afterWildcard skips the wildcard that a pattern starts with. It gives up, with "", at alternatives and escapes.
func afterWildcard(pattern string) string {
	if strings.HasPrefix(pattern, "*") || strings.HasPrefix(pattern, "?") {
		return pattern[1:]
	}
	class, rest, _ := strings.Cut(pattern, "]")
	if strings.HasPrefix(class, "[") && !strings.Contains(class, `\`) {
		return rest
	}
	return ""
}

func (n *folderNames) withPrefix(prefix string) []string {
	start, _ := slices.BinarySearch(n.all, prefix)
	rest := n.all[start:]
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i], prefix) })]
}

// passing takes the open folder that has these names.
func (n *folderNames) passing(f nameFilter, folder *osfile.Handle) (names []string) {
	candidates := n.withPrefix(f.prefix)
	var notFiles map[string]bool
	// Finding the subfolders is worth it only if the glob has no other text to go by.
	if f.ending == "" || f.prefix != "" || f.inner != "" || len(candidates) < minCachedNames {
		f.ending = ""
	} else {
		notFiles = n.notFiles(folder)
	}
	if f.inner == "" && f.ending == "" {
		return candidates
	}
	for _, name := range candidates {
		if strings.Contains(name, f.inner) && (strings.HasSuffix(name, f.ending) || notFiles[name]) {
			names = append(names, name)
		}
	}
	return names
}

func (n *folderNames) notFiles(folder *osfile.Handle) map[string]bool {
	n.kindsOnce.Do(func() {
		n.irregular = map[string]bool{}
		for _, name := range n.all {
			if meta, err := folder.Lstat(name); err != nil && !isMissing(err) || !meta.Kind.IsRegular() && err == nil {
				n.irregular[name] = true
			}
		}
	})
	return n.irregular
}

// namesByFolder saves each of thousands of sources in one large folder from reading it again.
var namesByFolder nameCache

// nameCache has the latest names of large folders, by the folder's node.
type nameCache struct {
	mu      sync.Mutex
	folders map[string]*cachedNames
	size    int
}

type cachedNames struct {
	// reading makes the listings that meet a new version of the folder wait for the first of them.
	reading sync.Mutex
	names   *folderNames
}

// get reads the names of an open folder, whose metadata is meta, unless isFresh accepts those in the cache.
func (c *nameCache) get(folder *osfile.Handle, meta osfile.Metadata, isFresh func(*folderNames) bool) (*folderNames, error) {
	c.mu.Lock()
	cached := c.folders[meta.Identity.Node]
	c.mu.Unlock()
	if cached != nil {
		cached.reading.Lock()
		defer cached.reading.Unlock()
		if isFresh(cached.names) {
			return cached.names, nil
		}
	}
	names, err := readNames(folder, meta)
	if err != nil || cached == nil && len(names.all) < minCachedNames {
		return names, err
	}
	names.isStable = names.isStable && folder.OnLocalDisk()

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.folders == nil || c.size > maxCachedNames {
		c.folders, c.size = map[string]*cachedNames{}, 0
	}
	c.size += len(names.all)
	if cached == nil {
		c.folders[meta.Identity.Node] = &cachedNames{names: names}
	} else {
		c.size -= len(cached.names.all)
		cached.names = names
	}
	return names, nil
}

// isSettled is false for a folder that changed within the last tick of the file clock, since a second change
// in the same tick would leave its identity as it is.
func isSettled(folder osfile.Metadata) bool {
	return folder.ChangedNS != 0 && time.Since(time.Unix(0, folder.ChangedNS)) > clockTick(folder.ChangedNS)
}

// clockTick is how coarse the clock that gave a file's time may be.
func clockTick(timeNS int64) time.Duration {
	if timeNS%int64(time.Second) == 0 {
		return 2 * time.Second
	}
	return 50 * time.Millisecond
}
