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

// claim is what a list says of a data file.
type claim struct {
	checksum.Sum
	file storage.Entry
	list string
}

// sumList is a list of checksums, with the file that each of them is for.
type sumList struct {
	path   string
	place  *place
	claims []claim
	// nameless are the sums whose file only its digest can tell, and others the files that they may be for.
	nameless []checksum.Sum
	others   []storage.Entry
}

// readLists notes in p any list that cannot be read, and any listed file that has not come.
func (j *judgement) readLists(ctx context.Context, place *place, p *proof) (lists []sumList) {
	entries := place.sums
	if name := j.policy.checksumFile(); name != "" {
		list, ok := j.find(ctx, place, filepath.Join(place.base, name))
		if !ok || filepath.IsAbs(name) {
			list, ok = j.find(ctx, place, filepath.Clean(name))
		}
		if !ok {
			p.lack = "the checksums " + name + " have not come"
			return nil
		}
		entries = []storage.Entry{list}
	}
	if len(entries) == 0 {
		return nil
	}
	files := indexData(place.data)
	for _, e := range entries {
		sums, err := j.readSums(ctx, e)
		if err != nil && j.concerns(ctx, place, e.Path, files) {
			p.flaw = cmp.Or(p.flaw, fmt.Sprintf("%s: %v; have it sent again, or set checksums to none", e.Path, err))
			continue
		}
		list := sumList{path: e.Path, place: place}
		if absent := list.assign(sums, files); absent != "" {
			p.flaw = cmp.Or(p.flaw, fmt.Sprintf("%s lists %s, which has not come", e.Path, absent))
		}
		if len(list.nameless) > 0 && j.concerns(ctx, place, e.Path, files) {
			list.findOthers()
		} else {
			list.nameless = nil
		}
		lists = append(lists, list)
	}
	return lists
}

func (j *judgement) readSums(ctx context.Context, list storage.Entry) ([]checksum.Sum, error) {
	if list.Identity.SizeBytes > checksum.MaxListBytes {
		return nil, fmt.Errorf("is larger than %d MiB, which no list of checksums is", checksum.MaxListBytes>>20)
	}
	text, err := storage.ReadText(ctx, j.patientFS(), list.Path, checksum.MaxListBytes)
	if err != nil {
		return nil, err
	}
	return checksum.Parse(filepath.Base(list.Path), string(text))
}

// ownerOf is the file or the stem that a list would be the sidecar of: d/a.csv for d/a.csv.md5. It is ""
// for a name such as MD5SUMS or checksums.md5.
func ownerOf(list string) string {
	stem := filename.ChecksumStem(list)
	owner := strings.TrimSuffix(stem, filepath.Ext(stem))
	if owner == stem || filename.MayBeChecksums(filepath.Base(owner)) && filepath.Ext(owner) == "" {
		return ""
	}
	return owner
}

// concerns is false for a list that is plainly about files which the place does not take: the sidecar
// of one, or a list in a folder that holds none of its data.
func (j *judgement) concerns(ctx context.Context, p *place, list string, files dataIndex) bool {
	owner := ownerOf(list)
	if _, isData := files.find(owner); p.isFolder || isData || files.stems[owner] || j.policy.checksumFile() != "" {
		return true
	}
	if !files.folders[filepath.Dir(list)] {
		return false
	}
	if owner == "" {
		return true
	}
	if filepath.Ext(owner) != "" {
		return p.wouldTake(owner)
	}
	// Where each file has a sidecar named after its stem, the others' are not this one's.
	_, isOthers := j.find(ctx, p, owner+filepath.Ext(p.data[0].Path))
	if !isOthers {
		_, isOthers = j.find(ctx, p, owner)
	}
	return !isOthers
}

// dataIndex finds the data files of a place by their paths.
type dataIndex struct {
	exact, folded  map[string]storage.Entry
	folders, stems map[string]bool
}

// fold evens out what differs between the systems that a file passes: letter case, and how accents are coded.
func fold(path string) string { return norm.NFC.String(strings.ToLower(path)) }

func indexData(data []storage.Entry) dataIndex {
	x := dataIndex{map[string]storage.Entry{}, map[string]storage.Entry{}, map[string]bool{}, map[string]bool{}}
	for _, e := range data {
		x.exact[e.Path], x.folded[fold(e.Path)] = e, e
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
func (l *sumList) assign(sums []checksum.Sum, files dataIndex) (absent string) {
	var unmatched []string
	// root is the sender's folder that stands for that of the list.
	var root string
	owner := ownerOf(l.path)
	isSidecar := len(sums) == 1 && owner != ""
	for _, s := range sums {
		var paths []string
		for _, name := range s.Names {
			paths = append(paths, l.pathsMeant(name, len(sums) == 1)...)
		}
		if isSidecar {
			paths = append(paths, owner)
		}
		file, found := files.find(paths...)
		switch {
		case found:
			l.claims = append(l.claims, claim{s, file, l.path})
			if below, err := filepath.Rel(filepath.Dir(l.path), file.Path); err == nil && len(s.Names) > 0 {
				if above, ok := strings.CutSuffix(likeliestName(s), filepath.ToSlash(below)); ok {
					root = above
				}
			}
		case slices.ContainsFunc(paths, l.place.has):
			// It is for a marker, a manifest or another list.
		case len(s.Names) > 0 && !s.Garbled:
			unmatched = append(unmatched, likeliestName(s))
		case isSidecar && !files.stems[owner] && (filepath.Ext(owner) != "" || !l.place.isFolder):
			unmatched = append(unmatched, filepath.Base(owner))
		default:
			l.nameless = append(l.nameless, s)
		}
	}
	for _, name := range unmatched {
		if below, ok := strings.CutPrefix(name, root); ok && root != "" {
			name = below
		} else if !isRelative(name) {
			name = path.Base(name)
		}
		if expected := filepath.Join(filepath.Dir(l.path), name); l.place.wouldTake(expected) {
			return expected
		}
	}
	return ""
}

// likeliestName picks, from the runs of words in one of certutil's sentences, a word that looks like a path.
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

// pathsMeant lists the files that a name in a list may stand for, the likeliest first. A name is often
// the path on the sender's machine.
func (l *sumList) pathsMeant(name string, alone bool) (paths []string) {
	folder := filepath.Dir(l.path)
	if isRelative(name) {
		name = path.Clean(name)
		paths = []string{filepath.Join(folder, name), filepath.Join(l.place.base, name), filepath.Clean(name)}
	}
	// The folders of a relative name are its own, but for the one that holds the list.
	for rest, more, cuts := name, true, 0; more && (cuts < 2 || !isRelative(name) || alone); cuts++ {
		if isRelative(rest) {
			paths = append(paths, filepath.Join(folder, rest))
		}
		_, rest, more = strings.Cut(rest, "/")
	}
	return paths
}

// findOthers lists the files that the nameless sums may be for: those whose names start as the list's
// does, if it has just one sum, and otherwise all that it does not name.
func (l *sumList) findOthers() {
	named := map[string]bool{}
	for _, c := range l.claims {
		named[c.file.Path] = true
	}
	var namesakes []storage.Entry
	owner := ownerOf(l.path)
	for _, e := range l.place.data {
		if !named[e.Path] {
			l.others = append(l.others, e)
		}
		if owner != "" && strings.HasPrefix(e.Path, owner+".") {
			namesakes = append(namesakes, e)
		}
	}
	if len(l.nameless)+len(l.claims) == 1 && len(namesakes) > 0 {
		l.others = namesakes
	}
}

// has reports whether a file is there, as data or not.
func (p *place) has(path string) bool {
	e, found := p.named[path]
	return found && e.Err == nil
}

// wouldTake says whether a file that is not there would be part of the delivery if it were.
func (p *place) wouldTake(path string) bool {
	below, err := filepath.Rel(p.base, path)
	if p.has(path) || err != nil || !filepath.IsLocal(below) || p.isSingle || !filename.IsData(filepath.ToSlash(below)) {
		return false
	}
	return p.matches(path)
}
