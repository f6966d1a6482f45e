package landing

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/weighbridge/weighbridge/measure/internal/checksum"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

// assignedSum is a checksum, the data file that it is for, and the path of its list.
type assignedSum struct {
	checksum.Sum
	file storage.Entry
	list string
}

// checksumList is a file of checksums, each paired with its data file where the name allows.
type checksumList struct {
	path     string
	listing  *listing
	assigned []assignedSum
	// nameless are the sums whose file can only be found by its digest. others are the candidate files.
	nameless []checksum.Sum
	others   []storage.Entry
}

// findChecksumFile looks for the list that the policy names: beside the data, and then by its own path.
func (ev *evaluation) findChecksumFile(ctx context.Context, listing *listing) (storage.Entry, bool) {
	name := ev.policy.checksumFile()
	list, ok := ev.find(ctx, listing, filepath.Join(listing.base, name))
	if !ok || filepath.IsAbs(name) {
		return ev.find(ctx, listing, filepath.Clean(name))
	}
	return list, true
}

// readLists reads the checksum lists of a location. It records in v any list that cannot be read, and any
// listed file that is missing.
func (ev *evaluation) readLists(ctx context.Context, listing *listing, v *verification) (lists []checksumList) {
	entries := listing.sums
	name := ev.policy.checksumFile()
	if name != "" {
		list, ok := ev.findChecksumFile(ctx, listing)
		if !ok {
			v.pending = "the checksums " + name + " have not come"
			return nil
		}
		entries = []storage.Entry{list}
	}
	if len(entries) == 0 {
		return nil
	}
	files := indexData(listing.data)
	for _, e := range entries {
		sums, err := ev.readSums(ctx, e)
		if err != nil && ev.concerns(ctx, listing, e.Path, files) {
			v.defect = cmp.Or(v.defect, fmt.Sprintf("%s: %v; have it sent again, or set checksums to none", e.Path, err))
			continue
		}
		list := checksumList{path: e.Path, listing: listing}
		absent := list.assign(sums, files)
		if absent != "" {
			v.defect = cmp.Or(v.defect, fmt.Sprintf("%s lists %s, which has not come", e.Path, absent))
		}
		if len(list.nameless) > 0 && ev.concerns(ctx, listing, e.Path, files) {
			list.findOthers()
		} else {
			list.nameless = nil
		}
		lists = append(lists, list)
	}
	return lists
}

func (ev *evaluation) readSums(ctx context.Context, list storage.Entry) ([]checksum.Sum, error) {
	if list.Identity.SizeBytes > checksum.MaxListBytes {
		return nil, fmt.Errorf("is larger than %d MiB, which no list of checksums is", checksum.MaxListBytes>>20)
	}
	text, err := storage.ReadText(ctx, ev.timeoutFS(), list.Path, checksum.MaxListBytes)
	if err != nil {
		return nil, err
	}
	return checksum.Parse(filepath.Base(list.Path), string(text))
}

// sidecarTarget is the file or stem that a list is named after: d/a.csv for d/a.csv.md5. It is "" for a
// name such as MD5SUMS or checksums.md5.
func sidecarTarget(list string) string {
	stem := filename.ChecksumStem(list)
	target := strings.TrimSuffix(stem, filepath.Ext(stem))
	if target == stem || filename.MayBeChecksums(filepath.Base(target)) && filepath.Ext(target) == "" {
		return ""
	}
	return target
}

// concerns is false for a list that is plainly about files outside the location: a sidecar of such a file,
// or a list in a folder with none of the data.
func (ev *evaluation) concerns(ctx context.Context, l *listing, list string, files dataIndex) bool {
	target := sidecarTarget(list)
	_, isData := files.find(target)
	if l.isFolder || isData || files.stems[target] || ev.policy.checksumFile() != "" {
		return true
	}
	if !files.folders[filepath.Dir(list)] {
		return false
	}
	if target == "" {
		return true
	}
	if filepath.Ext(target) != "" {
		return l.wouldInclude(target)
	}
	// A sidecar named after a stem belongs to another file if a file of that stem exists.
	_, isForAnother := ev.find(ctx, l, target+filepath.Ext(l.data[0].Path))
	if !isForAnother {
		_, isForAnother = ev.find(ctx, l, target)
	}
	return !isForAnother
}

// dataIndex finds the data files of a listing by path, exactly or after fold.
type dataIndex struct {
	exact, folded  map[string]storage.Entry
	folders, stems map[string]bool
}

// fold removes the differences that a name picks up between systems: letter case and Unicode
// normalization.
func fold(path string) string { return norm.NFC.String(strings.ToLower(path)) }

func indexData(data []storage.Entry) dataIndex {
	x := dataIndex{map[string]storage.Entry{}, map[string]storage.Entry{}, map[string]bool{}, map[string]bool{}}
	for _, e := range data {
		x.exact[e.Path] = e
		x.folded[fold(e.Path)] = e
		for stem := e.Path; filepath.Ext(stem) != ""; {
			stem = strings.TrimSuffix(stem, filepath.Ext(stem))
			x.stems[stem] = true
		}
		for folder := filepath.Dir(e.Path); !x.folders[folder]; folder = filepath.Dir(folder) {
			x.folders[folder] = true
		}
	}
	return x
}

func (x dataIndex) find(paths ...string) (storage.Entry, bool) {
	for _, path := range paths {
		if e, found := x.exact[path]; found {
			return e, true
		}
	}
	for _, path := range paths {
		if e, found := x.folded[fold(path)]; found {
			return e, true
		}
	}
	return storage.Entry{}, false
}

// assign finds the file of each sum by its name. It returns the first listed file that has not come.
func (l *checksumList) assign(sums []checksum.Sum, files dataIndex) (absent string) {
	var unmatched []string
	// root is the sender's folder that corresponds to the folder of the list.
	var root string
	target := sidecarTarget(l.path)
	isSidecar := len(sums) == 1 && target != ""
	for _, s := range sums {
		var paths []string
		for _, name := range s.Names {
			paths = append(paths, l.candidatePaths(name, len(sums) == 1)...)
		}
		if isSidecar {
			paths = append(paths, target)
		}
		file, found := files.find(paths...)
		switch {
		case found:
			l.assigned = append(l.assigned, assignedSum{s, file, l.path})
			below, err := filepath.Rel(filepath.Dir(l.path), file.Path)
			if err == nil && len(s.Names) > 0 {
				if above, ok := strings.CutSuffix(likeliestName(s), filepath.ToSlash(below)); ok {
					root = above
				}
			}
		case slices.ContainsFunc(paths, l.listing.has):
			// The sum is for a marker, a manifest or another list.
		case len(s.Names) > 0 && !s.Garbled:
			unmatched = append(unmatched, likeliestName(s))
		case isSidecar && !files.stems[target] && (filepath.Ext(target) != "" || !l.listing.isFolder):
			unmatched = append(unmatched, filepath.Base(target))
		default:
			l.nameless = append(l.nameless, s)
		}
	}
	for _, name := range unmatched {
		below, ok := strings.CutPrefix(name, root)
		if ok && root != "" {
			name = below
		} else if !isRelative(name) {
			name = path.Base(name)
		}
		expected := filepath.Join(filepath.Dir(l.path), name)
		if l.listing.wouldInclude(expected) {
			return expected
		}
	}
	return ""
}

// likeliestName picks the shortest of a sum's names that looks like a path. Only certutil's sentences give
// several.
func likeliestName(s checksum.Sum) string {
	for _, name := range slices.Backward(s.Names) {
		if strings.ContainsAny(name, "./") {
			return name
		}
	}
	return s.Names[0]
}

// isRelative is false for a path from a root or from a Windows drive, on any system.
func isRelative(name string) bool { return filepath.IsLocal(name) && !strings.HasPrefix(name[1:], ":") }

// candidatePaths lists the files that a name in a list may stand for, the likeliest first. The name is
// often a path on the sender's machine. alone says that the list has just one sum.
func (l *checksumList) candidatePaths(name string, alone bool) (paths []string) {
	folder := filepath.Dir(l.path)
	if isRelative(name) {
		name = path.Clean(name)
		paths = []string{filepath.Join(folder, name), filepath.Join(l.listing.base, name), filepath.Clean(name)}
	}
	// The sender's leading folders are dropped one by one. In a list of several sums, a relative name
	// loses at most its first folder.
	for rest, more, cuts := name, true, 0; more && (cuts < 2 || !isRelative(name) || alone); cuts++ {
		if isRelative(rest) {
			paths = append(paths, filepath.Join(folder, rest))
		}
		_, rest, more = strings.Cut(rest, "/")
	}
	return paths
}

// findOthers sets the candidates for the nameless sums. They are the files that the list does not name,
// or, for a list of one sum, the files that share the list's stem.
func (l *checksumList) findOthers() {
	named := map[string]bool{}
	for _, c := range l.assigned {
		named[c.file.Path] = true
	}
	var sameStem []storage.Entry
	target := sidecarTarget(l.path)
	for _, e := range l.listing.data {
		if !named[e.Path] {
			l.others = append(l.others, e)
		}
		if target != "" && strings.HasPrefix(e.Path, target+".") {
			sameStem = append(sameStem, e)
		}
	}
	if len(l.nameless)+len(l.assigned) == 1 && len(sameStem) > 0 {
		l.others = sameStem
	}
}
