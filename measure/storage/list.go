package storage

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

func list(ctx context.Context, v volume, location string, companions bool) []Entry {
	l := lister{volume: v, entered: map[string]bool{}, fstab: readFstab(), surveys: companions}
	if err := l.expand(ctx, location); err != nil {
		l.entries = []Entry{{Path: location, Err: err}}
	}
	return append(l.entries, l.companions...)
}

// lister gathers the entries of one location.
type lister struct {
	volume  volume
	pattern glob
	entries []Entry
	fstab   fstab
	// surveys asks for all companions, and not just those that list parts.
	surveys    bool
	companions []Entry
	// ancestors are the nodes of the folders being listed, outermost first.
	ancestors []string
	// entered keeps a folder that several links lead to from being listed once for each.
	entered map[string]bool
}

// expand fails when the location as a whole yields nothing.
func (l *lister) expand(ctx context.Context, location string) error {
	if err := cmp.Or(ctx.Err(), l.fstab.check(location)); err != nil {
		return err
	}
	meta, err := l.volume.stat(location)
	if l.surveys && (err == nil && !meta.kind.IsDir() || err != nil && !hasGlob(location)) {
		l.surveyBeside(location)
	}
	switch {
	case err == nil && meta.kind.IsDir():
		return l.search(ctx, location, meta, "holds no data files; hidden, temporary, marker and checksum files do not count")
	case err == nil:
		l.addFile(location, meta)
		return nil
	case !hasGlob(location) && isMissing(err):
		return missing(ctx, l.volume, location)
	case !hasGlob(location):
		return cause(err)
	}

	base, pattern := splitGlob(l.volume, location)
	if !slices.ContainsFunc(pattern, hasGlob) {
		return cause(err)
	}
	if !pattern.valid() {
		return Errorf(StatusMissing, "does not exist, and is no glob either: each [ or { must close before the next /")
	}
	if meta, err = l.volume.stat(orWorkingDir(base)); isMissing(err) {
		return Errorf(StatusMissing, "matches nothing, because the folder %s %v", base, missing(ctx, l.volume, base))
	} else if err != nil {
		return cause(err)
	}
	l.pattern = pattern
	return l.search(ctx, base, meta, "matches no data files; check the pattern")
}

func (l *lister) search(ctx context.Context, folder string, meta metadata, ifNone string) error {
	if err := l.walk(ctx, folder, meta, l.pattern.start()); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(l.entries) == 0 {
		return Errorf(StatusNoMatch, "%s", ifNone)
	}
	return nil
}

// child is a name in a folder that the pattern has a use for.
type child struct {
	name     string
	meta     metadata
	err      error
	asFile   bool
	asFolder places
}

// walk lists a folder in the order of its names. The error is the folder's own.
func (l *lister) walk(ctx context.Context, folder string, meta metadata, at places) error {
	node := meta.identity.Node
	if slices.Contains(l.ancestors, node) {
		return Errorf(StatusUnreadable, "is a link back to a folder that holds it; remove the link or name the files with a glob")
	}
	visit := fmt.Sprint(node, at)
	if l.entered[visit] || l.volume.hides(meta) {
		return nil
	}
	l.entered[visit] = true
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
	// Not filepath.Join, which would shorten "link/.." to another folder.
	if folder != "" && !os.IsPathSeparator(folder[len(folder)-1]) {
		folder += string(os.PathSeparator)
	}
	l.entries = slices.Grow(l.entries, len(children))
	for _, c := range children {
		l.add(ctx, folder+c.name, c)
	}
	return nil
}

func (l *lister) read(ctx context.Context, folder string, at places) ([]child, error) {
	h, err := l.volume.open(folder)
	if err != nil {
		return nil, cause(err)
	}
	defer func() { _ = h.close() }()
	names, err := h.names(allNames)
	if err != nil {
		return nil, cause(err)
	}
	slices.Sort(names)
	children := make([]child, 0, len(names))
	for _, name := range names {
		if err := Heartbeat(ctx); err != nil {
			return nil, err
		}
		c := child{
			name:     name,
			asFile:   l.pattern.matched(l.pattern.advance(at, name, filename.IsDataFile)),
			asFolder: l.pattern.advance(at, name, filename.IsDataFolder),
		}
		if c.asFile || c.asFolder != nil {
			c.meta, c.err = h.lstat(name)
			children = append(children, c)
		}
		if !c.asFile && (l.surveys || filename.ListsParts(name)) && roleOf(name) != Data {
			l.addCompanion(h, folder, name)
		}
	}
	return children, nil
}

func (l *lister) add(ctx context.Context, path string, c child) {
	isLink := c.meta.isLink()
	if isLink {
		c.meta, c.err = l.volume.stat(path)
	}
	switch {
	case c.err != nil && !filename.IsDataFile(c.name) && !c.asFile:
		// A temporary file that was renamed a moment ago, or a lock that is a dangling link.
	case isLink && isMissing(c.err):
		l.fail(path, Errorf(StatusMissing, "is a symbolic link to something that does not exist"))
	case c.err != nil:
		l.fail(path, cause(c.err))
	case c.meta.kind.IsDir() && c.asFolder != nil:
		if err := l.walk(ctx, path, c.meta, c.asFolder); err != nil {
			l.fail(path, err)
		}
	case !c.meta.kind.IsDir() && c.asFile:
		l.addFile(path, c.meta)
	}
}

func (l *lister) addFile(path string, meta metadata) {
	if !meta.kind.IsRegular() {
		l.fail(path, notRegular(meta.kind))
		return
	}
	l.entries = append(l.entries, meta.entry(path, Data))
}

func (m metadata) entry(path string, role Role) Entry {
	return Entry{Path: path, Identity: m.identity, ChangedNS: m.changedNS, Role: role}
}

func (l *lister) fail(path string, err error) {
	l.entries = append(l.entries, Entry{Path: path, Err: err})
}

func orWorkingDir(folder string) string { return cmp.Or(folder, ".") }
