package measure

import (
	"context"
	"path"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/weighbridge/weighbridge/measure/input"
	"github.com/weighbridge/weighbridge/measure/input/checksum"
	"github.com/weighbridge/weighbridge/measure/input/manifest"
)

const (
	// A larger file that only may be a list of checksums, or a signature, is taken for data unread.
	maxUndecidedListBytes = 1 << 20
	maxSignatureBytes     = 16 << 10
	// companionReads is how many of these small files are read at once.
	companionReads = 8
)

// mayAccompany reports whether it takes a file's content to tell if it is data.
func mayAccompany(name string, sizeBytes int64) bool {
	return input.MayBeManifest(name) || sizeBytes <= maxSignatureBytes && input.MayBeSignature(name) ||
		sizeBytes <= maxUndecidedListBytes && input.MayBeChecksums(name)
}

// identifyCompanions gives their roles to the manifests, lists of checksums and signatures whose names
// a table could have too. One that the location spells out stays data.
func (j *job) identifyCompanions(ctx context.Context, entries []input.Entry, location string) []input.Entry {
	last := filepath.Base(location)
	var undecided []int
	for i, e := range entries {
		name := filepath.Base(e.Path)
		if e.Err != nil || e.Role != input.Data && e.Role != input.Undecided || !mayAccompany(name, e.Identity.SizeBytes) {
			continue
		}
		if name != last && (!mayAccompany(last, 0) || !doublestar.MatchUnvalidated(last, name)) {
			undecided = append(undecided, i)
		}
	}
	if len(undecided) > 0 {
		files := manifest.Index(entries)
		inParallel(ctx, len(undecided), companionReads, func(i int) {
			e := &entries[undecided[i]]
			if beside, anyBelow := files.Beside(e.Path); anyBelow {
				e.Role = j.roleByContent(ctx, *e, beside)
			}
		})
	}
	entries = slices.DeleteFunc(entries, func(e input.Entry) bool { return e.Role == input.Undecided })
	if !slices.ContainsFunc(entries, func(e input.Entry) bool { return e.Role == input.Data }) {
		entries = slices.Insert(entries, 0, input.Entry{Path: location, Err: errNoMembers})
	}
	return entries
}

// roleByContent leaves the role as it is if the file cannot be read, which its count will then say.
func (j *job) roleByContent(ctx context.Context, e input.Entry, beside []string) input.Role {
	name := filepath.Base(e.Path)
	if input.MayBeManifest(name) {
		if isManifest(manifest.Read(ctx, j.FS, e), beside) {
			return input.Manifest
		}
		return e.Role
	}
	text, err := input.ReadText(ctx, j.FS, e.Path, maxUndecidedListBytes)
	switch {
	case err != nil:
	case checksum.IsSignature(string(text)):
		return input.Signature
	case listsChecksumsOf(name, text, beside):
		return input.Checksums
	}
	return e.Role
}

// isManifest also takes a file of any content for one, if UNLOAD's parts lie beside it.
func isManifest(m manifest.Manifest, beside []string) bool {
	return !m.IsTable() || slices.ContainsFunc(beside, func(name string) bool { return manifest.IsUnloadPart(name, filepath.Base(m.Path)) })
}

// listsChecksumsOf tells a list for the files beside it from a table that holds digests of other things.
func listsChecksumsOf(name string, text []byte, beside []string) bool {
	sums, err := checksum.Parse(name, string(text))
	if err != nil {
		return false
	}
	listed := map[string]bool{}
	for _, s := range sums {
		if s.Garbled || len(sums) == 1 && len(s.Names) == 0 {
			return true
		}
		for _, name := range s.Names {
			listed[path.Base(name)] = true
		}
	}
	return slices.ContainsFunc(beside, func(name string) bool { return listed[name] })
}

// checkParts leaves the data of a listing, with a failure for each part that a manifest lists and that
// is missing or has another size, and for a split that has not finished.
func (j *job) checkParts(ctx context.Context, entries []input.Entry, location string, newest bool) []input.Entry {
	isCompanion := func(e input.Entry) bool { return e.Role != input.Data }
	if !slices.ContainsFunc(entries, isCompanion) {
		return entries
	}
	missing, faults := unfinishedSplits(entries, location), map[string]error{}
	for _, match := range manifest.Check(ctx, j.FS, entries, location, newest) {
		if match.Missing {
			missing = append(missing, input.Entry{Path: match.Path, Err: match.Err})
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
func unfinishedSplits(entries []input.Entry, location string) (failures []input.Entry) {
	for _, e := range entries {
		name := filepath.Base(e.Path)
		if e.Role != input.Temporary || !input.IsSplitJournal(name) {
			continue
		}
		if beside, _ := manifest.Index(entries).Beside(e.Path); input.Takes(location, e.Path) || input.AnyIsPartOf(beside, name) {
			failures = append(failures, input.Entry{Path: e.Path, Err: input.Errorf(input.StatusCutOff,
				"shows that a split is still writing here, or was killed; let it finish, or run it again")})
		}
	}
	return failures
}
