package packed

import (
	"bytes"
	"io"
	"path"
	"slices"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/checksum"
	"github.com/weighbridge/weighbridge/measure/internal/listing"
	"github.com/weighbridge/weighbridge/measure/internal/manifest"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

var errChecksumsRead = storage.Errorf(storage.StatusUnsupported,
	"was read as a table, but the other members show it to be a list of checksums; name the archive as a file")

// companion is a member of an archive that is a manifest or a signature, or may be a list of checksums.
type companion struct {
	name     string
	manifest *manifest.Manifest
	// sums is set for a member that parses as a list of checksums. It is weighed all the same, since only the
	// names of the other members can tell it from a table.
	sums []checksum.Sum
}

// identifyMember reads the start of a member whose name leaves its role open. It returns all of the
// content again, or nil if there is nothing to weigh.
func identifyMember(m archive.Member, r io.Reader) (found *companion, content io.Reader, err error) {
	name := path.Base(m.Name)
	if !listing.MayBeCompanion(name, m.SizeBytes) {
		return nil, r, nil
	}
	var start bytes.Buffer
	readUpTo := func(n int) ([]byte, error) {
		if _, err := start.ReadFrom(io.LimitReader(r, int64(n-start.Len()))); err != nil {
			return nil, err
		}
		return storage.DecodeText(start.Bytes())
	}
	text, err := readUpTo(listing.CompanionHeadBytes)
	if err == nil && filename.MayBeManifest(name) && manifest.MayBe(name, text) {
		text, err = readUpTo(manifest.MaxBytes)
	}
	switch {
	case err != nil:
		return nil, nil, err
	case filename.MayBeManifest(name):
		read := manifest.Of(m.Name, m.SizeBytes, text)
		if !read.IsTable() {
			return &companion{name: m.Name, manifest: &read}, nil, nil
		}
	case checksum.IsSignature(string(text)):
		return &companion{name: m.Name}, nil, nil
	default:
		sums := listing.PossibleSums(name, text)
		if sums != nil {
			found = &companion{name: m.Name, sums: sums}
		}
	}
	return found, io.MultiReader(&start, r), nil
}

// resolveCompanions joins the results of an archive's data members, and compares its files with its
// manifests. files is nil if only the first members have been seen.
func resolveCompanions(in *format.Input, files []archive.File, members []walkedMember) ([]format.Result, error) {
	var index manifest.Files
	hasCompanions := slices.ContainsFunc(members, func(m walkedMember) bool { return m.companion != nil })
	if hasCompanions {
		entries := make([]storage.Entry, len(files))
		for i, file := range files {
			entries[i] = storage.Entry{Path: file.Name, Identity: storage.Identity{SizeBytes: file.SizeBytes}}
		}
		index = manifest.Index(entries)
	}
	kept := make([]format.Result, 0, len(members))
	var missing []format.Result
	faults := map[string]error{}
	for _, m := range members {
		c := m.companion
		switch {
		case c == nil, c.sums != nil && !listing.NamesAnyFile(c.sums, index, c.name):
			kept = append(kept, m.results...)
		case c.sums != nil && in.InOrder:
			missing = append(missing, format.Failure(in.MemberPath(c.name), errChecksumsRead, 0))
		case c.manifest != nil && files != nil:
			for _, match := range c.manifest.Check(index, func(string) bool { return true }) {
				member := in.MemberPath(match.Path)
				if match.Missing {
					missing = append(missing, format.Failure(member, match.Err, 0))
				} else {
					faults[member] = match.Err
				}
			}
		}
	}
	for i := range kept {
		if err := faults[kept[i].Member]; err != nil {
			kept[i] = format.Failure(kept[i].Member, err, kept[i].StoredBytes())
		}
	}
	if hasCompanions && len(kept)+len(missing) == 0 {
		return nil, listing.ErrNoData
	}
	return append(kept, missing...), nil
}
