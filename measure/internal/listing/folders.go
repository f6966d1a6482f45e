package listing

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// This file finds the listed files that are pieces of a folder format. What a piece is depends on the files beside
// it, so those are looked at even if a location names only some of the folder.

// maxClues is how many files of one folder are looked for, to learn whether to list it.
const maxClues = 4

var errNoRows = storage.Errorf(storage.StatusUnsupported,
	"is part of a dump that is a folder, and holds none of its rows; name the folder")

// folder is the listed files of one folder whose names a folder format could have.
type folder struct {
	// prefix is the folder's path with its last separator, and is empty for the working folder.
	prefix string
	listed []*File
	// entries has all the data files of the folder, by name.
	entries map[string]storage.Entry
	// missing are the files that the folder's format calls for, and that are not listed as its tables.
	missing []File
}

// WithFolders tells each piece of a folder format what it is. It leaves out the pieces that hold no rows, and
// adds a failure for each that is missing.
func (l Lister) WithFolders(ctx context.Context, files []File) []File {
	var folders []*folder
	byPrefix := map[string]*folder{}
	for i := range files {
		prefix, name := filepath.Split(files[i].Path)
		if files[i].IsPipe || files[i].Err != nil && !files[i].isInListedFolder || !format.MayBeInFolder(name) {
			continue
		}
		if byPrefix[prefix] == nil {
			byPrefix[prefix] = &folder{prefix: prefix}
			folders = append(folders, byPrefix[prefix])
		}
		byPrefix[prefix].listed = append(byPrefix[prefix].listed, &files[i])
	}
	if len(folders) == 0 {
		return files
	}
	pool.Parallel(ctx, len(folders), companionReads, func(i int) {
		if l.listFolder(ctx, folders[i]) {
			l.resolve(ctx, folders[i])
		}
	})
	files = slices.DeleteFunc(files, func(f File) bool { return f.Err == nil && f.Piece.Dump != "" && f.Piece.Table == "" })
	for _, f := range folders {
		files = append(files, f.missing...)
	}
	return files
}

// listFolder fills in the entries. It returns false if the folder is surely an ordinary one.
func (l Lister) listFolder(ctx context.Context, f *folder) bool {
	f.entries = map[string]storage.Entry{}
	for _, file := range f.listed {
		f.entries[filepath.Base(file.Path)] = file.Entry
	}
	if slices.ContainsFunc(f.listed, func(file *File) bool { return file.isInListedFolder }) {
		return true
	}
	if l.describe(ctx, f.prefix, l.findClues(ctx, f), false) == nil {
		return false
	}
	for _, e := range l.FS.List(ctx, f.prefix+currentFolder(f.prefix)) {
		prefix, name := filepath.Split(e.Path)
		if e.Role == storage.Data && isSameFolder(prefix, f.prefix) && format.MayBeInFolder(name) {
			f.entries[name] = e
		}
	}
	return true
}

func currentFolder(prefix string) string {
	if prefix == "" {
		return "."
	}
	return ""
}

// isSameFolder allows for a filesystem that lists a relative folder under its absolute path.
func isSameFolder(listed, named string) bool {
	listed, named = filepath.Clean(listed), filepath.Clean(named)
	return listed == named || !filepath.IsAbs(named) && strings.HasSuffix(listed, string(filepath.Separator)+named)
}

// findClues gives the first few of the listed files, and those beside them that would suggest a folder format.
func (l Lister) findClues(ctx context.Context, f *folder) map[string]storage.Entry {
	found, tried := map[string]storage.Entry{}, map[string]bool{}
	var opened int
	for _, file := range f.listed {
		name := filepath.Base(file.Path)
		for _, folderFormat := range format.FolderFormats() {
			for _, clue := range folderFormat.Clues(name) {
				e, isThere := f.entries[clue]
				if !isThere && !tried[clue] && opened < maxClues {
					opened++
					e, isThere = l.lookUp(ctx, f.prefix+clue)
				}
				if isThere && len(found) < 2*maxClues {
					found[clue], found[name] = e, file.Entry
				}
				tried[clue] = true
			}
		}
	}
	if len(found) == 0 && len(f.listed) > 1 {
		return f.entries // Several pieces can show a dump that lacks its index.
	}
	return found
}

func (l Lister) lookUp(ctx context.Context, path string) (_ storage.Entry, isThere bool) {
	file, err := l.FS.Open(ctx, path)
	if err != nil {
		return storage.Entry{}, false
	}
	defer file.Close()
	return storage.Entry{Path: path, Identity: file.Identity()}, true
}

func (l Lister) describe(ctx context.Context, prefix string, entries map[string]storage.Entry, wantsDDL bool) *format.Contents {
	f := &format.Folder{Sizes: make(map[string]int64, len(entries)), DDL: wantsDDL}
	for name, e := range entries {
		f.Sizes[name] = e.Identity.SizeBytes
	}
	f.Open = func(name string) (io.ReadCloser, error) {
		file, err := l.FS.Open(ctx, prefix+name)
		if err != nil {
			return nil, err
		}
		size := file.Identity().SizeBytes
		view, done := storage.InOrder(ctx, file, 0, size)
		return fileReader{io.NewSectionReader(view, 0, size), file, done}, nil
	}
	return f.Describe(ctx)
}

type fileReader struct {
	io.Reader
	file storage.File
	done func()
}

func (r fileReader) Close() error {
	r.done()
	return r.file.Close()
}

// resolve describes a folder, and applies what it finds to the listed files.
func (l Lister) resolve(ctx context.Context, f *folder) {
	contents := l.describe(ctx, f.prefix, f.entries, l.DDL)
	if contents == nil {
		return
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(f.entries)), func(name string) bool { return contents.Piece(name).Dump == "" })
	missing, repeated := contents.Faults(names)
	version := folderVersion(names, f.entries)
	join := func(file *File) {
		file.Piece, file.Folder, file.FolderVersion = contents.Piece(filepath.Base(file.Path)), contents, version
	}

	var pieces []*File
	var listedTables, tables int
	for _, name := range names {
		if contents.Piece(name).Table != "" {
			tables++
		}
	}
	for _, file := range f.listed {
		name := filepath.Base(file.Path)
		if contents.Piece(name).Dump == "" {
			continue
		}
		join(file)
		pieces = append(pieces, file)
		if file.Piece.Table == "" {
			continue
		}
		listedTables++
		if listedTables == 1 {
			file.folderFindings = contents.Findings
		}
		file.failWith(contents.Err)
		file.failWith(repeated[name])
	}
	switch {
	case len(pieces) == 0:
		return
	case listedTables == 0 && contents.Err != nil:
		file := File{Entry: f.entries[contents.ErrFile], Source: pieces[0].Source}
		file.Path, file.Err, file.FolderVersion = f.prefix+contents.ErrFile, contents.Err, version
		f.missing = append(f.missing, file)
	case listedTables >= tables && contents.Err == nil:
		for _, name := range missing {
			file := File{Entry: l.findUnlisted(ctx, f.prefix+name), Source: pieces[0].Source}
			join(&file)
			if file.Err != nil || file.Piece.Table != "" {
				f.missing = append(f.missing, file)
			}
		}
	}
	if listedTables == 0 && len(f.missing) == 0 {
		pieces[0].failWith(errNoRows)
	}
}

// findUnlisted allows for a table whose name a listing takes for that of a companion, such as checksums.
func (l Lister) findUnlisted(ctx context.Context, path string) storage.Entry {
	e, isThere := l.lookUp(ctx, path)
	if !isThere {
		return storage.Entry{Path: path, Err: format.ErrPieceMissing}
	}
	return e
}

// failWith keeps an earlier failure.
func (f *File) failWith(err error) {
	if f.Err == nil {
		f.Err = err
	}
}

// folderVersion changes when any of the named files does.
func folderVersion(names []string, entries map[string]storage.Entry) string {
	hash := sha256.New()
	for _, name := range names {
		fmt.Fprintf(hash, "%q %+v\n", name, entries[name].Identity)
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// piecesBeside gives the paths of the entries that make one dump with a file, or none if it stands alone.
func (l Lister) piecesBeside(ctx context.Context, file storage.Entry, entries []storage.Entry) map[string]bool {
	prefix, name := filepath.Split(file.Path)
	if len(entries) == 1 || !format.MayBeInFolder(name) {
		return nil
	}
	beside := map[string]storage.Entry{}
	for _, e := range entries {
		folder, other := filepath.Split(e.Path)
		if folder == prefix && e.Role == storage.Data && format.MayBeInFolder(other) {
			beside[other] = e
		}
	}
	contents := l.describe(ctx, prefix, beside, false)
	if contents.Piece(name).Dump == "" {
		return nil
	}
	paths := map[string]bool{}
	for other, e := range beside {
		paths[e.Path] = contents.Piece(other).Dump != ""
	}
	return paths
}

// CompleteFolders takes the results of each file, and lets each folder's format check and complete those of its pieces.
func CompleteFolders(files []File, results [][]format.Result) {
	byFolder := map[*format.Contents]map[string][]format.Result{}
	for i := range files {
		contents := files[i].Folder
		if contents == nil {
			continue
		}
		if byFolder[contents] == nil {
			byFolder[contents] = map[string][]format.Result{}
		}
		byFolder[contents][filepath.Base(files[i].Path)] = results[i]
	}
	for contents, ofFolder := range byFolder {
		contents.Complete(ofFolder)
	}
}
