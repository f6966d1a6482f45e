package storage

import (
	"sync"
	"time"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
)

// mountTableTTL bounds the age of the cached table, for sandboxes whose /proc never signals a change.
const mountTableTTL = time.Second

// knownMounts saves each listing from parsing the table, which takes longer than a small file's count.
var knownMounts struct {
	sync.Mutex
	mounts []*mountinfo.Info
	readAt time.Time
}

// mountChanges is a descriptor that poll reports once after any mount or unmount.
var mountChanges = sync.OnceValues(func() (int, error) {
	return unix.Open("/proc/self/mounts", unix.O_RDONLY|unix.O_CLOEXEC, 0)
})

func mountTable() []*mountinfo.Info {
	knownMounts.Lock()
	defer knownMounts.Unlock()
	var changes int
	fd, err := mountChanges()
	if err == nil {
		changes, err = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLPRI}}, 0)
	}
	if err != nil || changes > 0 || knownMounts.mounts == nil || time.Since(knownMounts.readAt) > mountTableTTL {
		knownMounts.mounts, _ = mountinfo.GetMounts(nil) // An unreadable table counts as empty.
		knownMounts.readAt = time.Now()
	}
	return knownMounts.mounts
}
