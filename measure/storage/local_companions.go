package storage

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/weighbridge/weighbridge/measure/storage/filename"
	"github.com/weighbridge/weighbridge/measure/storage/internal/osfile"
)

func (l *lister) addCompanion(h *osfile.Handle, folder, name string) {
	// The only folders that have a role are those where Hadoop and Spark write.
	if meta, err := h.Lstat(name); err == nil && (!meta.Kind.IsDir() || filename.IsJobFolder(name)) {
		l.companions = append(l.companions, newEntry(meta, filepath.Join(folder, name), roleOf(name)))
	}
}

// addCompanionsOf adds the companions that lie beside one file. The file itself may not have arrived yet.
func (l *lister) addCompanionsOf(path string) {
	folder, own := filepath.Dir(path), filepath.Base(path)
	h, err := l.volume.open(folder)
	if err != nil {
		return
	}
	defer func() { _ = h.Close() }()
	companions := companionsByFolder.get(h)

	// In a folder with many companions, one that is named after another file is left out.
	const fewNames = 16
	for _, c := range companions {
		belongsElsewhere := len(companions) > fewNames && !c.coversFolder && !strings.HasPrefix(c.name, stemOf(own)+".")
		if filename.MayBeManifest(c.name) {
			belongsElsewhere = !filename.AnyIsPartOf([]string{own}, c.name)
		}
		if c.name != own && !belongsElsewhere {
			l.addCompanion(h, folder, c.name)
		}
	}
}

func stemOf(name string) string {
	stem, _, _ := strings.Cut(name, ".")
	return stem
}

// companion is the name of a file that is not data. coversFolder says that it may be about any file in its
// folder, as _SUCCESS and SHA256SUMS are.
type companion struct {
	name         string
	coversFolder bool
}

func companionsAmong(names []string) (companions []companion) {
	slices.Sort(names)
	dataStems := map[string]bool{}
	for _, name := range names {
		if roleOf(name) == Data {
			dataStems[stemOf(name)] = true
		} else {
			companions = append(companions, companion{name: name})
		}
	}
	for i, c := range companions {
		role := roleOf(c.name)
		isList := role == Checksums || role == Undecided
		isSidecar := dataStems[stemOf(c.name)] || strings.Count(filename.ChecksumStem(c.name), ".") > 1
		companions[i].coversFolder = role == Temporary || filepath.Ext(c.name) == "" ||
			isList && (!isSidecar || strings.Contains(strings.ToLower(c.name), "sums"))
	}
	return companions
}

// companionsByFolder saves each of thousands of sources in one folder from listing it again.
var companionsByFolder companionCache

// companionCache is keyed by a folder's identity, which changes when any name in the folder does.
type companionCache struct {
	mu    sync.Mutex
	names map[osfile.Identity][]companion
}

func (c *companionCache) get(folder *osfile.Handle) []companion {
	const maxFolders = 64
	meta, _ := folder.Stat()
	c.mu.Lock()
	names, known := c.names[meta.Identity]
	c.mu.Unlock()
	if known {
		return names
	}
	settled := isSettled(meta)
	all, err := folder.Names(osfile.AllNames)
	names = companionsAmong(all)
	if err == nil && settled && folder.OnLocalDisk() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.names == nil || len(c.names) == maxFolders {
			c.names = map[osfile.Identity][]companion{}
		}
		c.names[meta.Identity] = names
	}
	return names
}
