package storage

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/weighbridge/weighbridge/measure/storage/filename"
	"github.com/weighbridge/weighbridge/measure/storage/internal/osfile"
)

func list(ctx context.Context, v volume, location string, allCompanions bool) []Entry {
	l := lister{volume: v, visited: map[string]bool{}, fstab: readFstab(), allCompanions: allCompanions, trace: traceOf(ctx)}
	if err := l.expand(ctx, location); err != nil {
		l.entries = []Entry{{Path: location, Err: err}}
	}
	l.trace.addListing(l.folders, l.entries)
	return append(l.entries, l.companions...)
}

// lister gathers the entries of one location.
type lister struct {
	volume  volume
	pattern glob
	entries []Entry
	fstab   fstab
	// allCompanions asks for every temporary and companion file, and not only manifests and split
	// journals.
	allCompanions bool
	companions    []Entry
	// ancestors are the nodes of the folders being listed, outermost first.
	ancestors []string
	// visited keeps a folder that several links lead to from being listed once for each.
	visited map[string]bool
	// trace may be nil. Otherwise folders has those that were read, in order.
	trace   *Trace
	folders []observation
}

// expand fails when the location as a whole yields nothing.
func (l *lister) expand(ctx context.Context, location string) error {
	if err := cmp.Or(ctx.Err(), l.fstab.check(location)); err != nil {
		return err
	}
	meta, err := l.volume.stat(location)
	namesOneFile := err == nil && !meta.Kind.IsDir() || err != nil && !hasGlob(location)
	if namesOneFile {
		l.trace.add(observation{path: location, identity: meta.Identity, absent: err != nil})
	}
	if l.allCompanions && namesOneFile {
		l.addCompanionsOf(location)
	}
	switch {
	case err == nil && meta.Kind.IsDir():
		return l.search(ctx, location, meta, "holds no data files; hidden, temporary, marker and checksum files do not count")
	case err == nil:
		l.addFile(location, meta)
		return nil
	case !hasGlob(location) && isMissing(err):
		return missingError(ctx, l.volume, location)
	case !hasGlob(location):
		return classify(err)
	}

	base, pattern := splitGlob(l.volume, location)
	if !slices.ContainsFunc(pattern, hasGlob) {
		return classify(err)
	}
	if !pattern.valid() {
		return Errorf(StatusMissing, "does not exist, and is no glob either: each [ or { must close before the next /")
	}
	meta, err = l.volume.stat(orWorkingDir(base))
	if isMissing(err) {
		l.trace.add(observation{path: base, absent: true})
		return Errorf(StatusMissing, "matches nothing, because the folder %s %v", base, missingError(ctx, l.volume, base))
	}
	if err != nil {
		return classify(err)
	}
	l.pattern = pattern
	return l.search(ctx, base, meta, "matches no data files; check the pattern")
}

func (l *lister) search(ctx context.Context, folder string, meta osfile.Metadata, noMatchMessage string) error {
	if err := l.walk(ctx, folder, meta, l.pattern.start()); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(l.entries) == 0 {
		return Errorf(StatusNoMatch, "%s", noMatchMessage)
	}
	return nil
}

// dirEntry is a name in a folder that the pattern matches as a file, or may lead through as a folder.
type dirEntry struct {
	name   string
	meta   osfile.Metadata
	err    error
	asFile bool
	// asFolder is where in the pattern a search of this subfolder starts; nil means that none is needed.
	asFolder globStates
}

// walk lists a folder and its subfolders, in the order of their names. It returns an error only for the
// folder itself; a failure below it becomes an entry.
func (l *lister) walk(ctx context.Context, folder string, meta osfile.Metadata, at globStates) error {
	node := meta.Identity.Node
	if slices.Contains(l.ancestors, node) {
		return Errorf(StatusUnreadable, "is a link back to a folder that holds it; remove the link or name the files with a glob")
	}
	visit := fmt.Sprint(node, at)
	if l.visited[visit] || l.volume.hides(meta) {
		return nil
	}
	l.visited[visit] = true
	if err := l.fstab.check(orWorkingDir(folder)); err != nil {
		return err
	}

	children, err := l.read(ctx, orWorkingDir(folder), at)
	if err != nil {
		return err
	}
	// The search of a glob is bounded by its depth unless it has **, so only then can a link loop.
	if l.pattern.matched(at) || slices.Contains(l.pattern, anyDepth) {
		l.ancestors = append(l.ancestors, node)
		defer func() { l.ancestors = l.ancestors[:len(l.ancestors)-1] }()
	}
	// Paths are concatenated, since filepath.Join would shorten "link/.." to another folder.
	if folder != "" && !os.IsPathSeparator(folder[len(folder)-1]) {
		folder += string(os.PathSeparator)
	}
	l.entries = slices.Grow(l.entries, len(children))
	for _, c := range children {
		l.add(ctx, folder+c.name, c)
	}
	return nil
}

func (l *lister) read(ctx context.Context, folder string, at globStates) ([]dirEntry, error) {
	h, err := l.volume.open(folder)
	if err != nil {
		return nil, classify(err)
	}
	defer func() { _ = h.Close() }()
	meta, err := h.Stat()
	if err != nil {
		return nil, classify(err)
	}
	inFolder, err := namesByFolder.get(h, meta, func(cached *folderNames) bool {
		return cached.identity == meta.Identity && (cached.isStable || l.trace != nil && cached.readAt.After(l.trace.asOf))
	})
	if err != nil {
		return nil, classify(err)
	}
	filter := l.pattern.filter(at)
	if len(l.visited) == 1 {
		filter.ending, _ = ctx.Value(endingKey{}).(string)
	}
	names := inFolder.passing(filter, h)
	if l.trace != nil {
		l.folders = append(l.folders, observeFolder(l.volume, folder, inFolder, filter, names))
		l.trace.steps.Add(stepsOfFolder(inFolder, filter))
	}
	children := make([]dirEntry, 0, len(names))
	for _, name := range names {
		if err := Heartbeat(ctx); err != nil {
			return nil, err
		}
		c := dirEntry{
			name:     name,
			asFile:   l.pattern.matched(l.pattern.advance(at, name, filename.IsDataFile)),
			asFolder: l.pattern.advance(at, name, filename.IsDataFolder),
		}
		if c.asFile || c.asFolder != nil {
			c.meta, c.err = h.Lstat(name)
			children = append(children, c)
		}
	}
	companions := inFolder.partLists
	if l.allCompanions {
		companions = inFolder.companions
	}
	for _, name := range companions() {
		if err := Heartbeat(ctx); err != nil {
			return nil, err
		}
		if !l.pattern.matched(l.pattern.advance(at, name, filename.IsDataFile)) {
			l.addCompanion(h, folder, name)
		}
	}
	return children, nil
}

func (l *lister) add(ctx context.Context, path string, c dirEntry) {
	isLink := c.meta.IsLink()
	if isLink {
		c.meta, c.err = l.volume.stat(path)
	}
	switch {
	case c.err != nil && !filename.IsDataFile(c.name) && !c.asFile:
		// A name that is not data may fail harmlessly: a temporary file that was just renamed, or a lock
		// that is a dangling link.
	case isLink && isMissing(c.err):
		l.fail(path, Errorf(StatusMissing, "is a symbolic link to something that does not exist"))
	case c.err != nil:
		l.fail(path, classify(c.err))
	case c.meta.Kind.IsDir() && c.asFolder != nil:
		if err := l.walk(ctx, path, c.meta, c.asFolder); err != nil {
			l.fail(path, err)
		}
	case !c.meta.Kind.IsDir() && c.asFile:
		l.addFile(path, c.meta)
	}
}

func (l *lister) addFile(path string, meta osfile.Metadata) {
	if !meta.Kind.IsRegular() {
		l.fail(path, notRegular(meta.Kind))
		return
	}
	l.entries = append(l.entries, newEntry(meta, path, Data))
}

func newEntry(meta osfile.Metadata, path string, role Role) Entry {
	return Entry{Path: path, Identity: Identity(meta.Identity), ChangedNS: meta.ChangedNS, Role: role}
}

func (l *lister) fail(path string, err error) {
	l.entries = append(l.entries, Entry{Path: path, Err: err})
}

func orWorkingDir(folder string) string { return cmp.Or(folder, ".") }
