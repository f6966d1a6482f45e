package measure

import (
	"bytes"
	"io"
	"path"
	"slices"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/internal/checksum"
	"github.com/weighbridge/weighbridge/measure/internal/manifest"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/filename"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// companionMember is a member of an archive that is not data by its content, or may not be.
type companionMember struct {
	name     string
	manifest *manifest.Manifest
	// sums are set for what reads as a list of checksums. It is weighed all the same, since only the names
	// of the other members can tell it from a table.
	sums []checksum.Sum
}

// identifyMember reads the start of a member whose name leaves its role open. It returns all of the
// content again, or nil if there is nothing to weigh.
func identifyMember(m archive.Member, r io.Reader) (found *companionMember, content io.Reader, err error) {
	name := path.Base(m.Name)
	if !mayAccompany(name, m.SizeBytes) {
		return nil, r, nil
	}
	var start bytes.Buffer
	readUpTo := func(n int) ([]byte, error) {
		if _, err := start.ReadFrom(io.LimitReader(r, int64(n-start.Len()))); err != nil {
			return nil, err
		}
		return storage.DecodeText(start.Bytes())
	}
	text, err := readUpTo(undecidedBytes)
	if err == nil && filename.MayBeManifest(name) && manifest.MayBe(name, text) {
		text, err = readUpTo(manifest.MaxBytes)
	}
	switch {
	case err != nil:
		return nil, nil, err
	case filename.MayBeManifest(name):
		if read := manifest.Of(m.Name, m.SizeBytes, text); !read.IsTable() {
			return &companionMember{name: m.Name, manifest: &read}, nil, nil
		}
	case checksum.IsSignature(string(text)):
		return &companionMember{name: m.Name}, nil, nil
	default:
		if sums := possibleSums(name, text); sums != nil {
			found = &companionMember{name: m.Name, sums: sums}
		}
	}
	return found, io.MultiReader(&start, r), nil
}

// settleCompanions takes the companions out of the results of the archive c, and compares its files
// with its manifests. files is nil if they have not all been seen.
func (c *content) settleCompanions(files []archive.File, counts []weight.FileCount) ([]weight.FileCount, error) {
	if !slices.ContainsFunc(counts, func(count weight.FileCount) bool { return companionOf(count) != nil }) {
		return counts, nil
	}
	entries := make([]storage.Entry, len(files))
	for i, file := range files {
		entries[i] = storage.Entry{Path: file.Name, Identity: storage.Identity{SizeBytes: file.SizeBytes}}
	}
	index := manifest.Index(entries)
	var kept, missing []weight.FileCount
	faults := map[string]error{}
	for _, count := range counts {
		companion := companionOf(count)
		count.Companion = nil
		switch {
		case companion == nil, companion.sums != nil && !listsAny(companion.sums, index, companion.name):
			kept = append(kept, count)
		case companion.manifest != nil && files != nil:
			for _, match := range companion.manifest.Check(index, func(string) bool { return true }) {
				if member := joinMembers(c.member, match.Path); match.Missing {
					missing = append(missing, weight.FileCount{Outcome: failure(member, match.Err)})
				} else {
					faults[member] = match.Err
				}
			}
		}
	}
	for i, count := range kept {
		if err := faults[count.Member]; err != nil {
			kept[i] = weight.FileCount{Outcome: failure(count.Member, err), FailedBytes: storedBytesOf(&count)}
		}
	}
	if len(kept)+len(missing) == 0 {
		return nil, errNoMembers
	}
	return append(kept, missing...), nil
}

func companionOf(c weight.FileCount) *companionMember {
	m, _ := c.Companion.(*companionMember)
	return m
}
