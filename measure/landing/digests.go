package landing

import (
	"sync"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// known spares a server from hashing the same delivery at every run.
var known digests

type digestKey struct {
	path, algorithm string
	identity        storage.Identity
}

type digests struct {
	mu  sync.Mutex
	all map[digestKey]string
}

func (d *digests) get(key digestKey) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.all[key]
}

func (d *digests) put(key digestKey, digest string) {
	const most = 20_000
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.all == nil || len(d.all) == most {
		d.all = map[digestKey]string{}
	}
	d.all[key] = digest
}
