package osfile

import "golang.org/x/sys/unix"

// OnLocalDisk reports whether the file is on a filesystem that never waits for another machine.
func (h *Handle) OnLocalDisk() bool {
	var st unix.Statfs_t
	return unix.Fstatfs(h.fd, &st) == nil && st.Flags&unix.MNT_LOCAL != 0
}
