package landing

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/weighbridge/weighbridge/measure/internal/checksum"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// hashed is a file and an algorithm.
type hashed struct {
	file      storage.Entry
	algorithm *checksum.Algorithm
}

// verifyChecksums believes any checksum that the sender gave, and notes in p the files that match one.
func (j *judgement) verifyChecksums(ctx context.Context, p *proof) error {
	if j.policy.ignoresChecksums() {
		return nil
	}
	var lists []sumList
	for _, place := range j.places {
		lists = append(lists, j.readLists(ctx, place, p)...)
	}
	wanted := toHash(lists)
	covered := map[string]bool{}
	for _, h := range wanted {
		covered[h.file.Path] = true
	}
	if j.requireChecksums(covered, p); len(wanted) == 0 && len(lists) == 0 || p.lack != "" || p.flaw != "" {
		return ctx.Err()
	}
	digests, err := j.hashAll(ctx, wanted, p)
	if err != nil || p.flaw != "" {
		return err
	}

	matched, algorithms := map[string]bool{}, map[string]bool{}
	for _, list := range lists {
		p.flaw = cmp.Or(p.flaw, list.assignNameless(digests))
		for _, c := range list.claims {
			if !c.Matches(digests[hashed{c.file, c.Algorithm}]) {
				p.flaw = cmp.Or(p.flaw, fmt.Sprintf("%s: its %s checksum is not the one in %s", c.file.Path, c.Algorithm.Name, c.list))
			}
			matched[c.file.Path], algorithms[c.Algorithm.Name] = true, true
		}
	}
	if j.requireChecksums(matched, p); len(matched) > 0 {
		maps.Copy(p.vouched, matched)
		p.evidence = append(p.evidence, fmt.Sprintf("%s checksums of %d of %s",
			english.WordSeries(slices.Sorted(maps.Keys(algorithms)), "and"), len(matched), english.Plural(len(j.data), "file", "")))
	}
	return nil
}

func (j *judgement) requireChecksums(have map[string]bool, p *proof) {
	if i := slices.IndexFunc(j.data, func(e storage.Entry) bool { return !have[e.Path] }); i >= 0 && j.policy.needsChecksums() {
		p.lack = cmp.Or(p.lack, "no checksum has come for "+j.data[i].Path)
	}
}

// toHash lists each digest that the lists call for, once.
func toHash(lists []sumList) (wanted []hashed) {
	seen := map[hashed]bool{}
	add := func(h hashed) {
		if !seen[h] {
			seen[h] = true
			wanted = append(wanted, h)
		}
	}
	for _, list := range lists {
		for _, c := range list.claims {
			add(hashed{c.file, c.Algorithm})
		}
		for _, algorithm := range list.namelessAlgorithms() {
			for _, file := range list.others {
				add(hashed{file, algorithm})
			}
		}
	}
	return wanted
}

func (l *sumList) namelessAlgorithms() (all []*checksum.Algorithm) {
	for _, s := range l.nameless {
		if !slices.Contains(all, s.Algorithm) {
			all = append(all, s.Algorithm)
		}
	}
	return all
}

// assignNameless gives each nameless sum a file of its own that has its digest. One that is left over
// is a flaw, unless it may be for a file that the place does not take.
func (l *sumList) assignNameless(digests map[hashed]string) (flaw string) {
	byDigest := map[string][]storage.Entry{}
	for _, algorithm := range l.namelessAlgorithms() {
		for _, file := range l.others {
			start := digests[hashed{file, algorithm}][:checksum.LeastDigits]
			byDigest[start] = append(byDigest[start], file)
		}
	}
	var leftOver []checksum.Sum
	assigned := map[string]bool{}
	for _, s := range l.nameless {
		start := s.Digest[:checksum.LeastDigits]
		if files := byDigest[start]; len(files) > 0 {
			l.claims = append(l.claims, claim{s, files[0], l.path})
			byDigest[start], assigned[files[0].Path] = files[1:], true
		} else if !s.Matches(hex.EncodeToString(s.Algorithm.New().Sum(nil))) { // That is a marker, or the list itself.
			leftOver = append(leftOver, s)
		}
	}
	if len(leftOver) == 0 {
		return ""
	}
	if i := slices.IndexFunc(l.others, func(e storage.Entry) bool { return !assigned[e.Path] }); i >= 0 {
		return fmt.Sprintf("no file has the checksum on line %d of %s, so %s is not whole or another file has not come",
			leftOver[0].Line, l.path, l.others[i].Path)
	}
	if l.place.isFolder {
		return fmt.Sprintf("%s lists a file on line %d which has not come", l.path, leftOver[0].Line)
	}
	return ""
}

func (j *judgement) hashAll(ctx context.Context, wanted []hashed, p *proof) (map[hashed]string, error) {
	found, failures := make([]string, len(wanted)), make([]error, len(wanted))
	err := j.options.Pool.Each(ctx, len(wanted), func(i int, buffer []byte) { found[i], failures[i] = j.hash(ctx, wanted[i], buffer) })
	if err != nil {
		return nil, err
	}
	digests := make(map[hashed]string, len(wanted))
	for i, h := range wanted {
		if failures[i] != nil {
			p.flaw = cmp.Or(p.flaw, fmt.Sprintf("%s: %v", h.file.Path, failures[i]))
		}
		digests[h] = found[i]
	}
	return digests, nil
}

func (j *judgement) hash(ctx context.Context, h hashed, buffer []byte) (digest string, err error) {
	key, size := digestKey{h.file.Path, h.algorithm.Name, h.file.Identity}, h.file.Identity.SizeBytes
	if digest = known.get(key); digest != "" {
		return digest, nil
	}
	file, err := j.patientFS().Open(ctx, h.file.Path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := h.algorithm.New()
	for offset := int64(0); offset < size; {
		n, err := file.ReadAt(buffer[:min(int64(len(buffer)), size-offset)], offset)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return "", err
		}
		hash.Write(buffer[:n])
		offset += int64(n)
	}
	digest = hex.EncodeToString(hash.Sum(nil))
	if file.Identity() == h.file.Identity && file.Verify() == nil {
		known.put(key, digest)
	}
	return digest, nil
}
