package manifest

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/filename"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// Manifest is a manifest that was found among some files.
type Manifest struct {
	Path  string
	Parts []Part
	// Err is why the manifest could not be read.
	Err error
}

// IsTable reports whether the file is data that merely has the name of a manifest.
func (m Manifest) IsTable() bool { return errors.Is(m.Err, errTable) }

// Match pairs a listed part with its file, or says why it has none.
type Match struct {
	Part
	// Manifest is the path of the manifest that lists the part.
	Manifest string
	// Path is where the part's file is, or should be.
	Path string
	// Err says that the file is missing, or is not the size that was stated.
	Err error
	// Missing says that Path is not among the files.
	Missing bool
}

// Files indexes the data files that manifests are compared with.
type Files struct {
	byPath map[string]storage.Entry
	// byFolder has the names of the files in each folder. Every folder above such a folder is a key too.
	byFolder map[string][]string
}

// clean is path.Clean that also replaces each byte that is not UTF-8, as writing a name in JSON does.
func clean(p string) string {
	if !utf8.ValidString(p) {
		p = string([]rune(p))
	}
	return path.Clean(filepath.ToSlash(p))
}

// Index indexes the data files among entries.
func Index(entries []storage.Entry) Files {
	f := Files{make(map[string]storage.Entry, len(entries)), map[string][]string{}}
	for _, e := range entries {
		if e.Role != storage.Data {
			continue
		}
		p := clean(e.Path)
		f.byPath[p] = e
		folder := path.Dir(p)
		for above := folder; !f.hasFilesBelow(above); above = path.Dir(above) {
			f.byFolder[above] = nil
		}
		f.byFolder[folder] = append(f.byFolder[folder], path.Base(p))
	}
	return f
}

// Has reports whether a file is at a path.
func (f Files) Has(p string) bool {
	_, found := f.byPath[clean(p)]
	return found
}

func (f Files) hasFilesBelow(folder string) bool {
	_, found := f.byFolder[folder]
	return found
}

// Beside lists the names of the files in the same folder as a path, and says whether any file lies
// there or further down.
func (f Files) Beside(p string) (names []string, anyBelow bool) {
	names, anyBelow = f.byFolder[path.Dir(clean(p))]
	return names, anyBelow
}

// Check reads the manifests among a location's entries, and matches each listed part that the location
// includes. With presentOnly, no part is reported as missing.
func Check(
	ctx context.Context, fs storage.FS, entries []storage.Entry, location string, presentOnly bool,
) (matches []Match) {
	files := Index(entries)
	includes := func(p string) bool { return !presentOnly && storage.Matches(location, p) }
	for _, e := range entries {
		if e.Role == storage.Manifest && (files.hasFilesBelow(path.Dir(clean(e.Path))) || includes(e.Path)) {
			matches = append(matches, Read(ctx, fs, e).Check(files, includes)...)
		}
	}
	return matches
}

// Check matches the parts of one manifest, and reports a missing part only if includes is true of its
// path. A manifest that cannot be read gives one failure of its own, if it may be about the files.
func (m Manifest) Check(files Files, includes func(path string) bool) []Match {
	if m.Err == nil {
		return slices.DeleteFunc(m.compare(files), func(match Match) bool { return match.Missing && !includes(match.Path) })
	}
	beside, _ := files.Beside(m.Path)
	if includes(m.Path) || filename.AnyIsPartOf(beside, filepath.Base(m.Path)) {
		err := storage.Errorf(storage.StatusMalformed,
			"is a manifest that cannot be read (%v); have it sent again, or remove it", m.Err)
		return []Match{{Path: m.Path, Err: err, Missing: true}}
	}
	return nil
}

// compare finds each part. The files are often a copy, so a URL is taken relative to the manifest.
func (m Manifest) compare(files Files) (matches []Match) {
	folder := path.Dir(clean(m.Path))
	root := m.root()
	partsByName := map[string]int{}
	for _, part := range m.Parts {
		partsByName[path.Base(part.URL)]++
	}
	for _, part := range m.Parts {
		below := strings.TrimPrefix(part.URL, root)
		var candidates []string
		for rest, more := part.URL, true; more && len(rest) >= len(below); _, rest, more = strings.Cut(rest, "/") {
			candidates = append(candidates, path.Join(folder, rest))
			// A manifest in a folder with no data may list parts in a sibling folder.
			if !files.hasFilesBelow(folder) && len(rest) > len(below) {
				candidates = append(candidates, clean(rest), path.Join(folder, "..", rest))
			}
		}
		name := path.Base(part.URL)
		if partsByName[name] == 1 {
			candidates = append(candidates, path.Join(folder, name))
		}

		match, found := m.find(part, candidates, files)
		if !found {
			match = Match{Part: part, Path: storage.Clean(path.Join(folder, below)), Missing: true}
			match.Err = storage.Errorf(storage.StatusMissing,
				"is listed in %s, but has not come; if it was taken away on purpose, remove that manifest", m.Path)
		}
		if found || !part.Optional {
			match.Manifest = m.Path
			matches = append(matches, match)
		}
	}
	return matches
}

// root is the folder that the parts were written to. Folders such as day=1 are partitions below it.
func (m Manifest) root() string {
	urls := make([]string, len(m.Parts))
	for i, part := range m.Parts {
		urls[i] = part.URL
	}
	root := storage.CommonFolder(urls)
	for strings.Contains(path.Base(root), "=") {
		root, _ = path.Split(strings.TrimRight(root, "/"))
	}
	return root
}

func (m Manifest) find(part Part, candidates []string, files Files) (match Match, found bool) {
	for _, candidate := range candidates {
		e, found := files.byPath[candidate]
		if !found {
			continue
		}
		match = Match{Part: part, Path: e.Path}
		size := e.Identity.SizeBytes
		if e.Err == nil && part.SizeBytes != nil && size != *part.SizeBytes {
			status := storage.StatusCutOff
			if size > *part.SizeBytes {
				status = storage.StatusChanged
			}
			match.Err = storage.Errorf(status, "has %s, but %s gives %s; if it was changed on purpose, remove that manifest",
				wording.Plural(size, "byte"), m.Path, humanize.Comma(*part.SizeBytes))
		}
		return match, true
	}
	// A part that was compressed or unpacked since has another size, and the same records.
	for _, candidate := range candidates {
		for _, suffix := range []string{".gz", ".zst", ".bz2", ".xz", ".lz4"} {
			other, wasPacked := strings.CutSuffix(candidate, suffix)
			if !wasPacked {
				other += suffix
			}
			if e, found := files.byPath[other]; found {
				part.SizeBytes = nil
				return Match{Part: part, Path: e.Path}, true
			}
		}
	}
	return match, false
}
