package listing

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/internal/lakehouse"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// folderChecks is how many folders are looked into at once.
const folderChecks = 16

// tableFolder is a folder above some listed file, which may be a lakehouse table.
type tableFolder struct {
	path   string
	parent *tableFolder
	// isChecked says that the folder is to be looked into. err is then the refusal, or why it is not known whether to refuse.
	isChecked bool
	err       error
}

// outermostTable is nil if neither the folder nor any above it is a table.
func (f *tableFolder) outermostTable() (table *tableFolder) {
	for ; f != nil; f = f.parent {
		if f.err != nil {
			table = f
		}
	}
	return table
}

// folderTree has folders by their paths, as listings spell them and with their links resolved.
type folderTree map[string]*tableFolder

func (t folderTree) folderOf(file string) *tableFolder {
	listed, _ := filepath.Split(file)
	if t[listed] == nil {
		resolved := listed
		if !storage.IsURL(listed) {
			resolved = absolute(listed)
			if target, err := filepath.EvalSymlinks(resolved); err == nil {
				resolved = target
			}
			resolved = strings.TrimSuffix(resolved, string(filepath.Separator)) + string(filepath.Separator)
		}
		t[listed] = t.add(resolved)
	}
	return t[listed]
}

// add takes a path that ends in a separator.
func (t folderTree) add(path string) *tableFolder {
	if t[path] == nil {
		f := &tableFolder{path: path}
		above, _ := filepath.Split(path[:len(path)-1])
		if above != "" && !strings.HasSuffix(above, "://") {
			f.parent = t.add(above)
		}
		t[path] = f
	}
	return t[path]
}

// refuseLakehouses replaces each source's files in a Delta Lake, Iceberg or Hudi table by one failure. It spares a file
// that is named alone: by a source with a name, or as the only one of its table among the locations.
func (l Lister) refuseLakehouses(ctx context.Context, files []File) []File {
	isNamed := func(f *File) bool {
		return f.Path == f.Source.Location || strings.HasSuffix(storage.Clean(f.Path), string(filepath.Separator)+storage.Clean(f.Source.Location))
	}
	var suspects []string
	allNamed := true
	for i := range files {
		f := &files[i]
		if f.Err == nil && lakehouse.MayHold(filepath.ToSlash(f.Path)) && (f.Source.Name == "" || !isNamed(f)) {
			suspects = append(suspects, f.Path)
			allNamed = allNamed && isNamed(f)
		}
	}
	if len(suspects) == 0 || len(suspects) == 1 && allNamed {
		return files
	}
	tree := folderTree{}
	if !l.findTables(ctx, tree, suspects) {
		return files
	}
	tables := make([]*tableFolder, len(files))
	filesIn := map[*tableFolder]int{}
	for i, f := range files {
		if f.Err == nil && !f.IsPipe {
			tables[i] = tree.folderOf(f.Path).outermostTable()
		}
		if f.Source.Name == "" {
			filesIn[tables[i]]++
		}
	}
	type refusal struct {
		table  *tableFolder
		source string
	}
	isRefused := map[refusal]bool{}
	var kept []File
	for i, f := range files {
		r := refusal{tables[i], f.Source.Name}
		switch {
		case r.table == nil, isNamed(&f) && (r.source != "" || filesIn[r.table] == 1):
			kept = append(kept, f)
		case !isRefused[r]:
			isRefused[r] = true
			kept = append(kept, File{Entry: storage.Entry{Path: storage.Clean(r.table.path), Err: r.table.err}, Source: f.Source})
		}
	}
	return kept
}

// refuseLakehouseEntries is refuseLakehouses for the entries of one source, whose companions it keeps.
func (l Lister) refuseLakehouseEntries(ctx context.Context, entries []storage.Entry, source *Source) []storage.Entry {
	files := make([]File, 0, len(entries))
	var companions []storage.Entry
	for _, e := range entries {
		if e.Role == storage.Data {
			files = append(files, File{Entry: e, Source: source})
		} else {
			companions = append(companions, e)
		}
	}
	entries = entries[:0]
	for _, f := range l.refuseLakehouses(ctx, files) {
		entries = append(entries, f.Entry)
	}
	return append(entries, companions...)
}

// findTables looks into the folders above some files, and reports whether any has to be refused.
func (l Lister) findTables(ctx context.Context, tree folderTree, files []string) bool {
	common := storage.CommonFolder(files)
	for _, file := range files {
		for f := tree.folderOf(file); f != nil; f = f.parent {
			// Each look at slow storage is a request, and a table may have thousands of partitions.
			isPartition := len(f.path) > len(common) && strings.Contains(filepath.Base(f.path), "=")
			f.isChecked = !isPartition || !storage.TraitsOf(f.path).Slow
		}
	}
	var folders []*tableFolder
	for _, path := range slices.Sorted(maps.Keys(tree)) {
		if f := tree[path]; f.isChecked && f.path == path {
			folders = append(folders, f)
		}
	}
	pool.Parallel(ctx, len(folders), folderChecks, func(i int) { folders[i].err = l.checkFolder(ctx, folders[i].path) })
	return slices.ContainsFunc(folders, func(f *tableFolder) bool { return f.err != nil })
}

// checkFolder gives the refusal of a table. A folder that may not be read is taken to be none, since
// the right to read some files seldom extends to all the folders above them.
func (l Lister) checkFolder(ctx context.Context, folder string) error {
	for _, kind := range lakehouse.Kinds {
		hasLog, err := l.FS.HasFolder(ctx, folder, kind.LogFolder)
		if err != nil && !storage.HasStatus(err, storage.StatusDenied, storage.StatusNotServed, storage.StatusMissing) {
			return err
		}
		if hasLog && kind.IsLogFile != nil {
			hasLog = slices.ContainsFunc(l.FS.List(ctx, folder+kind.LogFolder+"/*.metadata.json*"), func(e storage.Entry) bool {
				return e.Err == nil && kind.IsLogFile(filepath.Base(e.Path))
			})
		}
		if hasLog {
			return kind.Refusal("is")
		}
	}
	return nil
}
