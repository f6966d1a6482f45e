package landing

import (
	"sync"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// knownDigests saves a server from hashing the same delivery at every run.
var knownDigests digestCache

type digestKey struct {
	path, algorithm string
	identity        storage.Identity
}

type digestCache struct {
	mu  sync.Mutex
	all map[digestKey]string
}

func (d *digestCache) get(key digestKey) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.all[key]
}

func (d *digestCache) put(key digestKey, digest string) {
	const maxDigests = 20_000
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.all == nil || len(d.all) == maxDigests {
		d.all = map[digestKey]string{}
	}
	d.all[key] = digest
}
