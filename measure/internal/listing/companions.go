package listing

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/weighbridge/weighbridge/measure/internal/checksum"
	"github.com/weighbridge/weighbridge/measure/internal/manifest"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

const (
	// CompanionHeadBytes is how much is read of a file that may be a list of checksums.
	CompanionHeadBytes = 1 << 20
	// maxSignatureBytes is room for the signatures of a dozen keys.
	maxSignatureBytes = 16 << 10
	// companionReads is how many of these small files are read at once.
	companionReads = 8
)

// ErrNoData is the failure of a location or an archive that holds only companion files.
var ErrNoData = storage.Errorf(storage.StatusNoMatch,
	"holds no data files; hidden, temporary, marker and checksum files do not count")

// MayBeCompanion reports whether a name is one that both a table and a companion file can have, so that only the content can tell.
func MayBeCompanion(name string, sizeBytes int64) bool {
	return filename.MayBeManifest(name) || sizeBytes <= maxSignatureBytes && filename.MayBeSignature(name) || filename.MayBeChecksums(name)
}

// identifyCompanions reads the files that may be manifests, checksums or signatures, and sets their roles.
// A file that the location names explicitly stays data.
func (l Lister) identifyCompanions(ctx context.Context, entries []storage.Entry, location string) []storage.Entry {
	isExplicit := namesCompanions(location, entries)
	var undecided []int
	for i, e := range entries {
		isOpen := e.Role == storage.Undecided || e.Role == storage.Data && !isExplicit
		if isOpen && e.Err == nil && MayBeCompanion(filepath.Base(e.Path), e.Identity.SizeBytes) {
			undecided = append(undecided, i)
		}
	}
	if len(undecided) > 0 {
		files := manifest.Index(entries)
		pool.Parallel(ctx, len(undecided), companionReads, func(i int) {
			e := &entries[undecided[i]]
			e.Role = l.roleByContent(ctx, *e, files)
		})
	}
	entries = slices.DeleteFunc(entries, func(e storage.Entry) bool { return e.Role == storage.Undecided })
	if !slices.ContainsFunc(entries, func(e storage.Entry) bool { return e.Role == storage.Data }) {
		entries = slices.Insert(entries, 0, storage.Entry{Path: location, Err: ErrNoData})
	}
	return entries
}

// namesCompanions reports whether a location explicitly asks for names that companions have, as "manifest" and "*.asc" do.
func namesCompanions(location string, entries []storage.Entry) bool {
	last := filepath.Base(location)
	return MayBeCompanion(last, 0) && !slices.ContainsFunc(entries, func(e storage.Entry) bool {
		name := filepath.Base(e.Path)
		return e.Role == storage.Data && name != last && !doublestar.MatchUnvalidated(last, name)
	})
}

// roleByContent leaves the role as it is if the file cannot be read, which its count will then say.
func (l Lister) roleByContent(ctx context.Context, e storage.Entry, files manifest.Files) storage.Role {
	name := filepath.Base(e.Path)
	beside, anyBelow := files.Beside(e.Path)
	if !anyBelow {
		return e.Role
	}
	if filename.MayBeManifest(name) {
		// Beside UNLOAD's parts it is their manifest, whatever has become of its content.
		isPart := func(other string) bool { return manifest.IsUnloadPart(other, name) }
		if !manifest.Read(ctx, l.FS, e).IsTable() || slices.ContainsFunc(beside, isPart) {
			return storage.Manifest
		}
		return e.Role
	}
	text, err := storage.ReadText(ctx, l.FS, e.Path, CompanionHeadBytes)
	if err != nil {
		return e.Role
	}
	if checksum.IsSignature(string(text)) {
		return storage.Signature
	}
	if NamesAnyFile(PossibleSums(name, text), files, e.Path) {
		return storage.Checksums
	}
	return e.Role
}

// PossibleSums parses a file as a list of checksums, and returns nil if it is none. A list that goes wrong
// further down is still a list, unless all that came before is one digest with no name.
func PossibleSums(name string, text []byte) []checksum.Sum {
	sums, err := checksum.Parse(name, string(text))
	if err != nil && len(sums) == 1 && len(sums[0].Names) == 0 {
		return nil
	}
	return sums
}

// NamesAnyFile tells a list of checksums for the files around it from a table that merely holds digests.
func NamesAnyFile(sums []checksum.Sum, files manifest.Files, list string) bool {
	folder := path.Dir(filepath.ToSlash(list))
	isHere := func(name string) bool {
		for rest, more := name, true; more; _, rest, more = strings.Cut(rest, "/") {
			if files.Has(path.Join(folder, rest)) {
				return true
			}
		}
		return false
	}
	isBare := len(sums) == 1 && len(sums[0].Names) == 0
	allGarbled := len(sums) > 0 && !slices.ContainsFunc(sums, func(s checksum.Sum) bool { return !s.Garbled })
	return isBare || allGarbled || slices.ContainsFunc(sums, func(s checksum.Sum) bool { return slices.ContainsFunc(s.Names, isHere) })
}

// checkParts leaves the data of a listing, with a failure for each part that a manifest lists and that
// is missing or has another size, and for a split that has not finished.
func (l Lister) checkParts(ctx context.Context, entries []storage.Entry, location string, newest bool) []storage.Entry {
	isCompanion := func(e storage.Entry) bool { return e.Role != storage.Data }
	if !slices.ContainsFunc(entries, isCompanion) {
		return entries
	}
	missing, faults := unfinishedSplits(entries, location), map[string]error{}
	for _, match := range manifest.Check(ctx, l.FS, entries, location, newest) {
		if match.Missing {
			missing = append(missing, storage.Entry{Path: match.Path, Err: match.Err})
		} else if match.Err != nil {
			faults[match.Path] = match.Err
		}
	}
	entries = slices.DeleteFunc(entries, isCompanion)
	for i, e := range entries {
		if err := faults[e.Path]; err != nil {
			entries[i].Err = err
		}
	}
	return append(entries, missing...)
}

// unfinishedSplits gives a failure for each journal of a split whose parts the location takes.
func unfinishedSplits(entries []storage.Entry, location string) (failures []storage.Entry) {
	for _, e := range entries {
		name := filepath.Base(e.Path)
		if e.Role != storage.Temporary || !filename.IsSplitJournal(name) {
			continue
		}
		beside, _ := manifest.Index(entries).Beside(e.Path)
		if storage.Matches(location, e.Path) || filename.AnyIsPartOf(beside, name) {
			failures = append(failures, storage.Entry{Path: e.Path, Err: storage.Errorf(storage.StatusCutOff,
				"shows that a split is still writing here, or was killed; let it finish, or run it again")})
		}
	}
	return failures
}
