package landing

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/weighbridge/weighbridge/measure/input"
)

// maxListBytes is room for half a million checksums.
const maxListBytes = 64 << 20

// claim is what a list says of a data file.
type claim struct {
	sum
	file input.Entry
	list string
}

// verifyChecksums believes any checksum that the sender gave, and returns the files that match one.
func (j *judgement) verifyChecksums(ctx context.Context, p *proof) (matched map[string]bool, err error) {
	if j.policy.ignoresChecksums() {
		return nil, nil
	}
	byPath := map[string][]claim{}
	for _, place := range j.places {
		j.gatherClaims(ctx, place, byPath, p)
	}
	var claims []claim
	for _, e := range j.data {
		if all, ok := byPath[e.Path]; ok {
			claims = append(claims, all...)
		} else if j.policy.needsChecksums() {
			p.lack = cmp.Or(p.lack, "no checksum has come for "+e.Path)
		}
	}
	if len(claims) == 0 || p.lack != "" || p.flaw != "" {
		return nil, ctx.Err()
	}

	flaws := make([]error, len(claims))
	if err := j.options.Pool.Each(ctx, len(claims), func(i int, buffer []byte) { flaws[i] = j.verify(ctx, claims[i], buffer) }); err != nil {
		return nil, err
	}
	matched = map[string]bool{}
	var algorithms []string
	for i, c := range claims {
		if flaws[i] != nil {
			p.flaw = fmt.Sprintf("%s: %v", c.file.Path, flaws[i])
			return nil, nil
		}
		if name, _ := c.algorithm(); !slices.Contains(algorithms, name) {
			algorithms = append(algorithms, name)
		}
		matched[c.file.Path] = true
	}
	p.evidence = append(p.evidence, fmt.Sprintf("%s checksums of %d of %s",
		english.WordSeries(algorithms, "and"), len(matched), english.Plural(len(j.data), "file", "")))
	return matched, nil
}

func (j *judgement) gatherClaims(ctx context.Context, place *place, claims map[string][]claim, p *proof) {
	lists := place.sums
	if name := j.policy.checksumFile(); name != "" {
		list, ok := j.find(ctx, place, filepath.Join(place.base, name))
		if !ok || filepath.IsAbs(name) {
			list, ok = j.find(ctx, place, filepath.Clean(name))
		}
		if lists = []input.Entry{list}; !ok {
			p.lack = "the checksums " + name + " have not come"
			return
		}
	}
	data := make(map[string]input.Entry, len(place.data))
	for _, e := range place.data {
		data[e.Path] = e
	}
	for _, list := range lists {
		sums, err := j.readSums(ctx, list)
		// One that was not asked for matters if it is the sidecar of a file, or has begun as a list.
		if own := strings.TrimSuffix(list.Path, filepath.Ext(list.Path)); err != nil && (j.policy.needsChecksums() || data[own].Path != "" || len(sums) > 0) {
			p.flaw = cmp.Or(p.flaw, fmt.Sprintf("%s: %v", list.Path, err))
		}
		for _, s := range sums {
			paths := place.pathsMeant(list.Path, s.name, len(sums) == 1)
			i := slices.IndexFunc(paths, func(path string) bool { return data[path].Path != "" })
			switch {
			case i >= 0 && !slices.ContainsFunc(claims[paths[i]], func(c claim) bool { return c.digest == s.digest }):
				claims[paths[i]] = append(claims[paths[i]], claim{s, data[paths[i]], list.Path})
			case i < 0 && place.wouldTake(paths[0]):
				p.flaw = cmp.Or(p.flaw, fmt.Sprintf("%s lists %s, which has not come", list.Path, paths[0]))
			}
		}
	}
}

// pathsMeant lists the files that a name in a list may stand for, the likeliest first. A name is often
// the path on the sender's machine.
func (p *place) pathsMeant(list, name string, alone bool) (paths []string) {
	folder, own := filepath.Dir(list), strings.TrimSuffix(list, filepath.Ext(list))
	switch {
	case name == "" || name == "-":
		paths = []string{own}
		if len(p.data) == 1 && alone && strings.HasPrefix(p.data[0].Path, own+".") {
			paths = append(paths, p.data[0].Path)
		}
		return paths
	case filepath.IsLocal(name):
		paths = []string{filepath.Join(folder, name), filepath.Join(p.base, name), filepath.Clean(name)}
	}
	// The folders of a name that is local are its own, but for the one that holds the list.
	for rest, more, cuts := name, true, 0; more && (cuts < 2 || !filepath.IsLocal(name) || alone); cuts++ {
		if filepath.IsLocal(rest) {
			paths = append(paths, filepath.Join(folder, rest))
		}
		_, rest, more = strings.Cut(rest, "/")
	}
	if alone || len(paths) == 0 {
		paths = append(paths, own)
	}
	return paths
}

// wouldTake says whether a file that is not there would be part of the delivery if it were.
func (p *place) wouldTake(path string) bool {
	below, err := filepath.Rel(p.base, path)
	if _, there := p.named[path]; there || err != nil || !filepath.IsLocal(below) || p.isSingle || !input.IsData(filepath.ToSlash(below)) {
		return false
	}
	return p.matches(path)
}

func (j *judgement) readSums(ctx context.Context, list input.Entry) ([]sum, error) {
	if list.Identity.SizeBytes > maxListBytes {
		return nil, fmt.Errorf("is larger than %d MiB, which no list of checksums is", maxListBytes>>20)
	}
	file, err := j.patientFS().Open(ctx, list.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(io.NewSectionReader(file, 0, list.Identity.SizeBytes), unicode.BOMOverride(transform.Nop)))
	sums := parseSums(string(text))
	if err == nil && len(sums) == 0 {
		err = errors.New("holds no MD5, SHA-1, SHA-256 or SHA-512 checksum")
	}
	// A digest with no name after it, or part of one, is where a list was cut.
	if last := text[bytes.LastIndexAny(text, "\r\n")+1:]; err == nil && len(last) > 0 && len(last) < len(text) {
		if whole := parseSums(string(last)); len(whole) == 1 && whole[0].name == "" || len(whole) == 0 && len(bytes.Trim(last, "0123456789abcdefABCDEF")) == 0 {
			err = errors.New("is cut off in its last line")
		}
	}
	return sums, err
}

func (j *judgement) verify(ctx context.Context, c claim, buffer []byte) error {
	name, start := c.algorithm()
	key := digestKey{c.file.Path, name, c.file.Identity}
	got := known.get(key)
	if got == "" {
		file, err := j.patientFS().Open(ctx, c.file.Path)
		if err != nil {
			return err
		}
		defer file.Close()
		hash := start()
		for offset := int64(0); offset < c.file.Identity.SizeBytes; {
			n, err := file.ReadAt(buffer[:min(int64(len(buffer)), c.file.Identity.SizeBytes-offset)], offset)
			if err = cmp.Or(ctx.Err(), err); err != nil {
				return err
			}
			hash.Write(buffer[:n])
			offset += int64(n)
		}
		if got = hex.EncodeToString(hash.Sum(nil)); file.Identity() == c.file.Identity && file.Verify() == nil {
			known.put(key, got)
		}
	}
	if got != c.digest {
		return fmt.Errorf("its %s checksum is not the one in %s", name, c.list)
	}
	return nil
}
