package storage

import (
	"cmp"
	"context"
	"hash/maphash"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weighbridge/weighbridge/measure/storage/internal/osfile"
)

// Trace records what listings cost, and the few paths at which their next change is likeliest to show: the
// newest and the last file, and the newest and the last folder with those above them.
type Trace struct {
	asOf  time.Time
	steps atomic.Int64

	// mu is needed because a listing that timed out may still be running.
	mu   sync.Mutex
	seen []observation
}

type traceKey struct{}

// WithTrace returns a context whose listings are recorded in the Trace. They need only show the changes from
// before asOf, so those of many sources in one large folder can share a reading of it that began later.
func WithTrace(ctx context.Context, asOf time.Time) (context.Context, *Trace) {
	trace := &Trace{asOf: asOf}
	return context.WithValue(ctx, traceKey{}, trace), trace
}

func traceOf(ctx context.Context) *Trace {
	trace, _ := ctx.Value(traceKey{}).(*Trace)
	return trace
}

// Steps is the work of the listings. In a store a step is a request, and elsewhere about the work of one file.
func (t *Trace) Steps() int64 { return t.steps.Load() }

// stepsOfFolder is the work of opening a folder and choosing among its names. The reading of a large folder
// is left out, since all its sources share that.
func stepsOfFolder(names *folderNames, filter nameFilter) int64 {
	const opening, readsPerStep, comparisonsPerStep = 10, 4, 200
	if len(names.all) >= minCachedNames {
		return int64(opening + len(names.withPrefix(filter.prefix))/comparisonsPerStep)
	}
	return int64(opening + len(names.all)/readsPerStep)
}

// Changed reports, at the price of a few system calls, whether the listings are likely to differ as of that time.
// False proves nothing: it misses a write to an older file, and anything in a store. It hangs if the mount does.
func (t *Trace) Changed(asOf time.Time) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i := range t.seen {
		if t.seen[i].changed(asOf) {
			return true
		}
	}
	return false
}

// add does nothing to a nil Trace. Of two observations of a path it keeps the first, which hides no change.
func (t *Trace) add(o observation) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.ContainsFunc(t.seen, func(other observation) bool { return other.path == o.path && other.filter == o.filter }) {
		t.seen = append(t.seen, o)
	}
}

// addListing takes the folders that a listing read, each before those below it, and the entries that it found.
func (t *Trace) addListing(folders []observation, entries []Entry) {
	if t == nil || len(folders) == 0 {
		return
	}
	newest := slices.MaxFunc(folders, func(a, b observation) int { return cmp.Compare(a.modifiedNS, b.modifiedNS) })
	for _, folder := range folders {
		if folder.holds(newest.path) || folder.holds(folders[len(folders)-1].path) {
			t.add(folder)
		}
	}
	var newestFile, lastFile *Entry
	for i := range entries {
		if entries[i].Err == nil {
			lastFile = &entries[i]
			if newestFile == nil || lastFile.Identity.ModifiedNS >= newestFile.Identity.ModifiedNS {
				newestFile = lastFile
			}
		}
	}
	if lastFile != nil {
		t.add(observation{path: newestFile.Path, identity: osfile.Identity(newestFile.Identity)})
		t.add(observation{path: lastFile.Path, identity: osfile.Identity(lastFile.Identity)})
	}
}

// observation is the state in which a listing found a path.
type observation struct {
	path     string
	identity osfile.Identity
	absent   bool

	// The other fields are for folders.
	volume     volume
	modifiedNS int64
	// isShared says that most names in the folder are not the listing's. The folder then counts as changed
	// only when the names that pass the filter no longer have that hash.
	isShared bool
	filter   nameFilter
	hash     uint64
}

func observeFolder(v volume, path string, names *folderNames, filter nameFilter, passing []string) observation {
	o := observation{path: path, identity: names.lastingIdentity(), volume: v, modifiedNS: names.identity.ModifiedNS}
	if len(names.all) >= minCachedNames && len(passing) < len(names.all)/2 {
		o.isShared, o.filter, o.hash = true, filter, hashNames(passing)
	}
	return o
}

// lastingIdentity is the zero value, which differs from any other, if the folder was read so soon after a change
// that a second one might not show. A file server's clock may be ahead of ours.
func (n *folderNames) lastingIdentity() osfile.Identity {
	if n.readAt.Sub(time.Unix(0, n.identity.ModifiedNS)).Abs() > clockTick(n.identity.ModifiedNS) {
		return n.identity
	}
	return osfile.Identity{}
}

var namesSeed = maphash.MakeSeed()

func hashNames(names []string) (sum uint64) {
	for _, name := range names {
		sum += maphash.String(namesSeed, name)
	}
	return sum
}

// holds reports whether path is this folder, or was reached through it.
func (o observation) holds(path string) bool {
	separator := string(os.PathSeparator)
	return path == o.path || o.path == "." || strings.HasPrefix(path, strings.TrimSuffix(o.path, separator)+separator)
}

func (o *observation) changed(asOf time.Time) bool {
	meta, err := osfile.Stat(o.path)
	switch {
	case err != nil || o.absent:
		return (err != nil) != o.absent
	case meta.Identity == o.identity:
		return false
	case !o.isShared:
		return true
	}
	folder, err := o.volume.open(o.path)
	if err != nil {
		return true
	}
	defer func() { _ = folder.Close() }()
	meta, err = folder.Stat()
	if err != nil {
		return true
	}
	names, err := namesByFolder.get(folder, meta, func(cached *folderNames) bool { return cached.readAt.After(asOf) })
	if err != nil || hashNames(names.passing(o.filter, folder)) != o.hash {
		return true
	}
	o.identity = names.lastingIdentity()
	return false
}
