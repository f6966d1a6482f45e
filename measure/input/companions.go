package input

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

func (l *lister) addCompanion(h *handle, folder, name string) {
	// The only folders that have a role are those where Hadoop and Spark write.
	if meta, err := h.lstat(name); err == nil && (!meta.kind.IsDir() || isJobFolder(name)) {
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
	names := knownCompanions.of(h)

	// Among many, a marker or a sidecar that is named for another file is that file's alone.
	const fewNames = 16
	stem, _, _ := strings.Cut(own, ".")
	for _, name := range names {
		isOthers := len(names) > fewNames && filepath.Ext(name) != "" && !strings.HasPrefix(name, stem+".") &&
			roleOf(name) != Temporary && !isSharedList(name)
		if MayBeManifest(name) {
			isOthers = !AnyIsPartOf([]string{own}, name)
		}
		if name != own && !isOthers {
			l.addCompanion(h, folder, name)
		}
	}
}

func isSharedList(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, "sums") || strings.HasPrefix(name, "checksum") || strings.HasPrefix(name, "hashes")
}

// knownCompanions saves each of thousands of sources in one folder from listing it again.
var knownCompanions companionCache

// companionCache goes by a folder's identity, which changes when any name in it does.
type companionCache struct {
	mu    sync.Mutex
	names map[Identity][]string
}

func (c *companionCache) of(folder *handle) []string {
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
	names = slices.Clone(slices.DeleteFunc(all, func(name string) bool { return roleOf(name) == Data }))
	if slices.Sort(names); err == nil && settled && folder.onLocalDisk() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.names == nil || len(c.names) == maxFolders {
			c.names = map[Identity][]string{}
		}
		c.names[meta.identity] = names
	}
	return names
}
