// Package listing turns locations into the files to weigh: each once, and without the companion files
// that only describe them.
package listing

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/tidy"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Source is a location with its settings, as measure.Source describes them.
type Source struct {
	Name, Location string
	Format         dialect.Settings
	Newest         bool
	Mount          string
}

// File is a file to weigh, or the reason why a location has none.
type File struct {
	storage.Entry
	Source *Source
	IsPipe bool
	// Piece and Folder are set if the file is part of a folder format. folderFindings is set for its first table.
	Piece          format.Piece
	Folder         *format.Contents
	folderFindings []weight.Finding
	// isInListedFolder says that all the files beside this one were listed too.
	isInListedFolder bool
	// aliases are the other paths by which the sources reach the file.
	aliases []string
	// locationFindings are about the source's location, and are set for its first file.
	locationFindings []weight.Finding
}

// Lister lists the files of one filesystem.
type Lister struct {
	FS storage.FS
	// PipePath, unless empty, is the location that stands for a pipe.
	PipePath string
	// Exclude has the paths of local files to leave out.
	Exclude []string
	// DDL asks folder formats for [format.Contents.DDL].
	DDL bool
	// Touched has, by path, the files that are not as new as their time says.
	Touched map[string]Touch
}

// Touch is a change of a file's modification time, and of nothing else.
type Touch struct {
	FromNS int64 `json:"from_ns"`
	ToNS   int64 `json:"to_ns"`
}

// writtenNS is the time that a file had before the touch. If it has been modified since, it is modifiedNS.
func (t Touch) writtenNS(modifiedNS int64) int64 {
	if modifiedNS == t.ToNS {
		return t.FromNS
	}
	return modifiedNS
}

// Files expands the sources, in their order. Each gives at least one File, unless all its files were given before.
func (l Lister) Files(ctx context.Context, sources []Source) []File {
	var files []File
	var seen map[weight.TableID]int
	for i := range sources {
		source := &sources[i]
		isPipe := l.PipePath != "" && source.Location == l.PipePath
		entries, location := []storage.Entry{{Path: source.Location}}, source.Location
		var findings []weight.Finding
		if !isPipe {
			entries, location, findings = l.find(ctx, source, l.FS.List)
			entries = l.checkParts(ctx, entries, location, source.Newest)
		}
		isFolder := !source.Newest && !strings.ContainsAny(location, "*?[{") && !slices.ContainsFunc(entries, isNamedBy(location))
		files = slices.Grow(files, len(entries))
		if seen == nil {
			seen = make(map[weight.TableID]int, len(entries))
		}
		for _, entry := range entries {
			id := weight.IdentifyTable(entry.Path, entry.Identity, source.Format.Sheet, source.Format.JSONKey)
			first, isRepeat := seen[id]
			if !isRepeat {
				seen[id] = len(files)
				files = append(files, File{Entry: entry, Source: source, IsPipe: isPipe, locationFindings: findings, isInListedFolder: isFolder})
			} else if entry.Path != files[first].Path {
				files[first].aliases = append(files[first].aliases, entry.Path)
			}
			findings = nil
		}
	}
	return l.withoutZipParts(ctx, l.withoutExcluded(l.WithFolders(ctx, l.refuseLakehouses(ctx, files))))
}

// isNamedBy matches an entry that may be the file that a location names.
func isNamedBy(location string) func(storage.Entry) bool {
	name := filepath.Base(location)
	return func(e storage.Entry) bool { return filepath.Base(e.Path) == name }
}

// WithCompanions lists one source's data files followed by their companions. It also returns the location as it was understood.
func (l Lister) WithCompanions(ctx context.Context, source *Source) (entries []storage.Entry, location string) {
	entries, location, _ = l.find(ctx, source, l.FS.ListAll)
	return l.refuseLakehouseEntries(ctx, entries, source), location
}

// listFunc is List or ListAll.
type listFunc func(context.Context, string) []storage.Entry

// find also returns the location as it was understood: tidied, and with its latest date in place of {date}.
func (l Lister) find(ctx context.Context, s *Source, list listFunc) (entries []storage.Entry, location string, findings []weight.Finding) {
	if err := s.checkMounted(); err != nil {
		return []storage.Entry{{Path: s.Location, Err: err}}, s.Location, nil
	}
	var plain string
	entries, location, tidied := tidy.List(ctx, func(ctx context.Context, location string) (entries []storage.Entry) {
		entries, plain, findings = l.listLatest(ctx, location, list)
		return entries
	}, s.Location)
	if tidied != "" {
		findings = append(findings, weight.Finding{
			Code: "path_tidied", Total: 1,
			Message: fmt.Sprintf("The path %+q does not exist as given, and was found without its %s.", s.Location, tidied),
		})
	}
	location = cmp.Or(plain, location)
	entries = l.identifyCompanions(ctx, entries, location)
	if s.Newest {
		entries = l.keepNewest(ctx, entries)
	}
	return entries, location, findings
}

func (s *Source) checkMounted() error {
	if s.Mount == "" {
		return nil
	}
	return storage.CheckMounted(s.Mount)
}

// keepNewest keeps the failures too, since any of them may hide a newer file. A dump that is a folder is kept whole.
func (l Lister) keepNewest(ctx context.Context, entries []storage.Entry) []storage.Entry {
	var newest storage.Entry
	written := func(e storage.Entry) int64 { return l.Touched[e.Path].writtenNS(e.Identity.ModifiedNS) }
	for _, e := range entries {
		order := cmp.Or(cmp.Compare(written(e), written(newest)), cmp.Compare(e.Path, newest.Path))
		if isData(e) && (newest.Path == "" || order > 0) {
			newest = e
		}
	}
	isInDump := l.piecesBeside(ctx, newest, entries)
	return slices.DeleteFunc(entries, func(e storage.Entry) bool { return isData(e) && e.Path != newest.Path && !isInDump[e.Path] })
}

// withoutExcluded excludes nothing if no file would be left, since a listing is never empty.
func (l Lister) withoutExcluded(files []File) []File {
	if len(l.Exclude) == 0 {
		return files
	}
	isExcluded := map[string]bool{}
	for _, path := range l.Exclude {
		isExcluded[absolute(path)] = true
	}
	kept := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return !f.IsPipe && isExcluded[absolute(f.Path)] })
	if len(kept) == 0 {
		return files
	}
	return kept
}

func absolute(path string) string {
	full, _ := filepath.Abs(path) // It fails only without a working directory.
	return cmp.Or(full, path)
}

// withoutZipParts drops the parts of a split zip whose main part is listed, since that one stands for them all.
func (l Lister) withoutZipParts(ctx context.Context, files []File) []File {
	isListed := map[string]bool{}
	for _, f := range files {
		if archive.MayBeZipPart(f.Path) {
			isListed[f.Path] = true
		}
	}
	return slices.DeleteFunc(files, func(f File) bool {
		if f.Err != nil || !isListed[f.Path] {
			return false
		}
		main, isPart := archive.MainZipPart(ctx, l.FS, f.Path)
		return isPart && isListed[main]
	})
}

// IsSlow reports whether the file exists, on storage where each read is a request.
func (f File) IsSlow() bool { return f.Err == nil && storage.TraitsOf(f.Path).Slow }

// Failed is the outcome of a file that could not be read at all.
func (f *File) Failed(err error) weight.Outcome {
	o := weight.FailedOutcome("", err)
	o.Identity = f.Identity
	return f.Label(o)
}

// Label completes the outcome of one of the file's tables with its path, its status, and what the listing found.
func (f *File) Label(o weight.Outcome) weight.Outcome {
	o.Path, o.Source, o.FolderVersion = f.Path, f.Source.Name, f.FolderVersion
	o.Member = cmp.Or(f.Piece.Table, o.Member)
	if o.Member != "" {
		o.Path += "/" + o.Member
	}
	if o.Error != "" {
		return o
	}
	o.Status = storage.StatusOK
	if o.Findings == nil {
		o.Findings = []weight.Finding{}
	}
	f.Piece.Describe(&o.Format)
	o.Findings = append(o.Findings, f.folderFindings...)
	o.Findings = append(o.Findings, f.locationFindings...)
	if len(f.aliases) > 0 {
		o.Findings = append(o.Findings, weight.SameFile(f.aliases))
	}
	return o
}
