package landing

import (
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// mounts describes the filesystems that a delivery's files lie on.
type mounts struct {
	// network and remote are set if any of them is, in the sense of [storage.Mount].
	network, remote bool
	// lastChange is the latest inode change time of the files, or zero unless every one can be trusted.
	lastChange time.Time
}

func describeMounts(entries []storage.Entry) (all mounts) {
	var latest int64
	trusted := true
	devices := map[string]bool{}
	for _, e := range entries {
		latest = max(latest, e.ChangedNS)
		trusted = trusted && e.ChangedNS != 0
		device, _, _ := strings.Cut(e.Identity.Node, ":")
		if devices[device] {
			continue
		}
		devices[device] = true
		m := storage.MountOf(e.Path)
		all.network = all.network || m.Network
		all.remote = all.remote || m.Remote
		trusted = trusted && m.KeepsChangeTimes()
	}
	if trusted {
		all.lastChange = time.Unix(0, latest)
	}
	return all
}
