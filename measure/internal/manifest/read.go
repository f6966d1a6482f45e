package manifest

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// Read reads a file that has the name of a manifest. It may turn out to be a table.
func Read(ctx context.Context, fs storage.FS, e storage.Entry) Manifest {
	key := cacheKey{e.Path, e.Identity}
	if m, found := cache.get(key); found {
		return m
	}
	name := filepath.Base(e.Path)
	size := e.Identity.SizeBytes
	text, err := storage.ReadText(ctx, fs, e.Path, HeadBytes)
	if err == nil && size > HeadBytes && size <= MaxBytes && MayBe(name, text) {
		text, err = storage.ReadText(ctx, fs, e.Path, size)
	}
	if err != nil {
		return Manifest{Path: e.Path, Err: err}
	}
	m := Of(e.Path, size, text)
	cache.put(key, m)
	return m
}

// Of parses a manifest whose file has sizeBytes. text need only be its head if [MayBe] rejects that, or if
// the file is above MaxBytes.
func Of(path string, sizeBytes int64, text []byte) Manifest {
	m := Manifest{Path: path}
	m.Parts, m.Err = parse(filepath.Base(path), text)
	if sizeBytes > MaxBytes && !m.IsTable() {
		m.Err = fmt.Errorf("it is larger than %d MiB", MaxBytes>>20)
	}
	return m
}

// cache spares each poll of a folder from reading its manifests again.
var cache manifestCache

type cacheKey struct {
	path     string
	identity storage.Identity
}

type manifestCache struct {
	mu  sync.Mutex
	all map[cacheKey]Manifest
	// items counts the cached manifests and their parts.
	items int
}

func (c *manifestCache) get(key cacheKey) (m Manifest, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	m, found = c.all[key]
	return m, found
}

func (c *manifestCache) put(key cacheKey, m Manifest) {
	const maxItems = 200_000
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.all == nil || c.items > maxItems {
		c.all, c.items = map[cacheKey]Manifest{}, 0
	}
	c.all[key] = m
	c.items += 1 + len(m.Parts)
}
