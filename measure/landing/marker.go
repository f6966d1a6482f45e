package landing

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// copyLag is more than lies between the two times of a file that was written where it is.
const copyLag = 100 * time.Millisecond

func isPerFile(marker string) bool { return markerFor(marker, "a") != marker }

func markerFor(marker, path string) string {
	name := filepath.Base(path)
	marker = strings.ReplaceAll(marker, "{name}", name)
	return strings.ReplaceAll(marker, "{stem}", strings.TrimSuffix(name, filepath.Ext(name)))
}

// markerPaths are the places for the marker of a data file: beside it, or in a folder above it.
func (p *place) markerPaths(marker, dataPath string) (paths []string) {
	name := markerFor(marker, dataPath)
	switch {
	case name == "":
		return nil
	case filepath.IsAbs(name):
		return []string{filepath.Clean(name)}
	}
	for folder := filepath.Dir(dataPath); ; folder = filepath.Dir(folder) {
		paths = append(paths, filepath.Join(folder, name))
		if isPerFile(marker) || folder == p.base || folder == filepath.Dir(folder) {
			return paths
		}
	}
}

type markers struct {
	// found says that every data file has one.
	found bool
	// copied says that one came before its data, but is dated after it: a copy brought both over.
	copied   bool
	evidence []string
	lack     string
}

// findMarkers requires the marker that was asked for. If none was, it notes one of the usual ones.
func (j *judgement) findMarkers(ctx context.Context) markers {
	for _, marker := range []string{j.policy.Marker, "_SUCCESS", "{name}.done"} {
		if marker == "" {
			continue
		}
		var m markers
		for _, p := range j.places {
			j.checkMarkers(ctx, p, marker, &m)
		}
		if m.lack == "" {
			m.found, m.evidence = true, []string{"the marker " + marker}
		}
		if m.found || j.policy.Marker != "" {
			return m
		}
	}
	return markers{}
}

func (j *judgement) checkMarkers(ctx context.Context, p *place, marker string, m *markers) {
	for _, data := range p.data {
		paths := p.markerPaths(marker, data.Path)
		lack := "the marker " + paths[len(paths)-1] + " has not come"
		for _, path := range paths {
			found, ok := p.named[path]
			if marker == j.policy.Marker {
				found, ok = j.find(ctx, p, path)
			}
			// A copy may carry either file's modification time over, but not its change time.
			cameLast, wasCopied := found.ChangedNS >= data.ChangedNS, found.ChangedNS > found.Identity.ModifiedNS+int64(copyLag)
			if ok && found.Identity.ModifiedNS >= data.Identity.ModifiedNS && (cameLast || wasCopied) {
				lack, m.copied = "", m.copied || !cameLast
				break
			} else if ok {
				lack = "the marker " + path + " is older than " + data.Path
			}
		}
		if m.lack = cmp.Or(m.lack, lack); lack != "" {
			return
		}
	}
}

// find looks for a file that the listing may have passed over, once for each poll.
func (j *judgement) find(ctx context.Context, p *place, path string) (storage.Entry, bool) {
	entry, known := p.named[path]
	if !known {
		entry = storage.Entry{Path: path, Err: storage.Errorf(storage.StatusMissing, "is no file")}
		if found := j.patientFS().List(storage.WithoutHints(ctx), path); len(found) == 1 && strings.HasSuffix(found[0].Path, filepath.Base(path)) {
			entry = found[0]
		}
		p.named[path] = entry
	}
	return entry, entry.Err == nil
}

func (w *Watcher) patientFS() storage.FS {
	return storage.TimeoutFS{FS: w.options.FS, Limit: cmp.Or(w.options.Patience, storage.DefaultTimeout)}
}
