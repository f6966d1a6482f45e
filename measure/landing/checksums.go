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

// hashRequest is a file and the algorithm to hash it with.
type hashRequest struct {
	file      storage.Entry
	algorithm *checksum.Algorithm
}

// verifyChecksums checks every checksum that the sender gave, required or not, and records in v the files
// that match one.
func (ev *evaluation) verifyChecksums(ctx context.Context, v *verification) error {
	if ev.policy.ignoresChecksums() {
		return nil
	}
	var lists []checksumList
	for _, listing := range ev.listings {
		lists = append(lists, ev.readLists(ctx, listing, v)...)
	}
	wanted := toHash(lists)
	covered := map[string]bool{}
	for _, h := range wanted {
		covered[h.file.Path] = true
	}
	ev.requireChecksums(covered, v)
	if len(wanted) == 0 && len(lists) == 0 || v.pending != "" || v.defect != "" {
		return ctx.Err()
	}
	digests, err := ev.hashAll(ctx, wanted, v)
	if err != nil || v.defect != "" {
		return err
	}

	matched, algorithms := map[string]bool{}, map[string]bool{}
	for _, list := range lists {
		v.defect = cmp.Or(v.defect, list.assignNameless(digests))
		for _, c := range list.assigned {
			if !c.Matches(digests[hashRequest{c.file, c.Algorithm}]) {
				v.defect = cmp.Or(v.defect, fmt.Sprintf("%s: its %s checksum is not the one in %s", c.file.Path, c.Algorithm.Name, c.list))
			}
			matched[c.file.Path] = true
			algorithms[c.Algorithm.Name] = true
		}
	}
	ev.requireChecksums(matched, v)
	if len(matched) > 0 {
		maps.Copy(v.confirmed, matched)
		v.evidence = append(v.evidence, fmt.Sprintf("%s checksums of %d of %s",
			english.WordSeries(slices.Sorted(maps.Keys(algorithms)), "and"), len(matched), english.Plural(len(ev.data), "file", "")))
	}
	return nil
}

func (ev *evaluation) requireChecksums(have map[string]bool, v *verification) {
	i := slices.IndexFunc(ev.data, func(e storage.Entry) bool { return !have[e.Path] })
	if i >= 0 && ev.policy.needsChecksums() {
		v.pending = cmp.Or(v.pending, "no checksum has come for "+ev.data[i].Path)
	}
}

// toHash lists each digest that the lists call for, once.
func toHash(lists []checksumList) (wanted []hashRequest) {
	seen := map[hashRequest]bool{}
	add := func(h hashRequest) {
		if !seen[h] {
			seen[h] = true
			wanted = append(wanted, h)
		}
	}
	for _, list := range lists {
		for _, c := range list.assigned {
			add(hashRequest{c.file, c.Algorithm})
		}
		for _, algorithm := range list.namelessAlgorithms() {
			for _, file := range list.others {
				add(hashRequest{file, algorithm})
			}
		}
	}
	return wanted
}

func (l *checksumList) namelessAlgorithms() (all []*checksum.Algorithm) {
	for _, s := range l.nameless {
		if !slices.Contains(all, s.Algorithm) {
			all = append(all, s.Algorithm)
		}
	}
	return all
}

// assignNameless pairs each nameless sum with a different file that has its digest. A sum that is left
// over is a defect, unless it may be for a file outside the location.
func (l *checksumList) assignNameless(digests map[hashRequest]string) (defect string) {
	byDigest := map[string][]storage.Entry{}
	for _, algorithm := range l.namelessAlgorithms() {
		for _, file := range l.others {
			start := digests[hashRequest{file, algorithm}][:checksum.MinDigits]
			byDigest[start] = append(byDigest[start], file)
		}
	}
	var leftOver []checksum.Sum
	hasSum := map[string]bool{}
	for _, s := range l.nameless {
		start := s.Digest[:checksum.MinDigits]
		files := byDigest[start]
		// The digest of no bytes is that of a marker, or of the list itself while it was being written.
		isOfEmptyFile := s.Matches(hex.EncodeToString(s.Algorithm.New().Sum(nil)))
		if len(files) > 0 {
			l.assigned = append(l.assigned, assignedSum{s, files[0], l.path})
			byDigest[start] = files[1:]
			hasSum[files[0].Path] = true
		} else if !isOfEmptyFile {
			leftOver = append(leftOver, s)
		}
	}
	if len(leftOver) == 0 {
		return ""
	}
	i := slices.IndexFunc(l.others, func(e storage.Entry) bool { return !hasSum[e.Path] })
	if i >= 0 {
		return fmt.Sprintf("no file has the checksum on line %d of %s, so %s is not whole or another file has not come",
			leftOver[0].Line, l.path, l.others[i].Path)
	}
	if l.listing.isFolder {
		return fmt.Sprintf("%s lists a file on line %d which has not come", l.path, leftOver[0].Line)
	}
	return ""
}

func (ev *evaluation) hashAll(ctx context.Context, wanted []hashRequest, v *verification) (map[hashRequest]string, error) {
	found := make([]string, len(wanted))
	failures := make([]error, len(wanted))
	err := ev.options.Pool.Each(ctx, len(wanted), func(i int, buffer []byte) {
		found[i], failures[i] = ev.hash(ctx, wanted[i], buffer)
	})
	if err != nil {
		return nil, err
	}
	digests := make(map[hashRequest]string, len(wanted))
	for i, h := range wanted {
		if failures[i] != nil {
			v.defect = cmp.Or(v.defect, fmt.Sprintf("%s: %v", h.file.Path, failures[i]))
		}
		digests[h] = found[i]
	}
	return digests, nil
}

func (ev *evaluation) hash(ctx context.Context, h hashRequest, buffer []byte) (digest string, err error) {
	key := digestKey{h.file.Path, h.algorithm.Name, h.file.Identity}
	digest = knownDigests.get(key)
	if digest != "" {
		return digest, nil
	}
	file, err := ev.timeoutFS().Open(ctx, h.file.Path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := h.algorithm.New()
	size := h.file.Identity.SizeBytes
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
		knownDigests.put(key, digest)
	}
	return digest, nil
}
