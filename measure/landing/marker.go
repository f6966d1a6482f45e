package landing

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// copyLag is the most by which the change time of a file written in place follows its modification time. A
// larger gap shows a copy that preserved the modification time.
const copyLag = 100 * time.Millisecond

func isPerFile(marker string) bool {
	return strings.Contains(marker, "{name}") || strings.Contains(marker, "{stem}")
}

func markerFor(marker, path string) string {
	if strings.Contains(marker, "{date}") {
		marker = strings.ReplaceAll(marker, "{date}", cmp.Or(feed.LastDateIn(path), "{date}"))
	}
	name := filepath.Base(path)
	marker = strings.ReplaceAll(marker, "{name}", name)
	return strings.ReplaceAll(marker, "{stem}", strings.TrimSuffix(name, filepath.Ext(name)))
}

// markerPaths lists where the marker of a data file may be: beside it, or in a folder above it.
func (l *listing) markerPaths(marker, dataPath string) (paths []string) {
	name := markerFor(marker, dataPath)
	switch {
	case name == "":
		return nil
	case filepath.IsAbs(name):
		return []string{filepath.Clean(name)}
	}
	for folder := filepath.Dir(dataPath); ; folder = filepath.Dir(folder) {
		paths = append(paths, filepath.Join(folder, name))
		if isPerFile(marker) || folder == l.base || folder == filepath.Dir(folder) {
			return paths
		}
	}
}

// markerCheck is the result of looking for the markers of a delivery.
type markerCheck struct {
	// found says that every data file has a marker.
	found bool
	// copied says that a marker arrived before its data but is dated after it, as when a copy preserves
	// times.
	copied   bool
	evidence []string
	// pending says which marker is absent or too old.
	pending string
}

// findMarkers looks for the policy's marker. If the policy has none, a common marker still counts as
// evidence.
func (ev *evaluation) findMarkers(ctx context.Context) markerCheck {
	for _, marker := range []string{ev.policy.Marker, "_SUCCESS", "{name}.done"} {
		if marker == "" {
			continue
		}
		var m markerCheck
		for _, l := range ev.listings {
			ev.checkMarkers(ctx, l, marker, &m)
		}
		if m.pending == "" {
			m.found = true
			m.evidence = []string{"the marker " + marker}
		}
		if m.found || ev.policy.Marker != "" {
			return m
		}
	}
	return markerCheck{}
}

func (ev *evaluation) checkMarkers(ctx context.Context, l *listing, marker string, m *markerCheck) {
	for _, data := range l.data {
		paths := l.markerPaths(marker, data.Path)
		pending := "the marker " + paths[len(paths)-1] + " has not come"
		for _, path := range paths {
			found, ok := l.named[path]
			if marker == ev.policy.Marker {
				found, ok = ev.find(ctx, l, path)
			}
			// A copy may carry either file's modification time over, but not its change time.
			cameLast := found.ChangedNS >= data.ChangedNS
			wasCopied := found.ChangedNS > found.Identity.ModifiedNS+int64(copyLag)
			if ok && found.Identity.ModifiedNS >= data.Identity.ModifiedNS && (cameLast || wasCopied) {
				pending = ""
				m.copied = m.copied || !cameLast
				break
			}
			if ok {
				pending = "the marker " + path + " is older than " + data.Path
			}
		}
		if pending != "" {
			m.pending = cmp.Or(m.pending, pending)
			return
		}
	}
}

// find looks up a file that the listing may have left out. It asks the storage at most once a poll.
func (ev *evaluation) find(ctx context.Context, l *listing, path string) (storage.Entry, bool) {
	entry, known := l.named[path]
	if !known {
		entry = storage.Entry{Path: path, Err: storage.Errorf(storage.StatusMissing, "is no file")}
		found := ev.timeoutFS().List(storage.WithoutHints(ctx), path)
		if len(found) == 1 && strings.HasSuffix(found[0].Path, filepath.Base(path)) {
			entry = found[0]
		}
		l.named[path] = entry
	}
	return entry, entry.Err == nil
}

func (w *Watcher) timeoutFS() storage.FS {
	return storage.TimeoutFS{FS: w.options.FS, Limit: cmp.Or(w.options.Patience, storage.DefaultTimeout)}
}
