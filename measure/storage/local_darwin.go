package storage

import "golang.org/x/sys/unix"

func (h *handle) onLocalDisk() bool {
	var st unix.Statfs_t
	return unix.Fstatfs(h.fd, &st) == nil && st.Flags&unix.MNT_LOCAL != 0
}
