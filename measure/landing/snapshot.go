package landing

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// snapshot is what one poll found.
type snapshot struct {
	places []*place
	// data has each file once; the rest are the temporary files and the evidence beside them.
	data, companions []storage.Entry
	bytes            int64
	// delivery is a digest of data.
	delivery string
}

// place is what one location holds.
type place struct {
	location string
	data     []storage.Entry
	// base is the deepest folder that holds all that the location can match.
	base string
	// isFolder says that all of base belongs to it, and isSingle that it can only ever be one file: the
	// newest, or the one that it names if isFile.
	isFolder, isSingle, isFile bool
	// named has everything found, by its clean path; sums are the lists of checksums.
	named           map[string]storage.Entry
	sums, manifests []storage.Entry
}

// look takes a snapshot. An entry with Err set is the first thing in the way, if there is any.
func (w *Watcher) look(ctx context.Context) (s snapshot, obstacle storage.Entry, err error) {
	var seen map[storage.Identity]bool
	for _, location := range w.locations {
		entries, used, err := measure.ListWithCompanions(ctx, location, w.options)
		if err != nil {
			return s, obstacle, err
		}
		p := &place{location: used, named: make(map[string]storage.Entry, len(entries)), data: make([]storage.Entry, 0, len(entries))}
		if s.data = slices.Grow(s.data, len(entries)); seen == nil {
			seen = make(map[storage.Identity]bool, len(entries))
		}
		for _, e := range entries {
			e.Path = filepath.Clean(e.Path)
			switch p.named[e.Path] = e; {
			case e.Err != nil && obstacle.Err == nil:
				obstacle = e
			case e.Err != nil:
			case e.Role == storage.Data:
				p.data = append(p.data, e)
			default:
				s.companions = append(s.companions, e)
			}
		}
		if len(p.data) > 0 {
			p.describe(w.options.Newest)
			s.companions = append(s.companions, p.setEvidenceAside(w.policy)...)
		}
		for _, e := range p.data {
			if e.Identity.Node == "" || !seen[e.Identity] {
				seen[e.Identity], s.data = true, append(s.data, e)
				s.bytes += e.Identity.SizeBytes
			}
		}
		if len(p.data) == 0 && obstacle.Err == nil {
			obstacle = storage.Entry{Path: location, Err: storage.Errorf(storage.StatusNoMatch, "holds no data files")}
		}
		s.places = append(s.places, p)
	}
	s.delivery = digest(s.data)
	return s, obstacle, nil
}

// describe works from an entry's path, which may be absolute where the location is not.
func (p *place) describe(newest bool) {
	location, first := filepath.Clean(p.location), p.data[0].Path
	if len(p.data) == 1 && location != "." && ends(first, location) {
		p.base, p.isSingle, p.isFile = filepath.Dir(first), true, true
		return
	}
	literal := location
	for strings.ContainsAny(literal, "*?[{") && !strings.Contains(first, literal) {
		literal = filepath.Dir(literal)
	}
	p.base, p.isFolder, p.isSingle = filepath.Dir(first), literal == location && !newest, newest
	holdsAll := func() bool {
		return !slices.ContainsFunc(p.data, func(e storage.Entry) bool { return !p.holds(e.Path) })
	}
	for p.base != filepath.Dir(p.base) && (!ends(p.base, literal) || !holdsAll()) {
		p.base = filepath.Dir(p.base)
	}
}

// ends says whether a path may be another with folders put in front.
func ends(path, with string) bool {
	return with == "." || path == with || strings.HasSuffix(path, string(filepath.Separator)+with)
}

func (p *place) holds(path string) bool {
	if rest, found := strings.CutPrefix(path, p.base); found && filepath.IsAbs(path) && rest != "" && os.IsPathSeparator(rest[0]) {
		return true // Both are clean.
	}
	below, err := filepath.Rel(p.base, path)
	return err == nil && filepath.IsLocal(below)
}

// matches says whether the location names a path in one of the folders that were listed for it.
func (p *place) matches(path string) bool {
	return p.isFolder || storage.Matches(p.location, path)
}

// setEvidenceAside takes out of the data a marker or a list of checksums whose name does not show
// what it is.
func (p *place) setEvidenceAside(policy Policy) (evidence []storage.Entry) {
	isEvidence := map[string]bool{}
	for _, e := range p.data {
		for _, path := range p.markerPaths(policy.Marker, e.Path) {
			isEvidence[path] = true
		}
	}
	if list := policy.checksumFile(); list != "" {
		for _, e := range p.data {
			isEvidence[e.Path] = isEvidence[e.Path] || ends(e.Path, filepath.Clean(list))
		}
	}
	p.data = slices.DeleteFunc(p.data, func(e storage.Entry) bool {
		if isEvidence[e.Path] {
			evidence = append(evidence, e)
		}
		return isEvidence[e.Path]
	})
	for _, e := range p.named {
		switch e.Role {
		case storage.Checksums:
			p.sums = append(p.sums, e)
		case storage.Manifest:
			p.manifests = append(p.manifests, e)
		default:
		}
	}
	byPath := func(a, b storage.Entry) int { return strings.Compare(a.Path, b.Path) }
	slices.SortFunc(p.sums, byPath)
	slices.SortFunc(p.manifests, byPath)
	return evidence
}

// moving is everything whose change means that the delivery is still under way.
func (s *snapshot) moving() []storage.Entry {
	return append(s.temporary(), s.data...)
}

// state is a digest of what is moving.
func (s *snapshot) state() string { return digest(s.temporary()) + s.delivery }

func (s *snapshot) temporary() []storage.Entry {
	return slices.DeleteFunc(slices.Clone(s.companions), func(e storage.Entry) bool { return e.Role != storage.Temporary })
}

// forerunner finds a temporary file that may become what an obstacle lacks.
func (s *snapshot) forerunner(obstacle storage.Entry, cause storage.Status) (path string, found bool) {
	for _, e := range s.companions {
		namesake := strings.Contains(filepath.Base(e.Path), filepath.Base(obstacle.Path))
		if e.Role == storage.Temporary && (cause == storage.StatusNoMatch || cause == storage.StatusMissing && namesake) {
			return e.Path, true
		}
	}
	return "", false
}

func digest(entries []storage.Entry) string {
	hash := sha256.New()
	var line []byte
	for _, e := range entries {
		line = binary.AppendVarint(binary.AppendVarint(line[:0], e.Identity.SizeBytes), e.Identity.ModifiedNS)
		for _, text := range [...]string{e.Path, e.Identity.Node, e.Identity.Version} {
			line = append(append(line, text...), 0)
		}
		hash.Write(line)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// disk describes the filesystems that some files lie on.
type disk struct {
	network, remote bool
	// lastChange is the latest inode change time, or zero unless all of them can be believed.
	lastChange time.Time
}

func diskOf(entries []storage.Entry) (d disk) {
	var latest int64
	believed, devices := true, map[string]bool{}
	for _, e := range entries {
		latest, believed = max(latest, e.ChangedNS), believed && e.ChangedNS != 0
		if device, _, _ := strings.Cut(e.Identity.Node, ":"); !devices[device] {
			devices[device] = true
			m := storage.MountOf(e.Path)
			d.network, d.remote, believed = d.network || m.Network, d.remote || m.Remote, believed && m.KeepsChangeTimes()
		}
	}
	if believed {
		d.lastChange = time.Unix(0, latest)
	}
	return d
}
