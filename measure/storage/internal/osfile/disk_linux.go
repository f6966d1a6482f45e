package osfile

import "golang.org/x/sys/unix"

// OnLocalDisk reports whether the file is on one of the usual filesystems that never wait for another
// machine.
func (h *Handle) OnLocalDisk() bool {
	const zfsMagic = 0x2FC12FC1
	var st unix.Statfs_t
	if unix.Fstatfs(h.fd, &st) != nil {
		return false
	}
	switch uint32(st.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, zfsMagic,
		unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return true
	}
	return false
}
