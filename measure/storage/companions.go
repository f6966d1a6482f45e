package storage

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

func (l *lister) addCompanion(h *handle, folder, name string) {
	// The only folders that have a role are those where Hadoop and Spark write.
	if meta, err := h.lstat(name); err == nil && (!meta.kind.IsDir() || filename.IsJobFolder(name)) {
		l.companions = append(l.companions, meta.entry(filepath.Join(folder, name), roleOf(name)))
	}
}

// surveyBeside gathers the companions of one file, which may not have come yet.
func (l *lister) surveyBeside(path string) {
	folder, own := filepath.Dir(path), filepath.Base(path)
	h, err := l.volume.open(folder)
	if err != nil {
		return
	}
	defer func() { _ = h.close() }()
	companions := knownCompanions.of(h)

	// Among many, a marker or a sidecar that is named for another file is that file's alone.
	const fewNames = 16
	for _, c := range companions {
		isOthers := len(companions) > fewNames && !c.isShared && !strings.HasPrefix(c.name, stemOf(own)+".")
		if filename.MayBeManifest(c.name) {
			isOthers = !filename.AnyIsPartOf([]string{own}, c.name)
		}
		if c.name != own && !isOthers {
			l.addCompanion(h, folder, c.name)
		}
	}
}

func stemOf(name string) string {
	stem, _, _ := strings.Cut(name, ".")
	return stem
}

// companion is a name in a folder. isShared says that it may bear on any file there.
type companion struct {
	name     string
	isShared bool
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
		companions[i].isShared = role == Temporary || filepath.Ext(c.name) == "" ||
			isList && (!isSidecar || strings.Contains(strings.ToLower(c.name), "sums"))
	}
	return companions
}

// knownCompanions saves each of thousands of sources in one folder from listing it again.
var knownCompanions companionCache

// companionCache goes by a folder's identity, which changes when any name in it does.
type companionCache struct {
	mu    sync.Mutex
	names map[Identity][]companion
}

func (c *companionCache) of(folder *handle) []companion {
	const maxFolders = 64
	meta, _ := folder.stat()
	c.mu.Lock()
	names, known := c.names[meta.identity]
	c.mu.Unlock()
	if known {
		return names
	}
	// A change within one tick of the filesystem's clock would leave the identity as it is.
	tick := 50 * time.Millisecond
	if meta.changedNS%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	settled := meta.changedNS != 0 && time.Since(time.Unix(0, meta.changedNS)) > tick
	all, err := folder.names(allNames)
	names = companionsAmong(all)
	if err == nil && settled && folder.onLocalDisk() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.names == nil || len(c.names) == maxFolders {
			c.names = map[Identity][]companion{}
		}
		c.names[meta.identity] = names
	}
	return names
}
