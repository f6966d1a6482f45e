package measure

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/weighbridge/weighbridge/measure/internal/checksum"
	"github.com/weighbridge/weighbridge/measure/internal/manifest"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

const (
	// undecidedBytes is how much is read of a file that may be a list of checksums.
	undecidedBytes = 1 << 20
	// maxSignatureBytes is room for the signatures of a dozen keys.
	maxSignatureBytes = 16 << 10
	// companionReads is how many of these small files are read at once.
	companionReads = 8
)

// mayAccompany reports whether it takes a file's content to tell if it is data.
func mayAccompany(name string, sizeBytes int64) bool {
	return filename.MayBeManifest(name) || sizeBytes <= maxSignatureBytes && filename.MayBeSignature(name) || filename.MayBeChecksums(name)
}

// identifyCompanions gives their roles to the manifests, lists of checksums and signatures whose names
// a table could have too. One that the location spells out stays data.
func (j *job) identifyCompanions(ctx context.Context, entries []storage.Entry, location string) []storage.Entry {
	isSpeltOut := spellsOut(location, entries)
	var undecided []int
	for i, e := range entries {
		isOpen := e.Role == storage.Undecided || e.Role == storage.Data && !isSpeltOut
		if isOpen && e.Err == nil && mayAccompany(filepath.Base(e.Path), e.Identity.SizeBytes) {
			undecided = append(undecided, i)
		}
	}
	if len(undecided) > 0 {
		files := manifest.Index(entries)
		inParallel(ctx, len(undecided), companionReads, func(i int) {
			e := &entries[undecided[i]]
			e.Role = j.roleByContent(ctx, *e, files)
		})
	}
	entries = slices.DeleteFunc(entries, func(e storage.Entry) bool { return e.Role == storage.Undecided })
	if !slices.ContainsFunc(entries, func(e storage.Entry) bool { return e.Role == storage.Data }) {
		entries = slices.Insert(entries, 0, storage.Entry{Path: location, Err: errNoMembers})
	}
	return entries
}

// spellsOut reports whether a location asks for such names themselves, as "manifest" and "*.asc" do.
func spellsOut(location string, entries []storage.Entry) bool {
	last := filepath.Base(location)
	return mayAccompany(last, 0) && !slices.ContainsFunc(entries, func(e storage.Entry) bool {
		name := filepath.Base(e.Path)
		return e.Role == storage.Data && name != last && !doublestar.MatchUnvalidated(last, name)
	})
}

// roleByContent leaves the role as it is if the file cannot be read, which its count will then say.
func (j *job) roleByContent(ctx context.Context, e storage.Entry, files manifest.Files) storage.Role {
	name := filepath.Base(e.Path)
	beside, anyBelow := files.Beside(e.Path)
	if !anyBelow {
		return e.Role
	}
	if filename.MayBeManifest(name) {
		// Beside UNLOAD's parts it is their manifest, whatever has become of its content.
		isPart := func(other string) bool { return manifest.IsUnloadPart(other, name) }
		if !manifest.Read(ctx, j.FS, e).IsTable() || slices.ContainsFunc(beside, isPart) {
			return storage.Manifest
		}
		return e.Role
	}
	text, err := storage.ReadText(ctx, j.FS, e.Path, undecidedBytes)
	if err != nil {
		return e.Role
	}
	if checksum.IsSignature(string(text)) {
		return storage.Signature
	}
	if listsAny(possibleSums(name, text), files, e.Path) {
		return storage.Checksums
	}
	return e.Role
}

// possibleSums also gives those of a list that goes wrong further down, which is a list all the same.
// One bare digest is too little to show that.
func possibleSums(name string, text []byte) []checksum.Sum {
	sums, err := checksum.Parse(name, string(text))
	if err != nil && len(sums) == 1 && len(sums[0].Names) == 0 {
		return nil
	}
	return sums
}

// listsAny tells a list for the files around it from a table that holds digests of other things.
func listsAny(sums []checksum.Sum, files manifest.Files, list string) bool {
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
func (j *job) checkParts(ctx context.Context, entries []storage.Entry, location string, newest bool) []storage.Entry {
	isCompanion := func(e storage.Entry) bool { return e.Role != storage.Data }
	if !slices.ContainsFunc(entries, isCompanion) {
		return entries
	}
	missing, faults := unfinishedSplits(entries, location), map[string]error{}
	for _, match := range manifest.Check(ctx, j.FS, entries, location, newest) {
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
		if beside, _ := manifest.Index(entries).Beside(e.Path); storage.Matches(location, e.Path) || filename.AnyIsPartOf(beside, name) {
			failures = append(failures, storage.Entry{Path: e.Path, Err: storage.Errorf(storage.StatusCutOff,
				"shows that a split is still writing here, or was killed; let it finish, or run it again")})
		}
	}
	return failures
}
