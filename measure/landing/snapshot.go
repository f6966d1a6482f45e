package landing

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// snapshot is what one poll found.
type snapshot struct {
	listings []*listing
	// data has each data file once. companions has the other files, temporary ones included.
	data, companions []storage.Entry
	bytes            int64
	// delivery is a digest of data.
	delivery string
}

// takeSnapshot lists every location. If failure.Err is set, it is the first path that could not be listed.
func (w *Watcher) takeSnapshot(ctx context.Context) (s snapshot, failure storage.Entry, err error) {
	var seen map[storage.Identity]bool
	for _, location := range w.locations {
		entries, used, err := measure.ListWithCompanions(ctx, location, w.options)
		if err != nil {
			return s, failure, err
		}
		l := &listing{
			location: used,
			named:    make(map[string]storage.Entry, len(entries)),
			data:     make([]storage.Entry, 0, len(entries)),
		}
		s.data = slices.Grow(s.data, len(entries))
		if seen == nil {
			seen = make(map[storage.Identity]bool, len(entries))
		}
		for _, e := range entries {
			e.Path = filepath.Clean(e.Path)
			l.named[e.Path] = e
			switch {
			case e.Err != nil && failure.Err == nil:
				failure = e
			case e.Err != nil:
			case e.Role == storage.Data:
				l.data = append(l.data, e)
			default:
				s.companions = append(s.companions, e)
			}
		}
		if len(l.data) > 0 {
			l.classify(w.options.Newest)
			s.companions = append(s.companions, l.separateCompanions(w.policy)...)
		}
		for _, e := range l.data {
			if e.Identity.Node == "" || !seen[e.Identity] {
				seen[e.Identity] = true
				s.data = append(s.data, e)
				s.bytes += e.Identity.SizeBytes
			}
		}
		if len(l.data) == 0 && failure.Err == nil {
			failure = storage.Entry{Path: location, Err: storage.Errorf(storage.StatusNoMatch, "holds no data files")}
		}
		s.listings = append(s.listings, l)
	}
	s.delivery = digest(s.data)
	return s, failure, nil
}

// hasDataEverywhere reports whether each location has a data file, so that any failure is of an entry beside it.
func (s *snapshot) hasDataEverywhere() bool {
	return !slices.ContainsFunc(s.listings, func(l *listing) bool { return len(l.data) == 0 })
}

// latestDates says which date each dated location stood for, since it may not be the one that the user has in mind.
func (ev *evaluation) latestDates() (evidence []string) {
	for i, l := range ev.listings {
		if feed.IsDated(ev.locations[i]) && !feed.IsDated(l.location) {
			evidence = append(evidence, "the latest date is that of "+l.location)
		}
	}
	return evidence
}

// lastChange is the latest inode change time of the data. A new owner or mode moves it, and nothing else shows those.
func (s *snapshot) lastChange() string {
	var latest int64
	for _, e := range s.data {
		latest = max(latest, e.ChangedNS)
	}
	return strconv.FormatInt(latest, 10)
}

// dataAndTemporary gives the files whose change means that the delivery is still under way.
func (s *snapshot) dataAndTemporary() []storage.Entry {
	return append(s.temporary(), s.data...)
}

// state is a digest of the data and temporary files.
func (s *snapshot) state() string { return digest(s.temporary()) + s.delivery }

func (s *snapshot) temporary() []storage.Entry {
	return slices.DeleteFunc(slices.Clone(s.companions), func(e storage.Entry) bool { return e.Role != storage.Temporary })
}

// temporaryFileFor finds a temporary file that may become the data which a failed listing lacks.
func (s *snapshot) temporaryFileFor(failure storage.Entry, cause storage.Status) (path string, found bool) {
	for _, e := range s.companions {
		hasItsName := strings.Contains(filepath.Base(e.Path), filepath.Base(failure.Path))
		mayBecomeData := cause == storage.StatusNoMatch || cause == storage.StatusMissing && hasItsName
		if e.Role == storage.Temporary && mayBecomeData {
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
